"""Points measured on the same random numbers, and what can be told about their order."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from studies.factors import Values
from studies.optimization.goal import Goal
from studies.samples import Matrix
from studies.statistics import ROUNDING, subtract, t_quantile

Feasibility = Literal["feasible", "infeasible", "too close to call"]

# Stricter than the 95% that is reported, since a race looks again whenever its sample doubles.
ALPHA = 0.01


class Scores:
    """`figures` are by point, replication and term of the goal; see `Goal.figures`."""

    def __init__(self, goal: Goal, points: Sequence[Values], figures: Matrix) -> None:
        self.goal, self.points, self.figures = goal, list(points), figures
        self.n = figures.shape[1]
        self.z = float(t_quantile(self.n - 1, ALPHA))
        self.means = figures.mean(axis=1)
        self.usable = np.isfinite(self.means[:, 0])
        first = len(goal.objectives)
        self.slack = self.means[:, first:] + ROUNDING
        self.margin = self.z * _standard_error(figures[:, :, first:])

    @cached_property
    def feasible(self) -> NDArray[np.bool_]:
        return np.asarray(self.usable & (self.slack >= self.margin).all(axis=1))

    @cached_property
    def infeasible(self) -> NDArray[np.bool_]:
        return np.asarray(~self.usable | (self.slack < -self.margin).any(axis=1))

    @cached_property
    def undecided(self) -> NDArray[np.bool_]:
        """Those whose feasibility is open, and not yet known to within the indifference."""
        vague = (abs(self.slack) < self.margin) & (self.margin > self.goal.indifference)
        return np.asarray(~self.infeasible & vague.any(axis=1))

    @cached_property
    def order(self) -> list[int]:
        """Best first: the surely feasible by their objective, then the rest by their violation."""
        return rank(self.means[:, 0], self.slack - self.margin)

    @property
    def leader(self) -> int:
        return self.order[0]

    def feasibility(self, index: int) -> Feasibility:
        if self.feasible[index] or self.infeasible[index]:
            return "feasible" if self.feasible[index] else "infeasible"
        return "too close to call"

    def acceptable(self, index: int) -> bool:
        """Whether a point may win: it ran, and its means meet every constraint."""
        return bool(self.usable[index] and (self.slack[index] >= 0).all())

    def violation(self, index: int) -> float:
        """How far a point's means fall short of the constraints, in shares of their bounds."""
        return float(np.maximum(-self.slack[index], 0).sum()) if self.usable[index] else np.inf

    def lead_over(self, index: int) -> tuple[Matrix, Matrix]:
        """Each point's paired advantage over one of them, and its standard error."""
        differences = subtract(self.figures[:, :, 0], self.figures[index, :, 0])
        return differences.mean(axis=1), _standard_error(differences)

    def hopes(self, z: float) -> Matrix:
        """By how much each point could turn out to beat the leader, given more replications."""
        if not self.feasible[self.leader]:
            return np.where(self.undecided, np.inf, -np.inf)
        lead, error = self.lead_over(self.leader)
        return np.where(self.feasible | self.undecided, lead + z * error, -np.inf)


def rank(objective: Matrix, slack: Matrix) -> list[int]:
    """Indices from best to worst. More slack breaks a tie, and NaN comes last."""
    violation = np.where(np.isnan(objective), np.inf, np.maximum(-slack, 0).sum(axis=1))
    order: list[int] = np.lexsort((-slack.sum(axis=1), -objective, violation)).tolist()
    return order


def _standard_error(figures: Matrix) -> Matrix:
    return np.asarray((figures - figures[:, :1]).std(axis=1, ddof=1) / np.sqrt(figures.shape[1]))
