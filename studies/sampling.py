"""Replicating points as often as `precision` and `require` call for."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

from engine.problems import Problem
from studies import steady
from studies.requirements import Requirement, Verdict
from studies.samples import Point, Sample
from studies.statistics import ALPHA, estimate
from studies.study import Study

DEFAULT_REPLICATIONS = 20  # of a run, and of each scenario
MAX_FOR_PRECISION = 100_000
FEWEST_TO_STOP = 10  # replications; fewer can look precise by luck, above all in a count
SECOND_OPINION = -1  # the stage on which an unclear trend in WIP is judged again
ENOUGH_FOR_A_TREND = 80  # replications


class Replicated(TypedDict):
    """Keywords for a `Result`."""

    samples: list[Sample]
    verdicts: list[Verdict]
    problems: list[Problem]


def replicate(
    study: Study,
    points: Sequence[Point],
    replications: int,
    responses: Sequence[str] = (),
    stage: int = 0,
    evenly: bool = False,
) -> Replicated:
    """Evaluate each point at least `replications` times; after Ctrl-C, return what there is.

    `responses` are the KPI keys that `precision` applies to. Every point must meet every
    requirement, and one that is still undecided gets more replications; with `evenly`, all do.
    """
    problems: list[Problem] = []
    verdicts: list[Verdict] = []
    second: list[Sample] = []
    with study.until_interrupted():
        if study.settings.precision:
            replications = max(replications, FEWEST_TO_STOP)
            replications, problems = _refine(study, points, replications, responses, stage)
        study.evaluator.evaluate(points, replications, stage)
        verdicts = _decide(study, points, replications, stage)
        if evenly and verdicts:
            most = max(sample.n for sample in study.evaluator.finished(points, stage))
            study.evaluator.evaluate(points, max(most, replications), stage)
        second = _second_opinion(study, study.evaluator.finished(points, stage), replications)
    samples = study.evaluator.finished(points, stage)
    growing = {s.point.name for s in samples + second if steady.trend(s, study.window) == "grows"}
    samples = [replace(sample, grows=sample.point.name in growing) for sample in samples]
    on_waits = {need.text for need in study.requirements if steady.may_grow(need.key)}
    verdicts = [
        replace(verdict, outcome="failed", reason="There is no steady state")
        if verdict.point in growing and verdict.requirement in on_waits
        else verdict
        for verdict in verdicts
    ]
    problems += steady.warning(samples)
    return Replicated(samples=samples, verdicts=verdicts, problems=problems)


def _second_opinion(study: Study, samples: list[Sample], n: int) -> list[Sample]:
    """A slight overload can hide in the noise of a few replications, but not of many."""
    unclear = [
        sample.point
        for sample in samples
        if sample.n < ENOUGH_FOR_A_TREND and steady.trend(sample, study.window) == "unclear"
    ]
    return study.evaluator.evaluate(unclear, min(4 * n, ENOUGH_FOR_A_TREND), SECOND_OPINION)


def _refine(
    study: Study, points: Sequence[Point], n: int, responses: Sequence[str], stage: int
) -> tuple[int, list[Problem]]:
    """Raise `n` for all points alike, so that they stay paired."""
    precision = study.settings.precision or math.inf
    while True:
        samples = study.evaluator.evaluate(points, n, stage)
        found = [estimate(s.column(key)) for s in samples if not s.failed for key in responses]
        widths = [e.half_width / abs(e.mean) for e in found if e.mean and e.half_width > 0]
        widest = max(widths, default=0.0)
        if widest <= precision:
            return n, []
        # A tenth more than the estimate, so that we seldom stop just when a sample looks narrow.
        needed = 1.1 * n * min(widest / precision, 1e9) ** 2
        if needed > MAX_FOR_PRECISION:
            message = (
                f"The precision is {100 * widest:.2g}%; {100 * precision:g}% would take about "
                f"{needed:.2g} replications, over the limit of {MAX_FOR_PRECISION:,}."
            )
            return n, [Problem("W_PRECISION", "--precision", message, "Lengthen the run.")]
        n = min(math.ceil(needed), 10 * n)


def looks(first: int) -> tuple[list[int], float]:
    """The sample sizes at which a requirement is judged, and the error rate of each look.

    The looks share the usual error rate, so that looking again never flatters a model.
    """
    sizes = [max(first, FEWEST_TO_STOP)]
    while sizes[-1] < max(16 * sizes[0], 320):
        sizes.append(2 * sizes[-1])
    return sizes, ALPHA / len(sizes)


def _decide(study: Study, points: Sequence[Point], n: int, stage: int) -> list[Verdict]:
    sizes, alpha = looks(n)
    pending = checks = [(i, need) for i in range(len(points)) for need in study.requirements]
    verdicts: dict[tuple[int, Requirement], Verdict] = {}
    for size in sizes:
        if not pending:
            break
        samples = study.evaluator.evaluate([points[i] for i, _ in pending], size, stage)
        for (i, need), sample in zip(pending, samples, strict=True):
            verdicts[i, need] = need.judge(sample, alpha)
        pending = [check for check in pending if verdicts[check].outcome == "undecided"]
    return [verdicts[check] for check in checks]
