"""What one goal costs in another: the frontier over totals of places, and the Pareto front."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from engine import kpis
from studies.report import charts
from studies.report.charts import Group
from studies.report.findings import Findings, kpi, quoted, read
from studies.report.page import Chart, Json, Section, Table
from studies.report.points import point_tables, value_cells, value_headings
from studies.statistics import UNKNOWN
from studies.wording import plus_minus, title

MAX_PANELS = 6


def frontier(found: Findings, labels: Mapping[str, str]) -> list[Section]:
    rows = sorted(found.data["frontier"], key=lambda row: row["total"])
    if not rows:
        return []
    keys = [found.data["response"], kpis.LEAD_TIME]
    keys = [key for key in dict.fromkeys(keys) if sum(_is_known(row, key) for row in rows) > 1]
    keys = keys or [found.data["response"]]
    panels = [_by_total(found, rows, key, labels) for key in keys]
    caption = "The best allocation found for each total, with 95% intervals."
    if target := found.data["target"]:
        panels[0].layout["shapes"] = [charts.level(target["value"], "target")]
    return [
        Section("What places buy", caption, panels, panels=True),
        Section("", "", [_frontier_table(rows, keys, labels, bool(target))]),
    ]


def pareto(found: Findings, labels: Mapping[str, str]) -> list[Section]:
    points = found.data["pareto"]
    if not points:
        return []
    keys = [objective["name"] for objective in found.data["objectives"]]
    points = sorted(points, key=lambda point: kpi(point, keys[0]).mean)
    pairs = list(combinations(keys, 2))[:MAX_PANELS]
    panels = [_front(found, points, up, across, labels) for up, across in pairs]
    caption = "No point found beats one of these on every objective. The bars are 95% intervals."
    return [
        Section("The Pareto front", caption, panels, panels=True),
        Section("", "", point_tables(points, labels, keys)),
    ]


def _is_known(row: Json, key: str) -> bool:
    return key in row["kpis"] and key not in row["flagged"]


def _by_total(found: Findings, rows: Sequence[Json], key: str, labels: Mapping[str, str]) -> Chart:
    values = [kpi(row, key) if _is_known(row, key) else UNKNOWN for row in rows]
    curve = charts.dots(
        Group(""),
        [row["total"] for row in rows],
        [value.mean for value in values],
        7 if len(rows) <= 40 else 3,
        mode="lines+markers",
        error_y=charts.whiskers(values, charts.MEDIUM),
        hovertext=[_describe(row, [key], labels) for row in rows],
    )
    whole = {"dtick": 1} if rows[-1]["total"] - rows[0]["total"] < 8 else {}
    across = charts.axis("Places in all", showgrid=False, **whole)
    return charts.in_plane([curve], across, charts.axis(found.measure(key)))


def _frontier_table(
    rows: Sequence[Json], keys: Sequence[str], labels: Mapping[str, str], judged: bool
) -> Table:
    factors = value_headings(labels)
    cells = [
        (
            f"{row['total']:,}",
            *value_cells(row, labels),
            *(quoted(row, key) for key in keys),
            row["verdict"] if judged else plus_minus(read(row["gain_per_place"]), signed=True),
        )
        for row in rows
    ]
    headings = ("Places", *factors, *map(title, keys), "Verdict" if judged else "Gain per place")
    folded = f"All {len(rows):,} totals" if len(rows) > 25 else ""
    return Table(headings, cells, folded, text_columns=1 + len(factors))


def _front(
    found: Findings, points: Sequence[Json], up: str, across: str, labels: Mapping[str, str]
) -> Chart:
    x, y = ([kpi(point, key) for point in points] for key in (across, up))
    cloud = charts.dots(
        Group(""),
        [value.mean for value in x],
        [value.mean for value in y],
        8 if len(points) <= 100 else 4,
        error_x=charts.whiskers(x, charts.MEDIUM),
        error_y=charts.whiskers(y, charts.MEDIUM),
        hovertext=[_describe(point, [up, across], labels) for point in points],
    )
    axes = (charts.axis(found.measure(key)) for key in (across, up))
    return charts.in_plane([cloud], *axes, height=380)


def _describe(point: Json, keys: Sequence[str], labels: Mapping[str, str]) -> str:
    figures = (f"{title(key)} {quoted(point, key)}" for key in keys)
    return "\n".join([charts.short(", ".join(value_cells(point, labels)), 80), *figures])
