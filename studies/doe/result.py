"""What `design_experiment` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

lazy import pandas as pd

from engine import kpis
from engine.problems import InputError, Problem
from studies import steady
from studies.doe import wording
from studies.doe.analysis import Analysis
from studies.doe.designs import Design
from studies.factors import Value
from studies.results import Result
from studies.results.tables import ESTIMATE_COLUMNS, Columns, cells_of, columns_of, to_frame
from studies.samples import Sample
from studies.summary import estimates_of, keys_for_json


@dataclass(kw_only=True, eq=False, repr=False)
class DoeResult(Result):
    design: Design
    analyses: list[Analysis]  # one for each response
    shown: list[str]  # the responses, then the KPIs that `kpi` matches
    window_notes: Sequence[str] = ()

    @property
    def responses(self) -> list[str]:
        return [analysis.response for analysis in self.analyses]

    @property
    def answer(self) -> str:
        return wording.answer(self.design, self.samples, self.analyses[0])

    @property
    def notes(self) -> list[str]:
        return [*wording.notes(self.design, self.samples, self.analyses), *self.window_notes]

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Effects and interactions, ranked by size within each response."""
        names = ("Response", "Effect", "Kind", "Change", *ESTIMATE_COLUMNS)
        rows = (
            (
                *(e.response, e.label, e.kind, e.change, *cells_of(e.estimate)),
                *(e.separable, e.significant, ", ".join(e.aliases)),
            )
            for analysis in self.analyses
            for e in analysis.effects
        )
        return to_frame(columns_of((*names, "Separable", "Significant", "Aliases"), rows))

    def predict(self, values: Mapping[str, Value], response: str | None = None) -> float:
        """The surrogate's value at a point; `values` maps each factor's path to its value."""
        key = kpis.resolve(response, self.responses) if response else self.responses[0]
        surface = self.analyses[self.responses.index(key)].surface
        if surface is None:
            message = "No surface was fitted."
            raise InputError(Problem("E_SURROGATE", key, message, "Pass surrogate='quadratic'."))
        if missing := [f.paths[0] for f in self.design.space.factors if f.paths[0] not in values]:
            raise InputError(Problem("E_SURROGATE", missing[0], "This factor needs a value."))
        return surface.predict(values)

    def summary_columns(self) -> Columns:
        paths = list(self.samples[0].point.values)
        rows = (
            (sample.point.name, *sample.point.values.values(), key, *cells_of(found))
            for sample in self.samples
            for key, found in estimates_of(sample, self.responses).items()
        )
        return columns_of(("Point", *paths, "Response", *ESTIMATE_COLUMNS), rows)

    def findings(self) -> dict[str, Any]:
        design = self.design
        return {
            "answer": self.answer,
            "notes": self.notes,
            "design": {
                "name": design.name,
                "title": design.title,
                "points": len(design.points),
                "resolution": design.resolution,
            },
            "factors": [
                {
                    name: getattr(factor, name)
                    for name in ("name", "label", "paths", "kind", "low", "high", "choices")
                }
                | {"in_total": factor not in design.space.free}
                for factor in design.space.factors
            ],
            "responses": self.responses,
            "points": self._points(),
            "best": {
                a.response: self.samples[a.ranking[0]].point.name
                for a in self.analyses
                if a.ranking
            },
            "effects": [*a.effects for a in self.analyses],
            "interactions": [*a.interactions for a in self.analyses],
            "surfaces": [a.surface.to_json() for a in self.analyses if a.surface],
        }

    def _points(self) -> list[dict[str, Any]]:
        few = keys_for_json(self.samples, self.shown)
        return [_point(sample, few or sample.keys or self.shown) for sample in self.samples]


def _point(sample: Sample, keys: Sequence[str]) -> dict[str, Any]:
    found = estimates_of(sample, keys)
    return {
        "name": sample.point.name,
        "values": sample.point.values,
        "status": sample.status,
        "kpis": found,
        "flagged": [key for key in steady.flagged(sample) if key in found],
    }
