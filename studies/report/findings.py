"""A study's result as plain data, the same whether it is fresh or read from a file."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from engine.model.schema import Model
from studies.report.page import Json, Tile
from studies.results.provenance import Provenance
from studies.statistics import UNKNOWN, Estimate
from studies.wording import plain_name, plus_minus, title, unit_of


@dataclass(frozen=True)
class Findings:
    data: Json  # as `Result.to_json` gives it
    provenance: Provenance

    @cached_property
    def model(self) -> Model:
        return self.provenance.document.model()

    def unit(self, key: str) -> str:
        return unit_of(key, self.model.time_unit)

    def measure(self, key: str) -> str:
        """A KPI with its unit, for an axis."""
        return f"{title(key)} ({unit})" if (unit := self.unit(key)) else key

    def change(self, key: str) -> str:
        return f"Change in {self.measure(key).replace(title(key), plain_name(key), 1)}"


def read(estimate: Json | None) -> Estimate:
    if not estimate:
        return UNKNOWN
    mean, lb, ub, se = (
        math.nan if estimate[name] is None else estimate[name]
        for name in ("mean", "lb", "ub", "se")
    )
    return Estimate(mean, lb, ub, se, int(estimate["n"]))


def kpi(point: Mapping[str, Json], key: str) -> Estimate:
    """One estimate of anything that has `kpis`."""
    return read(point["kpis"].get(key))


def quoted(point: Mapping[str, Json], key: str) -> str:
    """One estimate as a table shows it."""
    return "no steady state" if key in point.get("flagged", ()) else plus_minus(kpi(point, key))


def means(point: Mapping[str, Json]) -> dict[str, float]:
    return {key: e["mean"] for key, e in point["kpis"].items() if e and e["mean"] is not None}


def tile(name: str, estimate: Estimate, detail: str, *, signed: bool = False) -> Tile:
    value, sign, margin = plus_minus(estimate, signed=signed).partition("±")
    return Tile(name, value.strip(), sign + margin, detail)


def change_tile(name: str, change: Estimate, level: Estimate, detail: str) -> Tile:
    """In percent of `level`, unless that is 0."""
    if not level.mean:
        return tile(name, change, detail, signed=True)
    _, value, margin, _ = tile(name, change.scaled(100 / abs(level.mean)), detail, signed=True)
    return Tile(name, f"{value}%", margin and f"{margin}%", detail)
