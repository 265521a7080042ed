"""The page of a verification: simulation beside theory."""

import math
from dataclasses import replace
from itertools import groupby

import numpy as np

from studies.report import charts
from studies.report.charts import Group, Interval
from studies.report.findings import Findings, read
from studies.report.page import Body, Json, Section, Tile
from studies.wording import number, plus_minus, theory_figure

REACH = 1.5  # tolerances that a chart spans to each side
LABELS = 260  # pixels


def body(found: Findings) -> Body:
    checks = found.data["checks"]
    sections = [
        _experiment(name, list(group)) for name, group in groupby(checks, lambda c: c["group"])
    ]
    return Body(_tiles(checks), sections)


def _tiles(checks: list[Json]) -> list[Tile]:
    exact = [c for c in checks if c["kind"] == "exact" and c["theory"] and c["estimate"]["n"]]
    gaps = sorted(100 * abs(c["estimate"]["mean"] / c["theory"] - 1) for c in exact)
    passed = sum(check["passed"] for check in checks)
    tiles = [Tile("Checks passed", str(passed), f"of {len(checks)}", "within their tolerances")]
    if gaps:
        for label, gap in (("Median gap", gaps[len(gaps) // 2]), ("Largest gap", gaps[-1])):
            tiles.append(Tile(label, f"{number(gap, 2)}%", "", "from exact theory"))
    return tiles


def _experiment(name: str, checks: list[Json]) -> Section:
    across = {
        "range": [-1.1 * REACH, 1.1 * REACH],
        "tickvals": [-1, 0, 1],
        "ticktext": ["− tolerance", "theory", "+ tolerance"],
        "showgrid": False,
    }
    chart = charts.intervals(list(map(_row, checks)), across, ("Theory", "Simulated", "Verdict"), 0)
    chart.layout["shapes"].append(charts.band(-1, 1))
    margin = {"l": LABELS, "t": 22}  # the same on the left, so that the experiments line up
    chart.layout.update(margin=margin, height=26 * len(checks) + 52, showlegend=False)
    return Section(name, "", [chart])


def _row(check: Json) -> Interval:
    """Measured in tolerances, which puts all figures on one scale. The far-off stop at the edge."""
    simulated, theory = read(check["estimate"]), check["theory"]
    scale = check["tolerance"] or math.ulp(theory)
    ends = (simulated.mean, simulated.lb, simulated.ub)
    mean, lb, ub = np.clip([(end - theory) / scale for end in ends], -REACH, REACH).tolist()
    symbol = {-REACH: "triangle-left", REACH: "triangle-right"}.get(mean, "circle")
    colour, verdict = (
        (charts.ACCENT, "✓ agrees") if check["passed"] else (charts.ADVERSE, "✗ disagrees")
    )
    figures = (theory_figure(theory, check["kind"]), plus_minus(simulated), verdict)
    gap = replace(simulated, mean=mean, lb=lb, ub=ub)
    return Interval(check["name"], gap, Group("", colour, symbol), figures)
