"""The page of a designed experiment: ranked effects, interactions and the response surface."""

import math

from engine import kpis
from studies.doe.wording import meanings
from studies.report import charts
from studies.report.charts import CLEAR, UNCLEAR, Group, Interval
from studies.report.findings import Findings, kpi, read, tile
from studies.report.page import Body, Chart, Json, Section, Table, Tile
from studies.report.points import point_tables
from studies.wording import (
    HEADLINE_KEYS,
    count,
    listing,
    number,
    plain_name,
    plus_minus,
    shown,
    title,
)

MAX_EFFECTS = 50
MAX_PANELS = 3
SHADES = [[0, "#F2F8F6"], [1, "#3F9E8C"]]


def body(found: Findings) -> Body:
    sections = []
    for response in found.data["responses"]:
        sections += _effects(found, response)
        sections += _interactions(found, response)
        sections += _surfaces(found, response)
        sections += _scatter(found, response)
    # Among allocations of a total, the question is which one is best.
    sections.insert(0 if _has_total(found) else len(sections), _points(found))
    return Body(_tiles(found), sections)


def _has_total(found: Findings) -> bool:
    return any(factor["in_total"] for factor in found.data["factors"])


def _of(found: Findings, name: str, response: str) -> list[Json]:
    return [item for item in found.data[name] if item["response"] == response]


def _tiles(found: Findings) -> list[Tile]:
    design, response = found.data["design"], found.data["responses"][0]
    effects = _of(found, "effects", response)
    clear = sum(effect["significant"] for effect in effects)
    factors = count(len(found.data["factors"]), "factor")
    tiles = [
        Tile("Points", f"{design['points']:,}", f"in {factors}", design["title"]),
        Tile("Clear effects", str(clear), f"of {len(effects)}", f"on {plain_name(response)}"),
    ]
    for point in found.data["points"]:
        if point["name"] == found.data["best"].get(response):
            detail = ", ".join(filter(None, [found.unit(response), f"at point {point['name']}"]))
            tiles.append(tile(f"Best {plain_name(response)} tried", kpi(point, response), detail))
    return tiles


def _effects(found: Findings, response: str) -> list[Section]:
    effects = _of(found, "effects", response)
    measured = [effect for effect in effects if effect["separable"]]
    if not measured:
        return []
    # The unclear interactions of many factors would bury the factors themselves.
    drawn = [e for e in measured if e["significant"] or e["kind"] == "main" or len(measured) <= 12]
    rows = [_row(effect) for effect in drawn[:MAX_EFFECTS]]
    caption = (
        f"How much each change moves {plain_name(response)}, largest first, with 95% intervals. "
        "An effect counts as clear only after allowing for how many were measured."
    )
    if hidden := len(effects) - len(rows):
        caption += f" The table has {hidden:,} more."
    if aliased := any(effect["aliases"] for effect in effects):
        caption += " An effect with * is mixed up with others, which the table names."
    tables = [_effect_table(effects)] if hidden or aliased else []
    chart = charts.intervals(rows, charts.axis(found.change(response)), ("Change", "Effect"), 0)
    notes = list(meanings({effect["kind"] for effect in drawn}, _has_total(found)))
    name = f"What moves {plain_name(response)}"
    return [Section(name, caption, [chart, *tables], footnotes=notes)]


def _row(effect: Json) -> Interval:
    size, group = read(effect["estimate"]), CLEAR if effect["significant"] else UNCLEAR
    label = effect["label"] + " *" * bool(effect["aliases"])
    return Interval(label, size, group, (effect["change"], plus_minus(size, signed=True)))


def _effect_table(effects: list[Json]) -> Table:
    rows = [
        (
            effect["label"],
            effect["change"],
            listing(effect["aliases"], 4),
            plus_minus(read(effect["estimate"]), signed=True),
            "clear" if effect["significant"] else "" if effect["separable"] else "not separable",
        )
        for effect in effects
    ]
    aliases = "Mixed up with" if any(effect["aliases"] for effect in effects) else ""
    headings = ("Effect", "Change", aliases, "Size", "")
    return Table(headings, rows, f"All {count(len(rows), 'effect')}", text_columns=3)


def _interactions(found: Findings, response: str) -> list[Section]:
    pairs = _of(found, "interactions", response)[:MAX_PANELS]
    levels = [y for pair in pairs for line in pair["lines"] for y in line["y"] if y is not None]
    if not levels:
        return []
    # One scale for all, or a weak pair would look as steep as a strong one.
    margin = (max(levels) - min(levels)) / 12 or 1
    up = charts.axis(title(response), range=[min(levels) - margin, max(levels) + margin])
    caption = (
        "Where the lines are not parallel, what one factor does to "
        f"{plain_name(response)} depends on the other. The strongest pairs come first."
    )
    if not any(e["significant"] and e["factors"][1:] for e in _of(found, "effects", response)):
        caption += " All of these could be chance."
    return [Section("Interactions", caption, [_pair(pair, up) for pair in pairs], panels=True)]


def _pair(pair: Json, up: Json) -> Chart:
    first, second = pair["labels"]
    traces = []
    styles = ((charts.PLAIN, "circle"), (charts.ACCENT, "square"))
    for line, style in zip(pair["lines"], styles, strict=True):
        group = Group(f"{charts.short(second, 20)} = {shown(line['at'])}", *style)
        traces.append(charts.dots(group, range(len(line["y"])), line["y"], mode="lines+markers"))
    across = charts.axis(
        first, **charts.named_axis([shown(x) for x in pair["x"]], range=[-0.2, 1.2])
    )
    return charts.in_plane(traces, across, up)


def _surfaces(found: Findings, response: str) -> list[Section]:
    sections = []
    for surface in _of(found, "surfaces", response):
        if grid := surface["grid"]:
            caption = f"A {surface['kind']} fit to the points, over the strongest factors."
            if len(found.data["factors"]) > len(grid["factors"]):
                caption += " The others are at the centre of the design."
            if surface["cv_rmse"] is not None:
                caption += f" It misses an unseen point by about {number(surface['cv_rmse'], 2)}."
            chart = _contour(found, response, grid)
            sections.append(
                Section(f"Response surface of {plain_name(response)}", caption, [chart])
            )
    return sections


def _contour(found: Findings, response: str, grid: Json) -> Chart:
    across, measure = charts.axis(grid["labels"][0]), charts.axis(found.measure(response))
    if grid["y"] is None:
        return charts.in_plane([charts.curve(Group(""), grid["x"], grid["z"][0])], across, measure)
    contour = charts.trace(
        "contour",
        "",
        grid["x"],
        grid["y"],
        z=grid["z"],
        hoverinfo="x+y+z",
        colorscale=SHADES,
        contours={"showlabels": True, "labelfont": {"color": charts.INK}},
        line={"color": "white", "width": 0.8},
        colorbar={
            "title": {**measure["title"], "side": "right"},
            "thickness": 12,
            "outlinewidth": 0,
        },
    )
    return charts.in_plane([contour], across, charts.axis(grid["labels"][1]), height=440)


def _scatter(found: Findings, response: str) -> list[Section]:
    """Every point against each of the strongest factors, which shows what no fit assumes."""
    factors = {factor["name"]: factor for factor in found.data["factors"]}
    ranked = [*effect["factors"] for effect in _of(found, "effects", response)]
    points = [p for p in found.data["points"] if math.isfinite(kpi(p, response).mean)]
    panels = [
        _against(found, response, factors[name], points)
        for name in list(dict.fromkeys([*ranked, *factors]))[:MAX_PANELS]
    ]
    caption = "One dot for each point simulated, against the factors that matter most."
    name = f"{title(response)} at every point"
    return [Section(name, caption, panels, panels=True)] if points else []


def _against(found: Findings, response: str, factor: Json, points: list[Json]) -> Chart:
    points = points[:: len(points) // 2000 + 1]  # more dots would only slow the page
    x = [point["values"][factor["paths"][0]] for point in points]
    across = charts.axis(factor["label"])
    if factor["choices"]:
        x = [factor["choices"].index(value) for value in x]
        across |= charts.named_axis([shown(choice) for choice in factor["choices"]], 16)
    y = [kpi(point, response).mean for point in points]
    hover = [f"Point {p['name']}: {number(mean)}" for p, mean in zip(points, y, strict=True)]
    group = Group("", "rgba(11,122,105,0.5)")
    cloud = charts.dots(group, x, y, size=8 if len(x) <= 100 else 4, hovertext=hover)
    return charts.in_plane([cloud], across, charts.axis(title(response)), height=240)


def _points(found: Findings) -> Section:
    responses, points = found.data["responses"], found.data["points"]
    direction = kpis.direction(responses[0])
    sign = {"max": -1, "min": 1, None: 0}[direction]

    def rank(point: Json) -> float:
        mean = kpi(point, responses[0]).mean
        steady = responses[0] not in point.get("flagged", ())
        return sign * mean if steady and math.isfinite(mean) else math.inf

    ranked = sorted(points, key=rank)
    labels = {factor["paths"][0]: factor["label"] for factor in found.data["factors"]}
    keys = list(dict.fromkeys([*responses, *HEADLINE_KEYS]))
    caption = f"The best {plain_name(responses[0])} first." if direction else ""
    return Section("Points", caption, point_tables(ranked, labels, keys))
