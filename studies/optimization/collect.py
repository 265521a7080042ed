"""Turns what a search measured and found into its result."""

from collections.abc import Iterator
from dataclasses import replace

from engine import kpis
from engine.problems import Problem
from studies import steady
from studies.factors import Values
from studies.optimization.findings import Findings
from studies.optimization.lab import DETAIL, ESTIMATE, Lab
from studies.optimization.result import (
    KERNEL,
    RECURRENCE,
    Candidate,
    Effort,
    OptimizeResult,
    Step,
    Target,
)
from studies.results.tables import ESTIMATE_COLUMNS, Columns, cells_of, columns_of
from studies.samples import Sample
from studies.statistics import Estimate, estimate, estimates, paired_difference
from studies.wording import count

_MOST_PROGRESS = 200
_MOST_COUNTED = 10**300  # points; a reader of JSON holds no larger number


def collect(lab: Lab, found: Findings, method: str, stored: list[str]) -> OptimizeResult:
    # The baseline is a row of the tables only if it was a candidate: it may have another total.
    tried = [v for v, stages in lab.samples.items() if stages.keys() - {DETAIL, ESTIMATE}]
    every = max(1, len(lab.progress) // _MOST_PROGRESS)
    space = lab.space.count if lab.request.kind in ("best", "pareto") else None

    def candidate(values: Values | None) -> Candidate | None:
        return _candidate(lab, values) if values is not None and values in lab.samples else None

    return OptimizeResult(
        question=lab.request.kind,
        method=method,
        engine=RECURRENCE if lab.recurrence else KERNEL,
        goal=lab.goal,
        factors=lab.space.factors,
        buffers=set(lab.study.document.buffer_paths()),
        best=candidate(found.winner),
        baseline=candidate(lab.baseline),
        nearest_miss=candidate(found.nearest_miss),
        ties=[_tie(lab, values) for values in found.ties if values in lab.samples],
        gain=_difference(lab, found.winner, lab.baseline),
        pareto=[_candidate(lab, values) for values in found.front],
        frontier=list(_steps(lab, found)),
        target=_target(lab, found),
        search=Effort(
            points=len(tried),
            space=space if space and space < _MOST_COUNTED else None,
            covered=len(tried) == space,
            replications=lab.spent,
            budget=lab.sizes.budget,
            indifference=lab.goal.indifference,
            resolved=not (lab.cut_short or lab.study.interrupted),
        ),
        progress=lab.progress[::-every][::-1],  # thinned, but with its last entry
        table=_table(lab, found, tried),
        shown=lab.study.shown,
        stored=stored,
        samples=[*lab.samples[values].values() for values in tried],
        problems=[*_failures(lab), *_without_steady_state(lab, found)],
    )


def _candidate(lab: Lab, values: Values) -> Candidate:
    point, sample = lab.point(values), lab.best_sample(values)
    figures: dict[str, Estimate] = {}
    if not sample.failed:
        for source in _sources(lab, values):
            figures |= zip(source.keys, estimates(source.matrix), strict=True)
        figures |= {t.quantity.name: estimate(t.quantity.of(sample)) for t in lab.goal.terms}
    return Candidate(
        name=point.name,
        values=point.values or lab.today,
        kpis=figures,
        feasibility=lab.scores(values).feasibility(0),
        flagged=_flagged(lab, values),
    )


def _tie(lab: Lab, values: Values) -> Candidate:
    """Figures from other random numbers than the winner's would show a gap that is not there."""
    tie = _candidate(lab, values)
    return tie if ESTIMATE in lab.samples[values] else replace(tie, kpis={}, flagged=[])


def _sources(lab: Lab, values: Values) -> list[Sample]:
    """The samples from which a point's figures are quoted; a later one takes precedence."""
    return [*filter(None, [lab.samples[values].get(DETAIL), lab.best_sample(values)])]


def _flagged(lab: Lab, values: Values) -> list[str]:
    keys = [*steady.flagged(source) for source in _sources(lab, values)]
    terms = [term.quantity.name for term in lab.goal.terms if keys and term.quantity.may_grow]
    return list(dict.fromkeys([*keys, *terms]))


def _difference(lab: Lab, one: Values | None, other: Values) -> Estimate | None:
    """In the first objective, on the numbers of the final estimate."""
    a, b = (None if v is None else lab.samples.get(v, {}).get(ESTIMATE) for v in (one, other))
    if a is None or b is None or a.failed or b.failed:
        return None
    quantity = lab.goal.objectives[0].quantity
    if quantity.may_grow and (a.grows or b.grows):
        return None
    return paired_difference(quantity.of(a), quantity.of(b))


def _steps(lab: Lab, found: Findings) -> Iterator[Step]:
    rows = sorted((row for row in found.rows if row.values in lab.samples), key=lambda r: r.total)
    # Every KPI of every total would only swell the result.
    kept = {*kpis.matching("system/", lab.study.keys), *lab.study.shown}
    kept |= {term.quantity.name for term in lab.goal.terms}
    for before, row in zip([None, *rows], rows, strict=False):
        point = _candidate(lab, row.values)
        point = replace(
            point,
            kpis={key: x for key, x in point.kpis.items() if key in kept},
            flagged=[key for key in point.flagged if key in kept],
        )
        per_place = None
        if before and (gain := _difference(lab, row.values, before.values)):
            per_place = gain.scaled(1 / (row.total - before.total))
        yield Step(**vars(point), total=row.total, gain_per_place=per_place, verdict=row.verdict)


def _target(lab: Lab, found: Findings) -> Target | None:
    if lab.request.target is None:
        return None
    places = ceiling = None
    if found.winner is not None:
        values = lab.point(found.winner).values
        places = sum(values[path] for factor in lab.request.places for path in factor.paths)
    if found.ceiling is not None and found.ceiling in lab.samples:
        ceiling = _candidate(lab, found.ceiling).kpis.get(lab.goal.objectives[0].quantity.name)
    return Target(lab.request.target, found.verdict, places, ceiling, lab.request.bound)


def _table(lab: Lab, found: Findings, tried: list[Values]) -> Columns:
    """One row for each point, with the means of further objectives and constraints at the end."""
    response, *others = {term.quantity.name: term.quantity for term in lab.goal.terms}.values()
    selected = {found.winner, *found.front}
    if lab.request.kind == "frontier":
        selected |= {row.values for row in found.rows}
    rows = []
    for values in tried:
        sample = lab.best_sample(values)
        own, *rest = (estimate([] if sample.failed else q.of(sample)) for q in (response, *others))
        feasibility = _feasibility(lab, values)
        figures = response.name, *cells_of(own), feasibility, values in selected
        rows.append(
            (sample.point.name, *sample.point.values.values(), *figures, *(x.mean for x in rest))
        )
    names = ["Point", *lab.today, "Response", *ESTIMATE_COLUMNS, "Feasibility", "Selected"]
    return columns_of([*names, *(quantity.name for quantity in others)], rows)


def _feasibility(lab: Lab, values: Values) -> str:
    """In place of `infeasible`, any other reason why a point cannot win."""
    sample = lab.best_sample(values)
    if sample.failed:
        return sample.status
    return "no steady state" if lab.piles_up(sample) else lab.scores(values).feasibility(0)


def _without_steady_state(lab: Lab, found: Findings) -> list[Problem]:
    """One warning for the points of the answer, and for today's."""
    answers = [found.winner, lab.baseline, *found.front]
    answers += [row.values for row in found.rows if lab.request.kind == "frontier"]
    known = [v for v in dict.fromkeys(answers) if v is not None and v in lab.samples]
    return steady.warning([*_sources(lab, values) for values in known])


def _failures(lab: Lab) -> list[Problem]:
    """One warning for all the points that could not be run."""
    samples = (*stages.values() for stages in lab.samples.values())
    failed = {sample.point.name: sample.problem for sample in samples if sample.problem}
    if not failed:
        return []
    name, first = next(iter(failed.items()))
    message = f"{count(len(failed), 'point')} failed and cannot win. In '{name}': {first.message}"
    return [Problem("W_POINTS_FAILED", first.where, message, first.hint)]
