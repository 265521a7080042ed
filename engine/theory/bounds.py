"""The most that a serial line can put out, whatever its buffers."""

import math
from collections import defaultdict
from typing import NamedTuple

from engine.model import blocks
from engine.model.expressions import mean, reads
from engine.model.graphs import search
from engine.model.resources import Failure
from engine.model.schema import Model

# Blocks that neither make nor merge parts.
_ONE_FOR_ONE = (
    blocks.Create,
    blocks.Buffer,
    blocks.Process,
    blocks.Delay,
    blocks.Conveyor,
    blocks.Assign,
    blocks.Recorder,
    blocks.Station,
    blocks.Dispose,
)


class CapacityBound(NamedTuple):
    throughput: float
    station: str  # the resource that sets it


def capacity_bound(model: Model) -> CapacityBound | None:
    """1 / max s(1 + MTTR/MTBF), with s the work for each part on each machine.

    None unless every part visits every station, the mean times are known and there are no shifts.
    """
    work: dict[str, float] = {}
    for block in _serial_line(model):
        if isinstance(block, blocks.Process) and block.machine:
            time = _mean(block.duration, model) * block.quantity
            work[block.machine] = work.get(block.machine, 0.0) + time
    failures: dict[str, list[Failure]] = defaultdict(list)
    for failure in model.all_failures:
        for name in failure.resources:
            failures[name].append(failure)
    bounds = [
        CapacityBound(model.units(r) * _rate(work[r.name], failures[r.name], model), r.name)
        for r in model.all_resources
        if work.get(r.name)
    ]
    if any(math.isnan(bound.throughput) for bound in bounds):
        return None
    return min(bounds, key=lambda bound: bound.throughput, default=None)


def is_overloaded(model: Model) -> bool:
    """Whether theory alone shows that the queue at a serial line's source grows without end."""
    source = next((block for block in model.blocks if isinstance(block, blocks.Create)), None)
    if not source or source.interarrival is None or source.when_full == "lose":
        return False
    gap, bound = _mean(source.interarrival, model), capacity_bound(model)
    if not (bound and gap > 0):
        return False
    load = source.parts_per_arrival / gap / bound.throughput
    return reads(source.interarrival, model).random if math.isclose(load, 1) else load > 1


def _serial_line(model: Model) -> list[blocks.Block]:
    """The blocks that every part visits, in the model's order; none unless it is a serial line."""
    sources = [block.name for block in model.blocks if isinstance(block, blocks.Create)]
    if len(sources) != 1 or any(resource.schedule for resource in model.resources):
        return []
    visited = search(sources, model.targets.__getitem__)
    line: list[blocks.Block] = [block for block in model.blocks if block.name in visited]
    is_serial = all(isinstance(b, _ONE_FOR_ONE) and len(model.targets[b.name]) <= 1 for b in line)
    return line if is_serial else []


def _rate(work: float, failures: list[Failure], model: Model) -> float:
    """Parts per time unit of one machine that is never blocked or starved."""
    occupied, available = work, 1.0
    for failure in failures:
        up, down = _mean(failure.uptime, model), _mean(failure.downtime, model)
        if failure.finish_job and failure.basis != "count":
            up += work  # the job in hand prolongs the uptime
        if not (up > 0 and down >= 0):
            return math.nan
        if failure.basis == "clock":
            available *= up / (up + down)
        else:
            occupied += down / up * (work if failure.basis == "working" else 1)
    # A repair by the clock can overlap one caused by work, so only the tighter limit is certain.
    return min(1 / occupied, available / work)


def _mean(source: float | str, model: Model) -> float:
    value = mean(source, model)
    return math.nan if value is None else value
