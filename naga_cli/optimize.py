"""`naga optimize`: the answer, then the points behind it and the stations before and after."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

import typer
from rich.console import RenderableType
from rich.text import Text

from engine import kpis
from naga_cli.options import COMMON, ModelArgument, Shared, shared_flags
from naga_cli.render import NO_STEADY_STATE, heading, state_bar, state_legend, table, width
from naga_cli.study import perform
from naga_cli.terminal import text
from studies import states
from studies.optimization import OptimizeResult, optimize
from studies.optimization.result import Candidate
from studies.statistics import Estimate
from studies.wording import UNDEFINED, count, listing, number, plus_minus, title

_QUESTION, _SEARCH = "Question", "Search"
# Columns of the terminal, in the table of stations.
_SHORTEST_BAR, _LONGEST_BAR, _LONGEST_NAME, _FIGURES = 8, 30, 24, 34


def _option(metavar: str, help: str, panel: str = _QUESTION) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel=panel)


@shared_flags(*COMMON)
def command(
    model: ModelArgument,
    total: Annotated[
        list[str] | None,
        _option("N", "Share exactly N places, or fix a sum with 'PATTERN=N'. Repeats."),
    ] = None,
    target: Annotated[
        float | None, _option("X", "Find the fewest places that reach this throughput.")
    ] = None,
    frontier: Annotated[
        str | None, _option("LOW:HIGH", "Find the best allocation of each total; add :STEP.")
    ] = None,
    factor: Annotated[
        list[str] | None,
        _option("PATH=RANGE", "Vary int:LOW:HIGH[:STEP], float:LOW:HIGH or cat:a|b. Repeats."),
    ] = None,
    response: Annotated[
        list[str] | None, _option("KPI", "What to improve; throughput by default.")
    ] = None,
    goal: Annotated[str | None, _option("min|max", "By default, the KPI's natural one.")] = None,
    objective: Annotated[
        list[str] | None,
        _option("KPI:min", "A KPI or an expression, with :min or :max. Several give a front."),
    ] = None,
    constraint: Annotated[
        list[str] | None, _option("'KPI<=VALUE'", "What the winner must meet. Repeats.")
    ] = None,
    budget: Annotated[int | None, _option("N", "The most replications to run.", _SEARCH)] = None,
    method: Annotated[
        str, _option("NAME", "auto, or Optuna's tpe, cmaes, nsga2 or random.", _SEARCH)
    ] = "auto",
    indifference: Annotated[
        str, _option("SHARE", "A difference that is not worth resolving.", _SEARCH)
    ] = "0.1%",
    storage: Annotated[
        str | None, _option("URL", "Save the study for Optuna: sqlite:///study.db.", _SEARCH)
    ] = None,
    *,
    shared: Shared,
) -> None:
    """Find where buffer places should go, or the best values of any factors.

    Example: naga optimize line_with_buffers --total 12
    """
    study = partial(
        optimize,
        model,
        total=total or (),
        target=target,
        frontier=frontier,
        factors=factor or (),
        responses=response or (),
        goal=goal,
        objectives=objective or (),
        constraints=constraint or (),
        budget=budget,
        method=method,
        indifference=indifference,
        storage=storage,
    )
    perform(study, view, shared)


def view(result: OptimizeResult) -> Iterator[RenderableType]:
    provenance = result.provenance
    length = f"runs of {number(provenance.run_length, 6)}" if provenance.run_length else "full runs"
    detail = (
        f"{count(len(result.factors), 'factor')}, {length}, warm-up {number(provenance.warmup, 6)}"
    )
    yield from (heading(provenance.model["name"], detail), "", text(result.answer, "bold"))
    if result.frontier:
        yield from ("", _frontier(result))
    elif result.pareto:
        yield from ("", _front(result))
    elif result.best or result.nearest_miss:
        yield from ("", _side_by_side(result))
    if result.best and result.ties:
        yield from ("", _ties(result, result.best))
    if result.best and result.baseline and result.question in ("best", "target"):
        yield from _stations(result.baseline, result.best)
    yield ""
    yield from (text(note, "dim") for note in result.notes)


def _columns(result: OptimizeResult) -> list[str]:
    """The objectives and constraints, then lead time or the KPIs that were asked for."""
    known = result.best.kpis if result.best else {}
    terms = [term.quantity.name for term in result.goal.terms]
    further = [key for key in result.shown or [kpis.LEAD_TIME] if key in known]
    return list(dict.fromkeys([*terms, *further]))


def _side_by_side(result: OptimizeResult) -> RenderableType:
    named = {"Today": result.baseline, "Best": result.best, "Nearest miss": result.nearest_miss}
    if result.best and result.baseline and result.best.name == result.baseline.name:
        named = {"Today": result.best}
    points = {name: point for name, point in named.items() if point}
    rows = table(["", *(f">{name}" for name in points)])
    values = [result.written(point) for point in points.values()]
    for label in values[0]:
        rows.add_row(label, *(own[label] for own in values))
    for key in _columns(result):
        rows.add_row(title(key), *(_kpi(p, key) for p in points.values()), style="bold")
    return rows


def _ties(result: OptimizeResult, best: Candidate) -> RenderableType:
    rows = table(["Tie", "Differs from the best in", f">{title(result.response)}"])
    winning = result.written(best)
    for tie in result.ties:
        changes = [f"{k} = {v}" for k, v in result.written(tie).items() if v != winning[k]]
        rows.add_row(tie.name, listing(changes, limit=4), _kpi(tie, result.response))
    return rows


def _front(result: OptimizeResult) -> RenderableType:
    keys = _columns(result)
    rows = table(["Point", _values_heading(result), *(f">{title(key)}" for key in keys)])
    for point in result.pareto:
        rows.add_row(point.name, result.spell(point), *(_kpi(point, key) for key in keys))
    return rows


def _values_heading(result: OptimizeResult) -> str:
    return "Allocation" if result.is_allocation else "Values"


def _frontier(result: OptimizeResult) -> RenderableType:
    keys = _columns(result)
    last = "Target" if result.target else ">Gain per place"
    rows = table([">Places", _values_heading(result), *(f">{title(key)}" for key in keys), last])
    for step in result.frontier:
        chosen = result.target and result.target.places == step.total
        rows.add_row(
            f"{step.total:,}",
            result.spell(step),
            *(_kpi(step, key) for key in keys),
            step.verdict or _figure(step.gain_per_place, signed=True),
            style="bold" if chosen else "",
        )
    return rows


def _stations(before: Candidate, after: Candidate) -> Iterator[RenderableType]:
    names = states.stations(after.kpis)
    if not names or not states.stations(before.kpis):
        return
    compared = [after] if before.name == after.name else [before, after]
    means = {key: estimate.mean for key, estimate in after.kpis.items()}
    room = width() - _FIGURES - min(max(map(len, names)), _LONGEST_NAME)
    bar = max(_SHORTEST_BAR, min(room, _LONGEST_BAR))
    rows = table(["Station", ">Blocked %", ">Starved %", "With the best"])
    for name in names:
        cells = [
            " → ".join(f"{point.kpis[key].mean:4.1f}" for point in compared)
            for key in (f"station/{name}/Blocked %", f"station/{name}/Starved %")
        ]
        rows.add_row(name, *cells, state_bar(states.state_shares(means, name), bar))
    yield from ("", rows, state_legend())


def _kpi(point: Candidate, key: str) -> Text:
    return NO_STEADY_STATE if key in point.flagged else _figure(point.kpis.get(key))


def _figure(estimate: Estimate | None, signed: bool = False) -> Text:
    return text(plus_minus(estimate, signed=signed) if estimate else UNDEFINED)
