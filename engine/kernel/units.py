"""A unit of a resource, and the five states that it can be in."""

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64

from engine.kernel.events import Event
from engine.kernel.part import Part

if TYPE_CHECKING:
    from engine.kernel.failures import FailureCycle
    from engine.kernel.lanes import Lane
    from engine.kernel.pools import Pool
    from engine.kernel.resources import Resource

# Odd states are those in which a unit could do more, so that its station is no bottleneck.
WORKING: Final = 0
BLOCKED: Final = 1
DOWN: Final = 2
STARVED: Final = 3
OFF_SHIFT: Final = 4


class Unit(Event):
    """One machine or person."""

    resource: Resource
    part: Part  # while held
    pool: Pool  # the name under which it was seized
    lane: Lane

    def __init__(self) -> None:
        super().__init__()
        self.state: i64 = STARVED
        self.since = 0.0
        self.held = False
        self.escorting = False  # a cobot that stays with its part between two trips
        self.haltable = False  # a failure by the clock can interrupt a job
        self.next: Unit | None = None  # among those that its part holds
        self.fragile: i64 = 0  # 1 if work on it can be interrupted or wears it
        self.stops: i64 = 0  # failures that keep it from taking work
        self.halts: i64 = 0  # those of them that stop the job in hand too
        self.wearing: tuple[FailureCycle, ...] = ()
        self.counting: tuple[FailureCycle, ...] = ()

    def rewind(self) -> None:
        self.state, self.since = STARVED, 0.0
        self.held = self.escorting = False
        self.stops = self.halts = 0

    def is_working(self) -> bool:
        return self.state == WORKING

    def outlasts(self, duration: float) -> bool:
        """Whether nothing can stop a job of that length. If so, its wear is booked now."""
        if self.haltable:
            return False
        for cycle in self.wearing:
            if cycle.remaining <= duration:
                return False
        for cycle in self.wearing:
            cycle.remaining -= duration
        return True
