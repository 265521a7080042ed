"""Quickest paths over the model's network. Those who move on it never obstruct each other."""

import math
from heapq import heappop, heappush
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.model.flow import locations
from engine.model.schema import Model


@final
class Hop:
    """One segment, in one direction."""

    def __init__(
        self, segment: i64, start: i64, end: i64, length: float, limit: float, two_way: bool
    ) -> None:
        self.segment = segment
        self.start = start
        self.end = end
        self.length = length
        self.limit = limit
        self.two_way = two_way

    def time(self, speed: float) -> float:
        return self.length / min(speed, self.limit)


@final
class Way:
    """The quickest way to a node: its last hop, after the way to that hop's start."""

    def __init__(self, time: float, length: float, hop: Hop | None, before: Way | None) -> None:
        self.time = time
        self.length = length
        self.hop = hop
        self.before = before
        self.trips = 0.0  # not yet credited to its segments

    def hops(self) -> list[Hop]:
        """From the last to the first."""
        found = []
        way: Way | None = self
        while way is not None and way.hop is not None:
            found.append(way.hop)
            way = way.before
        return found


@final
class Atlas:
    """The ways for one speed, found by Dijkstra's method when a node is first set out from."""

    def __init__(self, exits: list[list[Hop]], speed: float, limited: bool) -> None:
        self.speed = speed
        self._exits = exits
        self._limited = limited
        self._ways: Final = vec[vec[Way]]([vec[Way]()] * len(exits))
        self._here: Final = Way(0.0, 0.0, None, None)

    def way(self, start: i64, end: i64) -> Way:
        """Takes for ever where there is none, and no time from or to a place without a node."""
        if start < 0 or end < 0:
            return self._here
        if len(self._ways[start]) == 0:
            self._explore(start)
        return self._ways[start][end]

    def _explore(self, start: i64) -> None:
        ways = [Way(math.inf, math.inf, None, None)] * len(self._exits)
        ways[start] = self._here
        frontier = [(0.0, int(start))]
        while frontier:
            time, node = heappop(frontier)
            if time > ways[node].time:
                continue
            for hop in self._exits[node]:
                arrival = time + (hop.time(self.speed) if self._limited else hop.length)
                if arrival < ways[hop.end].time:
                    ways[hop.end] = Way(arrival, ways[node].length + hop.length, hop, ways[node])
                    heappush(frontier, (arrival, int(hop.end)))
        self._ways[start] = vec[Way](ways)


@final
class Roads:
    def __init__(self, model: Model) -> None:
        network = model.network
        nodes = network.nodes if network else []
        self.node_names = [node.name for node in nodes]
        numbers = {node.name: number for number, node in enumerate(nodes)}
        self._numbers = {name: numbers[node] for name, node in locations(model).items()}
        self.segment_names: list[str] = []
        self.lengths: list[float] = []
        self._exits: list[list[Hop]] = [[] for _ in nodes]
        for number, path in enumerate(network.segments if network else []):
            a, b = numbers[path.start], numbers[path.to]
            straight = math.dist((nodes[a].x, nodes[a].y), (nodes[b].x, nodes[b].y))
            factor = network.length_factor if network else 1.0
            length = straight * factor if path.length is None else path.length
            limit = path.speed or math.inf
            self._exits[a].append(Hop(number, a, b, length, limit, path.two_way))
            if path.two_way:
                self._exits[b].append(Hop(number, b, a, length, limit, True))
            self.segment_names.append(path.start + ("<->" if path.two_way else "->") + path.to)
            self.lengths.append(length)
        self.shortest: Final = Atlas(self._exits, 1.0, False)
        self._atlases: dict[float, Atlas] = {}
        self._travelled: Final[list[Way]] = []

    def node(self, name: str | None) -> i64:
        """The number of a node, or of a station's node; -1 for none."""
        return -1 if name is None else self._numbers.get(name, -1)

    def at_speed(self, speed: float) -> Atlas:
        if speed not in self._atlases:
            self._atlases[speed] = Atlas(self._exits, speed, True)
        return self._atlases[speed]

    def count_trip(self, way: Way) -> None:
        """Whole ways are counted, so that a long trip costs no more than a short one."""
        if way.trips == 0:
            self._travelled.append(way)
        way.trips += 1

    def credit_trips(self, crossings: vec[float]) -> None:
        for way in self._travelled:
            for hop in way.hops():
                crossings[hop.segment] += way.trips
        self.forget_trips()

    def forget_trips(self) -> None:
        while self._travelled:
            self._travelled.pop().trips = 0.0

    def distance(self, start: str, end: str) -> float:
        return self.shortest.way(self.node(start), self.node(end)).length
