"""What a search is after: objectives and constraints, over KPIs and factors."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from engine import kpis
from engine.model.expressions import ExpressionError, Reads, constant, reads
from engine.problems import InputError, Problem
from studies import steady
from studies.samples import Matrix, Sample

# A name in braces, or a bare one that is neither a function, a keyword nor inside quotes.
_NAME = re.compile(
    r"""\{([^{}]+)\}|"[^"]*"|'[^']*'|(?<![\w.])(?!(?:and|or|not|if|else|in)\b)"""
    r"([^\W\d][\w.]*+)(?!\s*\()"
)
_DIRECTIONS = {"max": 1, "maximize": 1, "maximise": 1, "min": -1, "minimize": -1, "minimise": -1}


@dataclass(frozen=True)
class Quantity:
    """A KPI, or an expression in which placeholders stand for KPIs and factors."""

    name: str
    source: str | None = None
    kpi_of: Mapping[str, str] = field(default_factory=dict)
    path_of: Mapping[str, str] = field(default_factory=dict)

    @property
    def keys(self) -> list[str]:
        return [self.name] if self.source is None else list(self.kpi_of.values())

    @property
    def may_grow(self) -> bool:
        """Whether it rests on queues or waits, which mean little without a steady state."""
        return any(map(steady.may_grow, self.keys))

    def of(self, sample: Sample) -> Matrix:
        """Its value in each replication; NaN where it has none."""
        if self.source is None:
            return sample.column(self.name)
        names = {
            name: sample.point.values.get(path, math.nan) for name, path in self.path_of.items()
        }
        columns = {name: sample.column(key).tolist() for name, key in self.kpi_of.items()}
        values = np.full(sample.n, np.nan)
        for row in range(sample.n):
            try:
                values[row] = constant(self.source, names | {n: c[row] for n, c in columns.items()})
            except ExpressionError, ValueError:
                continue
        return values


@dataclass(frozen=True)
class Objective:
    quantity: Quantity
    sign: int  # 1 to maximise, -1 to minimise

    @property
    def direction(self) -> Literal["max", "min"]:
        return "max" if self.sign > 0 else "min"

    def of(self, sample: Sample) -> Matrix:
        return self.sign * self.quantity.of(sample)


@dataclass(frozen=True)
class Constraint:
    text: str
    quantity: Quantity
    sign: int  # 1 for at least, -1 for at most
    bound: float

    def of(self, sample: Sample) -> Matrix:
        """The slack, as a share of the bound."""
        return self.sign * (self.quantity.of(sample) - self.bound) / (abs(self.bound) or 1)


@dataclass(frozen=True)
class Goal:
    objectives: list[Objective]
    constraints: list[Constraint]
    indifference: float  # a share of the objective that is not worth resolving

    @property
    def terms(self) -> list[Objective | Constraint]:
        return [*self.objectives, *self.constraints]

    @property
    def keys(self) -> set[str]:
        return {*term.quantity.keys for term in self.terms}

    @property
    def is_throughput(self) -> bool:
        """Whether the one objective is more throughput."""
        return self.objectives == [Objective(Quantity(kpis.THROUGHPUT), 1)]

    def figures(self, sample: Sample, n: int) -> Matrix:
        """A row for each replication and a column for each term, where more is always better.

        A point that failed, or for which a term is never defined, is all NaN.
        """
        figures = np.column_stack([term.of(sample) for term in self.terms])[:n]
        known = np.isfinite(figures)
        if sample.failed or sample.n < n or not known.any(axis=0).all():
            return np.full((n, len(self.terms)), np.nan)
        return figures if known.all() else np.where(known, figures, figures.mean(0, where=known))


@dataclass(frozen=True)
class Reader:
    """Reads objectives and constraints, given the model's KPI keys and the factors' paths."""

    keys: Sequence[str]
    paths: Sequence[str]

    def objectives(
        self, texts: Sequence[str], responses: Sequence[str], goal: str | None
    ) -> list[Objective]:
        """A response is a further objective, unless one of `texts` is that KPI already."""
        found = [self._objective(text, goal, "--objective") for text in dict.fromkeys(texts)]
        for text in responses or ([] if texts else [kpis.THROUGHPUT]):
            quantity, _ = self._directed(text, f"--response {text}")
            if all(quantity != objective.quantity for objective in found):
                found.append(self._objective(text, goal, "--response"))
        return found

    def constraint(self, text: str) -> Constraint:
        where = f"--constraint {text}"
        match = re.fullmatch(
            r"(.+)([<>])=\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?)\s*", text
        )
        if not match:
            hint = "Quote it for the shell: --constraint 'lead_time<=20'."
            raise _refusal(where, "Expected KPI<=NUMBER or KPI>=NUMBER.", hint)
        quantity = self._quantity(match[1].strip(), where)
        return Constraint(text, quantity, 1 if match[2] == ">" else -1, float(match[3]))

    def _objective(self, text: str, goal: str | None, flag: str) -> Objective:
        where = f"{flag} {text}"
        quantity, direction = self._directed(text, where)
        natural = kpis.direction(quantity.name) if quantity.source is None else None
        goal = direction or goal or natural
        if goal is None:
            hint = "Give --goal min or --goal max, or end the objective with :min or :max."
            raise _refusal(where, f"'{quantity.name}' has no natural direction.", hint)
        if goal.lower() not in _DIRECTIONS:
            raise _refusal(f"--goal {goal}", "The goal is min or max.")
        return Objective(quantity, _DIRECTIONS[goal.lower()])

    def _directed(self, text: str, where: str) -> tuple[Quantity, str | None]:
        """A quantity, and the direction that follows its `:`, if one does."""
        body, _, suffix = text.rpartition(":")
        if body and suffix.strip().lower() in _DIRECTIONS:
            return self._quantity(body.strip(), where), suffix.strip()
        return self._quantity(text.strip(), where), None

    def _quantity(self, text: str, where: str) -> Quantity:
        try:
            return Quantity(kpis.resolve(text, self.keys))
        except InputError as not_a_kpi:
            try:
                return self._expression(text)
            except InputError as not_an_expression:
                meant = not_an_expression if re.search(r"[-+*{]|\w\(", text) else not_a_kpi
                raise InputError(replace(meant.problems[0], where=where)) from None

    def _expression(self, text: str) -> Quantity:
        kpi_of: dict[str, str] = {}
        path_of: dict[str, str] = {}

        def placeholder(match: re.Match[str]) -> str:
            if not (name := match[1] or match[2]):
                return match[0]
            short = f"_{len(kpi_of) + len(path_of)}"
            if path := self._factor(name.strip()):
                path_of[short] = path
            else:
                kpi_of[short] = kpis.resolve(name.strip(), self.keys)
            return short

        source = _NAME.sub(placeholder, text)
        if replace(reads(source), variables=set()) != Reads():
            raise ExpressionError.because("Random and state functions have no meaning after a run.")
        return Quantity(text, source, kpi_of, path_of)

    def _factor(self, name: str) -> str | None:
        """The one factor whose path holds `name` between dots, as `buffer_1` does."""
        matches = [path for path in self.paths if f".{name}.".lower() in f".{path}.".lower()]
        return matches[0] if len(matches) == 1 else None


def _refusal(where: str, message: str, hint: str = "") -> InputError:
    return InputError(Problem("E_OBJECTIVE", where, message, hint))
