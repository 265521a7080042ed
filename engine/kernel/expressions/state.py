"""Expressions that read the part or the state of the run."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.calendar import Calendar
from engine.kernel.expressions.node import Expr, Gauge
from engine.kernel.expressions.site import Site
from engine.kernel.part import Part
from engine.model.expressions.terms import BUILT_IN_ATTRIBUTES
from engine.problems import RunError, did_you_mean

CONTEXT_NAMES: Final = ("queue_length", "key", "previous_key", "from_station", "to_station")
_READINGS: Final = {"NQ": 0, "NS": 0, "NR": 1, "MR": 2, "AVAILABLE": 2, "IDLE": 3}


class State:
    """What expressions can read. The kernel sets the context names before it evaluates."""

    def __init__(self, calendar: Calendar) -> None:
        self.calendar: Final = calendar
        self.horizon = 0.0
        self.variables = vec[float]()
        self.gauges: dict[str, Gauge] = {}
        self.queue_length = 0.0
        self.key = 0.0
        self.previous_key = 0.0
        self.from_station = 0.0
        self.to_station = 0.0


@final
class Clock(Expr):
    def __init__(self, state: State) -> None:
        self.state: Final = state

    def value(self, part: Part) -> float:
        return self.state.calendar.now


@final
class Horizon(Expr):
    def __init__(self, state: State) -> None:
        self.state: Final = state

    def value(self, part: Part) -> float:
        return self.state.horizon


@final
class Context(Expr):
    def __init__(self, state: State, name: str) -> None:
        self.state: Final = state
        self.which: i64 = CONTEXT_NAMES.index(name)

    def value(self, part: Part) -> float:
        if self.which == 0:
            return self.state.queue_length
        if self.which <= 2:
            return self.state.key if self.which == 1 else self.state.previous_key
        return self.state.from_station if self.which == 3 else self.state.to_station


@final
class Variable(Expr):
    def __init__(self, state: State, index: i64) -> None:
        self.state: Final = state
        self.index = index

    def value(self, part: Part) -> float:
        return self.state.variables[self.index]


@final
class NamedVariable(Expr):
    """`VAR` of a name that is computed."""

    def __init__(self, site: Site, state: State, indices: dict[str, int], name: Expr) -> None:
        self.site = site
        self.state: Final = state
        self.indices = indices
        self.name = name

    def value(self, part: Part) -> float:
        name = str(self.site.texts.decode(self.name.value(part)))
        if name not in self.indices:
            hint = did_you_mean(name, self.indices)
            raise self.site.error(f"There is no variable '{name}'.", hint)
        return self.state.variables[self.indices[name]]


@final
class BuiltInAttribute(Expr):
    def __init__(self, name: str) -> None:
        self.which: i64 = BUILT_IN_ATTRIBUTES.index(name)

    def value(self, part: Part) -> float:
        if self.which <= 1:
            return part.e_type if self.which == 0 else float(part.id)
        return part.creation_time if self.which == 2 else part.cost


@final
class AssignedAttribute(Expr):
    def __init__(self, site: Site, name: str, slot: i64) -> None:
        self.site = site
        self.name = name
        self.slot = slot

    def value(self, part: Part) -> float:
        value = part.attributes[self.slot]
        if math.isnan(value):
            raise self._not_set()
        return value

    def _not_set(self) -> RunError:
        message = f"entity.{self.name} is read, but it is not set on this part."
        return self.site.error(message, "Assign it on every way that leads here.")


@final
class Reading(Expr):
    """`NQ`, `NR` and the like. It keeps the gauge that it last read."""

    def __init__(self, site: Site, state: State, function: str, name: Expr) -> None:
        self.site = site
        self.state: Final = state
        self.which: i64 = _READINGS[function]
        self.name: Final = name
        self.gauge: Gauge | None = None
        self.found_by = 0.0

    def value(self, part: Part) -> float:
        name = self.name.value(part)
        gauge = self.gauge
        if gauge is None or name != self.found_by:
            gauge = self._find(name)
        if self.which <= 1:
            return gauge.waiting() if self.which == 0 else gauge.in_use()
        return gauge.on_duty() if self.which == 2 else gauge.idle()

    def _find(self, code: float) -> Gauge:
        name = str(self.site.texts.decode(code))
        gauges = self.state.gauges
        if name not in gauges:
            hint = did_you_mean(name, gauges)
            raise self.site.error(f"There is no resource or store '{name}'.", hint)
        self.gauge = gauges[name]
        # The code of a joined text may stand for another in the next replication.
        self.found_by = code if self.site.texts.lasts(code) else math.nan
        return gauges[name]
