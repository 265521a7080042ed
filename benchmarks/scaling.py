"""How time and memory follow the size of a job, and what a second worker brings."""

import json
import math
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

import studies
from benchmarks.flows import closed_queue, line
from benchmarks.timing import NAGA, Timer, call, command, in_turns, one_core, per_operation

ROUNDS = 25
WORKER_ROUNDS = 10

# A child starts with its parent's peak, so a small process must launch the one that is measured.
PEAK_KILOBYTES = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def main() -> None:
    _jobs()
    _operations()
    with TemporaryDirectory() as folder:
        model = Path(folder, "line.json")
        model.write_text(json.dumps(line(10)))
        _memory([NAGA, "run", model, "--warmup", 100])
        _workers([NAGA, "run", model, "--warmup", 100, "--run-length", 1e5])


@one_core()
def _jobs() -> None:
    print("Ten times as much takes so many times as long:")
    for label, (small, large) in {
        "run length": [_run(run_length=n, replications=2) for n in (5e4, 5e5)],
        "replications": [_run(run_length=300, replications=n) for n in (200, 2000)],
        "design points": [_design(n) for n in (20, 200)],
    }.items():
        _compare(label, partial(_mean_of_ten, small), large)  # turns of equal length


def _mean_of_ten(timer: Timer) -> float:
    return fmean(timer() for _ in range(10))


@one_core()
def _operations() -> None:
    print("Ten times as many take so many times as long an operation:")
    for few in (5, 10, 100):
        operations = max(1e6, 4e4 * few)
        timers = (per_operation(line(n), operations) for n in (few, 10 * few))
        _compare(f"stations, from {few}", *timers)
    for discipline in ("fifo", "lowest"):
        for few in (10, 100, 1000):
            timers = (per_operation(closed_queue(n, discipline), 5e5) for n in (few, 10 * few))
            _compare(f"parts queued, from {few}, {discipline}", *timers)


def _run(**settings: float) -> Timer:
    return call(partial(studies.run, line(5), warmup=100, workers=1, **settings))


def _design(points: int) -> Timer:
    factors = "blocks.station_*.duration=float:0.8:1.2"
    settings = {"run_length": 3000, "warmup": 100, "replications": 3, "workers": 1}
    study = partial(studies.design_experiment, line(10), factors, **settings)
    return call(partial(study, design=f"lhs:{points}"))


def _compare(label: str, small: Timer, large: Timer) -> None:
    small()  # the first call imports
    first, second = in_turns(ROUNDS, [small, large])
    print(f"  {label:36}{second / first:6.2f}x", flush=True)


def _memory(study: list[object]) -> None:
    def megabytes(run_length: float) -> float:
        words = [*study, "--workers", 1, "--replications", 2, "--run-length", run_length]
        launcher = [sys.executable, "-c", PEAK_KILOBYTES, *map(str, words)]
        return int(subprocess.check_output(launcher)) / 1024

    print(f"Peak memory: {megabytes(2e5):.1f} MB; at ten times the run, {megabytes(2e6):.1f} MB")


def _workers(study: list[object]) -> None:
    """The cores kept busy are our part of the gain. The rest is the pace that the host allows."""
    one, two = (command(*study, "--replications", 600, "--workers", n) for n in (1, 2))
    gains, cores = [], []
    for _ in range(WORKER_ROUNDS):
        alone, before = one(), _seconds_of_children()
        together = two()
        gains.append(alone / together)
        cores.append((_seconds_of_children() - before) / together)
    error = stdev(gains) / math.sqrt(WORKER_ROUNDS)
    print(f"Two workers against one: {fmean(gains):.2f}x, with a standard error of {error:.2f}")
    print(f"They keep {fmean(cores):.2f} cores busy")


def _seconds_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system
