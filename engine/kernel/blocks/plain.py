"""A short cut through PROCESS for the commonest station: one whose machines serve it alone.

It takes the steps of `Process`, `Lane` and `Resource` without the calls between them, which are
most of their cost. Whatever is unusual about a job falls back on those classes, and the tests
require the same figures with and without the short cut.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from engine.kernel.blocks.base import Block
from engine.kernel.blocks.process import Process
from engine.kernel.blocks.queueing import SERVICE, SETUP
from engine.kernel.blocks.simple import Buffer, Dispose
from engine.kernel.blocks.sources import SaturatedSource
from engine.kernel.expressions.node import Expr
from engine.kernel.lanes import Lane
from engine.kernel.part import Part
from engine.kernel.queues import Queue
from engine.kernel.resources import Resource
from engine.kernel.space import Space
from engine.kernel.units import STARVED, Unit
from engine.kernel.world import World
from engine.model import blocks as model


@final
class Machine(Unit):
    """Its own timer ends the job, so the part learns of its machine only if it has to."""

    station: PlainProcess

    def fire(self) -> None:
        self.station.finish(self)


@final
class PlainProcess(Process):
    """Where no deadlock needs to be traced, it also deals with its neighbours directly.

    A BUFFER that only leads from one such station to the next is then the second one's `inlet`:
    its content is that station's queue, and no part needs it as a holder.
    """

    _queue: Queue
    _inlet: Space
    _following: PlainProcess
    _supply: SaturatedSource
    _exit: Dispose

    def __init__(
        self, spec: model.Process, duration: Expr, resource: Resource, world: World
    ) -> None:
        super().__init__(spec, duration, world)
        self._resource: Final = resource
        # Flags, as testing them is cheaper than testing for None.
        self._has_inlet = False
        self._has_following = False
        self._has_supply = False
        self._has_exit = False

    def start(self) -> None:
        super().start()
        assert isinstance(self.lane.queue, Queue)
        self._queue = self.lane.queue
        for machine in self._resource.units:
            assert isinstance(machine, Machine)
            machine.station, machine.pool, machine.lane = self, self._resource, self.lane

    def meet_neighbours(self) -> None:
        only_from, ahead = self.world.plan.only_from, self.next
        source = self.world.blocks.get(only_from.get(self.name, ""))
        if isinstance(source, SaturatedSource) and source.next is self and source.arrivals_left < 0:
            self._supply, self._has_supply = source, True
        if isinstance(ahead, Dispose) and not ahead.takes_time:
            self._exit, self._has_exit = ahead, True
        if isinstance(ahead, Buffer) and ahead.places.capacity > 0 and ahead.name in only_from:
            following = ahead.next
            if isinstance(following, PlainProcess) and following.name in only_from:
                self._following, self._has_following = following, True
                following._inlet, following._has_inlet = ahead.places, True
                following._resource.queued = ahead.places.content  # its lane's count goes unread

    def enter(self, part: Part) -> Block | None:
        if part.units is not None:
            self.check_not_held(part, self._resource)
        part.block = self
        if not part.buffered:
            self.take_in(part)
            self.waiting_inside += 1
        if self._request(part) and not self._has_inlet:
            self._resource.queued.add(self.calendar.now, part.presence)
        return None

    def _request(self, part: Part) -> bool:
        """Whether the part has to wait."""
        part.since = self.calendar.now
        if self._resource.free > 0 and self._resource.wanted == 0:
            self._resource.waits.count += 1
            self._begin(part)
            return False
        self._queue.push(part)
        self._resource.wanted += 1
        return True

    def fire(self) -> None:
        """Give a machine that has come free its next job."""
        if self._resource.free == 0 or self._resource.wanted == 0:
            self._resource.fire()  # something else came first
            return
        if self._has_supply:
            self._resource.waits.count += 1
            self._work_on(self._supply.make_before(self._queue.first()), True)
            return
        now = self.calendar.now
        part = self._queue.pop()
        self._resource.wanted -= 1
        if not self._has_inlet:
            self._resource.queued.add(now, -part.presence)
        self._resource.waits.add((now - part.since) * part.presence, 1.0)
        self._begin(part)

    def granted(self, part: Part, lane: Lane, resource: Resource) -> None:
        self._begin(part)

    def _begin(self, part: Part) -> None:
        if part.buffered:
            part.accept()
            self._work_on(part, True)
        elif self._has_inlet:
            self._inlet.free()
            self._work_on(part, True)
        else:
            self.waiting_inside -= 1
            self._work_on(part, False)

    def _work_on(self, part: Part, comes_in: bool) -> None:
        if comes_in:
            part.accepted = self.calendar.now
            self.stays.come(self.calendar.now)
        part.lost = False
        machine = self._resource.occupy(part)
        duration = self.duration.value(part)
        if self.changeover is not None and self.changeover.is_due(part):
            part.service = duration
            self._fall_back(part, machine, SETUP, self.changeover.begin(part))
        elif part.units is None and (part.fragile == 0 or machine.outlasts(duration)):
            self.calendar.after(duration, machine)
        else:
            self._fall_back(part, machine, SERVICE, duration)

    def _fall_back(self, part: Part, machine: Unit, step: i64, duration: float) -> None:
        part.hold(machine)
        part.block = self
        part.step = step
        part.work(duration)

    def finish(self, machine: Unit) -> None:
        part = machine.part
        if self._has_following:
            following = self._following
            if following._inlet.request(part):
                is_wanted = self._let_go(part, machine)
                following._request(part)
                if is_wanted:
                    self.fire()
            else:
                part.block = following
                part.hold(machine)
                part.set_blocked(self)
        elif self.can_block:
            part.hold(machine)
            self.offer(part, self.next)
        else:
            is_wanted = self._let_go(part, machine)
            if self._has_exit:
                self._exit.leave(part)
            else:
                self.next.send(part)
            if is_wanted:
                self.fire()

    def placed(self, part: Part) -> None:
        """A place of the inlet has come free for a part that blocks the station before."""
        station, machine = part.blocked_at, part.units
        assert isinstance(station, PlainProcess) and machine is not None
        part.units = None
        part.set_blocked(None)
        if station._let_go(part, machine):
            self.calendar.soon(station)
        self._request(part)

    def vacate(self, part: Part) -> None:
        machine = part.unit_of(self._resource)
        assert machine is not None
        part.drop(machine)
        if self._let_go(part, machine):
            self.calendar.soon(self)

    def _let_go(self, part: Part, machine: Unit) -> bool:
        """Whether the machine is free, and a job is there for the station to give it."""
        self.stays.go(self.calendar.now, part.accepted)
        if machine.stops > 0 or self._resource.follows_jobs:
            self._resource.take_back(machine)
            return False
        self._resource.vacate(machine, part)
        self._resource.stack(machine)
        if self._resource.wanted > 0:
            return True
        self._resource.turn(machine, STARVED)
        return False


def process(spec: model.Process, world: World) -> Process:
    duration = world.scope.time(spec.duration, f"blocks.{spec.name}.duration")
    if spec.name not in world.plan.plain:
        return Process(spec, duration, world)
    resource = world.pools[world.plan.plain[spec.name]]
    assert isinstance(resource, Resource)
    return PlainProcess(spec, duration, resource, world)
