"""Simulating the experiments, and judging each figure by its own sampling error."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engine.formats.document import document_of
from engine.problems import InputError, Problem
from studies.requirements import Outcome, Verdict
from studies.results import Result
from studies.results.tables import ESTIMATE_COLUMNS, Columns, cells_of, columns_of
from studies.samples import Point, Sample
from studies.settings import flag
from studies.statistics import Estimate, estimate
from studies.study import Study
from studies.verification.experiments import Claim, Experiment, Kind, experiments
from studies.window import Window
from studies.wording import count, listing, number, plus_minus

REPLICATIONS = 40
FALSE_ALARMS = 0.001  # the chance that a sound engine fails any check at all
_FIXED = ("replications", "run_length", "warmup", "precision", "require", "set", "trace")


@dataclass(frozen=True)
class Check:
    group: str
    name: str
    kind: Kind
    theory: float
    estimate: Estimate
    tolerance: float  # the largest gap that passes
    passed: bool

    def as_verdict(self) -> Verdict:
        reason = (
            f"simulated {plus_minus(self.estimate)}, theory {number(self.theory)}, "
            f"tolerance {number(self.tolerance, 2)}"
        )
        outcome: Outcome = "passed" if self.passed else "failed"
        return Verdict(self.name, self.group, outcome, self.estimate, reason)


@dataclass(kw_only=True, eq=False, repr=False)
class VerifyResult(Result):
    checks: list[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def answer(self) -> str:
        failed = [f"{check.group}: {check.name}" for check in self.checks if not check.passed]
        of_all = count(len(self.checks), "check")
        if failed:
            which = listing(failed, 3)
            return f"The engine disagrees with theory in {len(failed)} of {of_all} ({which})."
        if self.interrupted:
            return f"Interrupted after {of_all}, with no disagreement."
        return f"The engine agrees with theory in all {of_all}."

    @property
    def notes(self) -> list[str]:
        return [
            f"Intervals are 95%, from {REPLICATIONS} replications, so about one in 20 misses by "
            "chance. Tolerances are wider: they are set from the standard errors, so that a sound "
            f"engine fails about one whole verification in {1 / FALSE_ALARMS:,.0f}.",
            "Kingman's formula is an approximation; its tolerance adds its largest error.",
        ]

    def test_cases(self) -> list[Verdict]:
        return [check.as_verdict() for check in self.checks]

    def findings(self) -> dict[str, Any]:
        return {
            "answer": self.answer,
            "notes": self.notes,
            "passed": self.passed,
            "checks": self.checks,
        }

    def summary_columns(self) -> Columns:
        names = ("Group", "Check", "Kind", "Theory", *ESTIMATE_COLUMNS, "Tolerance", "Passed")
        rows = (
            (c.group, c.name, c.kind, c.theory, *cells_of(c.estimate), c.tolerance, c.passed)
            for c in self.checks
        )
        return columns_of(names, rows)


def verify(**settings: Any) -> VerifyResult:
    """Simulate models whose answers theory gives, and compare. `passed` says whether all agree."""
    if fixed := [name for name in _FIXED if settings.get(name)]:
        message = "A verification sets this itself."
        raise InputError(*(Problem("E_SETTING", flag(name), message) for name in fixed))
    return run_experiments(experiments(), settings)


def run_experiments(trials: Sequence[Experiment], settings: Mapping[str, Any]) -> VerifyResult:
    documents = [document_of({"blocks": trial.blocks}, "verification") for trial in trials]
    windows = [Window(trial.run_length, trial.run_length / 10) for trial in trials]
    points = [Point(str(i), document=documents[i], window=windows[i]) for i in range(len(trials))]
    alpha = FALSE_ALARMS / sum(len(trial.claims) for trial in trials)
    with Study("verify", documents[0], settings) as study:
        study.window = windows[0]
        with study.until_interrupted():
            study.evaluator.evaluate(points, REPLICATIONS)
        samples = study.evaluator.finished(points)
        checks = [
            _judge(trial.group, claim, sample, alpha)
            for trial, sample in zip(trials, samples, strict=True)
            for claim in trial.claims
            if sample.status != "interrupted"
        ]
        return study.finish(VerifyResult(samples=samples, checks=checks))


def _judge(group: str, claim: Claim, sample: Sample, alpha: float) -> Check:
    values = claim.measure(sample)
    found = estimate(values)
    tolerance = estimate(values, alpha).half_width + claim.allowance
    gap = found.mean - claim.theory
    passed = not sample.failed and (gap if claim.kind == "bound" else abs(gap)) <= tolerance
    return Check(group, claim.name, claim.kind, claim.theory, found, tolerance, passed)
