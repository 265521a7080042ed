"""The page of a search: before and after, the trade-offs, and how the search went."""

import math
from collections.abc import Sequence
from dataclasses import replace

from engine import kpis
from studies.report import charts, tradeoffs
from studies.report.charts import Group
from studies.report.findings import Findings, change_tile, kpi, means, quoted, read, tile
from studies.report.flow import Drawing, draw
from studies.report.page import Body, Chart, Json, Section, Table, Tile
from studies.report.points import MAX_COLUMNS, point_tables
from studies.states import STATES, State, stations
from studies.wording import HEADLINE_KEYS, count, plain_name, shown, title

LOSSES = [state for state in STATES if state.name in ("blocked", "starved")]
SHORT_LINE = 24  # blocks
FEW = 6  # columns, which fit half of the page
LABELLED = 16  # columns, which have room for their figures


def body(found: Findings) -> Body:
    data = found.data
    sides = {"baseline": "before", "best": _after(data), "nearest_miss": "nearest miss"}
    compared = {name: data[key] for key, name in sides.items() if data[key]}
    labels = {factor["paths"][0]: factor["label"] for factor in data["factors"]}
    sections = [*tradeoffs.frontier(found, labels), *tradeoffs.pareto(found, labels)]
    if data["best"] or data["nearest_miss"]:
        sections += [*_lines(found, compared), *_allocation(found, compared)]
        sections += [_figures(found, compared), *_losses(compared)]
    return Body(_tiles(found), [*sections, *_ties(found, labels), *_progress(found)])


def _after(data: Json) -> str:
    """Where the answer is a range of points, the one that is compared needs naming."""
    if data["question"] == "frontier" and data["frontier"]:
        return f"with {count(data['frontier'][-1]['total'], 'place')}"
    return f"best for {plain_name(data['response'])}" if data["question"] == "pareto" else "after"


def _heading(side: str) -> str:
    return side[0].upper() + side[1:]


def _tiles(found: Findings) -> list[Tile]:
    data, response = found.data, found.data["response"]
    measure = found.unit(response) if response == kpis.THROUGHPUT else found.measure(response)
    tiles = []
    if best := data["best"]:
        if data["baseline"]:
            before = kpi(data["baseline"], response)
            tiles.append(tile("Before", before, measure))
        tiles.append(tile(_heading(_after(data)), kpi(best, response), measure))
        if data["gain"] and data["baseline"] and best["name"] != data["baseline"]["name"]:
            tiles.append(change_tile("Change", read(data["gain"]), before, "on fresh runs"))
    search = data["search"]
    space = f"of {search['space']:,}" if 0 < (search["space"] or 0) < 10**9 else ""
    spent = count(search["replications"], "replication")
    return [*tiles, Tile("Points tried", f"{search['points']:,}", space, spent)]


def _lines(found: Findings, compared: dict[str, Json]) -> list[Section]:
    """A short line as it is and as it would be, with its buffers' places drawn in."""
    has_buffers = any(factor["is_buffer"] for factor in found.data["factors"])
    if not has_buffers or len(found.model.blocks) > SHORT_LINE:
        return []
    drawings: list[Drawing] = []
    for side, point in compared.items():
        states = {key: mean for key, mean in means(point).items() if key.startswith("station/")}
        drawing = draw(found.provenance.document.model(point["values"]), states, [])
        shapes = [shape._replace(fill=bool(shape.places)) for shape in drawing.shapes]
        solid = "" if drawings else "buffer places"
        drawings.append(replace(drawing, shapes=shapes, heading=_heading(side), solid=solid))
    return [Section("The line", "A station's bar shows how it spends its time.", drawings)]


def _allocation(found: Findings, compared: dict[str, Json]) -> list[Section]:
    buffers = [factor for factor in found.data["factors"] if factor["is_buffer"]]
    if not buffers:
        return []
    places = {
        side: [point["values"][buffer["paths"][0]] for buffer in buffers]
        for side, point in compared.items()
    }
    names = [buffer["label"] for buffer in buffers]
    up = charts.axis("Places", **({"dtick": 1} if max(map(max, places.values())) < 8 else {}))
    chart = _before_and_after(names, places, charts.ACCENT, up, "{:,}")
    totals = " or ".join(dict.fromkeys(f"{sum(row):,}" for row in places.values()))
    caption = f"Buffers in the order of the line, with {totals} places in all."
    rows = [(name, *map(shown, row)) for name, *row in zip(names, *places.values(), strict=True)]
    table = Table(["Buffer", *map(_heading, places)], rows, "These figures as a table")
    parts = [chart] if len(names) <= LABELLED else [chart, table]
    return [Section("Where the places go", caption, parts, half=len(names) <= FEW)]


def _figures(found: Findings, compared: dict[str, Json]) -> Section:
    """The factors that are no buffers, then the objectives and the headline figures."""
    points = compared.values()
    rows = [
        (factor["label"], *(shown(point["values"][factor["paths"][0]]) for point in points))
        for factor in found.data["factors"]
        if not factor["is_buffer"]
    ]
    objectives = [objective["name"] for objective in found.data["objectives"]]
    rows += (
        (found.measure(key), *(quoted(point, key) for point in points))
        for key in dict.fromkeys([*objectives, *HEADLINE_KEYS])
    )
    limits = found.data["constraints"]
    caption = f"Subject to {', '.join(limits)}." if limits else "With 95% intervals."
    table = Table(["", *map(_heading, compared)], rows)
    return Section("What changes", caption, [table], half=True)


def _losses(compared: dict[str, Json]) -> list[Section]:
    figures = {side: means(point) for side, point in compared.items()}
    names = stations(key for known in figures.values() for key in known)
    return [_loss(state, names, figures) for state in LOSSES if names]


def _loss(state: State, names: list[str], figures: dict[str, dict[str, float]]) -> Section:
    shares = {
        side: [known.get(f"station/{name}/{state.kpi}", math.nan) for name in names]
        for side, known in figures.items()
    }
    up = charts.axis("Share of time", ticksuffix="%", rangemode="nonnegative")
    chart = _before_and_after(names, shares, state.colour, up, "{:.1f}")
    meaning = (
        "holds a finished part with nowhere to go"
        if state is LOSSES[0]
        else "has no part to work on"
    )
    return Section(f"Time {state.name}", f"The station {meaning}.", [chart], half=len(names) <= FEW)


def _before_and_after(
    names: Sequence[str],
    values: dict[str, list[float]],
    colour: str,
    up: Json,
    figure: str,
) -> Chart:
    """Hollow columns for the baseline, beside filled ones."""
    traces = []
    for side, row in values.items():
        fill, edge = ("white", charts.PLAIN) if side == "before" else (colour, colour)
        texts = [figure.format(value) if math.isfinite(value) else "" for value in row]
        traces.append(
            charts.bars(
                Group(side),
                range(len(names)),
                row,
                marker={"color": fill, "line": {"color": edge, "width": 1}},
                text=texts,
                textposition="outside" if len(names) <= LABELLED else "none",
                cliponaxis=False,
                hovertext=[
                    f"{name}\n{side}: {text}" for name, text in zip(names, texts, strict=True)
                ],
            )
        )
    return charts.along_line(names, traces, up, half=len(names) <= FEW)


def _ties(found: Findings, labels: dict[str, str]) -> list[Section]:
    ties = found.data["ties"]
    caption = "These cannot be told from the winner, so choose among them on other grounds."
    keys = [objective["name"] for objective in found.data["objectives"]]
    if not ties:
        return []
    if len(labels) <= MAX_COLUMNS:
        return [Section("Just as good", caption, point_tables(ties, labels, keys))]
    rows = [
        (
            tie["name"],
            _departures(tie, found.data["best"], labels),
            *(quoted(tie, key) for key in keys),
        )
        for tie in ties
    ]
    table = Table(("Point", "Differs from the winner in", *map(title, keys)), rows, text_columns=2)
    return [Section("Just as good", caption, [table])]


def _departures(point: Json, best: Json, labels: dict[str, str]) -> str:
    return "; ".join(
        f"{label}: {shown(best['values'][path])} → {shown(point['values'][path])}"
        for path, label in labels.items()
        if point["values"][path] != best["values"][path]
    )


def _progress(found: Findings) -> list[Section]:
    data, response = found.data, found.data["response"]
    if not data["progress"] or data["question"] != "best":  # other questions are many searches
        return []
    spent, scores = zip(*data["progress"], strict=True)
    line = {"color": charts.ACCENT, "width": 2, "shape": "hv"}
    traces = [charts.dots(Group("the leader"), spent, scores, 5, mode="lines+markers", line=line)]
    for key, name, colour in (("baseline", "before", charts.PLAIN), ("best", "final", charts.INK)):
        if data[key]:
            level = [kpi(data[key], response).mean] * 2
            group = Group(name, colour)
            traces.append(charts.curve(group, [0, spent[-1]], level, width=1.2, dash="dot"))
    across = charts.axis("Replications spent", showgrid=False, rangemode="tozero")
    chart = charts.in_plane(traces, across, charts.axis(found.measure(response)))
    caption = (
        f"The leading point's {plain_name(response)} as the search measured it, on the "
        f"{data['engine']}. Short samples are partly luck: a step down is a longer sample "
        "correcting that, and the dotted figures come from fresh runs."
    )
    return [Section("The search", caption, [chart])]
