"""Which column of a station table is which."""

import re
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
    "n machines, parallel machines, servers, number of servers",
    "mtbf": "mtbf, mttf, mean time between failures, mean time between failure, "
    "mean time to failure, time between failures",
    "mttr": "mttr, mean time to repair, repair time, mean repair time, time to repair",
    "buffer": "buffer, buffers, buffer size, buffer capacity, buffer places, buffer slots, "
    "buffer after, output buffer, downstream buffer, places",
}
# These name the stations only in a table that has no better column, the first listed winning.
OTHER_NAMES = ("name", "machine", "operation", "process", "stage", "step", "stationid", "id")


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


_MEANINGS = {_key(it): meaning for meaning, all_ in HEADINGS.items() for it in all_.split(",")}
_HINT = f"The columns are {', '.join(HEADINGS)}."


def is_heading(name: str) -> bool:
    return _key(name) in _MEANINGS or _key(name) in OTHER_NAMES


def station_columns(table: Table) -> tuple[dict[str, Column], list[Problem]]:
    """The columns by meaning, and warnings about the others."""
    found: dict[str, Column] = {}
    problems: list[Problem] = []

    def refuse(column: Column, message: str, hint: str) -> None:
        problems.append(Problem("E_COLUMN", table.where(table.header, column), message, hint))

    for column in table.columns:
        meaning = _MEANINGS.get(_key(column.name))
        if meaning and found.setdefault(meaning, column) is not column:
            both = f"'{found[meaning].heading}' and '{column.heading}'"
            refuse(column, f"The columns {both} both give `{meaning}`.", "Remove or rename one.")
    names = [it for name in OTHER_NAMES for it in table.columns if _key(it.name) == name]
    if names:
        found.setdefault("station", names[0])

    for meaning, column in found.items():
        if meaning in TIMES and column.remark and not unit_named(column.remark):
            hint = "Use ms, s, min, h, d or weeks."
            refuse(column, f"In '{column.heading}', '{column.remark}' is no unit of time.", hint)
        elif meaning in ("machines", "buffer") and _key(column.remark) not in COUNTED_IN:
            hint = "It counts machines." if meaning == "machines" else "It counts places."
            refuse(column, f"'{column.heading}' cannot be given in '{column.remark}'.", hint)

    missing = [meaning for meaning in ("station", "time") if meaning not in found]
    for column in table.columns:
        if is_heading(column.name) and column in found.values():
            continue
        if meant := _near_miss(table, column, set(HEADINGS) - set(found)):
            hint = f"Did you mean '{meant}'? If not, remove it or give it another heading."
            refuse(column, f"The column '{column.heading}' is not known.", hint)
            missing = [meaning for meaning in missing if meaning != meant]
        elif _key(column.name) not in _MEANINGS:
            problems.append(table.unused(column))
    problems += [
        Problem("E_COLUMN", f"{table.path}:{table.header}", f"No column gives `{it}`.", _HINT)
        for it in missing
    ]
    if any(problem.severity == "error" for problem in problems):
        raise InputError(*problems)
    return found, problems


def _near_miss(table: Table, column: Column, absent: set[str]) -> str | None:
    """The absent column that this one may be meant for."""
    key = _key(column.name)
    known = [heading for heading, meaning in _MEANINGS.items() if meaning in absent]
    near = get_close_matches(key, known, n=1, cutoff=0.75) or [it for it in absent if it in key]
    meant = _MEANINGS[min(near)] if near else None
    if meant == "machines":  # "Machine type" is text, and unrelated
        cells = (str(cell) for _, row in table.rows for cell in row[column.index :][:1])
        return meant if any(cell.isdigit() for cell in cells) else None
    return meant
