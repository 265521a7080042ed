"""Quantiles of Student's t. SciPy has them, but takes longer to import than a small study to run.

In the variable w, with t² = df (exp(w² / df) - 1), the density is the normal one times a factor
that is smooth for any df. So a few dozen Gauss-Legendre nodes integrate its tail to rounding error.
"""

from functools import lru_cache

import numpy as np
from numpy.polynomial.legendre import leggauss

_NODES, _WEIGHTS = leggauss(48)
_REACH = 9.0  # in w; the rest of a tail is below rounding error
_NEWTON_STEPS = 5


@lru_cache(maxsize=256)
def quantiles(dfs: tuple[float, ...], alpha: float) -> np.ndarray:
    """For each number of degrees of freedom, the value that |t| exceeds with chance `alpha`."""
    df = np.array(dfs).reshape(-1, 1)
    wanted = alpha * _tail(np.zeros_like(df), df)
    w = np.full_like(df, np.sqrt(-2 * np.log(alpha)))
    for _ in range(_NEWTON_STEPS):  # on the tail's logarithm, which is nearly a parabola
        tail = _tail(w, df)
        w += np.log(tail / wanted) * tail / _density(w, df)
    return np.ravel(np.sqrt(df * np.expm1(w * w / df)))


def _density(w: np.ndarray, df: np.ndarray) -> np.ndarray:
    """Up to a constant factor."""
    return np.asarray(np.exp(-w * w / 2) * w / np.sqrt(-np.expm1(-w * w / df)))


def _tail(w: np.ndarray, df: np.ndarray) -> np.ndarray:
    half = _REACH / 2
    heights = _density(w + half * (_NODES + 1), df)
    return np.asarray(half * (heights * _WEIGHTS).sum(axis=1, keepdims=True))
