"""A response surface: a polynomial that stands in for the simulation between its points."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from studies.doe.fit import TINY, Fit, fit_points
from studies.doe.terms import Floats, Term, as_matrix
from studies.factors import Factor, Space, Value

SURROGATES = ("linear", "quadratic", "auto")
GRID = 21  # values along each side of a drawing


@dataclass(frozen=True)
class Surface:
    response: str
    space: Space
    fit: Fit
    means: Floats  # of the response at each point

    @property
    def kind(self) -> str:
        """What was fitted, which is less than was asked for if the design cannot support more."""
        kinds = {term.kind for term in self.fit.terms}
        if kinds & {"curvature", "blend"}:
            return "quadratic"
        return "linear with interactions" if "interaction" in kinds else "linear"

    @property
    def rmse(self) -> float:
        return math.sqrt(np.mean(self.fit.residuals(self.means) ** 2))

    @property
    def cv_rmse(self) -> float:
        """The error in predicting each point from the others, if they suffice for the fit."""
        spare = self.fit.leverage < 1 - TINY
        errors = self.fit.residuals(self.means)[spare] / (1 - self.fit.leverage[spare])
        return math.sqrt(np.mean(errors**2)) if spare.any() else math.nan

    def explained(self, error: float) -> float:
        """The share of the variance among the points that an error leaves explained."""
        return 1 - error**2 / float(self.means.var()) if np.ptp(self.means) else math.nan

    def predict(self, values: Mapping[str, Value]) -> float:
        """The response at a point, given as path: value."""
        point = tuple(values[factor.paths[0]] for factor in self.space.factors)
        return float(self.fit.predict(self.means, as_matrix(self.space, [point]))[0])

    def to_json(self) -> dict[str, Any]:
        intercept, *slopes = (self.fit.weights @ self.means).tolist()
        names = [t.label + " curvature" * (t.kind == "curvature") for t in self.fit.terms]
        return {
            "response": self.response,
            "kind": self.kind,
            "r2": self.explained(self.rmse),
            "cv_rmse": self.cv_rmse,
            "cv_r2": self.explained(self.cv_rmse),
            "coefficients": {"intercept": intercept, **dict(zip(names, slopes, strict=True))},
            "grid": self._grid(),
        }

    def _grid(self) -> dict[str, Any] | None:
        """The surface over the strongest factors, with the others at the design's centre."""
        factors = self._strongest()
        if not factors:
            return None
        sides = [factor.levels(GRID) for factor in factors]
        centre = [
            0 if f.choices else x.mean()
            for f, x in zip(self.space.factors, self.fit.x.T, strict=True)
        ]
        cells = [cell[::-1] for cell in itertools.product(*sides[::-1])]
        x = np.tile(np.array(centre, dtype=float), (len(cells), 1))
        x[:, self.space.indices(factors)] = cells
        inside = self._keep_totals(x, factors)
        z = np.where(inside, self.fit.predict(self.means, x), np.nan)
        return {
            "factors": [factor.name for factor in factors],
            "labels": [factor.label for factor in factors],
            "x": sides[0],
            "y": sides[1] if len(sides) > 1 else None,
            "z": z.reshape(-1, len(sides[0])),
        }

    def _strongest(self) -> list[Factor]:
        """Up to two numeric factors; of a total, one must remain to make up the difference."""
        slopes = (self.fit.weights @ self.means)[1:]
        swings = np.abs(slopes) * self.fit.columns[:, 1:].std(axis=0)

        def strength(main: Term) -> float:
            return float(swings[[main.factors[0] in t.factors for t in self.fit.terms]].sum())

        mains = [t for t in self.fit.terms if t.kind == "main" and not t.factors[0].choices]
        chosen = sorted(mains, key=strength, reverse=True)
        if chosen and chosen[0].share == 0.5:
            chosen[1:] = [term for term in chosen[1:] if term.total is not chosen[0].total]
        return sorted((term.factors[0] for term in chosen[:2]), key=self.space.factors.index)

    def _keep_totals(self, x: Floats, fixed: list[Factor]) -> Floats:
        """Moves the other factors of each total alike; says which rows stay within bounds."""
        inside = np.ones(len(x))
        for total in self.space.totals:
            others = [f for f in total.factors if f not in fixed and f.count != 1]
            used = x[:, self.space.indices(total.factors)] @ [len(f.paths) for f in total.factors]
            for factor, i in zip(others, self.space.indices(others), strict=True):
                x[:, i] += (total.amount - used) / len(others) / len(factor.paths)
                inside *= (x[:, i] >= factor.low - TINY) & (x[:, i] <= factor.high + TINY)
        return inside


def fit_surface(space: Space, x: Floats, means: Floats, response: str, kind: str) -> Surface:
    """`auto` takes whichever of the linear and the quadratic surface predicts better."""
    surfaces = [
        Surface(response, space, fit_points(space, x, smooth=True, linear=name == "linear"), means)
        for name in ("linear", "quadratic")
        if kind in (name, "auto")
    ]
    return min(surfaces, key=lambda surface: np.nan_to_num(surface.cv_rmse, nan=math.inf))
