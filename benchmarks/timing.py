"""Timers. Rivals take turns and the best of each counts, so a busy moment hurts no ratio."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.flows import Model
from engine.simulator import Simulator
from studies import load

NAGA = Path(sys.executable).with_name("naga")
Timer = Callable[[], float]


def best_of(rounds: int, timers: Sequence[Timer]) -> list[float]:
    results = [[timer() for timer in timers] for _ in range(rounds)]
    return [min(column) for column in zip(*results, strict=True)]


def per_operation(model: Model, operations: float) -> Timer:
    """CPU nanoseconds for a part to pass a station, with all KPIs, in a run of about so many."""
    checked = load(model).model()

    def count(kpis: dict[str, float]) -> float:
        return sum(value for key, value in kpis.items() if key.endswith("/Processed"))

    rate = count(Simulator(checked, 2000, 0).run(0, 0)) / 2000
    simulator = Simulator(checked, operations / rate, 0)

    def timer() -> float:
        start = time.process_time()
        done = count(simulator.run(0, 0))
        return 1e9 * (time.process_time() - start) / done

    return timer


def call(function: Callable[[], object]) -> Timer:
    """Seconds on the clock."""

    def timer() -> float:
        start = time.perf_counter()
        function()
        return time.perf_counter() - start

    return timer


def command(*words: object) -> Timer:
    """Seconds on the clock for a whole process, with bytecode cached as in an installation."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    arguments = [str(word) for word in words]
    return call(lambda: subprocess.run(arguments, env=environment, capture_output=True, check=True))
