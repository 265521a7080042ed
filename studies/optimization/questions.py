"""The questions that a search answers: the best point, a Pareto front, a frontier and a target."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from engine.problems import InputError
from studies.factors import Space, Values
from studies.optimization.goal import Constraint
from studies.optimization.lab import ESTIMATE, SEARCH, SELECT, VERDICT, Lab
from studies.optimization.lattice import Lattice
from studies.optimization.race import Race, race
from studies.optimization.scores import Feasibility, Scores
from studies.statistics import paired_difference

if TYPE_CHECKING:
    from studies.optimization.samplers import Optimizer

MOST_TIES = 6
MOST_ON_FRONT = 60


@dataclass
class Row:
    """The best point for one total."""

    total: int
    values: Values
    verdict: Feasibility | None = None  # on the target


@dataclass
class Findings:
    """Filled in as the work goes on, so that an interrupted search has something to show."""

    winner: Values | None = None
    ties: list[Values] = field(default_factory=list)
    nearest_miss: Values | None = None
    front: list[Values] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    verdict: Feasibility | None = None
    ceiling: Values | None = None  # the point with the most places


def answer(optimizer: "Optimizer") -> Findings:
    lab, found = optimizer.lab, Findings()
    find = {"best": _best, "pareto": _pareto, "frontier": _frontier, "target": _target}
    with lab.study.until_interrupted():
        find[lab.request.kind](optimizer, found)
    if lab.study.interrupted and found.winner is None:
        reaching = [row.values for row in found.rows if row.verdict == "feasible"]
        found.winner = (
            next(reversed(reaching), None) if lab.request.kind == "target" else lab.leader
        )
    return found


def _best(optimizer: "Optimizer", found: Findings) -> None:
    lab = optimizer.lab
    with _keeping_some(lab, points=2):
        outcome = _choose(optimizer, lab.space)
    _confirm(lab, outcome, found)


def _pareto(optimizer: "Optimizer", found: Findings) -> None:
    """Keep the points that no other beats in every objective, three times on fresh numbers."""
    lab = optimizer.lab
    with lab.share(0.5):
        points = optimizer.explore(lab.space)
    scores = lab.measure(points, lab.first, SEARCH)
    found.front = _front(scores)
    for stage, share in ((SELECT, 0.5), (ESTIMATE, 0.7)):
        with lab.share(share):
            n = max(2, min(4 * lab.first, lab.room // max(len(found.front), 1)))
            if found.front and lab.affords(found.front, n, stage):
                scores = lab.measure(found.front, n, stage)
                found.front = _front(scores)
    if found.front:
        found.winner = found.front[0]
        _estimate(lab, [found.winner])
    else:
        found.nearest_miss = scores.points[scores.leader]


def _frontier(optimizer: "Optimizer", found: Findings) -> None:
    lab, totals = optimizer.lab, optimizer.lab.request.totals
    with _keeping_some(lab, points=len(totals) + 1):
        for index, total in enumerate(totals):
            with lab.share(1 / (len(totals) - index)):
                outcome = _best_for(optimizer, total, found)
            if outcome.tied:
                found.rows.append(Row(total, outcome.tied[0]))
    if found.rows:
        found.winner = found.rows[-1].values
        _estimate(lab, [row.values for row in reversed(found.rows)])
    else:
        found.nearest_miss = outcome.ranking[0]


def _target(optimizer: "Optimizer", found: Findings) -> None:
    """Check the ceiling, double the total until the target is met, and bisect."""
    lab, factors = optimizer.lab, optimizer.lab.request.places
    unit = math.gcd(*(int(factor.step or 1) * len(factor.paths) for factor in factors))
    least, most = (sum(int(f.at(end)) * len(f.paths) for f in factors) for end in (0, 1))
    with _keeping_some(lab, points=2):
        found.ceiling = _highest(optimizer)
        with lab.share(0.2):
            found.verdict = _verdict(lab, found.ceiling)
        if found.verdict != "feasible":
            found.nearest_miss = found.ceiling
            return
        short, enough, best = least - unit, most, Race([found.ceiling], [found.ceiling], True)
        while enough - short > unit:
            doubled = max(2 * short + unit - least, least + unit * len(factors))
            total = min(doubled, short + (enough - short) // unit // 2 * unit)
            with lab.share(0.25):
                outcome = _reaching(optimizer, total, found)
            short, enough, best = (short, total, outcome) if outcome else (total, enough, best)
    _confirm(lab, replace(best, ranking=best.tied[:1], tied=best.tied[:1]), found)
    if found.winner is None:  # the target is within reach, but not within the constraints
        found.verdict = "infeasible"


def _keeping_some(lab: Lab, points: int) -> AbstractContextManager[None]:
    """Keep enough of the budget for the final estimate of that many points."""
    needed = points * (lab.final + (lab.detailed if lab.recurrence else 0))
    return lab.share(min(0.9, max(1 - needed / lab.room, 0.2)))


def _choose(optimizer: "Optimizer", space: Space, start: Values | None = None) -> Race:
    """Search, then race the finalists on fresh random numbers."""
    lab = optimizer.lab
    with lab.share(0.75):
        finalists = optimizer.finalists(space, start)
    # Today's values go first, so that only a better point displaces them.
    today = [lab.baseline] if Lattice(space).contains(lab.baseline) else []
    outcome = race(lab, list(dict.fromkeys([*today, *finalists])), SELECT)
    lab.cut_short |= not outcome.resolved
    return outcome


def _best_for(optimizer: "Optimizer", total: int, found: Findings) -> Race:
    """Starts from the best point of the nearest total that is known."""
    space, start = optimizer.lab.request.with_total(total), None
    if near := min(found.rows, key=lambda row: abs(row.total - total), default=None):
        members = space.indices(space.totals[-1].factors)
        scaled = [float(near.values[i]) * (total + 1) / (near.total + 1) for i in members]
        moved = dict(zip(members, space.totals[-1].nearest(scaled), strict=True))
        start = tuple(moved.get(i, value) for i, value in enumerate(near.values))
    return _choose(optimizer, space, start)


def _highest(optimizer: "Optimizer") -> Values:
    """The best point with all the places that the bounds allow."""
    lab = optimizer.lab
    places = lab.request.places
    ample = [replace(f, low=float(f.at(1))) if f in places else f for f in lab.space.factors]
    space = replace(lab.space, factors=tuple(ample))
    if space.count == 1:
        return next(space.points())
    with lab.share(0.2):
        return _choose(optimizer, space).ranking[0]


def _reaching(optimizer: "Optimizer", total: int, found: Findings) -> Race | None:
    """The best for a total, if it surely meets the target."""
    try:
        with optimizer.lab.share(0.7):
            outcome = _best_for(optimizer, total, found)
    except InputError:  # the factors' steps do not add up to this total
        return None
    verdict = _verdict(optimizer.lab, outcome.ranking[0]) if outcome.tied else "infeasible"
    found.rows.append(Row(total, outcome.ranking[0], verdict))
    return outcome if verdict == "feasible" else None


def _verdict(lab: Lab, values: Values) -> Feasibility:
    """Whether a point reaches the target."""
    assert lab.request.target is not None
    objective = lab.goal.objectives[0]
    target = Constraint("target", objective.quantity, objective.sign, lab.request.target)
    # Half the indifference on either side, so that the open range is the indifference.
    goal = replace(lab.goal, constraints=[target], indifference=lab.goal.indifference / 2)
    n = lab.final
    while lab.affords([values], n, VERDICT):
        lab.measure([values], n, VERDICT)
        figures = goal.figures(lab.samples[values][VERDICT], n)
        scores = Scores(goal, [values], figures[np.newaxis])
        if not scores.undecided[0]:
            return scores.feasibility(0)
        n *= 2
    lab.cut_short = True
    return "too close to call"


def _confirm(lab: Lab, outcome: Race, found: Findings) -> None:
    """Estimate the winner on fresh numbers. One that fails there gives way to the next."""
    for values in outcome.ranking if outcome.tied else ():
        if not lab.affords([values], lab.final, ESTIMATE):
            break
        if not lab.measure([values], lab.final, ESTIMATE).infeasible[0]:
            ties = [tie for tie in outcome.tied if tie != values][:MOST_TIES]
            found.winner = values
            _estimate(lab, [values], ties)
            if not lab.scores(values).infeasible[0]:
                found.ties = [tie for tie in ties if _still_tied(lab, tie, values)]
                return
    found.winner, found.nearest_miss = None, outcome.ranking[0]


def _still_tied(lab: Lab, tie: Values, winner: Values) -> bool:
    """False if the final estimate rules the point out, or shows it worse beyond indifference."""
    if lab.scores(tie).infeasible[0]:
        return False
    if (sample := lab.samples[tie].get(ESTIMATE)) is None:
        return True
    own, best = map(lab.goal.objectives[0].of, (sample, lab.samples[winner][ESTIMATE]))
    shortfall = paired_difference(best, own)
    return not (shortfall.lb > 0 and shortfall.mean > lab.goal.indifference * abs(best.mean()))


def _estimate(lab: Lab, points: list[Values], ties: Sequence[Values] = ()) -> None:
    """Measure until the first point's gain is known to the indifference, or to a tenth."""
    winner, n = points[0], lab.final
    points = list(dict.fromkeys([winner, lab.baseline, *points]))
    if verdict := lab.samples[winner].get(VERDICT):  # as precise as the verdict on a target
        n = max(n, min(verdict.n, lab.room // (2 * len(points))))
    lab.detail(points)
    points = lab.affordable([*points, *ties], n, ESTIMATE)
    while points:
        scores = lab.measure(points, n, ESTIMATE)
        first, second = scores.figures[[0, min(1, len(points) - 1)], :, 0]
        gain = paired_difference(first, second)
        wanted = max(lab.goal.indifference * abs(first.mean()), abs(gain.mean) / 10)
        if not (gain.half_width > wanted or scores.undecided[0]):
            return
        n *= 2
        if not lab.affords(points, n, ESTIMATE):
            return


def _front(scores: Scores) -> list[Values]:
    """The acceptable points that no other dominates, by the first objective; thinned if many."""
    order = [i for i in np.argsort(-scores.means[:, 0], kind="stable") if scores.acceptable(i)]
    means = scores.means[order, : len(scores.goal.objectives)]
    front = [
        scores.points[i]
        for i, own in zip(order, means, strict=True)
        if not ((means >= own).all(axis=1) & (means > own).any(axis=1)).any()
    ]
    kept = np.linspace(0, len(front) - 1, min(len(front), MOST_ON_FRONT)).round().astype(int)
    return [front[i] for i in kept]
