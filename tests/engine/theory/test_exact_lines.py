"""The kernel beside the Markov chain, on every line that has one."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from engine.kpis import THROUGHPUT
from engine.simulator import Simulator
from engine.theory.markov import solve
from studies.models import load

LINES = Path(__file__).parents[2] / "lines"
EXACT = {
    n: line for n, line in json.loads((LINES / "best.json").read_text()).items() if line["exact"]
}
REPLICATIONS, RUN_LENGTH, WARMUP = 30, 6000, 500
FALSE_ALARMS = 0.001  # for each line


def exact_figures(rows, buffers):
    rates = [1 / float(row["time"].removeprefix("EXPO(").removesuffix(")")) for row in rows]
    mtbf, mttr = ([float(row[c]) if row[c] else None for row in rows] for c in ("mtbf", "mttr"))
    solution = solve(rates, buffers, mtbf, mttr)
    figures = {THROUGHPUT: solution.throughput}
    for state in ("working", "blocked", "starved", "down"):
        for row, share in zip(rows, getattr(solution, state), strict=True):
            figures[f"station/{row['station']}/{state.title()} %"] = 100 * share
    for i, content in enumerate(solution.buffer_mean, 1):
        figures[f"buffer/buffer_{i}/Avg Content"] = content
    return figures


@pytest.mark.parametrize("allocation", ["as written", "best"])
@pytest.mark.parametrize("name", EXACT)
def test_throughput_states_and_contents_agree_with_the_chain(name, allocation):
    path = LINES / f"{name}.csv"
    rows = list(csv.DictReader(path.read_text().splitlines()))
    buffers = EXACT[name]["best"] if allocation == "best" else [int(r["buffer"]) for r in rows[:-1]]
    exact = exact_figures(rows, buffers)

    document = load(path)
    model = document.model(dict(zip(document.buffer_paths(), buffers, strict=True)))
    simulator = Simulator(model, RUN_LENGTH, WARMUP)
    runs = [simulator.run(seed=1, replication=i) for i in range(REPLICATIONS)]

    width = stats.t.isf(FALSE_ALARMS / len(exact) / 2, REPLICATIONS - 1)
    for key, truth in exact.items():
        values = np.array([run[key] for run in runs])
        assert abs(values.mean() - truth) <= width * stats.sem(values) + 1e-9, key
