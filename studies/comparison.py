"""Comparing several variants at once, without the false alarms that many comparisons invite."""

import math
from collections.abc import Sequence

import numpy as np

from studies.samples import Sample
from studies.statistics import (
    ALPHA,
    Difference,
    Estimate,
    estimates,
    subtract,
    t_quantile,
    welch_differences,
)

POWER = 0.84  # standard errors to spare, for an 80% chance that a comparison is settled


class Comparison:
    """Differences among `count` variants: paired under common random numbers, else Welch's.

    Each variant meets `count - 1` others, and Bonferroni's rule shares the error rate among them.
    """

    def __init__(self, count: int, paired: bool) -> None:
        self.alpha = ALPHA / max(count - 1, 1)
        self.paired = paired

    def against(self, sample: Sample, baseline: Sample) -> dict[str, Difference]:
        """Every KPI's difference from the baseline."""
        values = sample.matrix
        base = np.column_stack([baseline.column(key) for key in sample.keys])
        plain, strict = (self._differences(values, base, alpha) for alpha in (ALPHA, self.alpha))
        return {
            key: Difference(**vars(difference), significant=corrected.excludes_zero)
            for key, difference, corrected in zip(sample.keys, plain, strict, strict=True)
            if difference.n
        }

    def may_be_best(self, scores: Sequence[np.ndarray]) -> list[bool]:
        """For each variant, whether no other is significantly higher."""
        table = np.full((max(map(len, scores), default=0), len(scores)), np.nan)
        for column, score in enumerate(scores):
            table[: len(score), column] = score
        leader = table[:, [np.nanmean(table, axis=0).argmax()]] if scores else table

        def beaten(score: np.ndarray, rivals: np.ndarray) -> bool:
            repeated = np.broadcast_to(score[:, None], rivals.shape)
            return any(gap.ub < 0 for gap in self._differences(repeated, rivals, self.alpha))

        # The leader alone rules out most variants, which keeps a long table of them quick.
        return [not (beaten(score, leader) or beaten(score, table)) for score in table.T]

    def difference(self, values: np.ndarray, other: np.ndarray) -> Estimate:
        """One difference, with an interval that allows for the other comparisons."""
        return self._differences(values[:, None], other[:, None], self.alpha)[0]

    def replications_to_settle(self, difference: Estimate) -> int | None:
        """What it takes to show a difference of the size measured; None if that is 0 or unknown."""
        if not (difference.mean and difference.se > 0):
            return None
        ratio = difference.n * (difference.se / difference.mean) ** 2
        sizes = np.ceil(difference.n * 1.1 ** np.arange(1, 300))
        enough = sizes >= ratio * (t_quantile(sizes - 1, self.alpha) + POWER) ** 2
        return math.ceil(sizes[enough][0]) if enough.any() else None

    def _differences(self, a: np.ndarray, b: np.ndarray, alpha: float) -> list[Estimate]:
        if self.paired:
            n = min(len(a), len(b))
            return estimates(subtract(a[:n], b[:n]), alpha)
        return welch_differences(a, b, alpha)
