"""How parts can move through a model, and where they can be held up.

Links to unknown blocks are left out, so that a faulty model can be examined too.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, cast

from engine.model.blocks import (
    Block,
    Conveyor,
    Create,
    Link,
    Queueing,
    Release,
    Route,
    Station,
    Transport,
    Work,
)
from engine.model.graphs import reverse, search
from engine.model.schema import Model

# Stands for "some station of a sequence", which spares a link from every ROUTE to every station.
ANY_STEP = ""


class Way(NamedTuple):
    source: Block
    target: Block
    delayed: bool
    aside: bool  # the way of parts that balk or renege

    @property
    def keeps_hold(self) -> bool:
        """Whether a part on this way is still on the machine or place that it came from."""
        if self.aside:
            return not self.delayed and cast(Queueing, self.source).balk_if is not None
        return not self.delayed and self.source.transparent


def locations(model: Model) -> dict[str, str]:
    """The node of each name that has one: the nodes themselves, and stations by name and alias."""
    found = {node.name: node.name for node in model.network.nodes} if model.network else {}
    for block in model.blocks:
        if isinstance(block, Station) and block.node:
            found.setdefault(block.name, block.node)
            found.setdefault(block.alias or block.name, block.node)
    return found


class Flow:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.ways_out: dict[str, list[Way]] = {block.name: [] for block in model.blocks}
        self.ways_in: dict[str, list[Way]] = {block.name: [] for block in model.blocks}
        self._by_class: dict[type, list[Block]] = defaultdict(list)
        for block in model.blocks:
            for kind in type(block).__mro__:
                self._by_class[kind].append(block)
            for link, name in zip(block.links(), model.targets[block.name], strict=False):
                if name in model.by_name:
                    self._add(block, link, model.by_name[name])

    def _add(self, block: Block, link: Link, target: Block) -> None:
        aside = isinstance(block, Queueing) and link is block.leave_to
        way = Way(block, target, bool(link.delay), aside)
        self.ways_out[block.name].append(way)
        self.ways_in[target.name].append(way)

    def blocks[B: Block](self, kind: type[B]) -> list[B]:
        """The blocks of a class, in the model's order."""
        return cast("list[B]", self._by_class[kind])

    @cached_property
    def stations(self) -> dict[str, Station]:
        """STATION blocks by name and by alias."""
        stations = self.blocks(Station)
        return {s.alias: s for s in stations if s.alias} | {s.name: s for s in stations}

    @cached_property
    def step_stations(self) -> list[Station]:
        """The stations that sequences name."""
        names = {step.station: None for each in self.model.sequences for step in each.steps}
        return [self.stations[name] for name in names if name in self.stations]

    @cached_property
    def moves(self) -> dict[str, list[str]]:
        """Where a part can go from each block, by a link or by a jump to a station."""
        moves = {name: [way.target.name for way in ways] for name, ways in self.ways_out.items()}
        moves[ANY_STEP] = [station.name for station in self.step_stations]
        for route in self.blocks(Route):
            moves[route.name].append(ANY_STEP)
        for transport in self.blocks(Transport):
            if not transport.destination:
                moves[transport.name].append(ANY_STEP)
            elif transport.destination in self.stations:
                moves[transport.name].append(self.stations[transport.destination].name)
        return moves

    @cached_property
    def moves_back(self) -> dict[str, list[str]]:
        return reverse(self.moves)

    @cached_property
    def reached(self) -> set[str]:
        """The blocks that a part can get to."""
        return set(search([block.name for block in self.blocks(Create)], self.moves.__getitem__))

    @cached_property
    def picking(self) -> set[str]:
        """The TRANSPORT blocks whose cobot may have to pick a part at a tended station."""
        tended = [station.name for station in self.blocks(Station) if station.tending]
        after = search(tended, lambda name: [n for n in self.moves[name] if n not in self.stations])
        trips = [trip for trip in self.blocks(Transport) if trip.fleet in self.cobots]
        return {trip.name for trip in trips if trip.name in after}

    @cached_property
    def spaces(self) -> set[str]:
        """The blocks with a limited number of places."""
        return {block.name for block in self.model.blocks if block.places is not None}

    @cached_property
    def limits(self) -> set[str]:
        """The blocks that can keep a part waiting on the machine before them."""
        return self.spaces | self.picking | {belt.name for belt in self.blocks(Conveyor)}

    @cached_property
    def holders(self) -> set[str]:
        """The blocks that hand their parts to one of the `limits`, through transparent blocks."""
        return {way.source.name for way in self.ways_to(self.limits) if _hands_over(way)}

    @cached_property
    def feeders(self) -> set[str]:
        """The blocks that feed a space through transparent blocks, even over a delayed link."""
        ways = self.ways_to(self.spaces, over_delays=True)
        return {way.source.name for way in ways if not way.aside}

    def ways_to(self, names: Iterable[str], over_delays: bool = False) -> list[Way]:
        """The ways that lead to these blocks, directly or through transparent ones."""

        def before(name: str) -> list[str]:
            return [
                way.source.name
                for way in self.ways_in[name]
                if way.keeps_hold or (over_delays and way.source.transparent)
            ]

        return [*self.ways_in[name] for name in search(names, before)]

    def can_keep(self, block: Block) -> bool:
        """Whether the block is of a kind that keeps a part until the next one takes it."""
        if isinstance(block, Queueing):
            return block.releases and bool(block.machine or _worker_stays(block))
        if isinstance(block, Release):
            return block.resource not in self.workers or _worker_stays(block)
        return block.blockable

    def is_blocking(self, block: Block) -> bool:
        return block.name in self.holders and self.can_keep(block)

    def keeps_waiting(self, block: Block) -> bool:
        """Whether a part that comes from a BUFFER may keep its place while it is at this block."""
        if isinstance(block, Queueing) and block.seizes:
            return True
        return block.name in self.limits or block.gathers

    @cached_property
    def workers(self) -> set[str]:
        return {fleet.name for fleet in self.model.fleets if fleet.kind == "worker"}

    @cached_property
    def cobots(self) -> set[str]:
        return {fleet.name for fleet in self.model.fleets if fleet.arm}


def _hands_over(way: Way) -> bool:
    return not way.delayed and not way.aside


def _worker_stays(block: Block) -> bool:
    return isinstance(block, Work | Release) and block.worker_when_blocked == "stays"
