"""CONVEYOR: a belt with a limited number of cells, whose end is held back like a machine."""

import math
from typing import Final, final

from engine.kernel.blocks.base import Block, Holder
from engine.kernel.calendar import ROUNDING
from engine.kernel.deadlock import Obstacle, Wait
from engine.kernel.lanes import Lane
from engine.kernel.part import Part
from engine.kernel.queues import Queue
from engine.kernel.resources import Resource
from engine.kernel.sheet import Sheet
from engine.kernel.world import World
from engine.model import blocks as model


@final
class Conveyor(Holder):
    """Only the first rider has a timer; the belt's own timer lets the next part board."""

    def __init__(self, spec: model.Conveyor, world: World) -> None:
        super().__init__(spec.name, world)
        length = spec.length or world.plan.roads.distance(spec.from_node or "", spec.to_node or "")
        self._length = length
        self._cells = float(max(1, math.floor(length / spec.spacing * ROUNDING)))
        self._ride = length / spec.speed
        self._gap: Final = spec.spacing / spec.speed
        self._accumulates = spec.accumulating
        self._exit_resource = spec.exit_resource
        self._exit: Lane | None = None
        self._boarding: Final = Queue()
        self._riders: Final = Queue()
        self._next_boarding = 0.0
        self._next_exit = 0.0
        self._stood_still = 0.0  # in all, if it does not accumulate
        self._occupancy: Final = world.ledger.level()
        self._end_waiting: Final = world.ledger.level()
        self._entries: Final = world.ledger.tally()
        self._transits: Final = world.ledger.tally()
        self._end_reached = 0.0
        self._at_end = world.nobody

    def connect(self) -> None:
        if self._exit_resource is not None:
            self._exit = Lane(self, self.world.pools[self._exit_resource], 1, 0)
            self._exit.open()

    def rewind(self) -> None:
        self._boarding.clear()
        self._riders.clear()
        self._next_boarding = self._next_exit = self._stood_still = 0.0

    def enter(self, part: Part) -> Block | None:
        part.block = self
        part.since = self.calendar.now
        self._boarding.push(part)
        self._consider_boarding()
        return None

    def withdraw(self, part: Part) -> bool:
        self._boarding.remove(part)
        return True

    def _is_open(self) -> bool:
        running = self._accumulates or self._end_waiting.value == 0
        return running and self._occupancy.value < self._cells

    def _consider_boarding(self) -> None:
        if self._boarding.size > 0 and self._is_open() and not self.is_set():
            if self._next_boarding > self.calendar.now * ROUNDING:
                self.calendar.at(self._next_boarding, self)
            else:
                self.calendar.soon(self)

    def fire(self) -> None:
        now = self.calendar.now
        if self._boarding.size > 0 and self._is_open() and self._next_boarding <= now * ROUNDING:
            part = self._boarding.pop()
            part.accept()
            part.accepted = now
            part.span = now + self._ride - self._stood_still  # its arrival, on the belt's clock
            self._next_boarding = now + self._gap
            self._entries.count += 1
            self._occupancy.add(now, 1.0)
            self._riders.push(part)
            if self._occupancy.value == 1:
                self._move_up()
        self._consider_boarding()

    def _move_up(self) -> None:
        first = self._riders.first()
        self.calendar.at(max(first.span + self._stood_still, self._next_exit), first)

    def wake(self, part: Part) -> None:
        self._riders.pop()
        self._end_reached = self.calendar.now
        self._end_waiting.add(self.calendar.now, 1.0)
        self._at_end = part
        if self._exit is None:
            self.hand_over(part)
        else:
            self._exit.request(part)

    def granted(self, part: Part, lane: Lane, resource: Resource) -> None:
        lane.seize(part, resource)
        self.hand_over(part)

    def vacate(self, part: Part) -> None:
        now = self.calendar.now
        self._transits.add(now - part.accepted)
        self._occupancy.add(now, -1.0)
        self._end_waiting.add(now, -1.0)
        if self._accumulates:
            self._next_exit = now + self._gap
        else:
            self._stood_still += now - self._end_reached
        if self._riders.size > 0:
            self._move_up()
        self._consider_boarding()

    def waits(self, holding: list[Part]) -> list[Wait | None]:
        if self._end_waiting.value == 0:
            return []
        parts = self._riders.parts() + ([] if self._is_open() else self._boarding.parts())
        return [Wait(parts, f"{self.name} to move", [Obstacle([self._at_end], 1)])]

    def waiting(self) -> float:
        return self._occupancy.value

    def report(self, kpis: Sheet) -> None:
        ledger = self.world.ledger
        kpis.row("conveyor", self.name)
        kpis.put("Length", self._length)
        kpis.put("Capacity", self._cells)
        kpis.put("Entered", self._entries.count)
        kpis.put("Exited", self._transits.count)
        kpis.put("Avg Occupancy", ledger.average(self._occupancy))
        kpis.put("Max Occupancy", self._occupancy.peak())
        kpis.put("Blocked %", 100 * ledger.average(self._end_waiting))
        kpis.put("Avg Transit Time", self._transits.mean())
