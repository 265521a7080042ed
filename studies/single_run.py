"""Replicating one model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

lazy import pandas as pd

from engine import kpis
from engine.theory.bounds import CapacityBound, capacity_bound
from studies import steady, summary
from studies.models import ModelSource, load
from studies.points import find_scenario
from studies.results import Result
from studies.results.tables import Columns, columns_of, dataset_columns, to_frame
from studies.samples import BASELINE, Point
from studies.sampling import DEFAULT_REPLICATIONS, replicate
from studies.states import blocks, stations
from studies.statistics import Estimate, paired_difference
from studies.study import Study
from studies.window import Window
from studies.wording import listing, number, plus_minus, unit_of

LITTLE = "system/Avg WIP (Little)"
BUFFER_COLUMNS = ("Capacity", "Avg Content", "Max Content", "Time Full %", "Blocked %", "Starved %")


class LittleCheck(NamedTuple):
    """The two sides of Little's law, measured independently."""

    wip: float
    rate_times_stay: float
    holds: bool


@dataclass(kw_only=True, eq=False, repr=False)
class RunResult(Result):
    name: str
    time_unit: str
    window: Window
    capacity_bound: CapacityBound | None
    shown: list[str]  # the keys that `kpi` asks for

    @cached_property
    def kpis(self) -> dict[str, Estimate]:
        return summary.kpi_estimates(self.samples[0])

    @cached_property
    def flagged(self) -> list[str]:
        """The keys that are no long-run figures, because the system has no steady state."""
        return steady.flagged(self.samples[0])

    def mean(self, key: str) -> float:
        return self.kpis[key].mean if key in self.kpis else math.nan

    @cached_property
    def bottlenecks(self) -> list[str]:
        """The station that most often holds the line back, then any that cannot be told from it."""
        keys = {name: f"station/{name}/Bottleneck %" for name in stations(self.kpis)}
        ranked = [name for name, key in keys.items() if self.mean(key) > 0]
        ranked.sort(key=lambda name: -self.mean(keys[name]))
        shares = [self.samples[0].column(keys[name]) for name in ranked]
        gaps = [paired_difference(shares[0], share) for share in shares]
        return [name for name, gap in zip(ranked, gaps, strict=True) if gap.lb <= 0 or not gap.mean]

    @property
    def bottleneck(self) -> str | None:
        return next(iter(self.bottlenecks), None)

    @cached_property
    def little(self) -> LittleCheck | None:
        if LITTLE not in self.kpis:
            return None
        gap = paired_difference(self.samples[0].column(kpis.WIP), self.samples[0].column(LITTLE))
        # Parts that straddle the window's edges always leave a small gap.
        holds = abs(gap.mean) <= 0.02 * self.mean(kpis.WIP) or gap.lb <= 0 <= gap.ub
        return LittleCheck(self.mean(kpis.WIP), self.mean(LITTLE), holds)

    @cached_property
    def buffer_summary(self) -> pd.DataFrame:
        """A row for each buffer and each station, by block name."""
        rows = [
            (name, *(self.mean(f"buffer/{name}/{column}") for column in BUFFER_COLUMNS))
            for name in blocks(self.kpis, "buffer")
        ]
        return to_frame(columns_of(("Block", *BUFFER_COLUMNS), rows)).set_index("Block")

    @property
    def answer(self) -> str:
        if kpis.THROUGHPUT not in self.kpis:
            return "The run failed." if self.samples[0].failed else "There are no results."
        rate = plus_minus(self.kpis[kpis.THROUGHPUT])
        answer = f"Throughput is {rate} {unit_of(kpis.THROUGHPUT, self.time_unit)}"
        if self.bottlenecks:
            verb = "shifts among" if len(self.bottlenecks) > 1 else "is"
            answer += f", and the bottleneck {verb} {listing(self.bottlenecks)}"
        return answer + ("; lead time and WIP have no steady state." if self.flagged else ".")

    @property
    def little_note(self) -> str:
        if self.little is None:
            return ""
        wip, product, holds = self.little
        form = ",.2f" if wip >= 1 else "#.3g"
        sides = f"WIP {wip:{form}}, departures × time in system {product:{form}}"
        if holds:
            return f"Little's law holds: {sides}."
        return f"Little's law is off: {sides}. The run is short, or parts pile up or merge."

    def findings(self) -> dict[str, Any]:
        notes = [self.little_note, *self.window.notes]
        if bound := self.capacity_bound:
            notes.insert(0, f"{bound.station} limits throughput to {number(bound.throughput)}.")
        return {
            "answer": self.answer,
            "notes": [note for note in notes if note],
            "scenario": self.samples[0].point.name,
            "time_unit": self.time_unit,
            "run_length": self.window.run_length,
            "warmup": self.window.warmup,
            "replications": self.samples[0].n,
            "bottleneck": self.bottleneck,
            "bottlenecks": self.bottlenecks,
            "capacity_bound": self.capacity_bound,
            "little": self.little,
            "flagged": self.flagged,
            "kpis": self.kpis,
        }

    def summary_columns(self) -> Columns:
        return summary.summary_table([(self.samples[0].point.name, self.kpis, {})])

    def dataset_columns(self) -> Columns:
        return dataset_columns(self.samples, scenarios=self.samples[0].point.name != BASELINE)


def run(
    model: ModelSource,
    *,
    scenario: str | None = None,
    responses: str | Sequence[str] = (),
    label: str = BASELINE,
    **settings: Any,
) -> RunResult:
    """Replicate a model, and estimate all its KPIs.

    `scenario` is applied before `set`. `responses` are what `precision` applies to, by default
    throughput. `label` names the run in the tables, unless a scenario does.
    """
    document = load(model)
    if scenario is not None:
        chosen = find_scenario(scenario, document.scenarios)
        document, label = document.with_overrides(chosen.values), chosen.name
    with Study("run", document, settings, {"responses": responses, "label": label}) as study:
        keys = study.responses(responses)
        replications = study.replications(DEFAULT_REPLICATIONS)
        result = RunResult(
            **replicate(study, study.check([Point(label)]), replications, keys),
            name=study.document.name,
            time_unit=study.model.time_unit,
            window=study.window,
            capacity_bound=capacity_bound(study.model),
            shown=study.shown,
        )
        return study.finish(result)
