"""The kinds of chart that the pages share."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from studies.report.page import Chart, Json
from studies.states import STATES, State
from studies.statistics import Estimate

# None of these is a state's colour, so that a colour never has two meanings.
ACCENT, MEDIUM, WASH = "#0B7A69", "#62AFA1", "#DCEDEA"
INK, PLAIN, ADVERSE = "#1C2430", "#8B94A1", "#8E3B8E"
DOTTED = {"color": INK, "width": 1, "dash": "dot"}
LABEL_LENGTH = 42
HEIGHT = 280
COLUMN = 0.185  # the share of a chart's width for each column of figures beside it


class Group(NamedTuple):
    """A line of the legend."""

    name: str
    colour: str = ACCENT
    symbol: str = "circle"


CLEAR, UNCLEAR = Group("clear"), Group("could be chance", PLAIN, "circle-open")


class Interval(NamedTuple):
    label: str
    estimate: Estimate
    group: Group
    figures: Sequence[str]  # for the columns beside the chart


def short(text: str, length: int = LABEL_LENGTH) -> str:
    """Cuts the middle, since names of one family tend to differ at an end."""
    text = " ".join(text.split())
    keep = (length - 1) // 2
    return text if len(text) <= length else f"{text[: length - 1 - keep]}…{text[-keep:]}"


def axis(title: str = "", **options: Any) -> Json:
    return {"title": {"text": short(title, 70)}, **options}


def named_axis(labels: Sequence[str], length: int = LABEL_LENGTH, **options: Any) -> Json:
    """Ticks by position: as categories, equal names would merge and numbers would be sorted."""
    step = len(labels) // 64 + 1 if "tickangle" in options else 1
    return {
        "tickvals": list(range(0, len(labels), step)),
        "ticktext": [short(label, length) for label in labels[::step]],
        "showgrid": False,
        "range": [-0.6, len(labels) - 0.4],
        **options,
    }


def in_rows(
    labels: Sequence[str],
    traces: list[Json],
    across: Json,
    columns: Mapping[str, Sequence[str]] = {},
    **layout: Any,
) -> Chart:
    """One labelled row each, first at the top, with `columns` of figures to the right."""
    edge = 1 - COLUMN * len(columns)
    figures, headings = [], []
    for x, (heading, cells) in enumerate(columns.items(), 1):
        # Plotly draws a trace of text many times faster than as many annotations.
        style = {"mode": "text", "textposition": "middle left", "textfont": {"color": INK}}
        place = {"xaxis": "x2", "cliponaxis": False, "hoverinfo": "skip"}
        texts = [short(cell, 23) for cell in cells]
        figures.append(
            trace("scatter", "", [x] * len(texts), range(len(texts)), text=texts, **style, **place)
        )
        corner = {"xref": "x2", "xanchor": "right", "yref": "paper", "yanchor": "bottom"}
        headings.append({"text": heading, "x": x, "y": 1, **corner})
    beside = {"domain": [edge, 1], "range": [0, len(columns)], "visible": False, "fixedrange": True}
    return Chart(
        traces + figures,
        {
            "xaxis": across | {"domain": [0, edge]},
            "yaxis": named_axis(labels, range=[len(labels) - 0.4, -0.6], fixedrange=True),
            "height": len(labels) * (30 if len(labels) <= 12 else 18) + 84,
            "margin": {"t": 30},
            "showlegend": True,
            **({"xaxis2": beside, "annotations": headings} if columns else {}),
            **layout,
        },
    )


def in_plane(traces: list[Json], across: Json, up: Json, **layout: Any) -> Chart:
    legend = any(trace["name"] for trace in traces)
    return Chart(
        traces, {"xaxis": across, "yaxis": up, "height": HEIGHT, "showlegend": legend, **layout}
    )


def trace(kind: str, name: str, x: Sequence[Any], y: Sequence[Any], **options: Any) -> Json:
    hover = "text" if "hovertext" in options else "x+y"
    style = {"name": name, "showlegend": bool(name), "hoverinfo": hover, **options}
    return {"type": kind, "x": list(x), "y": list(y), **style}


def dots(group: Group, x: Sequence[Any], y: Sequence[Any], size: int = 9, **options: Any) -> Json:
    marker = {"color": group.colour, "symbol": group.symbol, "size": size}
    return trace("scatter", group.name, x, y, **{"mode": "markers", "marker": marker, **options})


def curve(group: Group, x: Sequence[Any], y: Sequence[Any], **line: Any) -> Json:
    style = {"color": group.colour, "width": 2, **line}
    return trace("scatter", group.name, x, y, mode="lines", line=style)


def bars(group: Group, x: Sequence[Any], y: Sequence[Any], **options: Any) -> Json:
    return trace("bar", group.name, x, y, **{"marker": {"color": group.colour}, **options})


def whiskers(estimates: Sequence[Estimate], colour: str) -> Json:
    return {
        "array": [estimate.ub - estimate.mean for estimate in estimates],
        "arrayminus": [estimate.mean - estimate.lb for estimate in estimates],
        "color": colour,
        "thickness": 1.6,
        "width": 3,
    }


def rule(x: float, label: str = "") -> Json:
    """A vertical line, for a layout's `shapes`."""
    text = {"text": label, "textposition": "end", "textangle": 0, "xanchor": "left"}
    place = {"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
    return {"type": "line", "line": DOTTED, "label": {**text, "yanchor": "top"}, **place}


def level(y: float, label: str) -> Json:
    """A horizontal line, for a layout's `shapes`."""
    text = {"text": label, "textposition": "start", "yanchor": "bottom"}
    place = {"y0": y, "y1": y, "xref": "paper", "x0": 0, "x1": 1}
    return {"type": "line", "line": DOTTED, "label": text, **place}


def band(start: float, end: float) -> Json:
    """A shaded stretch of the horizontal axis, for a layout's `shapes`."""
    place = {"x0": start, "x1": end, "yref": "paper", "y0": 0, "y1": 1}
    return {"type": "rect", "fillcolor": "rgba(28,36,48,0.06)", "line": {"width": 0}, **place}


def intervals(
    rows: Sequence[Interval], across: Json, headings: Sequence[str], reference: float | None = None
) -> Chart:
    """A dot and its interval in each row, with the row's figures in columns beside it."""
    traces = []
    for group in sorted({row.group for row in rows}, key=lambda g: (g.colour == PLAIN, g)):
        places = [index for index, row in enumerate(rows) if row.group == group]
        estimates = [rows[index].estimate for index in places]
        hover = ["\n".join((rows[index].label, *rows[index].figures)) for index in places]
        means = [estimate.mean for estimate in estimates]
        errors = whiskers(estimates, group.colour)
        traces.append(dots(group, means, places, error_x=errors, hovertext=hover))
    shapes = [] if reference is None else [rule(reference)]
    columns = {name: [row.figures[i] for row in rows] for i, name in enumerate(headings)}
    return in_rows([row.label for row in rows], traces, across, columns, shapes=shapes)


def state_bars(labels: Sequence[str], shares: Mapping[State, Sequence[float]]) -> Chart:
    """Each station's time, split into its states."""
    traces = []
    for state in STATES:
        values = shares[state]
        hover = [f"{a}\n{state.name} {x:.1f}%" for a, x in zip(labels, values, strict=True)]
        traces.append(
            bars(
                Group(state.name),
                values,
                range(len(labels)),
                orientation="h",
                marker={"color": state.colour, "line": {"color": "white", "width": 1}},
                text=[f"{x:.0f}%" if x >= 4 else "" for x in values],
                textposition="inside",
                insidetextanchor="middle",
                constraintext="none",
                textangle=0,
                textfont={"size": 11},
                hovertext=hover,
            )
        )
    across = axis("Share of time", range=[0, 100], ticksuffix="%")
    return in_rows(labels, traces, across, barmode="stack", bargap=0.22)


def along_line(labels: Sequence[str], traces: list[Json], up: Json, half: bool = False) -> Chart:
    """Columns in the order of the line, with names turned where they would collide."""
    fits = len(labels) * (max(map(len, labels)) + 2) <= (55 if half else 125)
    across = named_axis(labels) if fits else named_axis(labels, 20, tickangle=-60)
    return in_plane(
        traces, across, up, height=HEIGHT if fits else HEIGHT + 50, bargap=0.3, bargroupgap=0.08
    )
