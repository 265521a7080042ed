"""The space that a study explores: its factors, and the totals that bind some of them."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from studies.factors.factor import Factor, Value, Values
from studies.factors.totals import Total


@dataclass(frozen=True)
class Space:
    factors: tuple[Factor, ...]
    totals: tuple[Total, ...] = ()

    @cached_property
    def free(self) -> tuple[Factor, ...]:
        """The factors that no total binds."""
        bound = {*total.factors for total in self.totals}
        return tuple(factor for factor in self.factors if factor not in bound)

    @property
    def count(self) -> int | None:
        """How many points it has; None if a free factor is continuous."""
        counts = [total.count for total in self.totals] + [f.count or 0 for f in self.free]
        return math.prod(counts) or None

    @property
    def paths(self) -> list[str]:
        return [*factor.paths for factor in self.factors]

    def centre(self) -> Values:
        """The point with every total shared evenly, and the free factors at their middles."""
        middles = tuple(factor.at(0.5) for factor in self.free)
        return self.join((total.even() for total in self.totals), middles)

    def indices(self, factors: Iterable[Factor]) -> list[int]:
        """Where these factors stand in a point's values."""
        return [self._index[factor] for factor in factors]

    def join(self, allocations: Iterable[Values], free: Values = ()) -> Values:
        """A point, from an allocation of each total and the values of the free factors."""
        flat = [*values for values in (*allocations, free)]
        return tuple(flat[i] for i in self._joined_order)

    def points(self, at_most: int | None = None) -> Iterator[Values]:
        """All `count` points, or those with `at_most` levels of each free numeric factor."""
        levels = [factor.levels(at_most or factor.count or 1) for factor in self.free]
        for allocations in itertools.product(*(total.allocations() for total in self.totals)):
            for free in itertools.product(*levels):
                yield self.join(allocations, free)

    def from_unit(self, cube: NDArray[np.float64]) -> list[Values]:
        """A point for each row of numbers from 0 to 1, one column for each factor."""
        shared = [total.from_unit(cube[:, self.indices(total.factors)]) for total in self.totals]
        return [
            self.join(
                (allocations[i] for allocations in shared),
                tuple(f.quantile(share) for f, share in zip(self.free, row, strict=True)),
            )
            for i, row in enumerate(cube[:, self.indices(self.free)].tolist())
        ]

    def overrides(self, values: Values) -> dict[str, Value]:
        """A point as path: value, in factor order."""
        pairs = zip(self.factors, values, strict=True)
        return {path: value for factor, value in pairs for path in factor.paths}

    @cached_property
    def _index(self) -> dict[Factor, int]:
        return {factor: i for i, factor in enumerate(self.factors)}

    @cached_property
    def _joined_order(self) -> list[int]:
        joined = [*(factor for total in self.totals for factor in total.factors), *self.free]
        order: list[int] = np.argsort(self.indices(joined)).tolist()
        return order
