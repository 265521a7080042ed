"""What parts compete for, and when it is not to be had."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from engine.model.fields import Amount, Expression, Named, Record, TimeWithoutPart, Units

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
TimeOfDay = Annotated[str, Field(pattern=r"^([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d)?$|^24:00(:00)?$")]


class Rostered(Named):
    """What resources and fleets share. Rates are per unit and model time unit."""

    schedule: str | None = None
    cost_busy: Amount = 0
    cost_idle: Amount = 0
    cost_per_use: Amount = 0


class Resource(Rostered):
    capacity: Units | None = None  # None: the schedule's peak, or 1
    discipline: Literal["fifo", "lifo", "lowest", "highest"] = "fifo"
    rank_by: Expression | None = None  # for `lowest` and `highest`
    rerank: bool = False


class ResourceSet(Named):
    members: Annotated[list[str], Field(min_length=1)]
    rule: Literal["preferred", "cyclic", "random", "least_busy", "most_free"] = "preferred"


class Failure(Named):
    """A cycle of uptime and repair, independent for each resource listed."""

    resources: Annotated[list[str], Field(min_length=1)]
    uptime: TimeWithoutPart  # with basis `count`, a number of jobs
    downtime: TimeWithoutPart
    basis: Literal["working", "clock", "count"] = "working"
    finish_job: bool = False  # the repair waits until the part in hand has left
    all_units: bool = False  # one cycle stops the whole resource; needs basis `clock`


class Holiday(Record):
    start: date
    end: date | None = None
    value: Amount = 0


class Schedule(Named):
    """A step function of time: units on shift, or arrivals per model time unit."""

    kind: Literal["capacity", "arrival"] = "capacity"
    points: list[tuple[Amount, Amount]] = Field(default_factory=list)  # duration, value
    repeat: bool = False
    weekly: dict[Weekday, list[tuple[TimeOfDay, TimeOfDay, Amount]]] | None = None
    off_value: Amount = 0
    exceptions: list[Holiday] = Field(default_factory=list)

    @property
    def levels(self) -> list[float]:
        """Every value that the schedule names."""
        points = [value for _, value in self.points]
        shifts = [value for day in (self.weekly or {}).values() for _, _, value in day]
        return [self.off_value, *points, *shifts, *(day.value for day in self.exceptions)]

    @property
    def peak(self) -> float:
        return max(self.levels)
