"""Turns a checked model into the objects that run it."""

from collections.abc import Callable
from typing import Any, Final, final

from librt.vecs import append

from engine.kernel.blocks import conveyor, grouping, holds, logic, plain, process, routing, simple
from engine.kernel.blocks.base import Block, Forwarder
from engine.kernel.blocks.sources import create
from engine.kernel.blocks.transport import Transport
from engine.kernel.events import Starter
from engine.kernel.expressions.node import Expr, Gauge
from engine.kernel.failures import FailureCycle, Shifts
from engine.kernel.fleets import Fleet
from engine.kernel.part import Part
from engine.kernel.plan import Plan
from engine.kernel.resources import Resource
from engine.kernel.sets import ResourceSet
from engine.kernel.units import Unit
from engine.kernel.world import World
from engine.model import resources
from engine.model.schedules import schedule_named

BLOCKS: Final[dict[str, Callable[[Any, World], Block]]] = {
    "ASSIGN": logic.Assign,
    "BATCH": grouping.Batch,
    "BUFFER": simple.Buffer,
    "CONVEYOR": conveyor.Conveyor,
    "CREATE": create,
    "DECIDE": logic.decide,
    "DELAY": simple.delay,
    "DISPOSE": simple.Dispose,
    "DUPLICATE": grouping.Duplicate,
    "HOLD": holds.hold,
    "LOGIC": logic.Logic,
    "MATCH": grouping.Match,
    "MOTION": process.motion,
    "PROCESS": plain.process,
    "RECORD": logic.Record,
    "RELEASE": simple.Release,
    "ROUTE": routing.Route,
    "SEIZE": process.seize,
    "SEPARATE": grouping.Separate,
    "SIGNAL": holds.Signal,
    "STATION": routing.Station,
    "TRANSPORT": Transport,
}


def wire(plan: Plan) -> World:
    model, world = plan.model, World(plan)
    world.forwarder = Forwarder("", world)
    of_plain_stations = set(plan.plain.values())
    for resource in model.all_resources:
        _add(_resource(resource, resource.name in of_plain_stations, world), resource, world)
    for fleet in model.fleets:
        _add(Fleet(fleet, world), fleet, world)
    for group in model.resource_sets:
        _add_set(group, world)
    for pool in world.pools.values():
        world.ledger.keep(pool)
    for spec in model.blocks:
        world.blocks[spec.name] = BLOCKS[spec.type](spec, world)
    for name, block in world.blocks.items():
        _link(block, plan.links[name], world)
        if isinstance(block, Gauge):
            world.scope.gauges[name] = block
        if isinstance(block, Starter):
            world.starters.append(block)
    world.scope.gauges.update(world.pools)
    for block in world.blocks.values():
        block.connect()
    if plan.always_drains:
        for block in world.blocks.values():
            if isinstance(block, plain.PlainProcess):
                block.meet_neighbours()
    for failure in model.all_failures:
        _add_failure(failure, world)
    for cost in model.fixed_costs:
        amount = world.scope.number(cost.amount, f"fixed_costs.{cost.name}.amount")
        world.fixed_costs.append((cost.name, amount))
    return world


def _link(block: Block, links: list[tuple[str, float | str | None]], world: World) -> None:
    for name, delay in links:
        target = world.blocks[name]
        if delay:
            time = world.scope.time(delay, f"{block.where}.delay@{len(block.outputs)}")
            transit = simple.Delay(f"{block.name} -> {name}", time, world)
            transit.next = target
            target = transit
        block.outputs = append(block.outputs, target)
    if links:
        block.next = block.outputs[0]


def _resource(spec: resources.Resource, is_plain: bool, world: World) -> Resource:
    units = [plain.Machine() if is_plain else Unit() for _ in range(world.model.units(spec))]
    resource = Resource(spec, units, world)
    if spec.discipline == "lifo":
        resource.rank = _Newest()
    elif spec.discipline != "fifo":
        rank = world.scope.number(spec.rank_by or 0.0, f"resources.{spec.name}.rank_by")
        resource.rank = rank if spec.discipline == "lowest" else _Negated(rank)
        resource.reranks = spec.rerank
    return resource


def _add(resource: Resource, spec: resources.Rostered, world: World) -> None:
    world.pools[spec.name] = resource
    for unit in resource.units:
        unit.resource = resource
    if spec.schedule is not None:
        peak = int(schedule_named(world.model, spec.schedule).peak)
        resource.most_rostered = min(peak, len(resource.units))
        world.starters.append(Shifts(resource, spec.schedule, world.plan))


def _add_set(spec: resources.ResourceSet, world: World) -> None:
    members = [member for name in spec.members for member in world.pools[name].members]
    group = ResourceSet(spec, members, world)
    world.pools[spec.name] = group
    for member in members:
        member.sets = append(member.sets, group)


def _add_failure(spec: resources.Failure, world: World) -> None:
    for name in spec.resources:
        for resource in world.pools[name].members:
            groups = [resource.units] if spec.all_units else [[unit] for unit in resource.units]
            for index, units in enumerate(groups):
                cycle = FailureCycle(spec, resource, units, f"{resource.name}#{index}", world)
                cycle.connect()
                world.starters.append(cycle)


@final
class _Newest(Expr):
    def value(self, part: Part) -> float:
        return -float(part.ticket)


@final
class _Negated(Expr):
    def __init__(self, inner: Expr) -> None:
        self._inner = inner

    def value(self, part: Part) -> float:
        return -self._inner.value(part)
