"""How time and memory follow the size of a job, and what a second worker brings."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import studies
from benchmarks.flows import closed_queue, line
from benchmarks.timing import NAGA, Timer, best_of, call, command, per_operation

# A child starts with its parent's peak, so a small process must launch the one that is measured.
PEAK_KILOBYTES = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def main() -> None:
    print("Ten times as much takes so many times as long:")
    _compare("run length", 5, *(_run(run_length=n, replications=2) for n in (1e5, 1e6)))
    _compare("replications", 5, *(_run(run_length=300, replications=n) for n in (500, 5000)))
    _compare("design points", 5, _design(50), _design(500))
    print("Ten times as many take so many times as long an operation:")
    for few in (5, 10, 100):
        timers = (per_operation(line(n), 1.5e6) for n in (few, 10 * few))
        _compare(f"stations, from {few}", 9, *timers)
    for discipline in ("fifo", "lowest"):
        timers = (per_operation(closed_queue(n, discipline), 5e5) for n in (1000, 10000))
        _compare(f"parts queued, from 1,000, {discipline}", 9, *timers)
    with TemporaryDirectory() as folder:
        model = Path(folder, "line.json")
        model.write_text(json.dumps(line(10)))
        _memory([NAGA, "run", model, "--warmup", 100])
        _workers([NAGA, "run", model, "--warmup", 100, "--run-length", 1e5])


def _run(**settings: float) -> Timer:
    return call(partial(studies.run, line(5), warmup=100, workers=1, **settings))


def _design(points: int) -> Timer:
    factors = "blocks.station_*.duration=float:0.8:1.2"
    settings = {"run_length": 3000, "warmup": 100, "replications": 3, "workers": 1}
    study = partial(studies.design_experiment, line(10), factors, **settings)
    return call(partial(study, design=f"lhs:{points}"))


def _compare(label: str, rounds: int, small: Timer, large: Timer) -> None:
    first, second = best_of(rounds, [small, large])
    print(f"  {label:36}{second / first:6.2f}x", flush=True)


def _memory(study: list[object]) -> None:
    def megabytes(run_length: float) -> float:
        words = [*study, "--workers", 1, "--replications", 2, "--run-length", run_length]
        launcher = [sys.executable, "-c", PEAK_KILOBYTES, *map(str, words)]
        return int(subprocess.check_output(launcher)) / 1024

    print(f"Peak memory: {megabytes(2e5):.1f} MB; at ten times the run, {megabytes(2e6):.1f} MB")


def _workers(study: list[object]) -> None:
    """Two separate commands with half the work each show the most that the machine can give."""
    half = command(*study, "--replications", 100, "--workers", 1)

    def two_halves() -> None:
        with ThreadPoolExecutor() as threads:
            threads.submit(half)
            threads.submit(half)

    whole = [command(*study, "--replications", 200, "--workers", n) for n in (1, 2)]
    one, two, apart = best_of(3, [*whole, call(two_halves)])
    print(f"One worker {one:.1f} s, two {two:.1f} s: {one / two:.2f}x")
    print(f"Two commands side by side, with half each, {apart:.1f} s: {one / apart:.2f}x")
