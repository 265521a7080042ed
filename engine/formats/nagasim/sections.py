"""The fields of everything in a file but its blocks."""

from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from engine.formats.nagasim.durations import duration_record
from engine.formats.nagasim.fields import (
    LENGTH_UNIT,
    METRES,
    NAMED,
    as_list,
    as_mapping,
    as_number,
    as_text,
    choice,
    converted,
    flag,
    formula,
    ignored,
    length_in,
    mapping,
    number,
    part_type,
    rate_per,
    read_later,
    record,
    records,
    refused,
    speed_in,
    speed_unit,
    text,
    time_in,
    time_unit,
    verbatim,
    whole,
)
from engine.formats.nagasim.reading import Entry, Field, Layout, Unreadable, mismatch
from engine.model.fields import SECONDS

VERSION = 29
KILOGRAMS = {"kg": 1, "base": 1, "g": 0.001, "t": 1000}


def _instant(value: Any) -> datetime:
    try:
        return datetime.fromisoformat(as_text(value))
    except ValueError:
        raise mismatch(value, "a date and time such as 2025-01-06T06:00") from None


def _finish_simulation(entry: Entry) -> None:
    calendar = entry.values.get("calendar", {})
    end = calendar.pop("end", None)
    entry.ours.update(calendar)
    entry.ours.setdefault("warmup", 0)
    entry.trace("start", "calendar.start")
    entry.trace("timezone", "calendar.timezone")
    if not entry.ours.get("run_length"):
        entry.ours["run_length"] = "until_empty"
        if end and "start" in calendar:
            entry.trace("run_length", "calendar.end")
            seconds = _seconds_between(calendar["start"], end, calendar.get("timezone", "UTC"))
            entry.ours["run_length"] = seconds / SECONDS[entry.reading.time_unit]


def _seconds_between(start: datetime, end: datetime, timezone: str) -> float:
    try:
        zone: Any = ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        zone = UTC  # the model's checks refuse the name
    first, last = (at.replace(tzinfo=at.tzinfo or zone).timestamp() for at in (start, end))
    return last - first


CALENDAR = Layout(
    {"start": converted(None, _instant).needed, "end": converted(None, _instant)}
    | {"timezone": text("UTC")}
)
SIMULATION = Layout(
    {
        "time_limit": number(None).to("run_length"),
        "warmup": number(),
        "replications": whole(1),
        "seed": whole(),
        "time_unit": choice(list(SECONDS), "minutes").aside,
        "length_unit": choice(["meters", "base"], refused=METRES.keys() - {"meters", "base"}).aside,
        "calendar": record(CALENDAR).aside,
        "energy_price": formula().aside,  # matters only where something has `power`
        "deterministic": refused(False),
        "sd": refused(),
        **ignored("currency", "entity_log_limit", "record_logs"),
        **ignored("timeseries_points", "timeseries_interval", "timeseries_counts"),
    },
    _finish_simulation,
)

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


DISCIPLINES = {"FIFO": "fifo", "LIFO": "lifo"} | {
    "LowestValueFirst": "lowest",
    "HighestValueFirst": "highest",
}
RESOURCE = Layout(
    {
        **ROSTERED,
        "capacity": whole(1),
        "discipline": choice(DISCIPLINES, refused=["Plan"]),
        "ranking_expr": formula().to("rank_by"),
        "rerank": flag(),
        "power": verbatim().aside,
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
    }
)


def _initial(value: Any) -> float | str:
    if not isinstance(value, str):
        return float(value) if isinstance(value, bool) else as_number(value)
    try:
        return float(value)
    except ValueError:
        return value


VARIABLE = Layout({**NAMED, "initial": converted(0.0, _initial), **ignored("trace")})
ENTITY = Layout(
    {
        **NAMED,
        "name": part_type().needed,
        "holding_cost": number(scale=rate_per("holding_cost_time_unit")),
        "holding_cost_time_unit": time_unit(),
        **ignored("shape", "color", "icon", "graphic"),
    }
)
FIXED_COST = Layout(
    {**NAMED, "amount": formula("0"), "locals": refused(), **ignored("category", "capex")}
)

_LOOKUP = choice(["exact", "step", "linear"])
TABLE = Layout(
    {
        **NAMED,
        "keys": verbatim().needed,
        "columns": verbatim([]),
        "values": verbatim().needed,
        "key_mode": _LOOKUP,
        "column_mode": _LOOKUP,
        "default": verbatim(),
    }
)
STEP = Layout({"station": text().needed, "values": verbatim({})})
SEQUENCE = Layout({**NAMED, "steps": records(STEP).needed})

NODE = Layout({**NAMED, "x": number(), "y": number(), "capacity": refused()})
PATH = Layout(
    {
        "from": text().needed,
        "to": text().needed,
        "length": number(None, length_in("length_unit")),
        "length_unit": LENGTH_UNIT,
        "two_way": flag(True),
        "speed": number(None, speed_in("speed_unit")),
        "speed_unit": speed_unit(),
        "capacity": refused(),
    }
)
NETWORK = Layout({"nodes": records(NODE), "segments": records(PATH), "length_factor": number(1.0)})

FLEET_UNIT = Layout({**NAMED, "skills": verbatim([]), "home": text()})
FLEET = Layout(
    {
        **ROSTERED,
        "kind": choice(["vehicle", "worker"]),
        "count": whole(1),
        "units": records(FLEET_UNIT),
        "speed": number(None, speed_in("speed_unit")).needed,
        "speed_empty": number(None, speed_in("speed_unit")),
        "speed_unit": speed_unit(),
        "home": text(),
        "load_time": formula("0", time_in("time_unit")),
        "unload_time": formula("0", time_in("time_unit")),
        "time_unit": time_unit(),
        "dispatch": choice(["fifo", "nearest"]),
        "select": choice(["nearest", "longest_idle", "cyclic"]),
        "park": choice(["stay", "home"]),
        "arm": text(),
        "motion": choice(["network"], refused=["gantry"]).aside,
        "battery": refused(),
        "power": refused(),
        "loads": refused(1),
        "exchange": refused(False),
        **ignored("graphic", "length_m", "speed_x", "speed_y", "hoist_time"),  # drawing; gantries
    }
)

_SPEED = speed_in("speed_unit")


def _per_second(entry: Entry) -> float:
    return _SPEED(entry) / SECONDS[entry.reading.time_unit]


MOTION_PROFILE = Layout(
    {
        **NAMED,
        "speed": number(1.0, _per_second),
        "collaborative_speed": number(None, _per_second),
        "speed_unit": speed_unit("m/s"),
        "accel": number(1.0),
        "payload_unit": choice(KILOGRAMS).aside,
        "payload_max": number(None, lambda entry: entry.values.get("payload_unit", 1)),
        "payload_derate": number(1.0),
        **ignored("kind"),
    }
)

# A level that only mirrors a BUFFER is a drawing of it; thresholds and the like would act.
LEVEL = Layout(
    {
        **NAMED,
        **ignored("diagram", "unit", "capacity", "min", "initial", "rate_time_unit"),
        **ignored("max_inflow", "max_outflow", "blend_tolerance"),
        **dict.fromkeys(("thresholds", "components", "storage", "conveyor"), refused()),
        **dict.fromkeys(("dims", "elements", "locals"), refused()),
    }
)

OVERRIDE = Layout({"path": text().needed, "value": verbatim()})
SCENARIO = Layout({**NAMED, "overrides": records(OVERRIDE), **ignored("goal")})
SCENARIOS = Layout({"scenarios": records(SCENARIO)})

LINK = Layout(
    {
        "source": text().needed,
        "target": text().needed,
        "delay": duration_record(),
        "source_port": text(),
        "target_port": text(),
    }
)
PARAMETER = Layout({**NAMED, "default": verbatim(), "type": text(), **ignored("refers_to")})
DEFINITION = Layout(
    {
        "parameters": read_later(PARAMETER),
        "blocks": read_later(),
        "links": read_later(LINK),
        "scoped": mapping(),
        **dict.fromkeys(("extends", "remove", "repeat"), refused()),
        **ignored("info", "annotations", "description"),
    }
)


def _version(value: Any) -> None:
    if value != VERSION:
        hint = f"nagasim 0.18's `naga fmt` brings an older file up to version {VERSION}."
        raise Unreadable(f"Only schema_version {VERSION} is read.", hint, "E_UNSUPPORTED")


# The sections that submodels add copies to, and that have the same name in our model.
RECORDS = {
    "resources": RESOURCE,
    "resource_sets": RESOURCE_SET,
    "failures": FAILURE,
    "schedules": SCHEDULE,
    "fleets": FLEET,
    "motion_profiles": MOTION_PROFILE,
    "fixed_costs": FIXED_COST,
}
UNCHECKED = ("assertions", "reality_checks", "path_checks")
FOREIGN_SECTIONS = (
    *("initial_state", "orders", "data_sources", "data_bindings", "timeseries_inputs"),
    *("flows", "conversions", "auxiliaries", "delays", "subscripts", "dispatch"),
    *("zones", "chargers", "agent_types", "populations"),
)
FILE = Layout(
    {
        "schema_version": converted(VERSION, _version),
        "simulation": Field({}, lambda *_: None, None, layout=SIMULATION),
        "blocks": read_later(),
        "links": read_later(LINK),
        "submodels": mapping().aside,
        **{section: read_later(layout) for section, layout in RECORDS.items()},
        "variables": read_later(VARIABLE),
        "levels": read_later(),
        "entities": records(ENTITY).to("part_types"),
        "tables": records(TABLE),
        "sequences": records(SEQUENCE),
        "network": record(NETWORK),
        "scenarios": records(SCENARIO).aside,
        **dict.fromkeys(FOREIGN_SECTIONS, refused()),
        **ignored(*UNCHECKED, "$schema", "info", "view", "background", "annotations"),
        **ignored("dashboard", "investment", "outputs"),
    }
)
