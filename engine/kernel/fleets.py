"""Workers, vehicles and cobots: resources whose units have a position, and perhaps skills."""

import math
from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from engine.kernel.deadlock import Obstacle
from engine.kernel.lanes import Lane
from engine.kernel.movers import HANDLING, IDLE, TRAVEL_EMPTY, TRAVEL_LOADED, Logbook, Mover
from engine.kernel.part import Part
from engine.kernel.resources import Resource
from engine.kernel.sheet import Sheet
from engine.kernel.statistics import percent
from engine.kernel.units import Unit
from engine.kernel.world import World
from engine.model import handling

if TYPE_CHECKING:
    from engine.kernel.blocks.base import Block


@final
class Call(Lane):
    """The requests of one block for a member of a fleet, from one node."""

    def __init__(
        self, block: Block, fleet: Fleet, priority: i64, node: i64, skill: str | None
    ) -> None:
        super().__init__(block, fleet, 1, priority)
        self.fleet: Final = fleet
        self.node = node
        self.skill = skill

    def suits(self, mover: Mover) -> bool:
        return self.skill is None or self.skill in mover.skills

    def seize(self, part: Part, resource: Resource) -> None:
        self.fleet.select(self)
        self.fleet.give(part, self)

    def obstacle(self, resource: Resource) -> Obstacle | None:
        able = [mover for mover in self.fleet.movers if self.suits(mover)]
        holders = [mover.part for mover in able if mover.held]
        spare = min(len(able) - len(holders), self.fleet.most_rostered - self.fleet.held)
        if spare > 0 or not holders or any(mover.about_to_leave for mover in able):
            return None
        if len(holders) < len(able):  # any unit that comes free makes room on the shift
            holders = [mover.part for mover in self.fleet.movers if mover.held]
        return Obstacle(holders, 1)


@final
class Fleet(Resource):
    def __init__(self, spec: handling.Fleet, world: World) -> None:
        log = Logbook(spec, world)
        movers = _movers(spec, log)
        super().__init__(spec, [*movers], world)
        self.finishes_jobs = True
        self.charges_parts &= spec.kind == "worker"  # a vehicle's cost is its fleet's alone
        self.spec = spec
        self.world: Final = world
        self.movers: Final = movers
        self._log: Final = log
        self.escorted_trips = world.ledger.tally()
        self._nearest_call_first = spec.dispatch == "nearest"
        self._selects_nearest = spec.select == "nearest"
        self._selects_in_turn = spec.select == "cyclic"
        self._parks = spec.park == "home"
        self._last_selected: i64 = -1

    def rewind(self) -> None:
        super().rewind()
        self._last_selected = -1

    def mover_of(self, part: Part) -> Mover:
        mover = part.unit_of(self)
        assert isinstance(mover, Mover)
        return mover

    def offer(self, lane: Lane) -> Resource | None:
        return self if self.wanted == 0 and self._can_answer(lane) else None

    def next_lane(self) -> Lane | None:
        """A call for a skill that no free unit has is passed over."""
        best: Lane | None = None
        for lane in self.lanes:
            if lane.queue.size > 0 and self._can_answer(lane):  # noqa: SIM102
                if best is None or self._goes_before(lane, best):
                    best = lane
        return best

    def _can_answer(self, call: Lane) -> bool:
        assert isinstance(call, Call)
        if call.skill is None:
            return self.free > 0
        return self._best_slot(call) >= 0

    def _goes_before(self, lane: Lane, other: Lane) -> bool:
        if self._nearest_call_first and lane.priority == other.priority:
            mine, theirs = self._reach(lane), self._reach(other)
            if mine != theirs:
                return mine < theirs
        return lane.goes_before(other)

    def _reach(self, call: Lane) -> float:
        """The distance from the nearest free unit that suits."""
        assert isinstance(call, Call)
        reach = math.inf
        for slot in range(self.free):
            mover = self._free_mover(slot)
            if call.suits(mover):
                reach = min(reach, mover.distance_to(call.node))
        return reach

    def select(self, call: Call) -> None:
        """Bring the unit that is to answer the call to the top of the stack."""
        top = self.free - 1
        slot = self._best_slot(call) if top > 0 else top
        if slot != top:
            units = self.free_units
            units[slot], units[top] = units[top], units[slot]
        self._last_selected = self._free_mover(top).index

    def _best_slot(self, call: Call) -> i64:
        best: i64 = -1
        best_index: i64 = 0
        best_score = 0.0
        for slot in range(self.free):
            mover = self._free_mover(slot)
            if call.suits(mover):
                score = self._score(mover, call)
                if (
                    best < 0
                    or score < best_score
                    or (score == best_score and mover.index < best_index)
                ):
                    best, best_index, best_score = slot, mover.index, score
        return best

    def _score(self, mover: Mover, call: Call) -> float:
        if self._selects_nearest:
            return mover.distance_to(call.node)
        if self._selects_in_turn:
            return float((mover.index - self._last_selected - 1) % len(self.movers))
        return mover.freed_at

    def _free_mover(self, slot: i64) -> Mover:
        mover = self.free_units[slot]
        assert isinstance(mover, Mover)
        return mover

    def take_back(self, unit: Unit) -> None:
        assert isinstance(unit, Mover)
        unit.about_to_leave = False
        unit.end_stay()
        unit.do(IDLE)
        unit.freed_at = self.calendar.now
        if self._parks:
            unit.go_home()
        super().take_back(unit)

    def catch_up(self) -> None:
        super().catch_up()
        for mover in self.movers:
            mover.book_time()

    def report(self, kpis: Sheet) -> None:
        super().report(kpis)
        time = self._log.times
        whole = len(self.movers) * self.ledger.length()
        trips = self.seizes + self.escorted_trips.count
        kpis.row("fleet", self.name)
        kpis.put("Vehicles", float(len(self.movers)))
        kpis.put("Trips", trips)
        kpis.put("Loads per Trip", 1.0 if trips else math.nan)
        kpis.put("Distance Loaded", self._log.distances.of(TRAVEL_LOADED))
        kpis.put("Distance Empty", self._log.distances.of(TRAVEL_EMPTY))
        kpis.put("Travel Loaded %", percent(time.of(TRAVEL_LOADED), whole))
        kpis.put("Travel Empty %", percent(time.of(TRAVEL_EMPTY), whole))
        kpis.put("Load/Unload %", percent(time.of(HANDLING), whole))
        kpis.put("Held %", 0.0)  # no part keeps a vehicle between trips
        kpis.put("Idle %", percent(time.of(IDLE), whole))
        kpis.put("Avg Request Wait", self.waits.mean())
        kpis.put("Max Request Wait", self.waits.largest if self.waits.count else math.nan)


def _movers(spec: handling.Fleet, log: Logbook) -> list[Mover]:
    roads = log.roads
    home = roads.node(spec.home or next(iter(roads.node_names), None))
    return [
        Mover(index, roads.node(unit.home) if unit.home else home, unit.skills, log)
        for index, unit in enumerate(spec.units)
    ] or [Mover(index, home, [], log) for index in range(spec.count)]
