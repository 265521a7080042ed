"""Single machines in series, for which a recurrence gives the event kernel's throughput."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.kernel import serial
from engine.kernel.calendar import Calendar
from engine.kernel.part import Part
from engine.kernel.scope import Scope
from engine.model.blocks import Block, Buffer, Create, Dispose, Process
from engine.model.expressions import Reads, mean, reads
from engine.model.resources import Failure
from engine.model.schema import Model

# The fields that the recurrence honours. Any other must have its default.
_KNOWN: dict[type[Block], set[str]] = {
    Create: {"interarrival", "saturated", "part_type", "start_time"},
    Buffer: {"capacity"},
    Process: {"duration", "resource", "mtbf", "mttr", "queue_capacity", "station_capacity"}
    | {"setup", "setup_cost", "setup_key"},  # if the setup takes no time
    Dispose: set(),
}
_ALWAYS_KNOWN = {"name", "description", "type", "next"}
_MOST_FAILURES_PER_JOB = 1000  # the recurrence cannot be interrupted within a job
_ROUNDING = 1 + 1e-12  # a departure this close to a window's edge is at the edge


@dataclass(frozen=True)
class _Station:
    block: Process
    failures: list[Failure]
    buffers: list[int]  # those just before it, as indices into the model's buffers

    def places(self, capacities: Sequence[int]) -> int:
        own = self.block.places
        if own is None and not self.buffers:
            return serial.UNLIMITED
        waiting = (own or 0) - (self.block.station_capacity is not None)
        return waiting + sum(capacities[buffer] for buffer in self.buffers)

    def machine(self, scope: Scope, part: Part) -> serial.Machine:
        block, wears, clock = self.block, [], None
        for failure in self.failures:
            path, unit = f"failures.{failure.name}", f"{block.machine}#0"
            uptime = scope.time(failure.uptime, f"{path}.uptime@{unit}")
            downtime = scope.time(failure.downtime, f"{path}.downtime@{unit}")
            if failure.basis == "clock":
                clock = serial.Clock(uptime, downtime, failure.finish_job, part)
            else:
                wears.append(serial.Wear(uptime, downtime, part))
        duration = scope.time(block.duration, f"blocks.{block.name}.duration")
        return serial.Machine(duration, wears, clock)


class Outcome(NamedTuple):
    throughput: NDArray[np.float64]  # by replication and allocation
    crossings: NDArray[np.float64]  # of each buffer by the first allocation's critical path


@dataclass(frozen=True)
class SerialLine:
    """Runs many allocations of a line on one draw of its times, from the event kernel's streams.

    An allocation lists the capacities of the model's buffers, in the model's order.
    """

    model: Model
    source: Create
    stations: list[_Station]

    @classmethod
    def of(cls, model: Model) -> Self | None:
        """None unless the recurrence is exact for the model."""
        chain = _chain(model)
        if not chain or not isinstance(source := chain[0], Create):
            return None
        numbers = {b.name: i for i, b in enumerate(b for b in model.blocks if type(b) is Buffer)}
        stations, buffers = [], []
        for block in chain:
            if isinstance(block, Buffer):
                buffers.append(numbers[block.name])
            elif isinstance(block, Process):
                failures = [f for f in model.all_failures if block.machine in f.resources]
                stations.append(_Station(block, failures, buffers))
                buffers = []
        single = {r.name for r in model.all_resources if model.units(r) == 1 and not r.schedule}
        exact = (
            len(single & {station.block.machine for station in stations}) == len(stations)
            and all(_fits(station, model) for station in stations)
            and any(_usual(station.block.duration, model) > 0 for station in stations)
            and (source.saturated or _usual(source.interarrival or 0.0, model) > 0)
        )
        return cls(model, source, stations) if exact else None

    @cached_property
    def capacities(self) -> list[int]:
        """The allocation that the model has."""
        return [block.capacity for block in self.model.blocks if isinstance(block, Buffer)]

    def run(
        self,
        seed: int,
        replications: range,
        allocations: Sequence[Sequence[int]],
        run_length: float,
        warmup: float,
        traced: bool = False,
    ) -> Outcome:
        scope = self._scope()
        edges = warmup * _ROUNDING if warmup else -1.0, run_length * _ROUNDING
        all_places = [self._places(capacities) for capacities in allocations]
        completed, crossings = [], np.zeros(len(self.stations))
        for replication in replications:
            times = self._times(scope, seed, replication)
            running = runs = [serial.Allocation(times, p, *edges, traced) for p in all_places]
            while running:
                running = serial.advance(times, running)
            completed.append([run.completed for run in runs])
            crossings += list(runs[0].crossings)
        by_buffer = np.zeros(len(allocations[0]))
        for station, count in zip(self.stations, crossings, strict=True):
            by_buffer[station.buffers] = count
        return Outcome(np.array(completed) / (run_length - warmup), by_buffer)

    def departures(self, seed: int, replication: int, until: float) -> list[float]:
        """The times at which parts leave the line as the model has it."""
        times = self._times(self._scope(), seed, replication)
        run = serial.Allocation(times, self._places(self.capacities), -1.0, until, False)
        departures: list[float] = []
        while not departures or departures[-1] <= until:
            serial.advance(times, [run])
            departures += run.departures
        return departures[: run.completed]

    def _places(self, capacities: Sequence[int]) -> list[int]:
        # Nothing before the first station can block: its source waits.
        return [serial.UNLIMITED, *(station.places(capacities) for station in self.stations[1:])]

    def _scope(self) -> Scope:
        return Scope(self.model, Calendar(), lambda start, end: math.inf)

    def _times(self, scope: Scope, seed: int, replication: int) -> serial.Times:
        source, part = self.source, Part()
        scope.start(seed, replication, math.inf)
        gap = scope.time(source.interarrival or 0.0, f"blocks.{source.name}.interarrival")
        machines = [station.machine(scope, part) for station in self.stations]
        return serial.Times(machines, gap, source.start_time, part)


def _chain(model: Model) -> list[Block]:
    """All blocks in the order of flow, if they are plain ones in one row; otherwise none."""
    sources = [block for block in model.blocks if isinstance(block, Create)]
    if len(sources) != 1 or not all(map(_is_plain, model.blocks)):
        return []
    chain: list[Block] = [sources[0]]
    while len(chain) < len(model.blocks) and model.targets[chain[-1].name]:
        chain.append(model.by_name[model.targets[chain[-1].name][0]])
    return chain if isinstance(chain[-1], Dispose) else []


def _is_plain(block: Block) -> bool:
    kind = type(block)
    return (
        kind in _KNOWN
        and all(link.delay is None for link in block.links())
        and all(
            getattr(block, name) == kind.model_fields[name].default
            for name in block.model_fields_set - _KNOWN[kind] - _ALWAYS_KNOWN
        )
    )


def _fits(station: _Station, model: Model) -> bool:
    """Whether the station has any failures by working time, or else just one by the clock."""
    failures, job = station.failures, _usual(station.block.duration, model)
    by_work = all(f.basis == "working" and not f.finish_job for f in failures)
    by_clock = [f.basis for f in failures] == ["clock"] and not station.block.station_capacity
    return (
        (by_work or by_clock)
        and job >= 0
        and _takes_no_time(station.block.setup or 0.0, model)
        and all(_usual(f.uptime, model) > job / _MOST_FAILURES_PER_JOB for f in failures)
        and all(_usual(f.downtime, model) >= 0 for f in failures)
    )


def _takes_no_time(source: float | str, model: Model) -> bool:
    return reads(source, model) == Reads() and mean(source, model) == 0


def _usual(source: float | str, model: Model) -> float:
    """The mean of a time that depends on nothing in the run, or 0 if unknown; else NaN."""
    if reads(source, model) not in (Reads(), Reads(random=True)) or "HORIZON" in str(source):
        return math.nan
    return mean(source, model) or 0.0
