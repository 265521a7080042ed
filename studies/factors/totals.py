"""The ways to share a total among factors, within their bounds and on their steps."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.problems import InputError, Problem
from studies.factors.factor import Factor, Values, exact

MAX_CELLS = 20_000_000  # factors times units of the total
GRID = 100  # a continuous factor gets at least this many steps


class Total:
    """Factors whose values add up to `amount`; one that sets several paths counts for each.

    An allocation is held as whole steps above each factor's lowest value. A step of factor i uses
    up `weights[i]` of the `units` to be shared, and it can take at most `tops[i]` steps.
    """

    def __init__(self, factors: Sequence[Factor], amount: float, where: str = "--total") -> None:
        self.factors, self.amount, self._where = tuple(factors), amount, where
        least = sum(exact(f.low) * len(f.paths) for f in factors)
        most = sum(exact(f.high) * len(f.paths) for f in factors)
        if not least <= exact(amount) <= most:
            reach = f"from {float(least):g} to {float(most):g}"
            raise self._refusal(f"The factors' sum can range {reach}, but not to {amount:g}.")
        spare = exact(amount) - least
        self.steps = _steps(factors, spare)
        costs = [step * len(f.paths) for f, step in zip(factors, self.steps, strict=True)]
        unit = _common_measure([*costs, spare])
        self.units = int(spare / unit)
        self.weights = [int(cost / unit) for cost in costs]
        self.tops = [
            min((exact(f.high) - exact(f.low)) // step, self.units // weight)
            for f, step, weight in zip(factors, self.steps, self.weights, strict=True)
        ]
        if len(factors) * self.units > MAX_CELLS:
            message = f"{self.units:,} units are too many to share among {len(factors)} factors."
            raise self._refusal(message, "Give the factors a larger STEP.")
        self.count: int = deque(self._ways(), maxlen=1)[0][self.units]
        if not self.count:
            raise self._refusal(f"No values on the factors' steps add up to {amount:g}.")

    def values(self, steps: Sequence[int]) -> Values:
        """The factors' values, given the steps that each takes above its lowest."""
        return tuple(
            factor.number(factor.low + taken * float(step))
            for factor, step, taken in zip(self.factors, self.steps, steps, strict=True)
        )

    def allocations(self) -> Iterator[Values]:
        """All `count` of them, in lexical order."""
        pending: list[tuple[tuple[int, ...], int]] = [((), self.units)]
        while pending:
            taken, left = pending.pop()
            i = len(taken)
            if i == len(self.factors):
                yield self.values(taken)
                continue
            for steps in reversed(self._possible(i, left).tolist()):
                pending.append(((*taken, steps), left - steps * self.weights[i]))

    def from_unit(self, cube: NDArray[np.float64]) -> list[Values]:
        """An allocation for each row of numbers from 0 to 1, one column for each factor.

        Uniform rows make all allocations equally likely, and rows that fill the cube fill the
        space of allocations. The last column has no say, as the total settles the last factor.
        """
        taken = np.zeros((len(cube), len(self.factors)), dtype=np.int64)
        left = np.full(len(cube), self.units)
        for i, weight in enumerate(self.weights):
            for remaining in np.unique(left):
                rows = left == remaining
                log_ways = self._completions(i, remaining)
                cumulative = np.exp(log_ways - log_ways.max()).cumsum()
                shares = cube[rows, i].clip(0, 1 - 1e-12) * cumulative[-1]
                taken[rows, i] = np.searchsorted(cumulative, shares, side="right")
            left -= taken[:, i] * weight
        return [self.values(row) for row in taken.tolist()]

    def nearest(self, target: Sequence[float]) -> Values:
        """An allocation close to any values: shifted alike to meet the total, then rounded."""
        above = np.array(target, dtype=float) - [factor.low for factor in self.factors]
        sizes = np.array(self.steps, dtype=float)
        low, high = -above.max(), (sizes * self.tops - above).max()
        for _ in range(60):
            shift = (low + high) / 2
            ideal = ((above + shift) / sizes).clip(0, self.tops)
            low, high = (shift, high) if ideal @ self.weights < self.units else (low, shift)
        taken, left, owed = [], self.units, 0.0
        for i, weight in enumerate(self.weights):
            owed += ideal[i] * weight
            possible = self._possible(i, left)
            taken.append(int(possible[np.abs(possible * weight - owed).argmin()]))
            left -= taken[-1] * weight
            owed -= taken[-1] * weight
        return self.values(taken)

    def even(self) -> Values:
        """The allocation that is as even as bounds and steps allow."""
        return self.nearest([0.0] * len(self.factors))

    def _ways(self) -> Iterator[NDArray[np.object_]]:
        """In how many ways the last 0, 1, 2... factors use up each number of units."""
        ways = np.zeros(self.units + 1, dtype=object)  # the counts outgrow any float
        ways[0] = 1
        yield ways
        for weight, top in zip(self.weights[::-1], self.tops[::-1], strict=True):
            if top:
                padded = np.concatenate([ways, np.zeros(-len(ways) % weight, dtype=object)])
                ways = padded.reshape(-1, weight).cumsum(axis=0).ravel()[: self.units + 1]
                span = weight * (top + 1)
                ways[span:] = ways[span:] - ways[:-span]
            yield ways

    @cached_property
    def _log_ways(self) -> list[NDArray[np.float64]]:
        """Row i: the logarithm of the ways in which the factors from i on use up some units."""
        rows = [np.array([math.log(n) if n else -math.inf for n in row]) for row in self._ways()]
        return rows[::-1]

    def _completions(self, i: int, left: int) -> NDArray[np.float64]:
        """The logarithm of the ways to finish, if factor i takes 0, 1, 2... steps."""
        return self._log_ways[i + 1][left :: -self.weights[i]][: self.tops[i] + 1]

    def _possible(self, i: int, left: int) -> NDArray[np.intp]:
        return np.flatnonzero(self._completions(i, left) > -math.inf)

    def _refusal(self, message: str, hint: str = "Change the total or the ranges.") -> InputError:
        return InputError(Problem("E_TOTAL", self._where, message, hint))


def _steps(factors: Sequence[Factor], spare: Fraction) -> list[Fraction]:
    """Each factor's step. Continuous ones share a round step that divides what is to be shared."""
    spans = [exact(f.high) - exact(f.low) for f in factors if f.step is None]
    narrowest = min([span for span in (*spans, spare) if span], default=Fraction(1))
    fine = Fraction(10) ** math.floor(math.log10(narrowest / GRID))
    if spare:
        fine = spare / math.ceil(spare / fine)
    return [fine if factor.step is None else exact(factor.step) for factor in factors]


def _common_measure(amounts: Sequence[Fraction]) -> Fraction:
    scale = math.lcm(*(amount.denominator for amount in amounts))
    return Fraction(math.gcd(*(int(amount * scale) for amount in amounts)), scale)
