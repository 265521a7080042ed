"""The page of a comparison: each scenario's interval, and its difference from the baseline."""

from engine import kpis
from engine.problems import InputError
from studies.report import charts
from studies.report.charts import CLEAR, UNCLEAR, Group, Interval
from studies.report.findings import Findings, change_tile, kpi, quoted, read, tile
from studies.report.page import Body, Json, Section, Table, Tile
from studies.report.points import point_name
from studies.wording import HEADLINE_KEYS, count, listing, plain_name, plus_minus, shown, title

MAX_DRAWN = 40
MAX_KEYS = 8
MAYBE_BEST = Group("may be the best", symbol="diamond")
BETTER = Group("clearly better")
WORSE = Group("clearly worse", charts.ADVERSE, "square")
BEATEN = Group("beaten by another", charts.PLAIN)


def body(found: Findings) -> Body:
    points = sorted(found.data["points"], key=lambda point: (not point["rank"], point["rank"] or 0))
    baseline = found.data["points"][0]
    drawn = [p for i, p in enumerate(points) if p["rank"] and (i < MAX_DRAWN or p is baseline)]
    keys = _keys(found)
    sections = _ranking(found, drawn)
    for key in keys:
        sections += _differences(found, drawn, key)
    return Body(_tiles(found, points), [*sections, _table(points, keys)])


def _keys(found: Findings) -> list[str]:
    """The responses, the headline figures, and what `kpi` asks for."""
    source = found.provenance
    known = {key: None for point in found.data["points"] for key in point["kpis"]}
    asked = [*_matching(pattern, list(known)) for pattern in source.settings["kpi"]]
    keys = dict.fromkeys([*source.options["responses"], *HEADLINE_KEYS, *asked])
    return [key for key in keys if key in known][:MAX_KEYS]


def _matching(pattern: str, keys: list[str]) -> list[str]:
    try:
        return kpis.matching(pattern, keys)
    except InputError:  # the KPI is undefined in every scenario
        return []


def _tiles(found: Findings, points: list[Json]) -> list[Tile]:
    leader, response = points[0], found.data["response"]
    if not leader["rank"]:
        return []
    rivals = sum(point["may_be_best"] for point in points) - 1
    standing = (
        f"cannot be told from {count(rivals, 'other')}" if rivals else f"best of {len(points):,}"
    )
    tiles = [
        Tile("Leader", charts.short(leader["name"], 28), "", standing),
        tile(f"Its {plain_name(response)}", kpi(leader, response), found.unit(response)),
    ]
    baseline = found.data["points"][0]
    if response in leader["differences"] and baseline["rank"]:
        gap, level = leader["differences"][response], kpi(baseline, response)
        detail = f"from {plus_minus(level)}" if gap["significant"] else UNCLEAR.name
        tiles.append(change_tile("Against the baseline", read(gap), level, detail))
    return tiles


def _ranking(found: Findings, points: list[Json]) -> list[Section]:
    response = found.data["response"]
    rows = []
    for point in points:
        value, group = kpi(point, response), MAYBE_BEST if point["may_be_best"] else BEATEN
        rows.append(Interval(point["name"], value, group, [plus_minus(value)]))
    if not rows:
        return []
    caption = "Best first, with 95% intervals."
    if found.data["paired"]:
        caption += (
            " All scenarios meet the same breakdowns and work times, so two can differ clearly "
            "although their intervals overlap."
        )
    if hidden := len(found.data["points"]) - len(rows):
        caption += f" The table below has {hidden:,} more."
    chart = charts.intervals(rows, charts.axis(found.measure(response)), ["Estimate"])
    return [Section(f"Scenarios by {plain_name(response)}", caption, [chart])]


def _differences(found: Findings, points: list[Json], key: str) -> list[Section]:
    if key in found.data["points"][0]["flagged"]:
        return []
    goal = found.data["goal"] if key == found.data["response"] else kpis.direction(key)
    rows = [
        Interval(p["name"], read(gap), _verdict(gap, goal), [plus_minus(read(gap), signed=True)])
        for p in points
        if (gap := p["differences"].get(key)) and key not in p["flagged"]
    ]
    if not rows:
        return []
    caption = ""
    if key == found.data["response"]:
        kind = "Paired differences" if found.data["paired"] else "Differences of independent runs"
        caption = (
            f"{kind}, with 95% intervals. A difference counts as clear only after allowing for "
            "how many scenarios were compared."
        )
    chart = charts.intervals(rows, charts.axis(found.change(key)), ["Difference"], reference=0)
    return [Section(f"{title(key)} against the baseline", caption, [chart])]


def _verdict(gap: Json, goal: str | None) -> Group:
    if not gap["significant"]:
        return UNCLEAR
    if goal is None:
        return CLEAR
    return BETTER if (gap["mean"] > 0) == (goal == "max") else WORSE


def _table(points: list[Json], keys: list[str]) -> Section:
    rows = [
        (
            point_name(point),
            listing([f"{path} = {shown(value)}" for path, value in point["values"].items()], 6),
            *(quoted(point, key) for key in keys),
        )
        for point in points
    ]
    best = frozenset(index for index, point in enumerate(points) if point["may_be_best"])
    folded = f"All {len(rows):,} scenarios" if len(rows) > MAX_DRAWN else ""
    table = Table(("Scenario", "Changes", *map(title, keys)), rows, folded, 2, best)
    return Section("The scenarios", "Those that may be the best are shaded.", [table])
