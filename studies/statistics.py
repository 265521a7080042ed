"""Means and differences with their intervals. A NaN is a replication without that figure."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from studies import student

ALPHA = 0.05  # intervals are 95% unless a caller asks for another level
ROUNDING = 1e-10  # relative differences below this come from arithmetic, not from the model


@dataclass(frozen=True)
class Estimate:
    """A mean of `n` replications with its interval. What is undefined is NaN."""

    mean: float
    lb: float
    ub: float
    se: float
    n: int

    @property
    def half_width(self) -> float:
        return (self.ub - self.lb) / 2

    @property
    def excludes_zero(self) -> bool:
        return self.lb > 0 or self.ub < 0

    def scaled(self, factor: float) -> Estimate:
        lb, ub = sorted((self.lb * factor, self.ub * factor))
        return Estimate(self.mean * factor, lb, ub, self.se * abs(factor), self.n)


UNKNOWN = Estimate(math.nan, math.nan, math.nan, math.nan, 0)


@dataclass(frozen=True)
class Difference(Estimate):
    """A scenario less the baseline. `significant` allows for the number of scenarios."""

    significant: bool


def t_quantile(df: ArrayLike, alpha: float = ALPHA) -> np.ndarray:
    """The half-width of a two-sided interval in standard errors; NaN where `df` is not positive."""
    given = np.asarray(df, dtype=float)
    usable = given > 0
    distinct = tuple(sorted(set(given[usable].tolist())))
    found = np.full(given.shape, np.nan)
    found[usable] = student.quantiles(distinct, alpha)[np.searchsorted(distinct, given[usable])]
    return found


def estimates(matrix: ArrayLike, alpha: float = ALPHA) -> list[Estimate]:
    """One estimate for each column of a matrix with a row per replication."""
    mean, se, n = _moments(matrix)
    return _intervals(mean, se, n, n - 1, alpha)


def estimate(values: ArrayLike, alpha: float = ALPHA) -> Estimate:
    return estimates(np.reshape(values, (-1, 1)), alpha)[0]


def subtract(values: ArrayLike, baseline: ArrayLike) -> np.ndarray:
    """Differences without rounding error, which could otherwise pass for a steady effect."""
    a, b = np.asarray(values, dtype=float), np.asarray(baseline, dtype=float)
    return np.asarray(np.where(np.isclose(a, b, rtol=ROUNDING, atol=0), 0.0, a - b))


def paired_difference(values: ArrayLike, baseline: ArrayLike, alpha: float = ALPHA) -> Estimate:
    """`values` less `baseline` under common random numbers, over the replications both have."""
    a, b = np.asarray(values), np.asarray(baseline)
    n = min(len(a), len(b))
    return estimate(subtract(a[:n], b[:n]), alpha)


def welch_differences(a: ArrayLike, b: ArrayLike, alpha: float = ALPHA) -> list[Estimate]:
    """`a` less `b`, column by column, for independent samples whose variances may differ."""
    (mean_a, se_a, n_a), (mean_b, se_b, n_b) = _moments(a), _moments(b)
    se = np.hypot(se_a, se_b)
    with np.errstate(invalid="ignore", divide="ignore"):
        df = 1 / ((se_a / se) ** 4 / (n_a - 1) + (se_b / se) ** 4 / (n_b - 1))
    return _intervals(subtract(mean_a, mean_b), se, np.minimum(n_a, n_b), df, alpha)


def _moments(matrix: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's mean, standard error and count."""
    values = np.asarray(matrix, dtype=float)
    if values.size > 1_000_000 and values.shape[1] > 1:  # keeps the temporaries small
        halves = zip(*map(_moments, np.array_split(values, 2, axis=1)), strict=True)
        mean, se, n = map(np.concatenate, halves)
        return mean, se, n
    known = np.isfinite(values)
    n = known.sum(axis=0)
    # Measuring from the least value keeps a column of equal figures exact.
    least = values.min(axis=0, where=known, initial=np.inf)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        mean = least + (values - least).sum(axis=0, where=known) / n
        variance = np.square(values - mean).sum(axis=0, where=known) / np.maximum(n - 1, 0)
        return mean, np.sqrt(variance / n), n


def _intervals(
    mean: np.ndarray, se: np.ndarray, n: np.ndarray, df: np.ndarray, alpha: float
) -> list[Estimate]:
    half = np.where(se > 0, se * t_quantile(df, alpha), se)
    columns = (column.tolist() for column in (mean, mean - half, mean + half, se, n))
    return [Estimate(*row) for row in zip(*columns, strict=True)]
