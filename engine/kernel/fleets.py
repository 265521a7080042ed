"""Workers, vehicles and cobots: resources whose units have a position, and perhaps skills."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from engine.kernel.deadlock import Obstacle
from engine.kernel.lanes import Lane
from engine.kernel.network import Hop, Way
from engine.kernel.part import Part
from engine.kernel.resources import Resource, Unit
from engine.kernel.statistics import Tally, percent
from engine.kernel.world import World
from engine.model import handling
from engine.problems import run_error

if TYPE_CHECKING:
    from engine.kernel.blocks.base import Block

IDLE: Final = 0
TRAVEL_EMPTY: Final = 1
TRAVEL_LOADED: Final = 2
HANDLING: Final = 3
ACTIVITIES: Final = 4


@final
class Mover(Unit):
    """Its own timer takes it home hop by hop, so that it can be called on the way."""

    fleet: Fleet

    def __init__(self, index: i64, home: i64, skills: list[str]) -> None:
        super().__init__()
        self.index = index
        self.home = home
        self.skills = skills
        self.node = home  # where it is, or was last
        self.activity: i64 = IDLE
        self.activity_began = 0.0
        self.freed_at = 0.0
        self.about_to_leave = False  # its part, whatever that waits for
        self._booked_until = 0.0
        self._leg_length = 0.0
        self._hops_home: list[Hop] = []  # the last one is under way
        self._hop_started = 0.0
        self._stays: Tally | None = None

    def do(self, activity: i64) -> None:
        """Change activity, which ends any leg that it is on."""
        fleet = self.fleet
        fleet.distances.of[self.activity] += self._leg_length
        self._leg_length = 0.0
        self.book_time()
        self.activity = activity
        self.activity_began = fleet.calendar.now

    def book_time(self) -> None:
        now = self.fleet.calendar.now
        self.fleet.activities.of[self.activity] += now - self._booked_until
        self._booked_until = now

    def distance_to(self, node: i64) -> float:
        if not self._hops_home:
            return self.fleet.shortest.way(self.node, node).length
        return min(self._onwards(node), self._backwards(node))

    def travel(self, node: i64, activity: i64) -> float:
        """Set out for a node, and say how long it will take."""
        fleet = self.fleet
        self.do(activity)
        time = self._leave_hop(node) if self._hops_home else 0.0
        way = (fleet.loaded if activity == TRAVEL_LOADED else fleet.empty).way(self.node, node)
        if way.time == math.inf:
            names = fleet.world.plan.roads.node_names
            message = f"{fleet.name} finds no path from {names[self.node]} to {names[node]}."
            raise run_error("E_NO_PATH", "network", message, "Add a segment.")
        fleet.count_way(way)
        self._leg_length += way.length
        if node >= 0:
            self.node = node
        return time + way.time

    def begin_stay(self, stays: Tally) -> None:
        self.do(IDLE)
        self.escorting = True
        self._stays = stays

    def end_stay(self) -> None:
        if self.escorting and self._stays is not None:
            self._stays.add(self.fleet.calendar.now - self.activity_began)
        self.escorting = False

    def go_home(self) -> None:
        self._hops_home = self.fleet.empty.way(self.node, self.home).hops()
        self._start_hop()

    def fire(self) -> None:
        hop = self._hops_home.pop()
        self.node = hop.end
        self.fleet.world.crossings.of[hop.segment] += 1
        self.fleet.distances.of[TRAVEL_EMPTY] += hop.length
        self._start_hop()

    def _start_hop(self) -> None:
        self.do(TRAVEL_EMPTY if self._hops_home else IDLE)
        if self._hops_home:
            self._hop_started = self.fleet.calendar.now
            self.fleet.calendar.after(self._hops_home[-1].time(self.fleet.empty.speed), self)

    def _covered(self) -> float:
        hop = self._hops_home[-1]
        speed = min(self.fleet.empty.speed, hop.limit)
        return min(speed * (self.fleet.calendar.now - self._hop_started), hop.length)

    def _onwards(self, node: i64) -> float:
        hop = self._hops_home[-1]
        return hop.length - self._covered() + self.fleet.shortest.way(hop.end, node).length

    def _backwards(self, node: i64) -> float:
        hop = self._hops_home[-1]
        covered = self._covered()
        if covered > 0 and not hop.two_way:
            return math.inf
        return covered + self.fleet.shortest.way(hop.start, node).length

    def _leave_hop(self, node: i64) -> float:
        """Break off the way home by the end of the segment that is nearer to the node."""
        fleet = self.fleet
        hop = self._hops_home[-1]
        covered = self._covered()
        onwards = self._onwards(node) < self._backwards(node)
        rest = hop.length - covered if onwards else covered
        self.node = hop.end if onwards else hop.start
        self._hops_home = []
        self._leg_length = rest
        fleet.calendar.cancel(self)
        fleet.distances.of[TRAVEL_EMPTY] += covered
        return rest / min(fleet.empty.speed, hop.limit)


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
    def __init__(self, spec: handling.Fleet, movers: list[Mover], world: World) -> None:
        super().__init__(spec, [*movers], world)
        speed = spec.speed or 1.0
        self.finishes_jobs = True
        self.charges_parts = spec.kind == "worker"  # a vehicle's cost is its fleet's alone
        self.spec = spec
        self.world: Final = world
        self.movers: Final = movers
        self.shortest = world.plan.roads.shortest
        self.loaded = world.plan.roads.at_speed(speed)
        self.empty = world.plan.roads.at_speed(spec.speed_empty or speed)
        self.activities = world.ledger.totals(ACTIVITIES)
        self.distances = world.ledger.totals(ACTIVITIES)
        self.escorted_trips = world.ledger.tally()
        self._nearest_call_first = spec.dispatch == "nearest"
        self._selects_nearest = spec.select == "nearest"
        self._selects_in_turn = spec.select == "cyclic"
        self._parks = spec.park == "home"
        self._last_selected: i64 = -1

    def mover_of(self, part: Part) -> Mover:
        mover = part.unit_of(self)
        assert isinstance(mover, Mover)
        return mover

    def offer(self, lane: Lane) -> Resource | None:
        return self if self.wanted == 0 and self._best_slot(lane) >= 0 else None

    def next_lane(self) -> Lane | None:
        """A call for a skill that no free unit has is passed over."""
        best: Lane | None = None
        for lane in self.lanes:
            if lane.queue.size > 0 and self._best_slot(lane) >= 0:  # noqa: SIM102
                if best is None or self._goes_before(lane, best):
                    best = lane
        return best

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
        slot = self._best_slot(call)
        chosen = self._free_mover(slot)
        self.free_units[slot] = self.free_units[self.free - 1]
        self.free_units[self.free - 1] = chosen
        self._last_selected = chosen.index

    def _best_slot(self, call: Lane) -> i64:
        assert isinstance(call, Call)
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

    def count_way(self, way: Way) -> None:
        leg: Way | None = way
        while leg is not None and leg.hop is not None:
            self.world.crossings.of[leg.hop.segment] += 1
            leg = leg.before

    def catch_up(self) -> None:
        super().catch_up()
        for mover in self.movers:
            mover.book_time()

    def report(self, kpis: dict[str, float]) -> None:
        super().report(kpis)
        time = self.activities.of
        whole = len(self.movers) * self.ledger.length()
        trips = self.seizes.count + self.escorted_trips.count
        row = f"fleet/{self.name}/"
        kpis[row + "Vehicles"] = float(len(self.movers))
        kpis[row + "Trips"] = trips
        kpis[row + "Loads per Trip"] = 1.0 if trips else math.nan
        kpis[row + "Distance Loaded"] = self.distances.of[TRAVEL_LOADED]
        kpis[row + "Distance Empty"] = self.distances.of[TRAVEL_EMPTY]
        kpis[row + "Travel Loaded %"] = percent(time[TRAVEL_LOADED], whole)
        kpis[row + "Travel Empty %"] = percent(time[TRAVEL_EMPTY], whole)
        kpis[row + "Load/Unload %"] = percent(time[HANDLING], whole)
        kpis[row + "Held %"] = 0.0  # no part keeps a vehicle between trips
        kpis[row + "Idle %"] = percent(time[IDLE], whole)
        kpis[row + "Avg Request Wait"] = self.waits.mean()
        kpis[row + "Max Request Wait"] = self.waits.largest if self.waits.count else math.nan
