"""Which column of a station table is which."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from engine.formats.tables import Column, Table
from engine.formats.units import COUNTED_IN, unit_named
from engine.problems import InputError, Problem

TIMES = ("time", "mtbf", "mttr")

HEADINGS = {
    "station": "station, station name, stations, workstation, work station, work center, "
    "work centre, machine name",
    "time": "time, cycle time, cycle, ct, process time, processing time, service time, "
    "operation time, machining time, station time, work time, duration",
    "machines": "machines, machine count, number of machines, no of machines, num machines, "
    "n machines, # of machines, parallel machines, servers, number of servers",
    "mtbf": "mtbf, mttf, time between failures, time between failure, time to failure",
    "mttr": "mttr, repair time, time to repair",
    "buffer": "buffer, buffers, buffer size, buffer capacity, buffer places, buffer slots, "
    "buffer after, output buffer, downstream buffer, places",
}
# These name the stations only in a table that has no better column, the first listed winning.
OTHER_NAMES = ("name", "machine", "operation", "process", "stage", "step", "stationid", "id")
# Not clear enough to be read as the column, but too like it to be left out where it is absent.
_RELATED = {
    "machines": ("qty", "quantity", "count", "parallel", "capacity", "resources"),
    "buffer": ("capacity", "queue", "queuesize", "queuecapacity", "storage", "slots", "wiplimit"),
    "mtbf": ("uptime", "availability", "failurerate"),
    "mttr": ("downtime", "repair", "repairrate"),
}


def _key(heading: str) -> str:
    """A heading's letters and digits. All times are means, whether or not it says so."""
    letters = re.sub(r"[\W_]", "", heading.casefold())
    return re.sub(r"^(mean|average|avg)(?=.)", "", letters)


_MEANINGS = {_key(it): meaning for meaning, all_ in HEADINGS.items() for it in all_.split(",")}
_HINT = f"The columns are {', '.join(HEADINGS)}."


def is_heading(name: str) -> bool:
    return _key(name) in _MEANINGS or _key(name) in OTHER_NAMES


def station_columns(table: Table) -> tuple[dict[str, Column], list[Problem]]:
    """The columns by meaning, and warnings about the others."""
    found = _recognised(table)
    problems = [*_check_remark(table, meaning, found[meaning]) for meaning in found]
    missing = [meaning for meaning in ("station", "time") if meaning not in found]
    for column in table.columns:
        if column in found.values():
            continue
        if meaning := _MEANINGS.get(_key(column.name)):
            message = f"The columns '{found[meaning].heading}' and '{column.heading}' both give "
            problems.append(
                table.refusal(column, f"{message}`{meaning}`.", "Remove or rename one.")
            )
        elif _holds_units(table, column):
            hint = "Write each unit in its heading, as in 'MTBF (h)', or in its cell, as in '2 h'."
            problems.append(table.refusal(column, "A column of units is not read.", hint))
        elif meant := _near_miss(table, column, [it for it in HEADINGS if it not in found]):
            hint = f"Did you mean '{meant}'? If not, remove it or give it another heading."
            message = f"The column '{column.heading}' is not known."
            problems.append(table.refusal(column, message, hint))
            missing = [meaning for meaning in missing if meaning != meant]
        else:
            problems.append(table.unused(column))
    problems += [
        Problem("E_COLUMN", f"{table.path}:{table.header}", f"No column gives `{it}`.", _HINT)
        for it in missing
    ]
    if any(problem.severity == "error" for problem in problems):
        raise InputError(*problems)
    return found, problems


def _recognised(table: Table) -> dict[str, Column]:
    """The first column for each meaning."""
    found: dict[str, Column] = {}
    for column in table.columns:
        if meaning := _MEANINGS.get(_key(column.name)):
            found.setdefault(meaning, column)
    names = [it for name in OTHER_NAMES for it in table.columns if _key(it.name) == name]
    if names:
        found.setdefault("station", names[0])
    return found


def _check_remark(table: Table, meaning: str, column: Column) -> Iterator[Problem]:
    """What a heading has in brackets must be a unit that suits the column."""
    heading, remark = column.heading, column.remark
    if meaning in TIMES and remark and not unit_named(remark):
        message = f"In '{heading}', '{remark}' is no unit of time."
        yield table.refusal(column, message, "Use ms, s, min, h, d or weeks.")
    elif meaning in ("machines", "buffer") and _key(remark) not in COUNTED_IN:
        hint = "It counts machines." if meaning == "machines" else "It counts places."
        yield table.refusal(column, f"'{heading}' cannot be given in '{remark}'.", hint)


def _holds_units(table: Table, column: Column) -> bool:
    named = re.search("unit|uom|einheit", _key(column.heading))
    return bool(named) and any(map(unit_named, table.filled(column)))


def _near_miss(table: Table, column: Column, absent: list[str]) -> str | None:
    """The absent column that this one may be meant for."""
    key = _key(column.name)
    known = [heading for heading, meaning in _MEANINGS.items() if meaning in absent]
    near = get_close_matches(key, known, n=1, cutoff=0.75)
    near = near or [it for it in reversed(absent) if it in key or key in _RELATED.get(it, ())]
    meant = _MEANINGS[near[0]] if near else None
    if meant == "machines" and not any(map(str.isdigit, table.filled(column))):
        return None  # "Machine type" is text, and unrelated
    return meant
