"""The fields of resources, their sets, their failures and schedules."""

from typing import Any

from engine.formats.nagasim.durations import duration_record
from engine.formats.nagasim.fields import (
    NAMED,
    as_list,
    as_mapping,
    as_number,
    choice,
    flag,
    formula,
    ignored,
    number,
    rate_per,
    record,
    records,
    text,
    time_in,
    time_unit,
    verbatim,
    whole,
)
from engine.formats.nagasim.reading import Entry, Field, Layout, mismatch

ROSTERED = {
    **NAMED,
    "capacity_schedule": text().to("schedule"),
    "cost_busy": number(scale=rate_per("cost_time_unit")),
    "cost_idle": number(scale=rate_per("cost_time_unit")),
    "cost_per_use": number(),
    "cost_time_unit": time_unit("hours"),
}


def _finish_resource(entry: Entry) -> None:
    if entry.data.get("capacity") is None:
        entry.ours.pop("capacity", None)  # the schedule's peak, if there is one


DISCIPLINES = {
    "FIFO": "fifo",
    "LIFO": "lifo",
    "LowestValueFirst": "lowest",
    "HighestValueFirst": "highest",
}
POWER = Layout(dict.fromkeys(("busy", "idle", "blocked", "down", "off_shift"), verbatim()))
RESOURCE = Layout(
    {
        **ROSTERED,
        "capacity": whole(1),
        "discipline": choice(DISCIPLINES, refused=["Plan"]),
        "ranking_expr": formula().to("rank_by"),
        "rerank": flag(),
        "power": record(POWER).aside,  # matters only with an `energy_price`
    },
    _finish_resource,
)

RULES = {
    "PreferredOrder": "preferred",
    "Cyclical": "cyclic",
    "Random": "random",
    "SmallestNumberBusy": "least_busy",
    "LargestRemainingCapacity": "most_free",
}
RESOURCE_SET = Layout({**NAMED, "members": verbatim().needed, "rule": choice(RULES)})

FAILURE = Layout(
    {
        **NAMED,
        "resources": verbatim().needed,
        "uptime": duration_record().needed,
        "downtime": duration_record().needed,
    },
    lambda entry: entry.ours.update(basis="clock", finish_job=True, all_units=True),
)

_SCHEDULE_TIME = time_in("time_unit")


def _level(schedule: Entry) -> float:
    """The factor for a schedule's values: arrival rates are per its own time unit."""
    return 1 / _SCHEDULE_TIME(schedule) if schedule.values.get("kind") == "arrival" else 1


def _rows(value: Any, form: tuple[str, ...]) -> list[list[Any]]:
    for row in as_list(value):
        if not isinstance(row, list) or len(row) != len(form):
            raise mismatch(row, f"[{', '.join(form)}]")
    return list(value)


def _points(value: Any, entry: Entry, key: str) -> list[tuple[float, float]]:
    return [
        (as_number(length) * _SCHEDULE_TIME(entry), as_number(level) * _level(entry))
        for length, level in _rows(value, ("duration", "value"))
    ]


def _weekly(value: Any, entry: Entry, key: str) -> dict[str, list[tuple[Any, Any, float]]]:
    return {
        str(day).lower(): [
            (start, end, as_number(level) * _level(entry))
            for start, end, level in _rows(shifts, ("from", "to", "value"))
        ]
        for day, shifts in as_mapping(value).items()
    }


HOLIDAY = Layout(
    {
        "start": verbatim().needed,
        "end": verbatim(),
        "value": number(scale=lambda entry: _level(entry.parent or entry)),
        **ignored("description"),
    }
)


def _finish_schedule(entry: Entry) -> None:
    if "weekly" in entry.values:
        entry.drop(["points"], "together with 'weekly'")
    else:
        entry.drop(["off_value", "exceptions"], "without 'weekly'")


SCHEDULE = Layout(
    {
        **NAMED,
        "kind": choice(["arrival", "capacity"]),
        "time_unit": time_unit(),
        "points": Field([], _points),
        "repeat": flag(),
        "weekly": Field({}, _weekly),
        "off_value": number(scale=_level),
        "exceptions": records(HOLIDAY),
    },
    _finish_schedule,
)
