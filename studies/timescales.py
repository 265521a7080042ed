"""How fast things happen in a model, roughly, from the means of its times."""

import math
from dataclasses import dataclass

from engine.model.blocks import Conveyor, Create, Dispose, Duplicate, Process
from engine.model.expressions import mean
from engine.model.fields import SECONDS
from engine.model.resources import Schedule
from engine.model.schema import Model


@dataclass(frozen=True)
class Timescales:
    cycle: float  # between parts
    longest_step: float
    failure_cycle: float  # the longest from one failure to the next; 0 without failures
    period: float  # of the longest repeating schedule; 0 without one
    last_change: float  # the last late start, or step of a schedule that does not repeat
    last_arrival: float  # infinite unless the model runs out of parts


def timescales(model: Model) -> Timescales:
    sources = [block for block in model.blocks if isinstance(block, Create)]
    steps = [_mean(getattr(block, "duration", None), model) for block in model.blocks]
    cycle = _cycle(model, sources) or max(steps) or 1.0
    failures = [
        _mean(f.uptime, model) * (cycle if f.basis == "count" else 1) + _mean(f.downtime, model)
        for f in model.all_failures
    ]
    changes = [_span(s.points[:-1]) for s in model.schedules if not _period(s, model)]
    # Parts that are copied, or never leave, can keep a model busy after its last arrival.
    kinds = {type(block) for block in model.blocks}
    drains = sources and Dispose in kinds and Duplicate not in kinds
    return Timescales(
        cycle=cycle,
        longest_step=max(steps),
        failure_cycle=max(failures, default=0.0),
        period=max((_period(schedule, model) for schedule in model.schedules), default=0.0),
        last_change=max([0.0, *changes, *(source.start_time for source in sources)]),
        last_arrival=max(_last_arrival(s, model, cycle) for s in sources) if drains else math.inf,
    )


def _mean(source: float | str | None, model: Model) -> float:
    """0 where the mean is unknown, as for a time that depends on the part."""
    value = None if source is None else mean(source, model)
    return value if value and 0 < value < math.inf else 0.0


def _cycle(model: Model, sources: list[Create]) -> float:
    """The gap between arrivals or, if parts are always at hand, the slowest station's cycle."""
    if not any(source.saturated for source in sources):
        rate = sum(_arrival_rate(source, model) for source in sources)
        if rate:
            return 1 / rate
    units = {resource.name: model.units(resource) for resource in model.all_resources}
    cycles = [block.spacing / block.speed for block in model.blocks if isinstance(block, Conveyor)]
    cycles += [
        _mean(block.duration, model) / (units.get(block.machine) or 1)
        for block in model.blocks
        if isinstance(block, Process) and block.machine
    ]
    return max(cycles, default=0.0)


def _arrival_rate(source: Create, model: Model) -> float:
    if schedule := _schedule(source, model):
        return source.parts_per_arrival * schedule.peak
    gap = _mean(source.interarrival, model)
    return source.parts_per_arrival / gap if gap else 0.0


def _last_arrival(source: Create, model: Model, cycle: float) -> float:
    if source.times is not None:
        return max(source.times, default=0.0)
    if source.max_arrivals:
        return source.start_time + source.max_arrivals * (
            _mean(source.interarrival, model) or cycle
        )
    schedule = _schedule(source, model)
    if schedule and not _period(schedule, model) and schedule.points[-1][1] == 0:
        return _span(schedule.points[:-1])
    return math.inf


def _schedule(source: Create, model: Model) -> Schedule | None:
    return next((s for s in model.schedules if s.name == source.schedule), None)


def _period(schedule: Schedule, model: Model) -> float:
    if schedule.weekly is not None:
        return SECONDS["weeks"] / SECONDS[model.time_unit]
    return _span(schedule.points) if schedule.repeat else 0.0


def _span(points: list[tuple[float, float]]) -> float:
    return sum(duration for duration, _ in points)
