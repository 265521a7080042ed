"""A member of a fleet: where it is on the network, and what it is doing."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from engine.kernel.network import Hop
from engine.kernel.statistics import Tally
from engine.kernel.units import Unit
from engine.problems import run_error

if TYPE_CHECKING:
    from engine.kernel.fleets import Fleet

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
