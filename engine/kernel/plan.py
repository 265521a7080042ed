"""What is worked out once for a model and serves all its replications."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from itertools import tee
from typing import final

from engine.kernel.network import Roads
from engine.kernel.scope import Scope
from engine.model.blocks import Conveyor, Process, Queueing, Release
from engine.model.flow import Flow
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
        self.reserves = any(block.hold_until_space for block in flow.blocks(Queueing))
        self.links: dict[str, list[tuple[str, float | str | None]]] = {
            block.name: [
                (target, link.delay)
                for target, link in zip(model.targets[block.name], block.links(), strict=True)
            ]
            for block in model.blocks
        }
        self.roads = Roads(model)
        self.scope = Scope(model, self.roads.distance)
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
    """A sure sign of no deadlock: parts only move down the list, and no station shares anything."""
    order = {block.name: index for index, block in enumerate(model.blocks)}
    if model.fleets or model.sequences or model.resource_sets:
        return False
    if any(order[to] <= order[name] for name, targets in model.targets.items() for to in targets):
        return False
    stations = flow.blocks(Queueing)
    machines = {block.machine for block in stations if block.seizes and block.releases}
    holds = any(block.hold_until_space for block in stations) or bool(flow.blocks(Conveyor))
    return len(machines) == len(stations) and not holds


def _plain_stations(model: Model, flow: Flow) -> set[str]:
    """The PROCESS blocks that have one machine to themselves, and only work on it."""
    uses = Counter([block.machine for block in flow.blocks(Queueing)])
    uses.update([block.resource for block in flow.blocks(Release)])
    uses.update([belt.exit_resource for belt in flow.blocks(Conveyor)])
    uses.update([member for group in model.resource_sets for member in group.members])
    single = {
        resource.name
        for resource in model.all_resources
        if uses[resource.name] == 1 and model.units(resource) == 1 and resource.discipline == "fifo"
    }
    return {b.name for b in flow.blocks(Process) if b.machine in single and _only_works(b)}


def _only_works(block: Process) -> bool:
    extras = [block.places, block.balk_if, block.renege_after, block.worker_fleet]
    whole = block.seizes and block.releases and not block.hold_until_space and not block.preempt
    return whole and all(extra is None for extra in extras)
