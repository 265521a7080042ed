"""The questions that a search answers: the best point, a Pareto front, a frontier and a target."""

import numpy as np

from studies.factors import Values
from studies.optimization.findings import Findings, Row
from studies.optimization.lab import ESTIMATE, SEARCH, SELECT, Lab
from studies.optimization.optimizer import Optimizer
from studies.optimization.scores import Scores
from studies.optimization.stages import (
    choose,
    choose_for_total,
    confirm,
    final_estimate,
    saving_for_estimate,
)
from studies.optimization.target import reach_target

MOST_ON_FRONT = 60
_FRONT_SHARES = {SEARCH: 0.5, SELECT: 0.5, ESTIMATE: 0.7}  # each of the budget that is left
_FRONT_SAMPLE = 4  # times the first, once the front is known


def answer(optimizer: Optimizer) -> Findings:
    lab, found = optimizer.lab, Findings()
    find = {"best": _best, "pareto": _pareto, "frontier": _frontier, "target": reach_target}
    with lab.study.until_interrupted():
        find[lab.request.kind](optimizer, found)
    if lab.study.interrupted and found.winner is None:
        found.winner = _best_so_far(lab, found)
    return found


def _best_so_far(lab: Lab, found: Findings) -> Values | None:
    if lab.request.kind != "target":
        return found.rows[-1].values if found.rows else lab.leader
    reaching = (row.values for row in reversed(found.rows) if row.verdict == "feasible")
    return next((values for values in reaching if lab.scores(values).acceptable(0)), None)


def _best(optimizer: Optimizer, found: Findings) -> None:
    lab = optimizer.lab
    with saving_for_estimate(lab, points=2):
        outcome = choose(optimizer, lab.space)
    confirm(lab, outcome, found)


def _pareto(optimizer: Optimizer, found: Findings) -> None:
    """Keep the points that no other beats in every objective, three times on fresh numbers."""
    lab = optimizer.lab
    with lab.share(_FRONT_SHARES[SEARCH]):
        points = optimizer.explore(lab.space)
    scores = lab.measure(points, lab.sizes.first, SEARCH)
    found.front = _front(scores)
    for stage in (SELECT, ESTIMATE):
        with lab.share(_FRONT_SHARES[stage]):
            n = max(2, min(_FRONT_SAMPLE * lab.sizes.first, lab.room // max(len(found.front), 1)))
            if found.front and lab.affords(found.front, n, stage):
                scores = lab.measure(found.front, n, stage)
                found.front = _front(scores)
    if found.front:
        found.winner = found.front[0]
        final_estimate(lab, [found.winner])
    else:
        found.nearest_miss = scores.points[scores.leader]


def _frontier(optimizer: Optimizer, found: Findings) -> None:
    lab, totals = optimizer.lab, optimizer.lab.request.totals
    misses = []
    with saving_for_estimate(lab, points=len(totals) + 1):
        for index, total in enumerate(totals):
            with lab.share(1 / (len(totals) - index)):
                outcome = choose_for_total(optimizer, total, found.rows)
            if outcome.tied:
                found.rows.append(Row(total, outcome.tied[0]))
            else:
                misses.append(outcome.ranking[0])
    if found.rows:
        found.winner = found.rows[-1].values
        final_estimate(lab, [row.values for row in reversed(found.rows)])
    else:
        found.nearest_miss = min(misses, key=lambda values: lab.scores(values).violation(0))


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
