"""How time and memory follow the size of a job, and what a second worker brings."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import studies
from benchmarks.flows import line, ranked_queue
from benchmarks.timing import NAGA, Timer, best_of, call, command, per_operation


def main() -> None:
    def run(**settings: float) -> Timer:
        return call(partial(studies.run, line(5), warmup=100, workers=1, **settings))

    def design(points: int) -> Timer:
        factors = "blocks.station_*.duration=float:0.8:1.2"
        settings = {"run_length": 3000, "warmup": 100, "replications": 3, "workers": 1}
        study = partial(studies.design_experiment, line(10), factors, **settings)
        return call(partial(study, design=f"lhs:{points}"))

    print("Ten times as much takes so many times as long:")
    _compare("run length", *(run(run_length=n, replications=2) for n in (2e5, 2e6)))
    _compare("replications", *(run(run_length=300, replications=n) for n in (2000, 20000)))
    _compare("design points", design(100), design(1000))
    print("Ten times as many take so many times as long an operation:")
    _compare("stations, 10 to 100", *(per_operation(line(n), 2e6) for n in (10, 100)))
    _compare("stations, 100 to 1,000", *(per_operation(line(n), 4e6) for n in (100, 1000)))
    _compare(
        "parts queued, 1,000 to 10,000",
        *(per_operation(ranked_queue(n), 1e6) for n in (1000, 10000)),
    )

    with TemporaryDirectory() as folder:
        model = Path(folder, "line.json")
        model.write_text(json.dumps(line(10)))
        study = [NAGA, "run", model, "--warmup", 100]
        short, long = (
            _peak_megabytes(*study, "--workers", 1, "--replications", 2, "--run-length", length)
            for length in (2e5, 2e6)
        )
        print(f"Peak memory: {short:.0f} MB, and {long:.0f} MB at ten times the run length")
        large = [*study, "--run-length", 1e5, "--replications", 400, "--workers"]
        one, two = best_of(2, [command(*large, 1), command(*large, 2)])
        print(f"One worker {one:.1f} s, two {two:.1f} s: {one / two:.2f}x")


def _compare(label: str, small: Timer, large: Timer) -> None:
    first, second = best_of(3, [small, large])
    print(f"  {label:32}{second / first:6.2f}x", flush=True)


def _peak_megabytes(*words: object) -> float:
    process = subprocess.Popen([str(word) for word in words], stdout=subprocess.DEVNULL)
    return os.wait4(process.pid, 0)[2].ru_maxrss / 1024
