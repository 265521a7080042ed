"""Effects with intervals that common random numbers do not narrow falsely.

Points that share random numbers are not independent, but replications are. So every effect is
computed once for each replication, and its interval comes from how those figures scatter.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from studies.doe.fit import TINY, Fit
from studies.doe.terms import Floats, Kind, Term
from studies.factors import Factor, Space, Value
from studies.statistics import ALPHA, ROUNDING, UNKNOWN, Estimate, estimates, t_quantile

Flags = NDArray[np.bool_]

PLOTTED = 4  # interactions for each response


@dataclass(frozen=True)
class Effect:
    response: str
    kind: Kind
    factors: list[str]
    label: str
    change: str
    estimate: Estimate = UNKNOWN
    separable: bool = False  # otherwise the design cannot measure it, and it has no estimate
    significant: bool = False  # corrected for the number of effects
    aliases: tuple[str, ...] = ()  # interactions that the figure includes, the likeliest first

    @property
    def subject(self) -> str:
        """The label without the choice that `change` ends in."""
        return self.label.removesuffix("=" + self.change.rpartition(" → ")[2])


def measure(fit: Fit, y: Floats, response: str, balanced: bool) -> list[Effect]:
    """The effects on `y`, which has a row for each point and a column for each replication.

    Unless the design is `balanced`, whatever the fit misses leaks into the effects, and no number
    of replications averages it out. The intervals then allow for it.
    """
    figures = fit.weights[1:] @ y
    figures[np.abs(figures) <= ROUNDING * np.abs(y).max()] = 0
    noise = estimates(figures.T)
    means, se = np.array([[e.mean for e in noise], [e.se for e in noise]])
    misfit = np.zeros(len(means)) if balanced else _misfit(fit, y)

    def half_widths(alpha: float) -> Floats:
        from_noise = t_quantile(y.shape[1] - 1, alpha) * se
        return np.asarray(
            np.hypot(from_noise, t_quantile(max(fit.spare_points, 1), alpha) * misfit)
        )

    # The many interactions would otherwise use up the error rate that the few factors need.
    is_main = np.array([term.kind == "main" for term in fit.terms], dtype=bool)
    families = [f for f in (fit.separable & is_main, fit.separable & ~is_main) if f.any()]
    significant = np.zeros(len(means), dtype=bool)
    for family in families:
        significant |= _holm(
            family, lambda a: np.abs(means) > half_widths(a), ALPHA / len(families)
        )

    sizes = dict(zip(fit.terms, np.abs(means).tolist(), strict=True))
    effects = []
    columns = (means, half_widths(ALPHA), np.hypot(se, misfit), fit.separable, significant)
    for term, (mean, half, error, separable, clear) in zip(
        fit.terms, zip(*(column.tolist() for column in columns), strict=True), strict=True
    ):
        (named, sign), *others = _chain(fit, term, sizes)
        estimate = Estimate(mean, mean - half, mean + half, error, y.shape[1]).scaled(sign)
        effects.append(
            Effect(
                response,
                named.kind,
                [factor.name for factor in named.factors],
                named.label,
                named.change,
                estimate if separable else UNKNOWN,
                separable,
                clear,
                tuple(alias.label for alias, _ in others),
            )
        )
    return sorted(effects, key=lambda e: -abs(e.estimate.mean) if e.separable else math.inf)


def unmeasured(space: Space, fit: Fit | None, response: str) -> list[Effect]:
    """Entries for the factors that do not vary among the points with a result."""
    measured = {term.factors[0] for term in fit.terms} if fit else set()
    missing = [factor for factor in space.factors if factor not in measured]
    return [Effect(response, "main", [factor.name], factor.label, "") for factor in missing]


def _holm(family: Flags, passing_at: Callable[[float], Flags], alpha: float) -> Flags:
    """The members that pass, when the chance of any false pass is to be at most `alpha`."""
    passed = np.zeros_like(family)
    while undecided := int((family & ~passed).sum()):
        passing = family & passing_at(alpha / undecided)
        if (passing == passed).all():
            break
        passed = passing
    return passed


def _misfit(fit: Fit, y: Floats) -> Floats:
    """Each effect's standard error from the residuals, less their noise (a sandwich estimate)."""
    if not fit.spare_points or y.shape[1] < 2:
        return np.zeros(len(fit.terms))
    residuals = fit.residuals(y)
    residuals[np.abs(residuals) <= ROUNDING * np.abs(y).max()] = 0
    excess = residuals.mean(axis=1) ** 2 - residuals.var(axis=1, ddof=1) / y.shape[1]
    variances = fit.weights[1:] ** 2 @ (excess / np.maximum(1 - fit.leverage, TINY))
    return np.asarray(np.sqrt(variances.clip(min=0)))


def _chain(fit: Fit, term: Term, sizes: dict[Term, float]) -> list[tuple[Term, float]]:
    """A term and its aliases. Factors with large effects are the likeliest to interact."""

    def likelihood(link: tuple[Term, float]) -> float:
        return math.prod(sizes[p] for p in link[0].parents) if link[0].parents else math.inf

    return sorted([(term, 1.0), *fit.aliases.get(term, ())], key=likelihood, reverse=True)


@dataclass(frozen=True)
class Interaction:
    """The fitted response at the ends of one factor, in a line for each end of another."""

    response: str
    factors: list[str]
    labels: list[str]
    x: list[Value]
    lines: list[dict[str, object]]


def strongest_interactions(space: Space, fit: Fit, y: Floats, response: str) -> list[Interaction]:
    means = y.mean(axis=1)
    sizes = dict(zip(fit.terms, np.abs(fit.weights[1:] @ means), strict=True))
    plain = [t for t in fit.terms if t.kind == "interaction" and t.share == 1]
    plain = sorted((t for t in plain if t not in fit.aliases), key=lambda t: -sizes[t])
    found = []
    for term in plain[:PLOTTED]:
        a, b = term.parents
        cells = _cell_means(fit, means, space.indices(term.factors), a, b).tolist()
        lines: list[dict[str, object]] = [
            {"at": _value(b.factors[0], end), "y": row}
            for end, row in zip(b.ends, cells, strict=True)
        ]
        names, labels = [f.name for f in term.factors], [f.label for f in term.factors]
        ends = [_value(a.factors[0], end) for end in a.ends]
        found.append(Interaction(response, names, labels, ends, lines))
    return found


def _cell_means(fit: Fit, means: Floats, positions: list[int], a: Term, b: Term) -> Floats:
    """Averages over the other factors; a row for each end of `b`."""
    x, cells = fit.x.copy(), []
    for of_b, of_a in itertools.product(b.ends, a.ends):
        x[:, positions] = of_a, of_b
        cells.append(fit.predict(means, x).mean())
    return np.reshape(cells, (2, 2))


def _value(factor: Factor, coded: float) -> Value:
    return factor.choices[int(coded)] if factor.choices else factor.number(coded)
