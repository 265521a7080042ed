"""The fewest places that reach a target."""

import math
from dataclasses import replace

from engine.problems import InputError
from studies.factors import Values
from studies.optimization.findings import Findings, Row
from studies.optimization.goal import Constraint
from studies.optimization.lab import VERDICT, Lab
from studies.optimization.optimizer import Optimizer
from studies.optimization.race import Race
from studies.optimization.scores import Feasibility
from studies.optimization.stages import choose, choose_for_total, confirm, saving_for_estimate

# Shares of the budget that is left.
_CEILING_SHARE, _TOTAL_SHARE = 0.2, 0.25
_CHOOSING_SHARE = 0.7  # of a total's; the rest is for its verdict


def reach_target(optimizer: Optimizer, found: Findings) -> None:
    """Constraints wait until the target alone is settled: more places may be what breaks them."""
    lab, totals = optimizer.lab, _totals(optimizer.lab)
    with saving_for_estimate(lab, points=2):
        with lab.pursuing(replace(lab.goal, constraints=[])):
            found.ceiling = _highest(optimizer)
            with lab.share(_CEILING_SHARE):
                found.verdict = _verdict(lab, found.ceiling)
            if found.verdict != "feasible":
                found.nearest_miss = found.ceiling
                return
            fewest = _fewest(optimizer, found, totals[:-1], first=len(lab.request.places))
        fewest = fewest or Row(totals[-1], found.ceiling)
        best = _within_constraints(optimizer, found, fewest) if lab.goal.constraints else fewest
    if best:
        confirm(lab, Race(ranking=[best.values], tied=[best.values], resolved=True), found)
    else:
        found.nearest_miss = fewest.values
    if found.winner is None:
        found.verdict = "infeasible"


def _totals(lab: Lab) -> range:
    factors = lab.request.places
    unit = math.gcd(*(int(factor.step or 1) * len(factor.paths) for factor in factors))
    least, most = (sum(int(f.at(end)) * len(f.paths) for f in factors) for end in (0, 1))
    return range(least, most + 1, unit)


def _highest(optimizer: Optimizer) -> Values:
    """The best point with all the places that the bounds allow."""
    lab = optimizer.lab
    places = lab.request.places
    ample = [replace(f, low=float(f.at(1))) if f in places else f for f in lab.space.factors]
    space = replace(lab.space, factors=tuple(ample))
    if space.count == 1:
        return next(space.points())
    with lab.share(_CEILING_SHARE):
        return choose(optimizer, space).ranking[0]


def _within_constraints(optimizer: Optimizer, found: Findings, fewest: Row) -> Row | None:
    """Go up from the fewest places that reach the target; only to twice as many if ample fail."""
    lab, totals = optimizer.lab, _totals(optimizer.lab)
    assert found.ceiling is not None
    found.rows = [row for row in found.rows if row.total < fewest.total]
    start = totals.index(fewest.total)
    ample_fail = lab.scores(found.ceiling).infeasible[0]
    stop = 2 * (start + len(lab.request.places)) if ample_fail else None
    return _fewest(optimizer, found, totals[start:stop], first=0)


def _fewest(optimizer: Optimizer, found: Findings, totals: range, first: int) -> Row | None:
    """From index `first`, double until a total reaches the target, and then bisect."""
    short, enough, best = -1, len(totals), None
    while enough - short > 1:
        index = min(max(2 * short + 1, first), (short + enough) // 2)
        with optimizer.lab.share(_TOTAL_SHARE):
            row = _judge(optimizer, totals[index], found)
        if row and row.verdict == "feasible":
            enough, best = index, row
        else:
            short = index
    return best


def _judge(optimizer: Optimizer, total: int, found: Findings) -> Row | None:
    """The best point for a total, with its verdict."""
    try:
        with optimizer.lab.share(_CHOOSING_SHARE):
            outcome = choose_for_total(optimizer, total, found.rows)
    except InputError:  # the factors' steps do not add up to this total
        return None
    verdict = _verdict(optimizer.lab, outcome.ranking[0]) if outcome.tied else "infeasible"
    found.rows.append(Row(total, outcome.ranking[0], verdict))
    return found.rows[-1]


def _verdict(lab: Lab, values: Values) -> Feasibility:
    """Whether a point reaches the target."""
    assert lab.request.target is not None
    target = Constraint("target", lab.goal.objectives[0].quantity, 1, lab.request.target)
    # Half the indifference on either side, so that the open range is the indifference.
    goal = replace(lab.goal, constraints=[target], indifference=lab.goal.indifference / 2)
    n = max(2, min(lab.sizes.final, lab.room))
    with lab.pursuing(goal):
        while lab.affords([values], n, VERDICT):
            scores = lab.measure([values], n, VERDICT)
            if not scores.undecided[0]:
                return scores.feasibility(0)
            n *= 2
    lab.cut_short = True
    return "too close to call"
