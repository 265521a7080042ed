"""The columns of a regression, coded so that each coefficient is an effect that reads plainly.

A numeric factor runs from -1/2 to 1/2, so its coefficient is the change from its low end to its
high end. Each choice of a category is set against the first. A factor under a total is measured in
steps from the centre of the design, each taken evenly from the others in that total.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from studies.factors import Factor, Space, Total, Values
from studies.wording import number

Floats = NDArray[np.float64]
Kind = Literal["main", "interaction", "curvature", "blend"]


@dataclass(frozen=True, eq=False)
class Term:
    kind: Kind
    factors: tuple[Factor, ...]
    label: str
    change: str  # the move whose effect the coefficient is
    column: Callable[[Floats], Floats]  # of a matrix of points
    ends: tuple[float, float] = (0, 0)  # of a main effect's move, as `as_matrix` holds them
    total: Total | None = None
    # Under a total, k columns span only k - 1 directions: each owns (k - 1) / k of one.
    share: float = 1
    parents: tuple[Term, ...] = ()


def as_matrix(space: Space, points: Sequence[Values]) -> Floats:
    """Points as numbers, a row each. A category's value is the number of its choice."""
    columns = [
        [factor.choices.index(point[i]) if factor.choices else point[i] for point in points]
        for i, factor in enumerate(space.factors)
    ]
    return np.array(columns, dtype=float).T


def first_order(space: Space, x: Floats, smooth: bool) -> tuple[list[Term], list[Term]]:
    """The main effects and curvatures of the factors that vary among the points `x`.

    Unless `smooth`, a factor with three values, or on a complete grid, is coded by its levels.
    Its effect is then a plain difference of means, whatever shape lies between its ends.
    """
    grid = is_grid(x)
    mains, curvatures = [], []
    for i, factor in zip(space.indices(space.free), space.free, strict=True):
        seen = np.unique(x[:, i]).tolist()
        if factor.kind == "cat":
            mains += [_choice(factor, i, seen, choice) for choice in seen[1:]]
        elif len(seen) > 1:
            by_levels = len(seen) == 2 or (not smooth and (grid or len(seen) == 3))
            main, curvature = _numeric(factor, i, seen if by_levels else None)
            mains.append(main)
            curvatures += [curvature] if len(seen) > 2 else []
    for total in space.totals:
        mains += _shares(total, space, x)
    return mains, curvatures


def pairs(mains: Sequence[Term]) -> list[Term]:
    """The interactions of different factors, and the blends of those under one total."""
    return [
        _blend(a, b) if a.total and a.total is b.total else _interaction(a, b)
        for a, b in itertools.combinations(mains, 2)
        if a.factors != b.factors
    ]


def is_grid(x: Floats) -> bool:
    """Whether the points, all different, are every combination of the values that occur."""
    return len(x) == math.prod(len(np.unique(column)) for column in x.T)


def _numeric(factor: Factor, i: int, levels: list[float] | None) -> tuple[Term, Term]:
    """Its main effect, and how far its middle lies above the straight line between its ends.

    Given `levels`, all those between the ends count as one, at their mean.
    """
    low, high = (levels[0], levels[-1]) if levels else (factor.low, factor.high)
    inner = levels[1:-1] if levels else []
    centre = np.mean(levels or (low, high))

    def is_inner(x: Floats) -> Floats:
        return np.asarray((low < x[:, i]) & (x[:, i] < high), dtype=float)

    def line(x: Floats) -> Floats:
        values = np.where(is_inner(x), np.mean(inner), x[:, i]) if inner else x[:, i]
        return np.asarray((values - centre) / (high - low))

    def bend(x: Floats) -> Floats:
        return is_inner(x) if inner else 1 - 4 * line(x) ** 2

    change = f"{number(low)} → {number(high)}"
    main = Term("main", (factor,), factor.label, change, line, (low, high))
    return main, Term("curvature", (factor,), factor.label, "curvature", bend, parents=(main,))


def _choice(factor: Factor, i: int, seen: list[float], choice: float) -> Term:
    first, other = (factor.choices[int(index)] for index in (seen[0], choice))
    label = factor.label if len(seen) == 2 else f"{factor.label}={other}"

    def column(x: Floats) -> Floats:
        return np.asarray((x[:, i] == choice) - 1 / len(seen))

    return Term("main", (factor,), label, f"{first} → {other}", column, (seen[0], choice))


def _shares(total: Total, space: Space, x: Floats) -> list[Term]:
    positions = zip(total.factors, space.indices(total.factors), strict=True)
    moving = [(factor, i) for factor, i in positions if np.ptp(x[:, i])]
    if not moving:
        return []
    room = float(np.mean([x[:, i].mean() - x[:, i].min() for _, i in moving]))
    step = 10.0 ** math.floor(math.log10(room / 2))
    if any(factor.kind == "int" for factor, _ in moving):
        step = max(step, 1)
    share = 1 - 1 / len(moving)

    def term(factor: Factor, i: int) -> Term:
        centre, scale = x[:, i].mean(), len(factor.paths) * share / step

        def column(points: Floats) -> Floats:
            return np.asarray((points[:, i] - centre) * scale)

        change = f"+{number(step)}"
        return Term("main", (factor,), factor.label, change, column, total=total, share=share)

    return [term(factor, i) for factor, i in moving]


def _interaction(a: Term, b: Term) -> Term:
    """Half of what the effect of one gains when the other goes from low to high."""
    return Term(
        "interaction",
        a.factors + b.factors,
        f"{a.label} × {b.label}",
        "interaction",
        lambda x: 2 * a.column(x) * b.column(x),
        share=a.share * b.share,
        parents=(a, b),
    )


def _blend(a: Term, b: Term) -> Term:
    """Scheffé's blending term: what is lost, on average, by moving a step between the two."""
    return Term(
        "blend",
        a.factors + b.factors,
        f"{a.label} with {b.label}",
        "balance",
        lambda x: a.column(x) * b.column(x) / a.share**2,
        parents=(a, b),
    )
