"""What is worked out from a model as a whole, before its blocks are made."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from itertools import tee
from typing import Final, final

from engine.kernel.network import Roads
from engine.model.blocks import Batch, Conveyor, Create, Match, Process, Queueing, Release
from engine.model.flow import Flow
from engine.model.graphs import finishing_order
from engine.model.schedules import steps
from engine.model.schema import Model


@final
class Plan:
    def __init__(self, model: Model) -> None:
        flow = Flow(model)
        self.model = model
        self.holders = flow.holders
        self.feeders = flow.feeders
        self.plain = _plain_stations(model, flow)
        self.always_drains = _always_drains(model, flow)
        self.has_one_type = _has_one_type(flow)
        self.only_from = {  # the blocks with one way in
            name: ways[0].source.name for name, ways in flow.ways_in.items() if len(ways) == 1
        }
        self.links: dict[str, list[tuple[str, float | str | None]]] = {
            block.name: [
                (target, link.delay)
                for target, link in zip(model.targets[block.name], block.links(), strict=True)
            ]
            for block in model.blocks
        }
        self.roads: Final = Roads(model)
        self.holding_costs = {
            kind.name.upper(): kind.holding_cost for kind in model.part_types if kind.holding_cost
        }
        self._weeks = {
            each.name: tee(steps(model, each.name), 1)[0]
            for each in model.schedules
            if each.weekly is not None
        }

    def steps(self, schedule: str) -> Iterator[tuple[float, float]]:
        """Calendar arithmetic is slow, so replications share the steps of a weekly schedule."""
        shared = self._weeks.get(schedule)
        return steps(self.model, schedule) if shared is None else copy(shared)


def _always_drains(model: Model, flow: Flow) -> bool:
    """A sure sign of no deadlock: no part comes back, and no station shares anything."""
    stations = flow.blocks(Queueing)
    machines = {b.machine for b in stations if b.seizes and b.releases and not b.hold_until_space}
    if (
        len(machines) < len(stations)
        or model.fleets
        or model.resource_sets
        or flow.blocks(Conveyor)
    ):
        return False
    finished = {name: index for index, name in enumerate(finishing_order(flow.moves))}
    return all(finished[to] < finished[name] for name in flow.moves for to in flow.moves[name])


def _has_one_type(flow: Flow) -> bool:
    makers: list[Create | Batch | Match] = [
        *flow.blocks(Create),
        *flow.blocks(Batch),
        *flow.blocks(Match),
    ]
    return (
        len({block.part_type for block in makers}) == 1
        and "entity.e_type" not in flow.model.assigned
    )


def _plain_stations(model: Model, flow: Flow) -> dict[str, str]:
    """The PROCESS blocks that have a resource to themselves and a simple queue, with its name."""
    uses = Counter([block.machine for block in flow.blocks(Queueing)])
    uses.update([block.resource for block in flow.blocks(Release)])
    uses.update([belt.exit_resource for belt in flow.blocks(Conveyor)])
    uses.update([member for group in model.resource_sets for member in group.members])
    own = {r.name for r in model.all_resources if uses[r.name] == 1 and r.discipline == "fifo"}
    plain = [block for block in flow.blocks(Process) if block.machine in own and _is_simple(block)]
    return {block.name: block.machine or "" for block in plain}


def _is_simple(block: Process) -> bool:
    extras = [block.places, block.balk_if, block.renege_after, block.worker_fleet]
    whole = block.seizes and block.releases and not block.hold_until_space and not block.preempt
    return whole and block.quantity == 1 and all(extra is None for extra in extras)
