"""Throughput lost against time, for naga's sampler, plain TPE and an even split.

A folder of further lines holds station tables, and may hold a best.json with the best allocation
known for each.
"""

import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine import kpis
from engine.formats.document import Document
from engine.serial_line import SerialLine
from studies import compare_scenarios, load, optimize
from studies.factors import read_space
from studies.timescales import Timescales

HERE = Path(__file__).parent
OWN_LINES = [HERE.parent / "tests/lines/mixed_50.csv", HERE / "models/rework_and_parallel.yaml"]
SEEDS = (1, 2, 3)
# In replications; None is the default.
BUDGETS = {"auto": (200, 600, None), "tpe": (200, 600, 2400)}
LABELS = {"auto": "naga", "tpe": "TPE"}

# The judge's random numbers are none that a search has seen.
JUDGE_SEED, JUDGE_RUNS, JUDGE_PARTS, JUDGE_WARMUP = 9000, 8, 1_000_000, 20_000
KERNEL_JUDGE_RUNS = 200


class Trial(NamedTuple):
    method: str
    budget: int | None
    seconds: float
    allocation: tuple[int, ...]


def trials(document: Document, total: int, seeds: Sequence[int]) -> Iterator[Trial]:
    for method, budgets in BUDGETS.items():
        for budget, seed in ((budget, seed) for budget in budgets for seed in seeds):
            start = time.perf_counter()
            best = optimize(document, total=total, method=method, budget=budget, seed=seed).best
            seconds = time.perf_counter() - start
            yield Trial(method, budget, seconds, tuple(best.values.values()))


def throughputs(document: Document, allocations: list[tuple[int, ...]]) -> list[float]:
    """On long runs with common random numbers."""
    model = document.model()
    if line := SerialLine.of(model):
        cycle = Timescales(model).cycle
        window = JUDGE_PARTS * cycle, JUDGE_WARMUP * cycle
        return list(line.run(JUDGE_SEED, range(JUDGE_RUNS), allocations, *window)[0].mean(axis=0))
    paths = document.buffer_paths()
    scenarios = {str(each): dict(zip(paths, each, strict=True)) for each in allocations}
    result = compare_scenarios(document, scenarios, seed=JUDGE_SEED, replications=KERNEL_JUDGE_RUNS)
    means = {point.name: point.kpis[kpis.THROUGHPUT].mean for point in result.points}
    return [means[name] for name in scenarios]


def best_known(path: Path) -> list[tuple[int, ...]]:
    listing = path.with_name("best.json")
    entries = json.loads(listing.read_text()) if listing.exists() else {}
    return [tuple(entries[path.stem]["best"])] if path.stem in entries else []


def measure(path: Path, seeds: Sequence[int]) -> tuple[dict[str, list[tuple[float, float]]], float]:
    """Each method's mean seconds and loss in per cent at each budget, and an even split's loss."""
    document, known = load(path), best_known(path)
    total = sum(known[0]) if known else sum(map(document.value, document.buffer_paths()))
    even = read_space(document, totals=[total]).totals[0].even()
    tried = list(trials(document, total, seeds))
    allocations = list(dict.fromkeys([even, *known, *(trial.allocation for trial in tried)]))
    scores = np.array(throughputs(document, allocations))
    loss = dict(zip(allocations, 100 * (1 - scores / scores.max()), strict=True))

    print(f"{path.stem}: an even split loses {loss[even]:.3f}%")
    curves: dict[str, list[tuple[float, float]]] = {method: [] for method in BUDGETS}
    for method, budget in dict.fromkeys(trial[:2] for trial in tried):
        own = [(t.seconds, loss[t.allocation]) for t in tried if t[:2] == (method, budget)]
        (seconds, mean), worst = np.mean(own, axis=0), np.max(own, axis=0)[1]
        curves[method].append((seconds, mean))
        setting = f"{LABELS[method]}, budget {budget or 'default'}"
        print(
            f"  {setting:22}{seconds:7.1f} s   loses {mean:.3f}%, at worst {worst:.3f}%", flush=True
        )
    return curves, loss[even]


def main(
    folders: Sequence[Path] = (), page: Path = Path("optimizer.html"), seeds: Sequence[int] = SEEDS
) -> None:
    from plotly.subplots import make_subplots

    further = [path for folder in folders for path in sorted(folder.glob("*.csv"))]
    lines = {path.stem: path for path in (*OWN_LINES, *further)}
    figure = make_subplots(rows=len(lines), subplot_titles=list(lines))
    for row, path in enumerate(lines.values(), 1):
        curves, even = measure(path, seeds)
        times = [seconds for curve in curves.values() for seconds, _ in curve]
        named = {LABELS[method]: curve for method, curve in curves.items()}
        named["even split"] = [(min(times), even), (max(times), even)]
        for (name, curve), colour in zip(
            named.items(), ("#0072B2", "#E69F00", "grey"), strict=True
        ):
            x, y = zip(*curve, strict=True)
            style = {"name": name, "line_color": colour, "showlegend": row == 1}
            figure.add_scatter(x=x, y=y, row=row, col=1, **style)
    figure.update_xaxes(title="seconds", type="log")
    figure.update_yaxes(title="throughput lost, %", rangemode="tozero")
    figure.update_layout(height=380 * len(lines), template="simple_white")
    figure.write_html(page)
    print(f"The plot is in {page}.")
