"""Loops in which parts can end up waiting for each other."""

from collections import defaultdict
from typing import Literal

from engine.model.blocks import Block, Buffer, Conveyor, Queueing, Release, Work
from engine.model.checks.review import Review, listing
from engine.model.flow import Flow
from engine.model.graphs import components, cycle_through

# What a part can be waiting for: to get into a block, to get out of one, to cross one while it
# is still on a machine or in a buffer, a unit of a resource, or the part that holds such a unit.
Stage = Literal["in", "out", "from machine", "from buffer", "wanted", "held"]
Wait = tuple[Stage, str]
Waits = dict[Wait, list[Wait]]

_MAX_SHOWN = 30


def check_loops(review: Review) -> None:
    if not review.flow.limits or _is_open_line(review):
        return
    waits = _waits(review)
    position = {name: index for index, name in enumerate(review.model.by_name)}
    for group in components(waits):
        blocked = [wait for wait in group if wait[0] == "out" and wait[1] in review.flow.reached]
        if len(group) == 1 or not blocked:
            continue
        first = min(blocked, key=lambda wait: position[wait[1]])
        cycle = cycle_through(first, waits, set(group))
        names = list(dict.fromkeys(name for stage, name in cycle if stage in ("in", "out")))
        others = sorted({name for _, name in blocked} - set(names), key=position.__getitem__)
        shown = names if len(names) <= _MAX_SHOWN else [*names[:_MAX_SHOWN], "..."]
        message = f"The loop {' → '.join([*shown, names[0]])} can fill up and deadlock."
        if others:
            message += f" Further loops pass {listing(others)}."
        hint = "Limit the parts that enter it, or give it one unlimited queue."
        review.report("W_BLOCKING_LOOP", f"blocks.{first[1]}", message, hint)


def _is_open_line(review: Review) -> bool:
    """A quick way out for most models: all links go down the list, and nothing is shared."""
    model = review.model
    if model.resources or model.fleets or any(b.resource for b in review.flow.blocks(Queueing)):
        return False
    position = {name: index for index, name in enumerate(model.by_name)}
    ways = [*ways for ways in review.flow.ways_out.values()]
    return all(position[way.source.name] < position[way.target.name] for way in ways)


def _waits(review: Review) -> Waits:
    flow = review.flow
    waits: Waits = defaultdict(list)
    for block in review.model.blocks:
        name = block.name
        waits["in", name] += [("wanted", pool) for pool in _wanted(block)]
        if block.blockable:
            waits["in", name].append(("out", name))
        for pool in _held_when_blocked(flow, block):
            waits["held", pool].append(("out", name))
        if isinstance(block, Queueing) and block.hold_until_space and block.space_of:
            waits["out", name].append(("in", block.space_of))
        for way in flow.ways_out[name]:
            if block.transparent and way.keeps_hold:
                waits["from machine", name] += _next(flow, way.target, "from machine")
                waits["from buffer", name] += _next(flow, way.target, "from buffer")
            elif not way.delayed and not way.aside:
                stage: Stage = "from buffer" if isinstance(block, Buffer) else "from machine"
                waits["out", name] += _next(flow, way.target, stage)
    for pool in review.pools:
        waits["wanted", pool].append(("held", pool))
    for group in review.model.resource_sets:
        for member in group.members:
            waits["wanted", group.name].append(("wanted", member))
            waits["held", member].append(("held", group.name))
    return waits


def _wanted(block: Block) -> list[str]:
    if isinstance(block, Queueing):
        return [pool for pool in (block.seizes and block.machine, block.worker_fleet) if pool]
    return [block.exit_resource] if isinstance(block, Conveyor) and block.exit_resource else []


def _held_when_blocked(flow: Flow, block: Block) -> list[str]:
    if isinstance(block, Release):
        return [block.resource] if flow.can_keep(block) else []
    if not isinstance(block, Queueing) or not (block.seizes or block.releases):
        return []
    leaves = isinstance(block, Work) and block.releases and block.worker_when_blocked == "leaves"
    return [pool for pool in (block.machine, None if leaves else block.worker_fleet) if pool]


def _next(flow: Flow, target: Block, stage: Stage) -> list[Wait]:
    if target.transparent:
        return [(stage, target.name)]
    keeps = flow.keeps_waiting(target) if stage == "from buffer" else target.name in flow.limits
    return [("in", target.name)] if keeps else []
