"""Timers. Rivals take turns, so that the host's busy and quiet spells fall on all alike."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

from benchmarks.flows import Model
from engine.simulator import Simulator
from studies import load

NAGA = Path(sys.executable).with_name("naga")
Timer = Callable[[], float]


def in_turns(rounds: int, timers: Sequence[Timer]) -> list[float]:
    """The mean of each timer. The best turn would favour whichever has the shortest turns."""
    results = [[timer() for timer in timers] for _ in range(rounds)]
    return [fmean(column) for column in zip(*results, strict=True)]


@contextmanager
def one_core() -> Iterator[None]:
    """For this process and those that it starts: each core of a shared host has its own pace."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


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


@contextmanager
def asking(*words: object) -> Iterator[Callable[..., str]]:
    """A peer's process, which waits between its turns and answers a line with a line."""
    arguments = [str(word) for word in words]
    pipe = subprocess.PIPE
    with subprocess.Popen(arguments, stdin=pipe, stdout=pipe, text=True) as process:

        def ask(*question: object) -> str:
            print(*question, file=process.stdin, flush=True)
            return process.stdout.readline()

        yield ask
