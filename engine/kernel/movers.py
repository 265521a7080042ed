"""A member of a fleet: where it is on the network, and what it is doing."""

import math
from typing import Final, final

from mypy_extensions import i64

from engine.kernel.network import Hop, Way
from engine.kernel.statistics import Tally
from engine.kernel.units import Unit
from engine.kernel.world import World
from engine.model import handling
from engine.problems import RunError, run_error

IDLE: Final = 0
TRAVEL_EMPTY: Final = 1
TRAVEL_LOADED: Final = 2
HANDLING: Final = 3


@final
class Logbook:
    """What the members of a fleet share: their ways, and the sums of what they do."""

    def __init__(self, spec: handling.Fleet, world: World) -> None:
        roads, speed = world.plan.roads, spec.speed or 1.0
        self.calendar: Final = world.calendar
        self.roads: Final = roads
        self.shortest: Final = roads.shortest
        self.loaded: Final = roads.at_speed(speed)
        self.empty: Final = roads.at_speed(spec.speed_empty or speed)
        self.times: Final = world.ledger.by_state()
        self.distances: Final = world.ledger.by_state()
        self.crossings: Final = world.crossings


@final
class Mover(Unit):
    """Its own timer takes it home hop by hop, so that it can be called on the way."""

    def __init__(self, index: i64, home: i64, skills: list[str], log: Logbook) -> None:
        super().__init__()
        self.index = index
        self.home = home
        self.skills = skills
        self.node = home  # where it is, or was last
        self.activity: i64 = IDLE
        self.activity_began = 0.0
        self.freed_at = 0.0
        self.about_to_leave = False  # its part, whatever that waits for
        self._log: Final = log
        self._calendar: Final = log.calendar
        self._booked_until = 0.0
        self._leg_length = 0.0
        self._hops_home: list[Hop] = []  # the last one is under way
        self._hop_started = 0.0
        self._stays: Tally | None = None

    def rewind(self) -> None:
        super().rewind()
        self.node, self.activity, self.about_to_leave = self.home, IDLE, False
        self.activity_began = self.freed_at = self._booked_until = self._leg_length = 0.0

    def do(self, activity: i64) -> None:
        """Change activity, which ends any leg that it is on."""
        if self._leg_length > 0:
            self._log.distances.add(self.activity, self._leg_length)
            self._leg_length = 0.0
        self.book_time()
        self.activity = activity
        self.activity_began = self._calendar.now

    def book_time(self) -> None:
        self._log.times.add(self.activity, self._calendar.now - self._booked_until)
        self._booked_until = self._calendar.now

    def distance_to(self, node: i64) -> float:
        if not self._is_going_home():
            return self._log.shortest.way(self.node, node).length
        return min(self._onwards(node), self._backwards(node))

    def travel(self, node: i64, activity: i64) -> float:
        """Set out for a node, and say how long it will take."""
        self.do(activity)
        time = self._leave_hop(node) if self._is_going_home() else 0.0
        if activity == TRAVEL_LOADED:
            return time + self._go(self._log.loaded.way(self.node, node), node)
        return time + self._go(self._log.empty.way(self.node, node), node)

    def _go(self, way: Way, node: i64) -> float:
        if way.time == math.inf:
            raise self._no_path(node)
        self._log.roads.count_trip(way)
        self._leg_length += way.length
        if node >= 0:
            self.node = node
        return way.time

    def _no_path(self, node: i64) -> RunError:
        names = self._log.roads.node_names
        message = f"{self.resource.name} finds no path from {names[self.node]} to {names[node]}."
        return run_error("E_NO_PATH", "network", message, "Add a segment.")

    def begin_stay(self, stays: Tally) -> None:
        self.do(IDLE)
        self.escorting = True
        self._stays = stays

    def end_stay(self) -> None:
        if self.escorting and self._stays is not None:
            self._stays.add(self._calendar.now - self.activity_began)
        self.escorting = False

    def _is_going_home(self) -> bool:
        return self.is_set()

    def go_home(self) -> None:
        self._hops_home = self._log.empty.way(self.node, self.home).hops()
        self._start_hop()

    def fire(self) -> None:
        hop = self._hops_home.pop()
        self.node = hop.end
        self._log.crossings[hop.segment] += 1
        self._log.distances.add(TRAVEL_EMPTY, hop.length)
        self._start_hop()

    def _start_hop(self) -> None:
        self.do(TRAVEL_EMPTY if self._hops_home else IDLE)
        if self._hops_home:
            self._hop_started = self._calendar.now
            self._calendar.after(self._hops_home[-1].time(self._log.empty.speed), self)

    def _covered(self) -> float:
        hop = self._hops_home[-1]
        speed = min(self._log.empty.speed, hop.limit)
        return min(speed * (self._calendar.now - self._hop_started), hop.length)

    def _onwards(self, node: i64) -> float:
        hop = self._hops_home[-1]
        return hop.length - self._covered() + self._log.shortest.way(hop.end, node).length

    def _backwards(self, node: i64) -> float:
        hop = self._hops_home[-1]
        covered = self._covered()
        if covered > 0 and not hop.two_way:
            return math.inf
        return covered + self._log.shortest.way(hop.start, node).length

    def _leave_hop(self, node: i64) -> float:
        """Break off the way home by the end of the segment that is nearer to the node."""
        hop = self._hops_home[-1]
        covered = self._covered()
        onwards = self._onwards(node) < self._backwards(node)
        rest = hop.length - covered if onwards else covered
        self.node = hop.end if onwards else hop.start
        self._hops_home = []
        self._leg_length = rest
        self._calendar.cancel(self)
        self._log.distances.add(TRAVEL_EMPTY, covered)
        return rest / min(self._log.empty.speed, hop.limit)
