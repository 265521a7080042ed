"""Least squares over a design's points, with as many terms as those points can separate."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from studies.doe.terms import Floats, Term, first_order, pairs
from studies.factors import Space

MAX_CELLS = 20_000_000  # points times terms
SPARE = 1.5  # points per term of a curve through scattered points, which swings wildly with fewer
TINY = 1e-7


class Fit:
    """Depends on the points alone, so one fit serves every replication."""

    def __init__(self, terms: Sequence[Term], x: Floats) -> None:
        self.terms, self.x = list(terms), x
        self.columns = self._columns(x)
        self.weights = np.linalg.pinv(self.columns, rcond=1e-10)  # row 0 gives the intercept
        owned = np.einsum("tp,pt->t", self.weights, self.columns)
        self.separable = owned[1:] > np.array([term.share for term in terms]) - TINY
        self.spare_points = len(x) - round(owned.sum())
        self.leverage = np.einsum("tp,pt->p", self.weights, self.columns)
        self.aliases: dict[Term, list[tuple[Term, float]]] = {}  # equal columns, with their sign
        self.pairs_left_out = 0

    def predict(self, y: Floats, x: Floats) -> Floats:
        """The surface through the points' values `y`, at other points."""
        return np.asarray(self._columns(x) @ (self.weights @ y))

    def residuals(self, y: Floats) -> Floats:
        return np.asarray(y - self.columns @ (self.weights @ y))

    def _columns(self, x: Floats) -> Floats:
        return np.column_stack([np.ones(len(x)), *(term.column(x) for term in self.terms)])


def fit_points(space: Space, x: Floats, *, smooth: bool = False, linear: bool = False) -> Fit:
    """Main effects, then both kinds of second-order term, or one kind, as far as they fit in."""
    mains, curvatures = first_order(space, x, smooth)
    best = Fit(mains, x)
    if linear:
        return best
    crossed = pairs(mains) if math.comb(len(mains), 2) * len(x) <= MAX_CELLS else []
    crossed, aliases = _without_aliases(mains, crossed, x)
    crossed = [term for term in crossed if np.abs(best.residuals(term.column(x))).max() > TINY]
    room = len(x) / SPARE if _is_scattered(space, x) else len(x)
    for extra in (curvatures + crossed, crossed, curvatures):
        if extra and 1 + sum(term.share for term in mains + extra) <= room + TINY:
            fit = Fit(mains + extra, x)
            if fit.separable.sum() == best.separable.sum() + len(extra):
                best = fit
                break
    best.aliases = {term: aliases[term] for term in best.terms if term in aliases}
    factors = {term.factors for term in mains}
    measured = {term.factors for term in best.terms if len(term.factors) == 2}
    best.pairs_left_out = math.comb(len(factors), 2) - len(measured)
    return best


def _without_aliases(
    mains: list[Term], crossed: list[Term], x: Floats
) -> tuple[list[Term], dict[Term, list[tuple[Term, float]]]]:
    """Keeps the first of the interactions whose columns are equal but for their sign."""
    first: dict[bytes, tuple[Term, float]] = {}
    kept, aliases = [], defaultdict(list)
    for term in mains + crossed:
        column = term.column(x).round(9)
        sign = float(np.sign(column[np.argmax(column != 0)]))
        leader, its_sign = first.setdefault((column * sign + 0.0).tobytes(), (term, sign))
        if term.kind == "main":
            continue
        if leader is term or term.share < 1:
            kept.append(term)
        else:
            aliases[leader].append((term, sign * its_sign))
    return kept, aliases


def _is_scattered(space: Space, x: Floats) -> bool:
    """Whether the points are a sample, and not a few levels of each factor or the whole space."""
    levels = [len(np.unique(column)) for column in x.T]
    return max(levels) > 3 and len(x) not in (space.count, math.prod(levels))
