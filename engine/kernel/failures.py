"""Failures and shifts: what takes units out of service."""

import math
from collections.abc import Iterator
from typing import Final, final

from engine.kernel.events import Event, Starter
from engine.kernel.plan import Plan
from engine.kernel.resources import Resource
from engine.kernel.units import Unit
from engine.kernel.world import World
from engine.model.resources import Failure


@final
class FailureCycle(Event, Starter):
    """Uptime, failure, repair and again, for one unit or for all units of a resource together."""

    def __init__(
        self, spec: Failure, resource: Resource, units: list[Unit], stream: str, world: World
    ) -> None:
        super().__init__()
        where = f"failures.{spec.name}"
        self.remaining = math.inf  # work or jobs until it strikes
        self.interrupts = not (spec.finish_job or spec.basis == "count" or resource.finishes_jobs)
        self._by_clock = spec.basis == "clock"
        self._by_count = spec.basis == "count"
        self._uptime = world.scope.time(spec.uptime, f"{where}.uptime@{stream}")
        self._downtime = world.scope.time(spec.downtime, f"{where}.downtime@{stream}")
        self._resource = resource
        self._units = units
        self._calendar: Final = world.calendar
        self._nobody = world.nobody
        self._struck = False

    def connect(self) -> None:
        for unit in self._units:
            if self._by_count:
                unit.counting = (*unit.counting, self)
            elif not self._by_clock:
                unit.wearing = (*unit.wearing, self)
            unit.haltable = unit.haltable or (self.interrupts and self._by_clock)
            self._resource.follows_jobs = self._resource.follows_jobs or self._by_count
            if self.interrupts or len(unit.wearing) > 0:
                unit.fragile = 1

    def start(self) -> None:
        self._struck = False
        self._begin_uptime()

    def use_up(self, amount: float) -> None:
        self.remaining -= amount
        if self.remaining <= 0:
            self._strike()

    def try_repair(self) -> bool:
        """Start the repair, unless it has to wait for a job."""
        if not self.interrupts:
            for unit in self._units:
                if unit.held:
                    return False
        self._calendar.after(self._downtime.value(self._nobody), self)
        return True

    def fire(self) -> None:
        if self._struck:
            self._struck = False
            self._begin_uptime()  # first, as the job that resumes needs to know it
            self._mark_units(-1)
        else:
            self._strike()

    def _begin_uptime(self) -> None:
        uptime = self._uptime.value(self._nobody)
        if self._by_clock:
            self._calendar.after(uptime, self)
        else:
            self.remaining = uptime

    def _strike(self) -> None:
        self._struck = True
        self.remaining = math.inf
        self._mark_units(1)
        if not self.try_repair():
            self._resource.pending.append(self)

    def _mark_units(self, change: int) -> None:
        unheld = False
        for unit in self._units:
            unit.stops += change
            unheld = unheld or not unit.held
            if self.interrupts:
                self._halt(unit, change)
        if unheld:
            self._resource.review()

    def _halt(self, unit: Unit, change: int) -> None:
        unit.halts += change
        if unit.held and change > 0 and unit.halts == 1:
            unit.part.halt()  # first, so that the work so far still wears the unit
            self._resource.follow_part(unit)
        elif unit.held and unit.halts == 0:
            self._resource.follow_part(unit)
            unit.part.carry_on()


@final
class Shifts(Event, Starter):
    """Follows a capacity schedule. No job is interrupted: a busy unit leaves when it is free."""

    _steps: Iterator[tuple[float, float]]
    _coming: float

    def __init__(self, resource: Resource, schedule: str, plan: Plan) -> None:
        super().__init__()
        self._resource = resource
        self._schedule = schedule
        self._plan = plan

    def start(self) -> None:
        self._steps = self._plan.steps(self._schedule)
        self._coming = next(self._steps)[1]
        self.fire()

    def fire(self) -> None:
        self._resource.roster = int(self._coming)
        self._resource.review()
        step = next(self._steps, None)
        if step is not None:
            self._coming = step[1]
            self._resource.calendar.at(step[0], self)
