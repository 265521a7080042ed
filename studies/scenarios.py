"""Comparing a model's scenarios with its baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from engine import kpis
from engine.problems import InputError, Problem
from studies import steady, summary
from studies.comparison import Comparison
from studies.models import ModelSource
from studies.points import NamedPoints, PointTable, find_scenario
from studies.results import Result
from studies.results.tables import Columns, dataset_columns
from studies.samples import BASELINE, Point, Sample
from studies.sampling import DEFAULT_REPLICATIONS, replicate
from studies.settings import listed
from studies.statistics import Difference, Estimate
from studies.study import Study
from studies.window import Window
from studies.wording import listing, number, plain_name, plus_minus

PILOTED = 8  # scenarios that an automatic window is fitted to, spread over the list
WORTH_SETTLING = 100_000  # replications


@dataclass
class Scenario:
    name: str
    values: Mapping[str, Any]
    status: str
    kpis: dict[str, Estimate]
    flagged: list[str]  # the keys that have no steady state
    differences: dict[str, Difference] = field(default_factory=dict)
    rank: int | None = None  # None if it has no long-run value of the response
    may_be_best: bool = False
    replications_to_settle: int | None = None  # if the response's difference is not significant

    def only(self, keys: Sequence[str]) -> Scenario:
        return replace(
            self,
            kpis={key: self.kpis[key] for key in keys if key in self.kpis},
            flagged=[key for key in keys if key in self.flagged],
            differences={key: self.differences[key] for key in keys if key in self.differences},
        )


@dataclass(kw_only=True, eq=False, repr=False)
class ScenariosResult(Result):
    name: str
    time_unit: str
    window: Window
    response: str
    goal: str
    shown: list[str]  # further keys to show
    comparison: Comparison

    def __post_init__(self) -> None:
        self.points = [self._describe(sample) for sample in self.samples]  # the baseline first
        self.baseline = self.points[0]
        self._scores = {s.point.name: s.column(self.response) for s in self.samples}
        sign = 1 if self.goal == "max" else -1
        self.ranked = [p for p in self.points if self.response in p.kpis.keys() - p.flagged]
        self.ranked.sort(key=lambda point: -sign * point.kpis[self.response].mean)
        unbeaten = self.comparison.may_be_best([sign * self._scores[p.name] for p in self.ranked])
        for index, point in enumerate(self.ranked):
            point.rank, point.may_be_best = index + 1, unbeaten[index]

    def _describe(self, sample: Sample) -> Scenario:
        found, flagged = summary.kpi_estimates(sample), steady.flagged(sample)
        scenario = Scenario(sample.point.name, sample.point.values, sample.status, found, flagged)
        baseline = self.samples[0]
        if found and sample is not baseline and not baseline.failed:
            scenario.differences = self.comparison.against(sample, baseline)
            gap = scenario.differences.get(self.response)
            quotable = self.response not in flagged + steady.flagged(baseline)
            if gap and quotable and not gap.significant:
                scenario.replications_to_settle = self.comparison.replications_to_settle(gap)
        return scenario

    @property
    def answer(self) -> str:
        what = plain_name(self.response)
        if not self.ranked:
            return f"No scenario has given a long-run value of {what} to rank it by."
        leader = self.ranked[0]
        value = plus_minus(leader.kpis[self.response])
        rivals = [f"'{point.name}'" for point in self.ranked[1:] if point.may_be_best]
        answer = f"'{leader.name}' {'leads' if rivals else 'is best'} on {what}, with {value}"
        gap = leader.differences.get(self.response)
        if gap and gap.significant and self.baseline.rank:
            side = "above" if gap.mean > 0 else "below"
            size = plus_minus(gap.scaled(1 if gap.mean > 0 else -1))
            base = self.baseline.kpis[self.response].mean
            share = f" ({number(100 * abs(gap.mean / base), 2)}%)" if base else ""
            answer += f", which is {size}{share} {side} the baseline"
        return answer + (f", but cannot be told from {listing(rivals)}." if rivals else ".")

    @property
    def open_question(self) -> str:
        """What it would take to tell the leader from its nearest rival, if it has one."""
        rival = next((point for point in self.ranked[1:] if point.may_be_best), None)
        if rival is None:
            return ""
        names = self.ranked[0].name, rival.name
        pair = listing([f"'{name}'" for name in names])
        gap = self.comparison.difference(*(self._scores[name] for name in names))
        if gap.n < 2:
            return "One replication gives no interval; compare with --replications 20."
        if not gap.se:
            return f"{pair} gave the same {plain_name(self.response)} in every replication."
        needed = self.comparison.replications_to_settle(gap)
        within = f"{pair} differ by at most {number(max(-gap.lb, gap.ub), 2)}"
        if needed is None or needed > WORTH_SETTLING:
            return f"{within}, and no affordable study is likely to tell them apart."
        return f"{within}. At the gap measured, about {needed:,} replications would settle it."

    def findings(self) -> dict[str, Any]:
        few = summary.keys_for_json(self.samples, [self.response, *self.shown])
        return {
            "answer": self.answer,
            "notes": [note for note in (self.open_question, *self.window.notes) if note],
            "response": self.response,
            "goal": self.goal,
            "baseline": self.baseline.name,
            "paired": self.comparison.paired,
            "time_unit": self.time_unit,
            "run_length": self.window.run_length,
            "warmup": self.window.warmup,
            "points": [point.only(few) for point in self.points] if few else self.points,
        }

    def summary_columns(self) -> Columns:
        return summary.summary_table((p.name, p.kpis, p.differences) for p in self.points)

    def dataset_columns(self) -> Columns:
        return dataset_columns(self.samples, scenarios=True)


def compare_scenarios(
    model: ModelSource,
    scenarios: PointTable | str | None = None,
    *,
    only: str | Sequence[str] = (),
    responses: str | Sequence[str] = (),
    goal: str | None = None,
    **settings: Any,
) -> ScenariosResult:
    """Rank scenarios on the first of `responses`, and give each KPI's difference from the baseline.

    `scenarios` replaces the model's own: `{name: {path: value}}`, or a file or frame with a row
    for each scenario and a column for each path. `only` picks some by name. The baseline is the
    scenario named Baseline, or else the model as it is.
    """
    table = Path(scenarios) if isinstance(scenarios, str) else scenarios
    inputs = [table] if isinstance(table, Path) else []
    with Study("scenarios", model, settings, {"responses": responses}, inputs) as study:
        rows = study.document.scenarios if table is None else study.read_points(table)
        points = study.check(_points(rows, only))
        responses = study.responses(responses)
        goal = _goal(responses[0], goal)
        study.options = {
            "scenarios": {p.name: p.values for p in points},
            "responses": responses,
            "goal": goal,
        }
        changed = [point for point in points if point.values]
        study.piloted = changed[:: len(changed) // PILOTED + 1]
        replications = study.replications(DEFAULT_REPLICATIONS)
        result = ScenariosResult(
            **replicate(study, points, replications, responses, evenly=True),
            name=study.document.name,
            time_unit=study.model.time_unit,
            window=study.window,
            response=responses[0],
            goal=goal,
            shown=[*responses[1:], *study.shown],
            comparison=Comparison(len(points), paired=study.settings.crn),
        )
        return study.finish(result)


def _points(scenarios: NamedPoints, only: str | Sequence[str]) -> list[Point]:
    """The baseline, then the scenarios asked for."""
    if not scenarios:
        hint = "Add `scenarios` to the model, or give a table of them with --table."
        raise InputError(Problem("E_SCENARIO", "", "There are no scenarios to compare.", hint))
    names = listed(only)
    picked = [find_scenario(name, scenarios) for name in (BASELINE, *names)]
    rest = [] if names else [Point(name, values) for name, values in scenarios.items()]
    return list({point.name: point for point in picked + rest}.values())


def _goal(response: str, goal: str | None) -> str:
    goal = goal or kpis.direction(response)
    if goal not in ("max", "min"):
        message = f"Say whether more or less of '{response}' is better."
        raise InputError(Problem("E_GOAL", "--goal", message, "Give --goal max or --goal min."))
    return goal
