"""A saturated source makes parts for as long as they are taken, so something must stop that."""

from functools import partial

from engine.model.blocks import Batch, Block, Buffer, Create, Match, Queueing
from engine.model.checks.review import Review
from engine.model.flow import Flow, Way
from engine.model.graphs import search


def check_saturation(review: Review) -> None:
    flow = review.flow
    sources = [source for source in flow.blocks(Create) if _is_endless(source)]
    if not sources:
        return
    brakes = [block.name for block in review.model.blocks if _holds_back(flow, block)]
    limited = search(brakes, partial(_before, flow))
    for source in sources:
        if source.name not in limited and flow.ways_out[source.name]:
            review.report(
                "E_UNLIMITED_SOURCE",
                f"blocks.{source.name}.saturated",
                "Nothing holds this source back, so it would make parts without end at time 0.",
                "Let it feed a station at which parts wait, with at most buffers between, or give "
                "'interarrival'.",
            )


def _is_endless(source: Create) -> bool:
    return source.saturated and not source.is_limited


def _holds_back(flow: Flow, block: Block) -> bool:
    if isinstance(block, Buffer | Batch):  # a BATCH hands its parts on, room or no room
        return False
    if isinstance(block, Match):  # likewise, but it may have to wait for another kind of part
        return not _has_endless_supply(flow, block)
    if isinstance(block, Queueing) and "queue_length" in str(block.balk_if):
        return False  # once the queue is that long, every further part leaves at once
    return flow.keeps_waiting(block)


def _has_endless_supply(flow: Flow, block: Block) -> bool:
    ways = (*flow.ways_in[name] for name in search([block.name], partial(_before, flow)))
    return all(
        _is_direct(way) and (not isinstance(way.source, Create) or _is_endless(way.source))
        for way in ways
    )


def _before(flow: Flow, name: str) -> list[str]:
    return [way.source.name for way in flow.ways_in[name] if _is_direct(way)]


def _is_direct(way: Way) -> bool:
    """Whether a part that is held back on this way holds back those behind it, up to a source."""
    return not way.delayed and (way.source.transparent or isinstance(way.source, Buffer | Create))
