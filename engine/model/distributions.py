"""Every random function: its parameters, when they are valid, how NumPy draws it, and its mean.

A sampler consumes its generator value by value, so that the n-th draw is the same however many
are asked for at a time. NumPy is imported on drawing, as validating a model seldom needs it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from operator import mul
from typing import Any
lazy from statistics import NormalDist

lazy import numpy as np
lazy from numpy.random import Generator
lazy from numpy.typing import NDArray

_MAX_COUNT = 1e15  # floats hold whole numbers exactly up to here
_SLACK = 1e-6  # by which probabilities may miss a sum of 1

type Sampler = Callable[..., NDArray[Any]]  # (generator, how many, *parameters)


@dataclass(frozen=True)
class Distribution:
    """A family. If it is `scaled`, its first parameter multiplies a draw that ignores it."""

    parameters: str
    rule: str
    valid: Callable[..., bool]
    sample: Sampler
    mean: Callable[..., float]
    scaled: bool = False

    @property
    def arity(self) -> tuple[int, int] | None:
        """The fewest and the most parameters; None if there may be any number."""
        if "..." in self.parameters:
            return None
        most = len(self.parameters.split())
        return most - self.parameters.count("["), most

    def expected(self, *parameters: float) -> float | None:
        """The mean; None if it is infinite or the parameters are invalid."""
        try:
            mean = self.mean(*parameters) if self.valid(*parameters) else math.inf
        except OverflowError:
            return None
        return mean if math.isfinite(mean) else None


def _quietly(sample: Sampler) -> Sampler:
    """Without NumPy's warnings: the kernel reports a draw that overflows, with its place."""

    def draw(*arguments: Any) -> NDArray[Any]:
        with np.errstate(all="ignore"):
            return sample(*arguments)

    return draw


def _whole(*values: float) -> bool:
    return all(value == int(value) and abs(value) <= _MAX_COUNT for value in values)


def _triangular(rng: Generator, n: int, low: float, mode: float, high: float) -> NDArray[Any]:
    return rng.triangular(low, mode, high, n) if low < high else rng.uniform(low, low, n)


def _log_moments(mean: float, sd: float) -> tuple[float, float]:
    """The mean and deviation of a lognormal's logarithm."""
    variance = math.log1p((sd / mean) * (sd / mean))
    return math.log(mean) - variance / 2, math.sqrt(variance)


def _gamma(rng: Generator, n: int, cv: float) -> NDArray[Any]:
    return rng.gamma(1 / (cv * cv), cv * cv, n) if cv > 1e-100 else rng.uniform(1, 1, n)


def _below(z: float) -> float:
    """The standard normal's distribution function, which keeps its precision below 0."""
    return math.erfc(-z / math.sqrt(2)) / 2


def _tail(mean: float, sd: float, low: float, high: float) -> tuple[float, float, float]:
    """Standardised bounds, mirrored if both are above the mean, and the signed deviation."""
    a, b = (low - mean) / sd, (high - mean) / sd
    return (-b, -a, -sd) if a > 0 else (a, b, sd)


def _bounded_normal_valid(mean: float, sd: float, low: float, high: float = math.inf) -> bool:
    if sd <= 0:
        return sd == 0 and low <= mean <= high
    a, b, _ = _tail(mean, sd, low, high)
    return _below(b) - _below(a) > 1e-12


def _bounded_normal(
    rng: Generator, n: int, mean: float, sd: float, low: float, high: float = math.inf
) -> NDArray[Any]:
    if sd == 0:
        return rng.uniform(mean, mean, n)
    a, b, scale = _tail(mean, sd, low, high)
    if _below(b) - _below(a) < 0.05:  # redrawing would take too long
        shares = rng.uniform(max(_below(a), 1e-300), _below(b), n)
        return np.clip([mean + scale * NormalDist().inv_cdf(p) for p in shares], low, high)
    while True:
        draws = rng.normal(mean, sd, n)
        if (inside := draws[(low <= draws) & (draws <= high)]).size:
            return inside


def _bounded_normal_mean(mean: float, sd: float, low: float, high: float = math.inf) -> float:
    if sd == 0:
        return mean
    a, b, scale = _tail(mean, sd, low, high)
    densities = (math.exp(-a * a / 2) - math.exp(-b * b / 2)) / math.sqrt(2 * math.pi)
    return mean + scale * densities / (_below(b) - _below(a))


def _discrete_valid(*pairs: float) -> bool:
    chances = pairs[1::2]
    return len(pairs) % 2 == 0 and min(chances) >= 0 and abs(sum(chances) - 1) <= _SLACK


def _discrete(rng: Generator, n: int, *pairs: float) -> NDArray[Any]:
    steps = np.cumsum(pairs[1::2])
    chosen = np.searchsorted(steps, rng.random(n) * steps[-1], side="right")
    return np.asarray(np.take(pairs[::2], chosen))


def _bins(numbers: tuple[float, ...]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The parser joins a histogram's edges and weights into one list."""
    split = len(numbers) // 2 + 1
    return numbers[:split], numbers[split:]


def _histogram_valid(*numbers: float) -> bool:
    edges, weights = _bins(numbers)
    return list(edges) == sorted(edges) and min(weights) >= 0 and sum(weights) > 0


def _histogram(rng: Generator, n: int, *numbers: float) -> NDArray[Any]:
    edges, weights = _bins(numbers)
    steps = np.cumsum((0, *weights))
    return np.asarray(np.interp(rng.random(n) * steps[-1], steps, edges))


def _histogram_mean(*numbers: float) -> float:
    edges, weights = _bins(numbers)
    return sum(w * (edges[i] + edges[i + 1]) / 2 for i, w in enumerate(weights)) / sum(weights)


def _johnson(rng: Generator, n: int, a: float, b: float, loc: float, scale: float) -> NDArray[Any]:
    return loc + scale * np.sinh(rng.normal(-a / b, 1 / b, n))


DISTRIBUTIONS = {
    "RAND": Distribution("", "", lambda: True, lambda rng, n: rng.random(n), lambda: 0.5),
    "EXPO": Distribution(
        "mean",
        "mean >= 0",
        valid=lambda mean: mean >= 0,
        sample=lambda rng, n: rng.standard_exponential(n),
        mean=lambda mean: mean,
        scaled=True,
    ),
    "UNIF": Distribution(
        "low, high",
        "low <= high",
        valid=lambda low, high: low <= high,
        sample=lambda rng, n, low, high: rng.uniform(low, high, n),
        mean=lambda low, high: (low + high) / 2,
    ),
    "NORM": Distribution(
        "mean, sd",
        "sd >= 0",
        valid=lambda mean, sd: sd >= 0,
        sample=lambda rng, n, mean, sd: rng.normal(mean, sd, n),
        mean=lambda mean, sd: mean,
    ),
    "TRIA": Distribution(
        "low, mode, high",
        "low <= mode <= high",
        valid=lambda low, mode, high: low <= mode <= high,
        sample=_triangular,
        mean=lambda low, mode, high: (low + mode + high) / 3,
    ),
    "DISC": Distribution(
        "value, p, ...",
        "a probability after each value, and probabilities that add up to 1",
        valid=_discrete_valid,
        sample=_discrete,
        mean=lambda *pairs: sum(map(mul, pairs[::2], pairs[1::2], strict=True)) / sum(pairs[1::2]),
    ),
    "ERLANG": Distribution(
        "mean, k",
        "mean >= 0 and a whole k >= 1",
        valid=lambda mean, k: mean >= 0 and k >= 1 and _whole(k),
        sample=lambda rng, n, k: rng.gamma(k, 1 / k, n),
        mean=lambda mean, k: mean,
        scaled=True,
    ),
    "LOGN": Distribution(
        "mean, sd",
        "mean > 0 and sd >= 0",
        valid=lambda mean, sd: mean > 0 and sd >= 0,
        sample=lambda rng, n, mean, sd: rng.lognormal(*_log_moments(mean, sd), n),
        mean=lambda mean, sd: mean,
    ),
    "GAMMA": Distribution(
        "mean, cv",
        "mean >= 0 and cv >= 0",
        valid=lambda mean, cv: mean >= 0 and cv >= 0,
        sample=_gamma,
        mean=lambda mean, cv: mean,
        scaled=True,
    ),
    "WEIB": Distribution(
        "scale, shape",
        "scale >= 0 and shape > 0",
        valid=lambda scale, shape: scale >= 0 and shape > 0,
        sample=lambda rng, n, shape: rng.weibull(shape, n),
        mean=lambda scale, shape: scale * math.gamma(1 + 1 / shape),
        scaled=True,
    ),
    "BNORM": Distribution(
        "mean, sd, low[, high]",
        "sd >= 0, and bounds between which a normal draw can fall",
        valid=_bounded_normal_valid,
        sample=_bounded_normal,
        mean=_bounded_normal_mean,
    ),
    "BETA": Distribution(
        "a, b, low, high",
        "a > 0, b > 0 and low <= high",
        valid=lambda a, b, low, high: a > 0 and b > 0 and low <= high,
        sample=lambda rng, n, a, b, low, high: low + (high - low) * rng.beta(a, b, n),
        mean=lambda a, b, low, high: low + (high - low) * a / (a + b),
    ),
    "DUNIF": Distribution(
        "low, high",
        "whole numbers with low <= high",
        valid=lambda low, high: low <= high and _whole(low, high),
        sample=lambda rng, n, low, high: rng.integers(int(low), int(high) + 1, n),
        mean=lambda low, high: (low + high) / 2,
    ),
    "RAYLEIGH": Distribution(
        "sigma",
        "sigma >= 0",
        valid=lambda sigma: sigma >= 0,
        sample=lambda rng, n: rng.rayleigh(1, n),
        mean=lambda sigma: sigma * math.sqrt(math.pi / 2),
        scaled=True,
    ),
    "CHISQ": Distribution(
        "df",
        "df > 0",
        valid=lambda df: df > 0,
        sample=lambda rng, n, df: rng.chisquare(df, n),
        mean=lambda df: df,
    ),
    "LOGLOGISTIC": Distribution(
        "scale, shape",
        "scale >= 0 and shape > 0",
        valid=lambda scale, shape: scale >= 0 and shape > 0,
        sample=_quietly(lambda rng, n, shape: math.e ** rng.logistic(0, 1 / shape, n)),
        mean=lambda scale, c: scale * math.pi / c / math.sin(math.pi / c) if c > 1 else math.inf,
        scaled=True,
    ),
    "PEARSON5": Distribution(
        "shape, scale",
        "shape > 0 and scale >= 0",
        valid=lambda shape, scale: shape > 0 and scale >= 0,
        sample=_quietly(lambda rng, n, shape, scale: scale / rng.standard_gamma(shape, n)),
        mean=lambda shape, scale: scale / (shape - 1) if shape > 1 else math.inf,
    ),
    "PEARSON6": Distribution(
        "a, b, scale",
        "a > 0, b > 0 and scale >= 0",
        valid=lambda a, b, scale: a > 0 and b > 0 and scale >= 0,
        sample=_quietly(lambda rng, n, a, b, scale: scale * a / b * rng.f(2 * a, 2 * b, n)),
        mean=lambda a, b, scale: scale * a / (b - 1) if b > 1 else math.inf,
    ),
    "JOHNSONSU": Distribution(
        "a, b, loc, scale",
        "b > 0 and scale >= 0",
        valid=lambda a, b, loc, scale: b > 0 and scale >= 0,
        sample=_quietly(_johnson),
        mean=lambda a, b, loc, scale: loc - scale * math.exp(0.5 / b / b) * math.sinh(a / b),
    ),
    "BINOMIAL": Distribution(
        "n, p",
        "a whole n >= 0 and 0 <= p <= 1",
        valid=lambda trials, p: trials >= 0 and _whole(trials) and 0 <= p <= 1,
        sample=lambda rng, n, trials, p: rng.binomial(int(trials), p, n),
        mean=lambda trials, p: trials * p,
    ),
    "GEOMETRIC": Distribution(
        "p",
        "0 < p <= 1",
        valid=lambda p: 1 / _MAX_COUNT <= p <= 1,
        sample=lambda rng, n, p: rng.geometric(p, n),
        mean=lambda p: 1 / p,
    ),
    "NEGBINOMIAL": Distribution(
        "r, p",
        "r > 0, 0 < p <= 1 and r / p below 1e15",
        valid=lambda r, p: r > 0 and max(r, 1) / _MAX_COUNT <= p <= 1,
        sample=lambda rng, n, r, p: rng.negative_binomial(r, p, n),
        mean=lambda r, p: r * (1 - p) / p,
    ),
    "POISSON": Distribution(
        "mean",
        "a mean from 0 to 1e15",
        valid=lambda mean: 0 <= mean <= _MAX_COUNT,
        sample=lambda rng, n, mean: rng.poisson(mean, n),
        mean=lambda mean: mean,
    ),
    "HYPERGEOMETRIC": Distribution(
        "population, marked, drawn",
        "whole numbers, with marked and drawn from 0 to a population from 1 to below 1e9",
        valid=lambda total, marked, drawn: (
            _whole(total, marked, drawn)
            and min(marked, drawn) >= 0
            and max(marked, drawn, 1) <= total < 1e9
        ),
        sample=lambda rng, n, total, marked, drawn: rng.hypergeometric(
            int(marked), int(total - marked), int(drawn), n
        ),
        mean=lambda total, marked, drawn: drawn * marked / total,
    ),
    "HISTOGRAM": Distribution(
        "[edge, ...], [weight, ...]",
        "rising edges, and weights >= 0 that are not all 0",
        valid=_histogram_valid,
        sample=_histogram,
        mean=_histogram_mean,
    ),
}
