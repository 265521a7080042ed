"""The front half of a station: a part's way from arriving to being granted the resource."""

import math
from typing import Final

from mypy_extensions import i64

from engine.kernel.blocks.base import Block, Holder
from engine.kernel.fleets import Call, Fleet
from engine.kernel.lanes import Lane
from engine.kernel.part import Part
from engine.kernel.pools import Pool
from engine.kernel.resources import Resource
from engine.kernel.sheet import Sheet
from engine.kernel.space import Space
from engine.kernel.statistics import percent, ratio
from engine.kernel.units import BLOCKED, DOWN, OFF_SHIFT, STARVED, WORKING
from engine.kernel.world import World
from engine.model import blocks as model
from engine.problems import run_error

# A part's steps at a station, in order.
ARRIVING: Final = 1
QUEUED: Final = 2
RESERVING: Final = 3
AWAITING_WORKER: Final = 4
SETUP: Final = 5
SERVICE: Final = 6


class Queueing(Holder):
    lane: Lane  # if it seizes: for its resource, or for its worker if it has none

    def __init__(self, spec: model.Queueing, world: World) -> None:
        super().__init__(spec.name, world)
        scope, ledger, where = world.scope, world.ledger, f"blocks.{spec.name}"
        machine, places = spec.machine, spec.places
        self.spec = spec
        self.machine: Final = None if machine is None else world.pools[machine]
        self.seizes: Final = spec.seizes and (machine is not None or spec.worker_fleet is not None)
        self.space = None if places is None else Space(spec.name, places, ledger)
        self._keeps_place = places is not None and not spec.queue_capacity
        self._balk_if: Final = (
            None if spec.balk_if is None else scope.expression(spec.balk_if, where + ".balk_if")
        )
        self._patience: Final = (
            None
            if spec.renege_after is None
            else scope.time(spec.renege_after, where + ".renege_after")
        )
        self._reason: i64 = -1 if spec.leave_to is None else scope.slot("left_reason")
        self.stays: Final = ledger.stays()  # from acceptance until they are handed on
        self._balks: Final = ledger.tally()
        self._reneges: Final = ledger.tally()
        self.waiting_inside = 0.0

    def connect(self) -> None:
        if not self.seizes:
            return
        if self.machine is None:
            self.lane = self.call_for_worker()
        else:
            self.lane = Lane(self, self.machine, self.spec.quantity, self.spec.priority)
            self.lane.open()
        for member in self.lane.pool.members:
            self.world.bottleneck.admit(member.period)

    def rewind(self) -> None:
        self.waiting_inside = 0.0

    def call_for_worker(self) -> Call:
        spec = self.spec
        fleet = self.world.pools[spec.worker_fleet or ""]
        assert isinstance(fleet, Fleet)
        node = self.world.plan.roads.node(spec.node)
        call = Call(self, fleet, spec.priority, node, spec.worker_skill)
        call.open()
        return call

    def queue_up(self, part: Part) -> Block | None:
        part.reached = self.calendar.now
        if self._balk_if is not None and self._balks_at(part):
            self._balks.count += 1
            return self._turn_away(part, "balk")
        space = self.space
        if space is None:
            if not part.buffered:
                self.take_in(part)
                self.waiting_inside += 1
            self.request(part)
        elif space.enter(part):
            self.placed(part)
        else:
            part.step = ARRIVING
        return None

    def _balks_at(self, part: Part) -> bool:
        assert self._balk_if is not None
        space = self.space
        self.world.scope.queue_length = (
            self.lane.pool.waiting() if space is None else space.content.value
        )
        return self._balk_if.holds(part)

    def _turn_away(self, part: Part, reason: str) -> Block:
        part.lost = True
        part.attributes[self._reason] = self.world.scope.text(reason)
        return self.outputs[1]

    def placed(self, part: Part) -> None:
        self.take_in(part)
        self.waiting_inside += 1
        part.place = self.space
        if part.halts == 0:
            self.request(part)
        else:
            part.step = ARRIVING
            part.work(0.0)  # a cobot is still putting it down

    def take_in(self, part: Part) -> None:
        part.accept()
        now = self.calendar.now
        part.accepted = now
        self.stays.come(now)

    def request(self, part: Part) -> None:
        if part.units is not None:
            self.check_not_held(part, self.lane.pool)
        part.step = QUEUED
        if self.lane.request(part) and self._patience is not None:
            self.calendar.last_after(self._patience.value(part), part)

    def requeue(self, part: Part) -> None:
        """Queue a part again that has lost its resource."""
        self.waiting_inside += 1
        part.step = QUEUED
        self.lane.stamp(part)
        self.lane.join(part)

    def check_not_held(self, part: Part, pool: Pool) -> None:
        """Holding it is no mistake on a machine that gives it up when the part is accepted."""
        holder, unit = part.holder, part.unit_of(pool)
        if unit is None:
            return
        if holder is None or not (holder.frees(unit.pool) or holder.frees(unit.resource)):
            message = f"a part asks for {pool.name}, which it still holds."
            raise run_error("E_SEIZE_HELD", self.where, message, "Release it first.")

    def claim(self, part: Part, lane: Lane, resource: Resource) -> None:
        if part.buffered:
            self.take_in(part)
        else:
            self.waiting_inside -= 1
            if not self._keeps_place:
                self._give_up_place(part)
        self.calendar.cancel(part)  # its patience
        part.lost = False
        lane.seize(part, resource)

    def renege(self, part: Part) -> None:
        self._reneges.add(self.calendar.now - part.reached)
        self.lane.leave(part)
        if part.buffered:
            part.accept()
        else:
            self.waiting_inside -= 1
            self.stays.drop(self.calendar.now)
            self._give_up_place(part)
        self._turn_away(part, "renege").send(part)

    def withdraw(self, part: Part) -> bool:
        if self.space is not None:
            self.space.withdraw(part)
        else:
            self.calendar.cancel(part)
            self.lane.leave(part)
        return True

    def _give_up_place(self, part: Part) -> None:
        place = part.place
        if place is not None:
            part.place = None
            place.free()

    def count_out(self, part: Part) -> None:
        self.stays.go(self.calendar.now, part.accepted)
        if self._keeps_place:
            self._give_up_place(part)

    def waiting(self) -> float:
        return self.waiting_inside if self.seizes else self.stays.present

    def machines(self) -> Pool | None:
        return self.lane.pool if self.seizes else None

    def report(self, kpis: Sheet) -> None:
        super().report(kpis)
        if self.seizes:
            self._report_station(self.lane.pool, kpis)

    def turns_parts_away(self) -> bool:
        return self._balk_if is not None or self._patience is not None

    def report_leavers(self, kpis: Sheet) -> None:
        reneges = self._reneges
        kpis.put("Balked", self._balks.count)
        kpis.put("Reneged", reneges.count)
        if self._patience is not None:
            kpis.put("Avg Wait Before Renege", reneges.mean())
            kpis.put("Max Wait Before Renege", reneges.largest if reneges.count else math.nan)

    def _report_station(self, pool: Pool, kpis: Sheet) -> None:
        ledger = self.world.ledger
        whole = pool.scheduled_time() + pool.time_in(OFF_SHIFT)
        led = sum([each.period.time_led.total for each in pool.members])
        kpis.row("station", self.name)
        kpis.put("Working %", percent(pool.time_in(WORKING), whole))
        kpis.put("Blocked %", percent(pool.time_in(BLOCKED), whole))
        kpis.put("Starved %", percent(pool.time_in(STARVED), whole))
        kpis.put("Down %", percent(pool.time_in(DOWN), whole))
        kpis.put("Off-shift %", percent(pool.time_in(OFF_SHIFT), whole) if whole else 100.0)
        kpis.put("Avg Parts", ratio(self.stays.area(self.calendar.now), ledger.length()))
        kpis.put("Processed", self.stays.count)
        kpis.put("Avg Time in Station", ratio(self.stays.total, self.stays.count))
        kpis.put("Bottleneck %", 100 * ratio(led, ledger.length()))
