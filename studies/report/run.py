"""The page of a single run: where the time goes, and where the parts wait."""

from studies.report import charts, course
from studies.report.charts import Group
from studies.report.findings import Findings, kpi, means, quoted, tile
from studies.report.flow import MAX_BLOCKS, Drawing, draw
from studies.report.page import Body, Section, Table, Tile
from studies.states import STATES, state_shares
from studies.wording import HEADLINE_KEYS, plus_minus, title


def body(found: Findings) -> Body:
    drawing = draw(found.model, means(found.data), found.data["bottlenecks"])
    sections = [_flow(found, drawing)]
    if found.data["kpis"]:
        sections += [*_states(found, drawing), *_buffers(found, drawing), *course.charts_of(found)]
    return Body(_tiles(found), [*sections, *course.replay_of(found, drawing), *_all_kpis(found)])


def _tiles(found: Findings) -> list[Tile]:
    data = found.data
    tiles = [
        Tile(title(key), "keeps growing", "", "no steady state")
        if key in data["flagged"]
        else tile(title(key), kpi(data, key), found.unit(key))
        for key in HEADLINE_KEYS
        if key in data["kpis"]
    ]
    if station := data["bottleneck"]:
        share = kpi(data, f"station/{station}/Bottleneck %").mean
        detail = f"sets the pace {share:.0f}% of the time"
        tiles.append(Tile("Bottleneck", charts.short(station, 28), "", detail))
    return tiles


def _flow(found: Findings, drawing: Drawing) -> Section:
    caption = (
        "A station's bar shows how it spends its time; a buffer is filled to its average content."
    )
    if len(found.model.blocks) > MAX_BLOCKS:
        caption += (
            f" This page draws the {MAX_BLOCKS} blocks around the bottleneck, of "
            f"{len(found.model.blocks):,}."
        )
    return Section("The flow", caption, [drawing])


def _states(found: Findings, drawing: Drawing) -> list[Section]:
    figures = means(found.data)
    stations = [
        name for name in drawing.names("station") if any(state_shares(figures, name).values())
    ]
    if not stations:
        return []
    shares = [state_shares(figures, name) for name in stations]
    chart = charts.state_bars(stations, {state: [row[state] for row in shares] for state in STATES})
    caption = (
        "A blocked station holds a finished part that has nowhere to go; a starved one has no part "
        "to work on. Blocking gathers before a bottleneck, and starving after it."
    )
    return [Section("Where each station's time goes", caption, [chart])]


def _buffers(found: Findings, drawing: Drawing) -> list[Section]:
    def figures(name: str) -> list[float]:
        return [kpi(found.data, f"buffer/{space}/{name}").mean for space in spaces]

    blocks = found.model.by_name
    spaces = [s.name for s in drawing.shapes if s.name in blocks and blocks[s.name].places]
    if not spaces:
        return []
    places, rows = figures("Capacity"), range(len(spaces))
    content = [kpi(found.data, f"buffer/{space}/Avg Content") for space in spaces]
    columns = {
        "Average content": [plus_minus(parts) for parts in content],
        "Places": [f"{size:,.0f}" for size in places],
        "Time full": [f"{share:.1f}%" for share in figures("Time Full %")],
    }
    traces = [
        charts.bars(Group("places", charts.WASH), places, rows, orientation="h", hoverinfo="skip"),
        charts.bars(
            Group("average content"),
            [parts.mean for parts in content],
            rows,
            orientation="h",
            error_x=charts.whiskers(content, charts.INK),
            hovertext=spaces,
        ),
    ]
    # A buffer that is as good as unlimited must not flatten the others.
    widest = min(max(places), max(10, 4 * max(parts.mean for parts in content)))
    across = charts.axis("Parts", range=[0, 1.01 * widest])
    chart = charts.in_rows(spaces, traces, across, columns, barmode="overlay", bargap=0.3)
    caption = (
        "A buffer that is mostly full stands before something slow, and one that is mostly empty "
        "behind it. Places help most where a buffer is often both full and empty."
    )
    return [Section("Buffer content", caption, [chart])]


def _all_kpis(found: Findings) -> list[Section]:
    rows = [(key, quoted(found.data, key)) for key in found.data["kpis"]]
    table = Table(("KPI", "Estimate"), rows, f"All {len(rows):,} KPIs")
    return [Section("", "", [table])] if rows else []
