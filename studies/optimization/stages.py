"""What every question is made of: search and selection, then an estimate on fresh numbers."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from studies.factors import Space, Values
from studies.optimization.findings import Findings, Row
from studies.optimization.lab import ESTIMATE, SELECT, VERDICT, Lab
from studies.optimization.lattice import Lattice
from studies.optimization.optimizer import Optimizer
from studies.optimization.race import Race, race
from studies.statistics import paired_difference

MOST_TIES = 6
_SEARCH_SHARE = 0.75  # of what search and selection may spend together
_LEAST_CHOOSING, _MOST_CHOOSING = 0.2, 0.9  # of the budget; the rest is for the estimate
_GAIN_PRECISION = 0.1  # a large gain need only be known to this share of itself


def saving_for_estimate(lab: Lab, points: int) -> AbstractContextManager[None]:
    """Keep enough of the budget for the final estimate of that many points."""
    needed = points * (lab.sizes.final + (lab.sizes.detailed if lab.recurrence else 0))
    return lab.share(min(_MOST_CHOOSING, max(1 - needed / lab.room, _LEAST_CHOOSING)))


def choose(optimizer: Optimizer, space: Space, start: Values | None = None) -> Race:
    """Search, then race the finalists on fresh random numbers."""
    lab = optimizer.lab
    with lab.share(_SEARCH_SHARE):
        finalists = optimizer.finalists(space, start)
    # Today's values go first, so that only a better point displaces them.
    today = [lab.baseline] if Lattice(space).contains(lab.baseline) else []
    outcome = race(lab, list(dict.fromkeys([*today, *finalists])), SELECT)
    lab.cut_short |= not outcome.resolved
    return outcome


def choose_for_total(optimizer: Optimizer, total: int, known: Sequence[Row]) -> Race:
    """Starts from the best point of the nearest total that is known."""
    space, start = optimizer.lab.request.with_total(total), None
    if near := min(known, key=lambda row: abs(row.total - total), default=None):
        members = space.indices(space.totals[-1].factors)
        scaled = [float(near.values[i]) * (total + 1) / (near.total + 1) for i in members]
        moved = dict(zip(members, space.totals[-1].nearest(scaled), strict=True))
        start = tuple(moved.get(i, value) for i, value in enumerate(near.values))
    return choose(optimizer, space, start)


def confirm(lab: Lab, outcome: Race, found: Findings) -> None:
    """Estimate the winner on fresh numbers. One that fails there gives way to the next."""
    for values in outcome.ranking if outcome.tied else ():
        if not lab.affords([values], lab.sizes.final, ESTIMATE):
            break
        if not lab.measure([values], lab.sizes.final, ESTIMATE).infeasible[0]:
            ties = [tie for tie in outcome.tied if tie != values][:MOST_TIES]
            found.winner = values
            final_estimate(lab, [values], ties)
            if not lab.scores(values).infeasible[0]:
                found.ties = [tie for tie in ties if _still_tied(lab, tie, values)]
                return
    found.winner, found.nearest_miss = None, outcome.ranking[0]


def final_estimate(lab: Lab, points: list[Values], ties: Sequence[Values] = ()) -> None:
    """Measure until the first point's gain over the baseline is known well enough."""
    winner, n = points[0], lab.sizes.final
    points = list(dict.fromkeys([winner, lab.baseline, *points]))
    if verdict := lab.samples[winner].get(VERDICT):  # as precise as the verdict on a target
        n = max(n, min(verdict.n, lab.room // (2 * len(points))))
    lab.detail(points)
    points = lab.affordable([*points, *ties], n, ESTIMATE)
    while points:
        scores = lab.measure(points, n, ESTIMATE)
        first, second = scores.figures[[0, min(1, len(points) - 1)], :, 0]
        gain = paired_difference(first, second)
        wanted = max(lab.goal.indifference * abs(first.mean()), _GAIN_PRECISION * abs(gain.mean))
        if not (gain.half_width > wanted or scores.undecided[0]):
            return
        n *= 2
        if not lab.affords(points, n, ESTIMATE):
            return


def _still_tied(lab: Lab, tie: Values, winner: Values) -> bool:
    """False if the final estimate rules the point out, or shows it worse beyond indifference."""
    if lab.scores(tie).infeasible[0]:
        return False
    if (sample := lab.samples[tie].get(ESTIMATE)) is None:
        return True
    own, best = map(lab.goal.objectives[0].of, (sample, lab.samples[winner][ESTIMATE]))
    shortfall = paired_difference(best, own)
    return not (shortfall.lb > 0 and shortfall.mean > lab.goal.indifference * abs(best.mean()))
