"""Replications of one model: the way into the kernel."""

import gc
import math
from collections.abc import Callable
from typing import NamedTuple

from engine.kernel.plan import Plan
from engine.kernel.replication import Replication
from engine.kernel.spread import Spread
from engine.kernel.trace import TraceRow, trace
from engine.kernel.wiring import wire
from engine.model.schema import Model

Pulse = Callable[[], None]


class Series(NamedTuple):
    """Figures for equal intervals, each listed at its end. A lead time without parts is NaN."""

    time: list[float]
    throughput: list[float]
    wip: list[float]
    lead_time: list[float]


def _no_pulse() -> None:
    """Being called is enough: it lets Python notice Ctrl-C."""


class Simulator:
    """Keep it for all replications of a model: it wires the model only once.

    Without a `run_length`, a replication runs until the model is empty.
    """

    def __init__(self, model: Model, run_length: float | None, warmup: float) -> None:
        self.run_length = None if run_length is None else float(run_length)
        self.warmup = float(warmup)
        self._world = wire(Plan(model))

    def keys(self) -> list[str]:
        """The model's KPI keys, found without simulating."""
        if not self._world.keys:
            self._start(0, 0).kpis()  # the first report spells them out
        return list(self._world.keys)

    def run(self, seed: int, replication: int, pulse: Pulse | None = None) -> dict[str, float]:
        """Like `row`, but with each figure under its key."""
        row = self.row(seed, replication, pulse)
        return dict(zip(self.keys(), row, strict=True))

    def row(self, seed: int, replication: int, pulse: Pulse | None = None) -> list[float]:
        """All KPIs, with NaN for those that are undefined. `pulse` is called every few ms."""
        # A replication makes no garbage, but the collector would go through a backlog of parts.
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return self._start(seed, replication, pulse).measure(self.run_length, self.warmup)
        except KeyboardInterrupt:
            self._world = wire(self._world.plan)  # an interpreted kernel may stop in mid-step
            raise
        finally:
            self._world.rewind()  # now, as it frees the parts
            if was_enabled:
                gc.enable()

    def series(self, seed: int, replication: int, intervals: int) -> Series:
        """The course of a replication from time 0, warm-up included."""
        end = self.run_length or self.run(seed, replication)["system/Simulation Time"] + self.warmup
        run, series = self._start(seed, replication), Series([], [], [], [])
        population = run.world.population
        for interval in range(1, intervals + 1 if end > 0 else 0):
            time, length = end * interval / intervals, end / intervals
            run.advance(time)
            run.world.calendar.now = time  # also where the model has emptied
            series.time.append(time)
            series.throughput.append(population.completed.count / length)
            series.wip.append(population.wip.area(time) / length)
            series.lead_time.append(population.completed.mean())
            population.completed.restart(time)
            population.wip.restart(time)
        return series

    def lead_times(self, seed: int, replication: int) -> tuple[list[float], list[int]]:
        """The edges and counts of a histogram of completed parts' times in the system."""
        world = wire(self._world.plan)  # one of its own, as it is changed
        world.population.lead_times = times = Spread()
        world.ledger.keep(times)
        run = Replication(world, seed, replication, self.run_length, _no_pulse)
        run.measure(self.run_length, self.warmup)
        times.sort_in()
        histogram = times.histogram()
        world.rewind()
        return histogram

    def trace(
        self, seed: int, replication: int, until: float = math.inf, max_rows: int = 10**6
    ) -> list[TraceRow]:
        """A row for each station and buffer at time 0, and whenever a block's state changes."""
        end = min(until, self.run_length or math.inf)
        return trace(self._start(seed, replication), end, max_rows)

    def _start(self, seed: int, replication: int, pulse: Pulse | None = None) -> Replication:
        return Replication(self._world, seed, replication, self.run_length, pulse or _no_pulse)
