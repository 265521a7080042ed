"""Whether those who move on the network can get where they are needed."""

from collections import defaultdict

from engine.model.blocks import Conveyor, Create, Queueing, Route, Station, Transport
from engine.model.checks.handling import check_moves
from engine.model.checks.review import Review
from engine.model.graphs import components, reverse, search
from engine.model.handling import Fleet, Network


def check_network(review: Review) -> None:
    model = review.model
    stops = {fleet.name: _stops(review, fleet) for fleet in model.fleets}
    for fleet in model.fleets:
        _check_arm(review, fleet, stops[fleet.name])
    if model.network is None:
        return
    paths = _Paths(review, model.network)
    for fleet in model.fleets:
        nodes = [b.node for b in review.flow.blocks(Queueing) if b.worker_fleet == fleet.name]
        nodes += [station.node for station in stops[fleet.name]]
        _require_nodes(review, stops[fleet.name])
        homes = [unit.home or fleet.home for unit in fleet.units] or [fleet.home]
        homes = [home or model.network.nodes[0].name for home in homes]
        if nodes:
            paths.check_tour(f"fleets.{fleet.name}", homes, nodes)
    routes = review.flow.blocks(Route)
    if routes and all(route.speed for route in routes):
        _require_nodes(review, review.flow.step_stations)
        for sequence in model.sequences:
            stations = [review.flow.stations.get(step.station) for step in sequence.steps]
            nodes = [station.node for station in stations if station]
            paths.check_tour(f"sequences.{sequence.name}", nodes[:1], nodes[1:], returns=False)
    for belt in review.flow.blocks(Conveyor):
        if belt.length is None:
            paths.check_belt(belt)


def _stops(review: Review, fleet: Fleet) -> list[Station]:
    """The stations at which a fleet's TRANSPORT blocks load and unload."""
    flow = review.flow
    trips = [t for t in flow.blocks(Transport) if t.fleet == fleet.name and t.name in flow.reached]
    starts = [trip.name for trip in trips]
    before = search(starts, lambda name: [] if name in flow.stations else flow.moves_back[name])
    stops = [flow.stations[name] for name in before if name in flow.stations]
    stops += [flow.stations[t.destination] for t in trips if t.destination in flow.stations]
    if not flow.blocks(Route) and any(trip.destination is None for trip in trips):
        stops += flow.step_stations
    for source in flow.blocks(Create) if trips and review.model.network else []:
        if source.name in before:
            message = (
                f"Its parts can reach a TRANSPORT of '{fleet.name}' without passing a STATION."
            )
            hint = "Put a STATION before it, or the run stops: the vehicle cannot find the part."
            review.report("W_NO_ORIGIN", f"blocks.{source.name}", message, hint)
    return list({station.name: station for station in stops}.values())


def _require_nodes(review: Review, stations: list[Station]) -> None:
    for station in stations:
        if station.node is None:
            message = "Parts travel to or from this station, but it is not on the network."
            review.missing(f"blocks.{station.name}", message, "Give it a 'node'.")


def _check_arm(review: Review, fleet: Fleet, stops: list[Station]) -> None:
    arm = review.profiles.get(fleet.arm or "")
    for station in stops:
        if arm and (tending := station.tending):
            where = f"blocks.{station.name}.tending"
            check_moves(review, tending.pick or [], arm, tending.collaborative, f"{where}.pick")
            check_moves(review, tending.place or [], arm, tending.collaborative, f"{where}.place")


class _Paths:
    def __init__(self, review: Review, network: Network) -> None:
        self.review = review
        self.onward: dict[str, list[str]] = defaultdict(list, {n.name: [] for n in network.nodes})
        for index, segment in enumerate(network.segments):
            where = f"network.segments.{index}"
            review.refer(f"{where}.from", segment.start, review.nodes, "network node")
            review.refer(f"{where}.to", segment.to, review.nodes, "network node")
            self.onward[segment.start].append(segment.to)
            if segment.two_way:
                self.onward[segment.to].append(segment.start)
        back = reverse(self.onward)
        either_way = {node: [*others, *back[node]] for node, others in self.onward.items()}
        # Within a region every node leads to every other; an island ignores the directions.
        self.region = {n: i for i, group in enumerate(components(self.onward)) for n in group}
        self.island = {n: i for i, group in enumerate(components(either_way)) for n in group}

    def leads(self, start: str, end: str) -> bool:
        if self.region[start] == self.region[end]:
            return True
        return end in search([start], self.onward.__getitem__)

    def check_tour(
        self, where: str, homes: list[str | None], nodes: list[str | None], returns: bool = True
    ) -> None:
        """Only a run tells which trips are made, so a way that is merely one-way is a warning."""
        known = [node for node in nodes if node in self.review.nodes]
        if not known:
            return
        first = known[0]
        for node in [home for home in homes if home in self.review.nodes] + known:
            if self.island[node] != self.island[first]:
                self._report("E_NO_PATH", where, node, first)
                return
        apart = [node for node in known if self.region[node] != self.region[first]]
        if returns and apart:
            ends = (first, apart[0]) if self.leads(apart[0], first) else (apart[0], first)
            self._report("W_NO_PATH", where, *ends)

    def check_belt(self, belt: Conveyor) -> None:
        start, end = belt.from_node or "", belt.to_node or ""
        if {start, end} <= self.review.nodes and (start == end or not self.leads(start, end)):
            self._report("E_NO_PATH", f"blocks.{belt.name}", start, end)

    def _report(self, code: str, where: str, start: str, end: str) -> None:
        message = f"No path leads from node '{start}' to node '{end}'."
        self.review.report(code, where, message, "Add a segment, or make one two-way.")
