"""How fast things happen in a model, roughly."""

import math
from functools import cached_property

from engine import kpis
from engine.model.blocks import Conveyor, Create, Dispose, Duplicate, Process
from engine.model.expressions import mean
from engine.model.fields import SECONDS
from engine.model.resources import Schedule
from engine.model.schema import Model
from engine.problems import RunError
from engine.simulator import Simulator
from engine.theory.bounds import capacity_bound
from studies.warmup import FIRST_PILOT

CLOSE_ENOUGH = 3  # a cycle from the mean times stands unless a pilot is this many times off


class Timescales:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._sources = [block for block in model.blocks if isinstance(block, Create)]

    @cached_property
    def cycle(self) -> float:
        """The time between parts."""
        rate = sum(_arrival_rate(source, self.model) for source in self._sources)
        if rate and not any(source.saturated for source in self._sources):
            return 1 / rate
        guess = _slowest_station(self.model) or self.longest_step or 1.0
        return guess if capacity_bound(self.model) else _piloted_cycle(self.model, guess)

    @cached_property
    def longest_step(self) -> float:
        return max(_mean(getattr(b, "duration", None), self.model) for b in self.model.blocks)

    @cached_property
    def failure_cycle(self) -> float:
        """The longest time from one failure to the next; 0 without failures."""
        cycles = (
            _mean(f.uptime, self.model) * (self.cycle if f.basis == "count" else 1)
            + _mean(f.downtime, self.model)
            for f in self.model.all_failures
        )
        return max(cycles, default=0.0)

    @cached_property
    def period(self) -> float:
        """Of the longest repeating schedule; 0 without one."""
        return max((_period(s, self.model) for s in self.model.schedules), default=0.0)

    @cached_property
    def last_change(self) -> float:
        """The last late start, or step of a schedule that does not repeat."""
        steps = (_span(s.points[:-1]) for s in self.model.schedules if not _period(s, self.model))
        return max([0.0, *steps, *(source.start_time for source in self._sources)])

    @cached_property
    def last_arrival(self) -> float:
        """Infinite unless the model runs out of parts."""
        # Parts that are copied, or never leave, can keep a model busy after its last arrival.
        kinds = {type(block) for block in self.model.blocks}
        if Dispose not in kinds or Duplicate in kinds:
            return math.inf
        return max(map(self._last_arrival_from, self._sources), default=math.inf)

    def _last_arrival_from(self, source: Create) -> float:
        if source.times is not None:
            return max(source.times, default=0.0)
        if source.max_arrivals:
            gap = _mean(source.interarrival, self.model) or self.cycle
            return source.start_time + source.max_arrivals * gap
        schedule = _schedule(source, self.model)
        if schedule and not _period(schedule, self.model) and schedule.points[-1][1] == 0:
            return _span(schedule.points[:-1])
        return math.inf


def _piloted_cycle(model: Model, guess: float) -> float:
    """Mean times mislead where they depend on the part, or few parts visit the slowest station."""
    for horizon in (guess * 8**step for step in range(1, 8)):
        try:
            found = Simulator(model, 2 * horizon, horizon).run(0, FIRST_PILOT)
        except RunError:
            break  # the study meets the same fault, and reports it properly
        created, completed = found[kpis.CREATED], found[kpis.COMPLETED]
        if completed >= 100 or created >= 10_000:
            # Parts may be merged, copied or scrapped, so any cycle between the two gaps will do.
            shortest, longest = sorted(horizon / max(count, 1) for count in (created, completed))
            observed = min(max(guess, shortest), longest)
            return guess if 1 / CLOSE_ENOUGH <= observed / guess <= CLOSE_ENOUGH else observed
    return guess


def _mean(source: float | str | None, model: Model) -> float:
    """0 where the mean is unknown, as for a time that depends on the part."""
    value = None if source is None else mean(source, model)
    return value if value and 0 < value < math.inf else 0.0


def _slowest_station(model: Model) -> float:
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


def _schedule(source: Create, model: Model) -> Schedule | None:
    return next((s for s in model.schedules if s.name == source.schedule), None)


def _period(schedule: Schedule, model: Model) -> float:
    if schedule.weekly is not None:
        return SECONDS["weeks"] / SECONDS[model.time_unit]
    return _span(schedule.points) if schedule.repeat else 0.0


def _span(points: list[tuple[float, float]]) -> float:
    return sum(duration for duration, _ in points)
