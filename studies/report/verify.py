"""The page of a verification: simulation beside theory."""

import math
from dataclasses import replace
from itertools import groupby

from studies.report import charts
from studies.report.charts import Group, Interval
from studies.report.findings import Findings, read
from studies.report.page import Body, Json, Section, Tile
from studies.wording import number, plus_minus

SIGNS = {"exact": "", "bound": "≤ ", "approximation": "≈ "}
AGREES, DISAGREES = Group("agrees"), Group("disagrees", charts.INK, "x")
LABELS = 250  # pixels


def body(found: Findings) -> Body:
    checks = found.data["checks"]
    sections = [
        _experiment(name, list(group)) for name, group in groupby(checks, lambda c: c["group"])
    ]
    return Body(_tiles(checks), sections)


def _tiles(checks: list[Json]) -> list[Tile]:
    exact = [check for check in checks if check["kind"] == "exact"]
    gaps = sorted(abs(gap) for c in exact if math.isfinite(gap := _gap(c).estimate.mean))
    passed = sum(check["passed"] for check in checks)
    tiles = [Tile("Checks passed", str(passed), f"of {len(checks)}", "each within its tolerance")]
    if gaps:
        for label, gap in (("Median gap", gaps[len(gaps) // 2]), ("Largest gap", gaps[-1])):
            tiles.append(Tile(label, f"{number(gap, 2)}%", "", "from exact theory"))
    return tiles


def _experiment(name: str, checks: list[Json]) -> Section:
    rows = [_gap(check) for check in checks]
    ends = [abs(end) for row in rows for end in (row.estimate.lb, row.estimate.ub)]
    reach = 1.1 * max(filter(math.isfinite, ends), default=0) or 1
    across = charts.axis("Gap from theory", ticksuffix="%", range=[-reach, reach])
    chart = charts.intervals(rows, across, ("Theory", "Simulated", "Verdict"), reference=0)
    chart.layout["margin"]["l"] = LABELS  # so that the experiments line up
    return Section(name, "", [chart])


def _gap(check: Json) -> Interval:
    """The simulation's distance from theory, in percent."""
    simulated, theory = read(check["estimate"]), check["theory"]
    ends = {end: getattr(simulated, end) - theory for end in ("mean", "lb", "ub")}
    share = replace(simulated, **ends).scaled(100 / theory if theory else math.nan)
    verdict = "✓ agrees" if check["passed"] else "✗ disagrees"
    figures = (SIGNS[check["kind"]] + number(theory), plus_minus(simulated), verdict)
    return Interval(check["name"], share, AGREES if check["passed"] else DISAGREES, figures)
