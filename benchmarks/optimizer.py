"""Throughput lost against time, for naga's sampler, plain TPE and an even split.

A folder of further lines holds station tables, and a best.json with the best allocation known
for each. Those are timed as whole commands, with default settings.
"""

import json
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np
lazy from plotly.subplots import make_subplots

from benchmarks.timing import NAGA
from engine import kpis
from engine.formats.document import Document
from engine.serial_line import SerialLine
from studies import compare_scenarios, load, optimize
from studies.factors import read_space
from studies.timescales import Timescales

HERE = Path(__file__).parent
OWN_LINES = [HERE.parent / "tests/lines/mixed_50.csv", HERE / "models/rework_and_parallel.yaml"]
PAGE = Path("optimizer.html")
SEEDS = (1, 2, 3)
# In replications; None is the default.
BUDGETS = {"auto": (80, 250, None), "tpe": (80, 250, 750)}
EVEN = "even split"
LABELS = {"auto": "naga", "tpe": "TPE"}
COLOURS = {"naga": "#0072B2", "TPE": "#E69F00", EVEN: "grey"}

# The judge's random numbers are none that a search has seen.
JUDGE_SEED, JUDGE_RUNS, JUDGE_PARTS, JUDGE_WARMUP = 9000, 8, 1_000_000, 20_000
KERNEL_JUDGE_RUNS = 200

Allocation = tuple[int, ...]
Curves = dict[str, list[tuple[float, float]]]  # by label: seconds, and per cent lost


class Trial(NamedTuple):
    seconds: float
    allocation: Allocation


def main(folders: Sequence[Path] = ()) -> None:
    _plot({path.stem: _compare_methods(path) for path in OWN_LINES})
    for folder in folders:
        _heading(f"Whole commands in {folder.name}")
        for name, best in _best_known(folder).items():
            _time_command(folder / f"{name}.csv", best)


def _compare_methods(path: Path) -> Curves:
    """Losses are against the best of all the allocations that are known or found."""
    document, known = load(path), _best_known(path.parent).get(path.stem)
    total = sum(known or map(document.value, document.buffer_paths()))
    even = read_space(document, totals=[total]).totals[0].even()
    tried = {
        (method, budget): list(_searches(document, total=total, method=method, budget=budget))
        for method, budgets in BUDGETS.items()
        for budget in budgets
    }
    found = [trial.allocation for trials in tried.values() for trial in trials]
    throughput = _judge(document, [even, known or even, *found])
    loss = _losses(throughput, max(throughput.values()))

    _heading(f"{path.stem}, {total} places")
    curves: Curves = {label: [] for label in LABELS.values()}
    for (method, budget), trials in tried.items():
        label = LABELS[method]
        curves[label].append(_row(f"{label}, budget {budget or 'default'}", trials, loss))
    _row(EVEN, [Trial(0, even)], loss)
    times = [seconds for curve in curves.values() for seconds, _ in curve]
    return curves | {EVEN: [(min(times), loss[even]), (max(times), loss[even])]}


def _time_command(path: Path, best: Allocation) -> None:
    """A loss below 0 means that the search beat the best known, on the judge's numbers."""
    trials = list(_commands(path, sum(best)))
    throughput = _judge(load(path), [best, *(trial.allocation for trial in trials)])
    _row(path.stem, trials, _losses(throughput, throughput[best]))


def _searches(document: Document, **options: object) -> Iterator[Trial]:
    for seed in SEEDS:
        start = perf_counter()
        best = optimize(document, seed=seed, **options).best
        yield Trial(perf_counter() - start, tuple(best.values.values()))


def _commands(path: Path, total: int) -> Iterator[Trial]:
    for seed in SEEDS:
        words = [NAGA, "optimize", path, f"--total={total}", f"--seed={seed}", "--json"]
        start = perf_counter()
        best = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)["best"]
        yield Trial(perf_counter() - start, tuple(best["values"].values()))


def _judge(document: Document, allocations: list[Allocation]) -> dict[Allocation, float]:
    """Each one's throughput, on long runs with common random numbers."""
    distinct, model = list(dict.fromkeys(allocations)), document.model()
    if line := SerialLine.of(model):
        cycle = Timescales(model).cycle
        window = JUDGE_PARTS * cycle, JUDGE_WARMUP * cycle
        runs = line.run(JUDGE_SEED, range(JUDGE_RUNS), distinct, *window).throughput
        return dict(zip(distinct, runs.mean(axis=0), strict=True))
    paths = document.buffer_paths()
    scenarios = {str(each): dict(zip(paths, each, strict=True)) for each in distinct}
    result = compare_scenarios(document, scenarios, seed=JUDGE_SEED, replications=KERNEL_JUDGE_RUNS)
    means = {point.name: point.kpis[kpis.THROUGHPUT].mean for point in result.points}
    return {each: means[str(each)] for each in distinct}


def _losses(throughput: dict[Allocation, float], best: float) -> dict[Allocation, float]:
    return {allocation: 100 * (1 - own / best) for allocation, own in throughput.items()}


def _best_known(folder: Path) -> dict[str, Allocation]:
    listing = folder / "best.json"
    entries = json.loads(listing.read_text()) if listing.exists() else {}
    return {name: tuple(entry["best"]) for name, entry in entries.items()}


def _heading(title: str) -> None:
    print(f"\n{title:34}{'seconds':>9}{'slowest':>9}{'lost %':>9}{'worst %':>9}")


def _row(name: str, trials: list[Trial], loss: dict[Allocation, float]) -> tuple[float, float]:
    """Print the mean and the worst over the seeds, and return the means."""
    figures = np.array([(trial.seconds, loss[trial.allocation]) for trial in trials])
    (seconds, lost), (slowest, worst) = figures.mean(axis=0), figures.max(axis=0)
    print(f"  {name:32}{seconds:9.1f}{slowest:9.1f}{lost:9.3f}{worst:9.3f}", flush=True)
    return seconds, lost


def _plot(lines: dict[str, Curves]) -> None:
    figure = make_subplots(rows=len(lines), subplot_titles=list(lines))
    for row, curves in enumerate(lines.values(), 1):
        for label, curve in curves.items():
            x, y = zip(*curve, strict=True)
            style = {"name": label, "line_color": COLOURS[label], "showlegend": row == 1}
            figure.add_scatter(x=x, y=y, row=row, col=1, **style)
    figure.update_xaxes(title="seconds", type="log")
    figure.update_yaxes(title="throughput lost, %", rangemode="tozero")
    figure.update_layout(height=380 * len(lines), template="simple_white")
    figure.write_html(PAGE)
    print(f"\nThe plot is in {PAGE}.")
