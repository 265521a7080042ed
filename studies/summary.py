"""What a single run and a comparison of scenarios share: names, estimates and the summary table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engine import kpis
from engine.problems import InputError, Problem, did_you_mean
from studies.results.tables import Columns, columns_of
from studies.samples import Point, Sample
from studies.statistics import Estimate, estimate, estimates

BASELINE = "Baseline"
DEFAULT_REPLICATIONS = 20
MAX_ESTIMATES = 30_000  # in the JSON of a study's points

_COLUMNS = ("KPI", "Scenario", "Mean", "LB", "UB", "N")
_COLUMNS_OF_DIFFERENCES = ("Diff vs baseline", "Diff LB", "Diff UB", "Significant")


@dataclass(frozen=True)
class Difference(Estimate):
    """A scenario less the baseline. `significant` allows for the number of scenarios."""

    significant: bool


def find_scenario(name: str, scenarios: Mapping[str, Mapping[str, Any]]) -> Point:
    known = {BASELINE: {}, **scenarios}
    alike = [other for other in reversed(known) if other.casefold() == name.casefold()]
    if not alike:
        hint = did_you_mean(name, known) or f"There are: {', '.join(list(known)[:20])}."
        raise InputError(
            Problem("E_SCENARIO", "--scenario", f"No scenario is named '{name}'.", hint)
        )
    found = name if name in scenarios else alike[0]
    return Point(found, known[found])


def keys_for_json(samples: Sequence[Sample], asked: Sequence[str]) -> list[str] | None:
    """None for all keys; in a large study, only the main ones and those that were asked for."""
    if sum(len(sample.keys) for sample in samples) <= MAX_ESTIMATES:
        return None
    return list(dict.fromkeys([*asked, *kpis.SHORT_NAMES.values()]))


def kpi_estimates(sample: Sample) -> dict[str, Estimate]:
    """Those that are defined. A failed sample has none: only its lucky replications ended."""
    if sample.failed or not sample.n:
        return {}
    return {k: e for k, e in zip(sample.keys, estimates(sample.matrix), strict=True) if e.n}


def summary_table(
    scenarios: Iterable[tuple[str, Mapping[str, Estimate], Mapping[str, Difference]]],
) -> Columns:
    """A row for each KPI of each scenario, from its name, estimates and differences."""
    none = Difference(**vars(estimate([])), significant=False)
    rows = []
    for name, found, differences in scenarios:
        for key, e in found.items():
            d = differences.get(key, none)
            rows.append((key, name, e.mean, e.lb, e.ub, e.n, d.mean, d.lb, d.ub, d.significant))
    return columns_of(_COLUMNS + _COLUMNS_OF_DIFFERENCES, rows)
