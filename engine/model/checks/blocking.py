"""The traps of limited space: limits that limit nothing, and places that can never suffice."""

import math

from engine.model.blocks import (
    Batch,
    Block,
    Buffer,
    Create,
    Delay,
    Match,
    Queueing,
    Release,
    Route,
    Station,
    Transport,
)
from engine.model.checks.review import Review
from engine.model.flow import ANY_STEP, Flow, Way
from engine.model.graphs import search


def check_blocking(review: Review) -> None:
    flow = review.flow
    for source in flow.blocks(Create):
        if source.when_full == "lose" and source.name not in flow.holders:
            where = f"blocks.{source.name}"
            review.ignore(where, source, "when_full", "unless a limited space follows directly")
    _check_hidden_queues(review)
    for buffer in flow.blocks(Buffer):
        _check_fills(review, buffer)
    for batch in flow.blocks(Batch):
        if batch.max_wait is None:
            _check_group(review, batch)
    for match in flow.blocks(Match):
        _check_group(review, match)
    _check_releases(review)


def _check_hidden_queues(review: Review) -> None:
    flow = review.flow
    # Where parts may balk, none need wait outside.
    turning_away = {block.name for block in flow.blocks(Queueing) if block.balk_if is not None}
    ways = flow.ways_to(sorted(flow.spaces - turning_away))
    senders = [way.source for way in ways if _lets_go(flow, way)]
    if flow.stations:
        senders += _jumpers(flow, {way.source.name for way in ways if way.keeps_hold})
    for sender in senders:
        if sender.name in flow.reached:
            is_source = isinstance(sender, Create)
            review.report(
                "W_HIDDEN_QUEUE",
                f"blocks.{sender.name}",
                "When the space that follows is full, parts from here wait outside it in an "
                "unlimited queue, which counts only in WIP and lead time.",
                "Write 'when_full: lose' or 'saturated: true' if that is not meant."
                if is_source
                else "To block the line instead, put the space directly after a station.",
            )


def _lets_go(flow: Flow, way: Way) -> bool:
    """Whether nothing limits the parts that wait at the end of the way."""
    sender = way.source
    if way.delayed or way.aside or sender.transparent:
        return not way.keeps_hold
    if isinstance(sender, Create):
        return not sender.saturated and sender.when_full == "wait"
    if isinstance(sender, Queueing) and sender.seizes and not sender.releases:
        return False  # each part that waits holds a unit
    return not flow.can_keep(sender)


def _jumpers(flow: Flow, before_space: set[str]) -> list[Block]:
    """The blocks that put parts down at a station with a space behind it."""
    ends = [station for station in flow.blocks(Station) if station.name in before_space]
    all_ends = _with_any_step(flow, {station.name for station in ends})
    # A cobot waits, loaded, until a tended station takes the part.
    cobots_ends = _with_any_step(flow, {station.name for station in ends if not station.tending})
    jumpers: list[Block] = [*flow.blocks(Route)] if ANY_STEP in all_ends else []
    for trip in flow.blocks(Transport):
        destinations = cobots_ends if trip.fleet in flow.cobots else all_ends
        if not destinations.isdisjoint(flow.moves[trip.name][-1:]):  # the jump is listed last
            jumpers.append(trip)
    return jumpers


def _with_any_step(flow: Flow, stations: set[str]) -> set[str]:
    return stations if stations.isdisjoint(flow.moves[ANY_STEP]) else {*stations, ANY_STEP}


def _check_fills(review: Review, buffer: Buffer) -> None:
    for way in review.flow.ways_out[buffer.name]:
        target = way.target
        only_waits = isinstance(target, Queueing) and not target.seizes
        if way.delayed or only_waits or isinstance(target, Delay):
            review.report(
                "W_BUFFER_NEVER_FILLS",
                f"blocks.{buffer.name}",
                "The delay after this buffer takes every part at once, so it never fills.",
                "Put it directly before a station, or make the transfer a CONVEYOR.",
            )


def _check_group(review: Review, block: Batch | Match) -> None:
    room = _room_before(review, block)
    if block.name in review.flow.reached and room < block.size:
        review.report(
            "W_BATCH_NEVER_FILLS",
            f"blocks.{block.name}.size",
            f"Parts keep their buffer places until they leave this block, and there is room for "
            f"only {room:g} of the {block.size} that it needs.",
            "Enlarge the buffer before it, or lower the size.",
        )


def _room_before(review: Review, block: Block) -> float:
    """How many parts can wait at a block at which they keep their places."""
    flow = review.flow

    def before(state: tuple[str, bool]) -> list[tuple[str, bool]]:
        name, past_zero = state
        return [
            (way.source.name, past_zero or not way.keeps_hold)
            for way in flow.ways_in[name]
            if way.keeps_hold or (not way.delayed and _is_zero_buffer(way.source))
        ]

    room = 0.0
    for name, past_zero in search([(block.name, False)], before):
        for way in flow.ways_in[name]:
            sender = way.source
            if way.delayed:
                return math.inf
            if isinstance(sender, Buffer):
                room += sender.capacity
            elif past_zero and isinstance(sender, Queueing) and sender.machine in review.resources:
                room += review.model.units(review.resources[sender.machine])
            elif not way.keeps_hold:
                return math.inf
    return room


def _is_zero_buffer(block: Block) -> bool:
    return isinstance(block, Buffer) and block.capacity == 0


def _check_releases(review: Review) -> None:
    flow = review.flow
    for release in flow.blocks(Release):
        if release.name not in flow.holders or flow.can_keep(release):
            continue
        earlier = [way.source for way in flow.ways_to([release.name])]
        if any(flow.can_keep(block) and not isinstance(block, Buffer) for block in earlier):
            review.report(
                "W_RELEASE_NEVER_BLOCKS",
                f"blocks.{release.name}",
                "Only the last RELEASE before a space blocks, and this worker leaves, so the "
                "machine is never blocked.",
                "Release the worker before the machine, or write 'worker_when_blocked: stays'.",
            )
