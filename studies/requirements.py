"""Requirements such as `throughput>=0.8`, and whether a sample supports them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from engine import kpis
from engine.problems import InputError, Problem
from studies.samples import Sample
from studies.statistics import UNKNOWN, Estimate, estimate, subtract
from studies.wording import count, plus_minus

Outcome = Literal["passed", "failed", "undecided"]


@dataclass(frozen=True)
class Verdict:
    requirement: str
    point: str
    outcome: Outcome
    estimate: Estimate  # with the interval that decided, which is wider than 95%
    reason: str

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"


@dataclass(frozen=True)
class Requirement:
    text: str
    key: str
    at_least: bool
    bound: float

    def judge(self, sample: Sample, alpha: float) -> Verdict:
        """Passed or failed only if the whole interval lies on one side of the bound."""
        found = estimate(sample.column(self.key), alpha)
        margins = subtract([found.lb, found.ub], self.bound) * (1 if self.at_least else -1)
        outcome: Outcome = "undecided"
        reason = f"{self.key} is {plus_minus(found)} after {count(found.n, 'replication')}"
        if sample.problem:
            outcome, found, reason = "failed", UNKNOWN, sample.problem.message
        elif sample.n and not found.n:
            outcome, reason = "failed", f"{self.key} is undefined in every replication"
        elif (margins >= 0).all():
            outcome = "passed"
        elif (margins < 0).all():
            outcome = "failed"
        return Verdict(self.text, sample.point.name, outcome, found, reason)


def parse_requirements(texts: Sequence[str], keys: Sequence[str]) -> list[Requirement]:
    return [_parse(text, keys) for text in dict.fromkeys(texts)]


def _parse(text: str, keys: Sequence[str]) -> Requirement:
    match = re.fullmatch(r"(.+)([<>])=([^<>=]+)", text)
    try:
        bound = float(match[3]) if match else math.nan
    except ValueError:
        bound = math.nan
    if not match or not math.isfinite(bound):
        message = "Expected KPI>=NUMBER or KPI<=NUMBER."
        hint = "Quote it for the shell: --require 'throughput>=0.8'."
        raise InputError(Problem("E_REQUIREMENT", f"--require {text}", message, hint))
    return Requirement(text, kpis.resolve(match[1].strip(), keys), match[2] == ">", bound)
