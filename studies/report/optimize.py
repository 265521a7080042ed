"""The page of a search: before and after, the trade-offs, and how the search went."""

import math
from collections.abc import Sequence

from studies.report import charts, tradeoffs
from studies.report.charts import Group
from studies.report.findings import HEADLINE_KEYS, Findings, kpi, means, read, tile
from studies.report.page import Body, Chart, Json, Section, Table, Tile
from studies.report.points import point_tables
from studies.states import STATES, State, stations
from studies.wording import count, number, plain_name, plus_minus, shown, title

LOSSES = [state for state in STATES if state.name in ("blocked", "starved")]
SIDES = {"baseline": "before", "best": "after", "nearest_miss": "nearest miss"}


def body(found: Findings) -> Body:
    data = found.data
    compared = {name: data[key] for key, name in SIDES.items() if data[key]}
    labels = {factor["paths"][0]: factor["label"] for factor in data["factors"]}
    sections = [*tradeoffs.frontier(found, labels), *tradeoffs.pareto(found, labels)]
    if data["best"] or data["nearest_miss"]:
        sections += [*_allocation(found, compared), _figures(found, compared), *_losses(compared)]
    return Body(_tiles(found), [*sections, *_ties(found, labels), *_progress(found)])


def _tiles(found: Findings) -> list[Tile]:
    data, response = found.data, found.data["response"]
    tiles = []
    if best := data["best"]:
        if data["baseline"]:
            before = kpi(data["baseline"], response)
            tiles.append(tile(f"{title(response)} before", before, found.unit(response)))
        tiles.append(tile(f"{title(response)} after", kpi(best, response), found.unit(response)))
    if data["gain_percent"]:
        change = tile("Change", read(data["gain_percent"]), "percent", signed=True)
        tiles.append(change._replace(value=f"{change.value}%", detail="on fresh random numbers"))
    search = data["search"]
    space = f"of {number(search['space'], 3)}" if search["space"] else ""
    spent = count(search["replications"], "replication")
    return [*tiles, Tile("Points tried", f"{search['points']:,}", space, spent)]


def _allocation(found: Findings, compared: dict[str, Json]) -> list[Section]:
    buffers = [factor for factor in found.data["factors"] if factor["is_buffer"]]
    if not buffers:
        return []
    places = {
        side: [point["values"][buffer["paths"][0]] for buffer in buffers]
        for side, point in compared.items()
    }
    names = [buffer["label"].removesuffix(".capacity") for buffer in buffers]
    up = charts.axis("Places", **({"dtick": 1} if max(map(max, places.values())) < 8 else {}))
    chart = _before_and_after(names, places, charts.ACCENT, up, "{:,}")
    totals = "; ".join(f"{side}, {count(sum(row), 'place')}" for side, row in places.items())
    return [Section("Where the places go", f"In the order of the line. In all: {totals}.", [chart])]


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
        (found.measure(key), *(plus_minus(kpi(point, key)) for point in points))
        for key in dict.fromkeys([*objectives, *HEADLINE_KEYS])
    )
    limits = found.data["constraints"]
    caption = f"Subject to {', '.join(limits)}." if limits else ""
    return Section("What changes", caption, [Table(["", *map(str.capitalize, compared)], rows)])


def _losses(compared: dict[str, Json]) -> list[Section]:
    figures = {side: means(point) for side, point in compared.items()}
    names = stations(key for known in figures.values() for key in known)
    return [_loss(state, names, figures) for state in LOSSES if names]


def _loss(state: State, names: list[str], figures: dict[str, dict[str, float]]) -> Section:
    shares = {
        side: [known.get(f"station/{name}/{state.kpi}", math.nan) for name in names]
        for side, known in figures.items()
    }
    half = len(names) <= 8
    up = charts.axis("Share of time", ticksuffix="%", rangemode="nonnegative")
    chart = _before_and_after(names, shares, state.colour, up, "{:.1f}", half)
    meaning = (
        "holds a finished part with nowhere to go"
        if state is LOSSES[0]
        else "has no part to work on"
    )
    return Section(f"Time {state.name}", f"The station {meaning}.", [chart], half)


def _before_and_after(
    names: Sequence[str],
    values: dict[str, list[float]],
    colour: str,
    up: Json,
    figure: str,
    half: bool = False,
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
                textposition="outside" if len(names) <= 16 else "none",
                cliponaxis=False,
                hovertext=[
                    f"{name}\n{side}: {text}" for name, text in zip(names, texts, strict=True)
                ],
            )
        )
    return charts.along_line(names, traces, up, half)


def _ties(found: Findings, labels: dict[str, str]) -> list[Section]:
    ties = found.data["ties"]
    caption = "These cannot be told from the winner, so choose among them on other grounds."
    keys = [objective["name"] for objective in found.data["objectives"]]
    return [Section("Just as good", caption, point_tables(ties, labels, keys))] if ties else []


def _progress(found: Findings) -> list[Section]:
    data, response = found.data, found.data["response"]
    if not data["progress"]:
        return []
    spent, scores = zip(*data["progress"], strict=True)
    line = {"color": charts.ACCENT, "width": 2, "shape": "hv"}
    traces = [charts.dots(Group("the leader"), spent, scores, 5, mode="lines+markers", line=line)]
    for key in ("baseline", "best"):
        if data[key]:
            level = [kpi(data[key], response).mean] * 2
            group = Group(SIDES[key], charts.INK if key == "best" else charts.PLAIN)
            traces.append(charts.curve(group, [0, spent[-1]], level, width=1.2, dash="dot"))
    across = charts.axis("Replications spent", showgrid=False, rangemode="tozero")
    chart = charts.in_plane(traces, across, charts.axis(found.measure(response)))
    caption = (
        f"The leading point's {plain_name(response)} as the search measured it, on the "
        f"{data['engine']}. Luck flatters a leader, so the final figures come from fresh runs."
    )
    return [Section("The search", caption, [chart])]
