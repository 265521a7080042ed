"""`naga doe`: effects as bars, then the best points."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated

import typer
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from naga_cli.options import COMMON, ModelArgument, Shared, shared_flags
from naga_cli.render import NO_STEADY_STATE, heading, table, width
from naga_cli.study import perform
from naga_cli.terminal import show, text
from studies import steady
from studies.doe import DoeResult, design_experiment
from studies.doe.analysis import Analysis
from studies.doe.designs import KNOWN
from studies.doe.effects import Effect
from studies.doe.wording import meanings
from studies.summary import estimates_of
from studies.wording import count, listing, plain_name, plus_minus, shown

MAX_EFFECTS = 15
MAX_POINTS = 8


@shared_flags(*COMMON, "no_crn", "precision")
def command(
    model: ModelArgument,
    factor: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH=RANGE",
            help="What to vary: int:LOW:HIGH[:STEP], float:LOW:HIGH[:STEP] or cat:a|b|c. Repeats.",
        ),
    ] = None,
    response: Annotated[
        list[str] | None,
        typer.Option(metavar="KPI", help="What to measure; throughput by default. Repeats."),
    ] = None,
    design: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"{KNOWN} of points (CSV, XLSX).")
    ] = None,
    total: Annotated[
        list[str] | None,
        typer.Option(metavar="N", help="A sum that every point keeps: N, or 'PATTERN=N'. Repeats."),
    ] = None,
    surrogate: Annotated[
        str | None, typer.Option(metavar="KIND", help="Fit a surface: linear, quadratic or auto.")
    ] = None,
    *,
    shared: Shared,
) -> None:
    """Find the factors that matter, by a designed experiment.

    Example: naga doe line_with_buffers --factor 'blocks.buffer_*.capacity=int:0:8'
    """
    study = partial(
        design_experiment,
        model,
        factor or (),
        responses=response or (),
        design=design,
        total=total,
        surrogate=surrogate,
        announce=partial(show, stderr=True),
    )
    perform(study, view, shared)


def view(result: DoeResult) -> Iterator[RenderableType]:
    design, n = result.design, result.analyses[0].replications
    size = f"{count(len(design.points), 'point')} × {count(n, 'replication')}"
    yield heading(result.provenance.model["name"], f"{design.title}, {size}")
    yield from ("", text(result.answer, "bold"))
    sections = [_effects(analysis, result) for analysis in result.analyses]
    # Among allocations of a total, the question is which one is best.
    sections.insert(0 if design.space.totals else len(sections), _points(result))
    for section in sections:
        yield from ("", *section)
    yield ""
    yield from (text(line, "dim") for line in _legend(result))
    yield from result.notes


def _visible(analysis: Analysis) -> list[Effect]:
    """The clear effects first in line for the room that there is, then the factors' own."""
    if len(analysis.effects) <= 8:
        return analysis.effects
    worthy = [e for e in analysis.effects if e.significant or e.kind == "main"]
    kept = sorted(worthy, key=lambda effect: not effect.significant)[:MAX_EFFECTS]
    return [effect for effect in worthy if effect in kept]


def _effects(analysis: Analysis, result: DoeResult) -> Iterator[RenderableType]:
    effects = _visible(analysis)
    yield heading(f"Effects on {plain_name(analysis.response)}", "with 95% intervals")
    figures = [
        plus_minus(e.estimate, signed=True) if e.separable else "not separable" for e in effects
    ]
    changes = ["" if e.kind == "interaction" else e.change for e in effects]
    labels = [effect.subject + " *" * bool(effect.aliases) for effect in effects]
    taken = max(map(len, labels)) + max(map(len, changes)) + max(map(len, figures)) + 7
    means = [effect.estimate.mean if effect.separable else 0.0 for effect in effects]
    bars = _bars(means, [e.significant for e in effects], min(max(width() - taken, 11), 41))
    rows = table(["", "", ">", ""])
    for effect, label, change, figure, bar in zip(
        effects, labels, changes, figures, bars, strict=True
    ):
        style = "" if effect.significant else "dim"
        rows.add_row(text(label, style), text(change, "dim"), text(figure, style), bar)
    yield rows
    if hidden := len(analysis.effects) - len(effects):
        clear = sum(e.significant for e in analysis.effects) - sum(e.significant for e in effects)
        yield text(f"and {hidden:,} more, {clear or 'none'} of them clear; --json has all.", "dim")
    for effect in effects:
        if effect.aliases and effect.significant:
            yield text(f"* {effect.label} includes {listing(effect.aliases, 2)}", "dim")


def _bars(means: list[float], clear: list[bool], cells: int) -> Iterator[Text]:
    """Falls grow to the left of a shared axis, and rises to the right."""
    low, high = min(0, *means), max(0, *means)
    scale = (cells - 2) / (high - low) if high > low else 0
    axis = math.ceil(-low * scale)
    for mean, solid in zip(means, clear, strict=True):
        length = round(abs(mean) * scale)
        colour = ("#0072B2" if mean > 0 else "#D55E00") if solid else "dim"
        bar = text(("█" * length or "■") if solid else "░" * length, colour)
        left, right = (bar, "") if mean < 0 else ("", bar)
        yield Text.assemble(" " * (axis - len(left)), left, text("│", "dim"), right)


def _points(result: DoeResult) -> Iterator[RenderableType]:
    first = result.analyses[0]
    order = first.ranking or first.used
    failed = [i for i, sample in enumerate(result.samples) if sample.failed]
    listed = order[:MAX_POINTS] + failed[:MAX_POINTS]
    title = f"Points by {plain_name(first.response)}" if first.ranking else "Points"
    rest = f"{len(listed)} of {len(result.samples):,}; --out writes all"
    yield heading(title, rest if len(listed) < len(result.samples) else "")
    yield _point_table(result, listed)


def _point_table(result: DoeResult, listed: list[int]) -> Table:
    factors, first = result.design.space.factors, result.analyses[0]
    responses = [f">{plain_name(key)}" for key in result.shown]
    labels = [factor.label for factor in factors]
    needed = sum(len(label) + 2 for label in labels) + sum(max(len(r), 18) + 2 for r in responses)
    apart = needed + 14 <= width()  # otherwise the factors share one column
    headers = [f">{label}" for label in labels] if apart else [listing(labels, 12)]
    rows = table([">Point", *headers, *responses, ""])
    for i in listed:
        sample, values = result.samples[i], [shown(v) for v in result.design.points[i]]
        # As ranked: --require may have given some points more replications than others.
        ranked = replace(sample, matrix=sample.matrix[: first.replications])
        found, flagged = estimates_of(ranked, result.shown), steady.flagged(sample)
        mark = "best" if first.ranking[:1] == [i] else "tied" if i in first.ties else ""
        rows.add_row(
            sample.point.name,
            *(values if apart else [", ".join(values)]),
            *(NO_STEADY_STATE if key in flagged else plus_minus(found[key]) for key in found),
            text(sample.status, "bold red") if sample.failed else text(mark, "green"),
        )
    return rows


def _legend(result: DoeResult) -> Iterator[str]:
    effects = [*_visible(analysis) for analysis in result.analyses]
    if any(effect.separable and not effect.significant for effect in effects):
        yield "█ clear   ░ could be chance, given how many effects were measured"
    yield from meanings({e.kind for e in effects}, bool(result.design.space.totals))
    if any(effect.aliases for effect in effects):
        yield "*: the figure includes interactions that this design cannot tell from it."
    if result.analyses[0].ties:
        yield "tied: cannot be told from the best. More --replications may separate them."
