"""From samples to the estimates that results quote, and the summary table of runs and scenarios."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from engine import kpis
from studies.results.tables import ESTIMATE_COLUMNS, Columns, cells_of, columns_of
from studies.samples import Sample
from studies.statistics import UNKNOWN, Difference, Estimate, estimates

MAX_ESTIMATES = 30_000  # in the JSON of a study's points

_COLUMNS = ("KPI", "Scenario", *ESTIMATE_COLUMNS)
_COLUMNS_OF_DIFFERENCES = ("Diff vs baseline", "Diff LB", "Diff UB", "Significant")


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


def estimates_of(sample: Sample, keys: Sequence[str]) -> dict[str, Estimate]:
    """One for each of these keys, which is unknown where `kpi_estimates` has none."""
    matrix = np.column_stack([sample.column(key) for key in keys])
    return dict(zip(keys, estimates(matrix[:0] if sample.failed else matrix), strict=True))


def summary_table(
    scenarios: Iterable[tuple[str, Mapping[str, Estimate], Mapping[str, Difference]]],
) -> Columns:
    """A row for each KPI of each scenario, from its name, estimates and differences."""
    none = Difference(**vars(UNKNOWN), significant=False)
    rows = []
    for name, found, differences in scenarios:
        for key, e in found.items():
            d = differences.get(key, none)
            rows.append((key, name, *cells_of(e), d.mean, d.lb, d.ub, d.significant))
    return columns_of(_COLUMNS + _COLUMNS_OF_DIFFERENCES, rows)
