"""`naga scenarios`: a ranking, and which of its differences are real."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.console import RenderableType
from rich.text import Text

from engine import kpis
from naga_cli import render
from naga_cli.options import COMMON, ModelArgument, Shared, shared_flags
from naga_cli.study import perform, study_heading
from naga_cli.terminal import text
from studies.scenarios import WORTH_SETTLING, Scenario, ScenariosResult, compare_scenarios
from studies.wording import HEADLINE_KEYS, UNDEFINED, count, listing, plus_minus, title

MAX_ROWS = 30


@shared_flags(*COMMON, "precision", "no_crn")
def command(
    model: ModelArgument,
    scenario: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Compare only this one. Repeats.")
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Scenarios from a table: a row each, a column per path."),
    ] = None,
    response: Annotated[
        list[str] | None,
        typer.Option(metavar="KPI", help="What to rank by; throughput by default."),
    ] = None,
    goal: Annotated[
        str | None, typer.Option(metavar="max|min", help="By default, the KPI's natural direction.")
    ] = None,
    *,
    shared: Shared,
) -> None:
    """Rank a model's scenarios, and compare each with the baseline.

    Example: naga scenarios robot_line --response lead_time
    """
    study = partial(
        compare_scenarios, model, table, only=scenario or (), responses=response or (), goal=goal
    )
    perform(study, view, shared)


def view(result: ScenariosResult) -> Iterator[RenderableType]:
    replications = max(sample.n for sample in result.samples)
    yield study_heading(result.name, replications, result.window, result.time_unit)
    yield from ("", text(result.answer, "bold"))
    if result.open_question:
        yield result.open_question
    ordered = [*result.ranked, *(point for point in result.points if point.rank is None)]
    points = [p for i, p in enumerate(ordered) if i < MAX_ROWS or p is result.baseline]
    yield from ("", _ranking(result, points))
    if len(points) < len(ordered):
        yield text(f"And {len(ordered) - len(points):,} more; --out writes them all.", "dim")
    yield from _other_kpis(result, points)
    method = "paired" if result.comparison.paired else "Welch's"
    comparisons = count(len(result.points) - 1, "comparison")
    yield ""
    if needs := [
        f"{point.replications_to_settle:,} for '{point.name}'"
        for point in points
        if point.replications_to_settle and point.replications_to_settle <= WORTH_SETTLING
    ]:
        yield f"Replications to tell from the baseline: about {listing(needs)}."
    yield text(f"★ may be best. ± is a 95% interval. Differences are {method}.", "dim")
    yield text(f"Better and worse are corrected for {comparisons}.", "dim")
    yield from (text(note, "dim") for note in result.window.notes)


def _ranking(result: ScenariosResult, points: list[Scenario]) -> RenderableType:
    key = result.response
    name = title(key).rpartition("/")[2]
    rows = render.table([">#", "", "Scenario", f">{name}", ">vs baseline", ""])
    for point in points:
        rows.add_row(
            str(point.rank or ""),
            text("★" if point.may_be_best else "", "yellow"),
            text(point.name, "bold" if point.may_be_best else ""),
            _value(point, key),
            *_difference(result, point, key),
        )
    return rows


def _other_kpis(result: ScenariosResult, points: list[Scenario]) -> Iterator[RenderableType]:
    """Those asked for, each with its differences; otherwise just the main three, side by side."""
    others = [key for key in dict.fromkeys(result.shown or HEADLINE_KEYS) if key != result.response]
    if not result.shown:
        rows = render.table(["Scenario", *(f">{title(key)}" for key in others)])
        for point in filter(lambda point: point.kpis, points):
            rows.add_row(point.name, *(_value(point, key) for key in others))
        yield from ("", rows)
        return
    for key in others:
        rows = render.table(["Scenario", ">Estimate", ">vs baseline", ""])
        for point in points:
            rows.add_row(point.name, _value(point, key), *_difference(result, point, key))
        yield from ("", render.heading(title(key)), rows)


def _value(point: Scenario, key: str) -> Text:
    if key in point.flagged:
        return render.NO_STEADY_STATE
    if key in point.kpis:
        return text(plus_minus(point.kpis[key]))
    return text(UNDEFINED) if point.status == "ok" else text(point.status, "red")


def _difference(result: ScenariosResult, point: Scenario, key: str) -> tuple[str, Text]:
    """The difference from the baseline, and what to make of it."""
    gap = point.differences.get(key)
    if gap is None or key in point.flagged or key in result.baseline.flagged:
        return "", Text()
    goal = result.goal if key == result.response else kpis.direction(key)
    if not gap.significant:
        verdict = text("same" if gap.lb == gap.ub else "unclear", "dim")
    elif goal is None:
        verdict = text("higher" if gap.mean > 0 else "lower")
    elif (gap.mean > 0) == (goal == "max"):
        verdict = text("better", "green")
    else:
        verdict = text("worse", "red")
    return plus_minus(gap, signed=True), verdict
