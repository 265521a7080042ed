"""`naga run`: one screen about one model, with what matters first."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Annotated

import typer
from rich.console import RenderableType
from rich.text import Text

from engine import kpis
from naga_cli import render
from naga_cli.options import COMMON, ModelArgument, Shared, shared_flags
from naga_cli.study import perform, study_heading
from naga_cli.terminal import text
from studies.samples import BASELINE
from studies.single_run import RunResult, run
from studies.states import STATES, blocks, state_shares
from studies.wording import HEADLINE_KEYS, UNDEFINED, listing, number, plus_minus, title, unit_of

FITS_A_SCREEN = 10  # stations; with more, the answer is repeated at the foot
MAX_ROWS = 60  # of stations, and of buffers


@shared_flags(*COMMON, "precision", "trace")
def command(
    model: ModelArgument,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME", help="Apply this scenario first.")
    ] = None,
    response: Annotated[
        list[str] | None,
        typer.Option(metavar="KPI", help="What --precision applies to; throughput by default."),
    ] = None,
    *,
    shared: Shared,
) -> None:
    """Simulate one model: throughput, lead time, WIP, station states and the bottleneck.

    Example: naga run line_with_buffers --set blocks.buffer_2.capacity=8
    """
    perform(partial(run, model, scenario=scenario, responses=response or ()), view, shared)


def view(result: RunResult) -> Iterator[RenderableType]:
    if not result.kpis:
        return
    sample = result.samples[0]
    name = result.name + ("" if sample.point.name == BASELINE else f": {sample.point.name}")
    yield study_heading(name, sample.n, result.window, result.time_unit)
    yield from ("", _headline(result))
    if result.shown:
        rows = [(key, _figure(result, key)) for key in result.shown]
        yield from ("", render.table(["KPI", ">Estimate"], rows))
        return
    yield from _stations(result)
    yield from _buffers(result)
    yield ""
    if result.little and not result.flagged:
        yield text(result.little_note, "dim" if result.little.holds else "yellow")
    yield from (text(note, "dim") for note in result.window.notes)
    yield text("± is a 95% interval. --kpi '*' lists every figure.", "dim")
    if len(blocks(result.kpis, "station")) > FITS_A_SCREEN:
        yield from ("", text(result.answer, "bold"))


def _figure(result: RunResult, key: str, style: str = "") -> Text:
    if key in result.flagged:
        return render.NO_STEADY_STATE
    return text(plus_minus(result.kpis[key]) if key in result.kpis else UNDEFINED, style)


def _headline(result: RunResult) -> RenderableType:
    units = {key: unit_of(key, result.time_unit) for key in HEADLINE_KEYS}
    if bound := result.capacity_bound:
        units[kpis.THROUGHPUT] += f"; capacity bound {number(bound.throughput)} ({bound.station})"
    rows = render.table(["", ""])
    for key, unit in units.items():
        after = text(f" {unit}" if key in result.kpis.keys() - result.flagged else "", "dim")
        rows.add_row(title(key), _figure(result, key, "bold") + after)
    for fate in ("Lost", "Scrapped"):
        if result.mean(key := f"system/Total Entities {fate}") > 0:
            rows.add_row(fate, _figure(result, key) + text(" parts in a replication", "dim"))
    if result.bottlenecks:
        share = result.mean(f"station/{result.bottleneck}/Bottleneck %")
        detail = f" {share:.0f}% of the time"
        if len(result.bottlenecks) > 1:
            detail += f"; about as often {listing(result.bottlenecks[1:])}"
        rows.add_row("Bottleneck", text(result.bottleneck, "bold") + text(detail, "dim"))
    return rows


def _stations(result: RunResult) -> Iterator[RenderableType]:
    stations = blocks(result.kpis, "station")
    if not stations:
        return
    means = {key: estimate.mean for key, estimate in result.kpis.items()}
    limiting = {name: result.mean(f"station/{name}/Bottleneck %") for name in stations}
    shares = {name: state_shares(means, name) for name in _foremost(limiting)}
    states = [s for s in STATES if s.name != "off-shift" or any(x[s] for x in shares.values())]
    names = min(max(len(name) for name in [*shares, "Station"]) + 2, 24)
    room = render.width() - names - 2
    figures = sum(len(state.name) + 4 for state in states)
    columns = states if room - figures >= 12 else []  # in a narrow terminal, the bars come first
    bar = min(max(room - figures if columns else room, 10), 50)
    rows = render.table(["Station", "% of time", *(">" for _ in columns)])
    rows.columns[0].width = names
    for column, state in zip(rows.columns[2:], columns, strict=True):
        column.header = render.state_legend([state])
    for name, share in shares.items():
        rows.add_row(
            text(f"{name} ◀", "bold") if name == result.bottleneck else name,
            render.state_bar(share, bar),
            *(_fixed(share[state], 1) for state in columns),
        )
    yield from ("", rows)
    if not columns:
        yield render.state_legend(states)
    if len(stations) > len(shares):
        yield text(f"Of {len(stations):,} stations, those that limit the line most.", "dim")


def _buffers(result: RunResult) -> Iterator[RenderableType]:
    """Blocked and starved time is in the stations' table, so this one lists only spaces."""
    full = {
        name: result.mean(f"buffer/{name}/Time Full %") for name in blocks(result.kpis, "buffer")
    }
    full = {name: share for name, share in full.items() if not math.isnan(share)}
    if not full:
        return
    rows = render.table(["Buffer", ">capacity", ">mean content", ">peak", ">% of time full"])
    for name in _foremost(full):
        capacity, content, peak = (
            result.mean(f"buffer/{name}/{kpi}")
            for kpi in ("Capacity", "Avg Content", "Max Content")
        )
        rows.add_row(
            name, _fixed(capacity, 0), _fixed(content, 2), _fixed(peak, 0), _fixed(full[name], 1)
        )
    yield from ("", rows)
    if len(full) > MAX_ROWS:
        yield text(f"Of {len(full):,} buffers, the fullest.", "dim")


def _foremost(scores: dict[str, float]) -> list[str]:
    """The names with the highest scores, in their own order."""
    kept = set(sorted(scores, key=lambda name: -scores[name])[:MAX_ROWS])
    return [name for name in scores if name in kept]


def _fixed(value: float, decimals: int) -> Text:
    return text(
        f"{value:,.{decimals}f}" if math.isfinite(value) else UNDEFINED, "" if value else "dim"
    )
