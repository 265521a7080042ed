"""Turns a distribution with its parameters and unit into one of our expressions."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from engine.formats.nagasim.fields import (
    as_expression,
    as_list,
    as_mapping,
    as_number,
    choice,
    scaled,
    time_in,
    time_unit,
)
from engine.formats.nagasim.reading import Entry, Field, Layout, Unreadable
from engine.model.paths import Data
from engine.problems import did_you_mean

Source = float | str


class Distribution(NamedTuple):
    defaults: Mapping[str, Any]  # None: it depends on the other parameters
    spell: str | Callable[[Data], Source]  # a template, or a function of the parameters
    positive: tuple[str, ...] = ()  # checked here, as our function takes other parameters


def _fill(template: str, given: Data) -> str:
    return template.format_map(
        {key: f"({value})" if isinstance(value, str) else value for key, value in given.items()}
    )


def _exponential(given: Data) -> str:
    """A mean can only be given as the rate `1 / mean`, which need not be inverted twice a draw."""
    inverse = re.fullmatch(r"\s*1(?:\.0*)?\s*/\s*([A-Za-z_][\w.]*)\s*", str(given["rate"]))
    return f"EXPO({inverse[1]})" if inverse else _fill("EXPO(1 / {rate})", given)


def _erlang(given: Data) -> str:
    if isinstance(given["k"], float) and given["k"].is_integer():
        return _fill("ERLANG({k} / {rate}, {k})", given)
    return _fill("GAMMA({k} / {rate}, 1 / sqrt({k}))", given)  # a fraction of a phase is allowed


def _lognormal(given: Data) -> str:
    mu, sigma = given["mu"], given["sigma"]
    if isinstance(mu, str) or isinstance(sigma, str) or sigma <= 0 or abs(mu) + sigma * sigma > 100:
        return _fill("exp(NORM({mu}, {sigma}))", given)
    mean = math.exp(mu + sigma**2 / 2)
    return f"LOGN({mean}, {mean * math.sqrt(math.expm1(sigma**2))})"


def _triangular(given: Data) -> str:
    mode = "({low} + {high}) / 2" if given["mode"] is None else "{mode}"
    return _fill(f"TRIA({{low}}, {mode}, {{high}})", given)


def _bounded(given: Data) -> str:
    high = "" if given["max"] is None else ", {max}"
    return _fill(f"BNORM({{mean}}, {{stddev}}, {{min}}{high})", given)


def _discrete(given: Data) -> str:
    values = given["values"]
    weights = given["probs"] or [1.0] * len(values)
    if len(weights) != len(values) or min(weights, default=0) < 0 or not any(weights):
        raise Unreadable("'probs' needs a weight of 0 or more for each value, and some above 0.")
    total = sum(weights)
    pairs = (f"{value}, {weight / total}" for value, weight in zip(values, weights, strict=True))
    return f"DISC({', '.join(pairs)})"


def _continuous(given: Data) -> str:
    edges = given["values"]
    weights = given["probs"] or [1.0] * (len(edges) - 1)
    return _discrete(given) if len(weights) == len(edges) else f"HISTOGRAM({edges}, {weights})"


def _only_in_create(given: Data) -> str:
    raise Unreadable("FixedSchedule gives arrival times, so only a CREATE can use it.")


DISTRIBUTIONS = {
    "Constant": Distribution({"value": 1.0}, lambda given: given["value"]),
    "CustomExpression": Distribution({"expression": "1"}, lambda given: given["expression"]),
    "Uniform": Distribution({"low": 0.0, "high": 1.0}, "UNIF({low}, {high})"),
    "DiscreteUniform": Distribution({"low": 0.0, "high": 1.0}, "DUNIF({low}, {high})"),
    "Exponential": Distribution({"rate": 1.0}, _exponential, ("rate",)),
    "Erlang": Distribution({"k": 1.0, "rate": 1.0}, _erlang, ("k", "rate")),
    "Gamma": Distribution(
        {"alpha": 1.0, "beta": 1.0}, "GAMMA({alpha} * {beta}, 1 / sqrt({alpha}))", ("alpha", "beta")
    ),
    "Weibull": Distribution({"scale": 1.0, "shape": 1.0}, "WEIB({scale}, {shape})"),
    "Normal": Distribution({"mean": 0.0, "stddev": 1.0}, "NORM({mean}, {stddev})"),
    "BoundedNormal": Distribution({"mean": 1.0, "stddev": 1.0, "min": 0.0, "max": None}, _bounded),
    "Lognormal": Distribution({"mu": 0.0, "sigma": 1.0}, _lognormal),
    "Triangular": Distribution({"low": 0.0, "high": 1.0, "mode": None}, _triangular),
    "Beta": Distribution(
        {"alpha": 1.0, "beta": 1.0, "min": 0.0, "max": 1.0}, "BETA({alpha}, {beta}, {min}, {max})"
    ),
    "Rayleigh": Distribution({"sigma": 1.0}, "RAYLEIGH({sigma})"),
    "ChiSquare": Distribution({"df": 1.0}, "CHISQ({df})"),
    "LogLogistic": Distribution({"c": 1.0, "scale": 1.0}, "LOGLOGISTIC({scale}, {c})"),
    "PearsonTypeV": Distribution({"a": 1.0, "scale": 1.0}, "PEARSON5({a}, {scale})"),
    "PearsonTypeVI": Distribution(
        {"a": 1.0, "b": 1.0, "scale": 1.0}, "PEARSON6({a}, {b}, {scale})"
    ),
    "JohnsonSU": Distribution(
        {"a": 0.0, "b": 1.0, "loc": 0.0, "scale": 1.0}, "JOHNSONSU({a}, {b}, {loc}, {scale})"
    ),
    "Bernoulli": Distribution({"p": 0.5}, "BINOMIAL(1, {p})"),
    "Binomial": Distribution({"n": 1.0, "p": 0.5}, "BINOMIAL({n}, {p})"),
    "Geometric": Distribution({"p": 0.5}, "GEOMETRIC({p})"),
    "NegativeBinomial": Distribution({"r": 1.0, "p": 0.5}, "NEGBINOMIAL({r}, {p})"),
    "Poisson": Distribution({"lambda": 1.0}, "POISSON({lambda})"),
    "Hypergeometric": Distribution(
        {"N": 10.0, "K": 5.0, "n": 3.0}, "HYPERGEOMETRIC({N}, {K}, {n})"
    ),
    "EmpiricalDiscrete": Distribution({"values": [0.0], "probs": []}, _discrete),
    "EmpiricalContinuous": Distribution({"values": [0.0, 1.0], "probs": []}, _continuous),
    "FixedSchedule": Distribution({"schedule": []}, _only_in_create),
}
_NAME = choice(list(DISTRIBUTIONS), refused=("InverseGaussian", "JohnsonSB", "Cauchy")).aside
_UNIT = time_in("time_unit")


def duration(
    ours: str = "duration", default: float = 0.0, context: tuple[str, ...] = ()
) -> dict[str, Field]:
    """The three fields of a duration, which become our one field `ours`."""

    def read(written: Any, entry: Entry, key: str) -> Source | list[float]:
        name = entry.values.get("distribution")
        if name is None:
            return 1.0  # already refused; any time lets the other checks go on
        distribution = DISTRIBUTIONS[name]
        if entry.data.get(key) is None and name != "Constant":
            written = {}
        given = _parameters(name, written, entry, context)
        if name == "FixedSchedule" and ours == "interarrival":
            return sorted(time * _UNIT(entry) for time in given["schedule"])
        spell = distribution.spell
        source = _fill(spell, given) if isinstance(spell, str) else spell(given)
        return scaled(source, _UNIT(entry))

    return {
        "distribution": _NAME,
        "dist_params": Field({"value": default}, read, ours),
        "time_unit": time_unit(),
    }


def _parameters(name: str, written: Any, entry: Entry, context: tuple[str, ...]) -> Data:
    defaults, _, positive = DISTRIBUTIONS[name]
    given = dict(defaults)
    for key, value in as_mapping(written).items():
        try:
            if key not in defaults:
                hint = did_you_mean(str(key), defaults) or f"It takes: {', '.join(defaults)}."
                raise Unreadable(f"{name} has no parameter '{key}'.", hint, "E_DIST_PARAM_UNKNOWN")
            if key in positive and isinstance(value, int | float) and value <= 0:
                raise Unreadable(f"'{key}' must be above 0.")
            if isinstance(defaults[key], list):
                given[key] = [as_number(item) for item in as_list(value)]
            else:
                given[key] = as_expression(value, entry, context)
        except Unreadable as fault:
            entry.report(f"dist_params.{key}", fault)
    return given


def duration_record() -> Field:
    """A field that holds a duration's three fields, as a link's delay and a failure's times do."""
    layout = Layout(duration(default=1.0))

    def read(value: Any, entry: Entry, key: str) -> Source:
        source: Source = entry.child(layout, value, key).ours.get("duration", 1.0)
        return source

    return Field(None, read, layout=layout)
