"""Gathers the KPIs of a replication, and works out those of the whole system."""

from engine.kernel.resources import Resource
from engine.kernel.sheet import Sheet
from engine.kernel.statistics import ratio
from engine.kernel.world import World


def figures(world: World, growth: float, fixed_costs: list[tuple[str, float]]) -> list[float]:
    """In the order of the world's keys. `growth` is that of WIP, which the replication measures."""
    kpis = Sheet(wants_keys=not world.keys)
    used = [pool for pool in world.pools.values() if isinstance(pool, Resource) and pool.is_used]
    world.population.report(kpis)
    kpis.put("WIP Growth (per time unit)", growth)
    _report_queues(world, used, kpis)
    _report_costs(world, used, fixed_costs, kpis)
    for block in world.blocks.values():
        block.report(kpis)
    for pool in world.pools.values():
        if pool.is_used:
            pool.report(kpis)
    for store in world.stores:
        store.report(kpis)
    for kind in world.population.named_types.values():
        kind.report(kpis)
    kpis.row("user")
    for name, statistic in world.statistics.items():
        kpis.put(name, statistic.result())
    _report_segments(world, kpis)
    world.keys.extend(kpis.keys)
    return kpis.values


def _report_queues(world: World, used: list[Resource], kpis: Sheet) -> None:
    spaces = [block.space for block in world.blocks.values()]
    queues = [pool.queued for pool in world.pools.values()]
    queues += [store.size for store in world.stores]
    usages = [each.usage_percent() for each in used]
    kpis.put("Buffer Places", sum([s.capacity for s in spaces if s is not None], 0.0))
    kpis.put("Avg Queue Length", sum([world.ledger.average(q) for q in queues], 0.0))
    kpis.put("Max Queue Length", max([0.0, *[queue.peak() for queue in queues]]))
    kpis.put("Avg Resource Usage %", sum(usages, 0.0) / max(1, len(usages)))


def _report_costs(
    world: World, used: list[Resource], fixed_costs: list[tuple[str, float]], kpis: Sheet
) -> None:
    resources = sum([sum(each.costs()) for each in used], 0.0)
    holding = world.population.holding.total
    items = {name: tally.total for name, tally in world.cost_items.items()}
    for name, amount in fixed_costs:
        items[name] = items.get(name, 0.0) + amount
    total = resources + holding + sum(items.values(), 0.0) + world.assigned_costs.total
    kpis.put("Total Resource Cost", resources)
    kpis.put("Total Entity Holding Cost", holding)
    kpis.put("Total Cost", total)
    kpis.put("Cost per Completed Entity", ratio(total, world.population.completed.count))
    for name, amount in items.items():
        kpis.row("cost", name)
        kpis.put("Amount", amount)


def _report_segments(world: World, kpis: Sheet) -> None:
    for index, name in enumerate(world.plan.roads.segment_names):
        length = world.plan.roads.lengths[index]
        kpis.row("segment", name)
        kpis.put("Length", length)
        kpis.put("Traversals", world.crossings[index])
        kpis.put("Distance Driven", world.crossings[index] * length)
        kpis.put("Wait Time", 0.0)  # movers never obstruct each other
