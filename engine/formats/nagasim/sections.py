"""The fields at the top of a file, and those of its smaller sections."""

from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from engine.formats.nagasim.durations import duration_record
from engine.formats.nagasim.fields import (
    METRES,
    NAMED,
    as_number,
    as_text,
    choice,
    converted,
    formula,
    ignored,
    mapping,
    number,
    part_type,
    rate_per,
    read_later,
    record,
    records,
    refused,
    text,
    time_unit,
    verbatim,
    whole,
)
from engine.formats.nagasim.handling import FLEET, MOTION_PROFILE, NETWORK, SEQUENCE
from engine.formats.nagasim.reading import Entry, Field, Layout, mismatch, unsupported
from engine.formats.nagasim.resources import FAILURE, RESOURCE, RESOURCE_SET, SCHEDULE
from engine.model.fields import SECONDS

VERSION = 29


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
    except ZoneInfoNotFoundError, ValueError, OSError:
        zone = UTC  # the model's checks refuse the name
    first, last = (at.replace(tzinfo=at.tzinfo or zone).timestamp() for at in (start, end))
    return last - first


CALENDAR = Layout(
    {
        "start": converted(None, _instant).needed,
        "end": converted(None, _instant),
        "timezone": text("UTC"),
    }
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
    if as_number(value) > VERSION:
        raise unsupported(f"A schema_version above {VERSION}")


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
