"""The cobot that waits to load a machine which only it can unload."""

from engine.model.blocks import Block, Queueing, Release, Station, Transport
from engine.model.checks.review import Review
from engine.model.flow import ANY_STEP, Flow
from engine.model.graphs import search


def check_tending(review: Review) -> None:
    flow = review.flow
    for station in flow.blocks(Station):
        if not station.tending or station.tending.cobot != "leave":
            continue
        for name in sorted(_feeding(flow, station) & _emptying(flow, station)):
            if review.model.units(review.fleets[name]) == 1:
                review.report(
                    "W_TENDING_DEADLOCK",
                    f"blocks.{station.name}.tending",
                    f"The one cobot of '{name}' feeds and empties this machine: when it waits "
                    "with the next part, nobody can take the finished one.",
                    "Write 'cobot: stay', or let another fleet empty the machine.",
                )


def _feeding(flow: Flow, station: Station) -> set[str]:
    """The fleets that bring parts to a station."""
    senders = flow.moves_back[station.name]
    if ANY_STEP in senders:
        senders = senders + flow.moves_back[ANY_STEP]
    return {trip.fleet for trip in flow.blocks(Transport) if trip.name in senders}


def _emptying(flow: Flow, station: Station) -> set[str]:
    """The fleets for whose pick a part waits on an unbuffered machine at a station."""
    machines = [
        block
        for block in _met_directly(flow, station)
        if isinstance(block, Queueing) and block.seizes and block.machine and not block.places
    ]
    ends = [*_releasing(flow, machine) for machine in machines]
    return {
        block.fleet
        for end in ends
        for block in _met_directly(flow, end)
        if isinstance(block, Transport) and block.name in flow.picking
    }


def _releasing(flow: Flow, taker: Queueing) -> list[Block]:
    """The blocks that free the machine which `taker` seizes; that may be the same one."""

    def frees(name: str) -> bool:
        block = flow.model.by_name[name]
        if isinstance(block, Release):
            return block.resource == taker.machine
        return isinstance(block, Queueing) and block.releases and block.machine == taker.machine

    def onward(name: str) -> list[str]:
        return [] if frees(name) else [way.target.name for way in flow.ways_out[name]]

    return [flow.model.by_name[name] for name in search([taker.name], onward) if frees(name)]


def _met_directly(flow: Flow, start: Block) -> list[Block]:
    """The blocks that parts from `start` meet before they have a place of their own."""

    def onward(name: str) -> list[str]:
        block = flow.model.by_name[name]
        crossed = block is start or block.transparent or block.places == 0
        return [way.target.name for way in flow.ways_out[name] if crossed and not way.delayed]

    return [flow.model.by_name[name] for name in search([start.name], onward)]
