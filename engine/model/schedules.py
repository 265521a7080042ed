"""A schedule as the steps of a function of model time."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import accumulate, count
from typing import get_args
from zoneinfo import ZoneInfo

from engine.model.fields import SECONDS
from engine.model.resources import Schedule, Weekday
from engine.model.schema import Model

DAY = 86400


def schedule_named(model: Model, name: str) -> Schedule:
    return next(schedule for schedule in model.schedules if schedule.name == name)


def steps(model: Model, name: str) -> Iterator[tuple[float, float]]:
    """Each time from which a value holds, starting at 0; endless if the schedule repeats."""
    schedule = schedule_named(model, name)
    return _point_steps(schedule) if schedule.weekly is None else _weekly_steps(schedule, model)


def _point_steps(schedule: Schedule) -> Iterator[tuple[float, float]]:
    *starts, period = accumulate((duration for duration, _ in schedule.points), initial=0.0)
    for cycle in count() if schedule.repeat else [0]:
        for start, (_, value) in zip(starts, schedule.points, strict=True):
            yield cycle * period + start, value


def _weekly_steps(schedule: Schedule, model: Model) -> Iterator[tuple[float, float]]:
    zone, start = ZoneInfo(model.simulation.timezone), model.simulation.start
    assert start is not None
    start = start.astimezone(zone) if start.tzinfo else start.replace(tzinfo=zone)
    unit = SECONDS[model.time_unit]

    def changes() -> Iterator[tuple[float, float]]:
        for offset in range((date.max - start.date()).days):
            day = start.date() + timedelta(days=offset)
            seconds, values = zip(*_day_steps(schedule, day), strict=True)
            midnight = datetime.combine(day, time(), zone)
            stamps = [(midnight + timedelta(seconds=second)).timestamp() for second in seconds]
            for index, value in enumerate(values):
                # A time in the hour that the clocks skip would come after later ones.
                yield (min(stamps[index:]) - start.timestamp()) / unit, value

    coming, initial = changes(), schedule.off_value
    for moment, value in coming:
        if moment > 0:
            yield 0.0, initial
            yield moment, value
            yield from coming
        initial = value


def _day_steps(schedule: Schedule, day: date) -> list[tuple[int, float]]:
    """The seconds of a local day at which the value changes. The last entry that matches wins."""
    for holiday in reversed(schedule.exceptions):
        if holiday.start <= day <= (holiday.end or holiday.start):
            return [(0, holiday.value)]
    shifts = [(a - DAY, b - DAY, v) for a, b, v in _shifts(schedule, day.weekday() - 1)]
    shifts += _shifts(schedule, day.weekday())
    edges = sorted({0, *(edge for a, b, _ in shifts for edge in (a, b) if 0 < edge < DAY)})
    return [
        (edge, next((v for a, b, v in reversed(shifts) if a <= edge < b), schedule.off_value))
        for edge in edges
    ]


def _shifts(schedule: Schedule, weekday: int) -> list[tuple[int, int, float]]:
    """A shift that ends no later than it starts runs into the next day."""
    listed = (schedule.weekly or {}).get(get_args(Weekday)[weekday], [])
    spans = [(_seconds(start), _seconds(end), value) for start, end, value in listed]
    return [(start, end if end > start else end + DAY, value) for start, end, value in spans]


def _seconds(time_of_day: str) -> int:
    fields = map(int, time_of_day.split(":"))
    return sum(field * unit for field, unit in zip(fields, (3600, 60, 1), strict=False))
