"""Effects with intervals that common random numbers do not narrow falsely.

Points that share random numbers are not independent, but replications are. So every effect is
computed once for each replication, and its interval comes from how those figures scatter.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from studies.doe.fit import TINY, Fit
from studies.doe.terms import Floats, Kind, Term
from studies.factors import Space
from studies.statistics import ALPHA, ROUNDING, UNKNOWN, Estimate, estimates, t_quantile

Flags = NDArray[np.bool_]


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
        from_misfit = t_quantile(max(fit.spare_points, 1), alpha) * misfit
        return np.asarray(np.hypot(from_noise, from_misfit))

    half, error = half_widths(ALPHA), np.hypot(se, misfit)
    significant = _significant(fit, lambda alpha: np.abs(means) > half_widths(alpha))
    sizes = dict(zip(fit.terms, np.abs(means).tolist(), strict=True))
    rows = np.column_stack([means, means - half, means + half, error]).tolist()
    effects = []
    for i, term in enumerate(fit.terms):
        (named, sign), *others = _chain(fit, term, sizes)
        mean, lb, ub, standard_error = rows[i]
        estimate = Estimate(mean, lb, ub, standard_error, y.shape[1]).scaled(sign)
        effects.append(
            Effect(
                response=response,
                kind=named.kind,
                factors=[factor.name for factor in named.factors],
                label=named.label,
                change=named.change,
                estimate=estimate if fit.separable[i] else UNKNOWN,
                separable=bool(fit.separable[i]),
                significant=bool(significant[i]),
                aliases=tuple(alias.label for alias, _ in others),
            )
        )
    return sorted(effects, key=lambda e: -abs(e.estimate.mean) if e.separable else math.inf)


def unmeasured(space: Space, fit: Fit | None, response: str) -> list[Effect]:
    """Entries for the factors that do not vary among the points with a result."""
    measured = {term.factors[0] for term in fit.terms} if fit else set()
    missing = [factor for factor in space.factors if factor not in measured]
    return [Effect(response, "main", [factor.name], factor.label, "") for factor in missing]


def _significant(fit: Fit, passing_at: Callable[[float], Flags]) -> Flags:
    """Main effects are tested apart, or the many interactions would use up their error rate."""
    is_main = np.array([term.kind == "main" for term in fit.terms], dtype=bool)
    families = [f for f in (fit.separable & is_main, fit.separable & ~is_main) if f.any()]
    significant = np.zeros_like(is_main)
    for family in families:
        significant |= _holm(family, passing_at, ALPHA / len(families))
    return significant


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
