"""KPI keys: the main ones, how users may shorten them, and which way is better."""

import re
from collections.abc import Iterable
from typing import Literal

from engine.problems import InputError, Problem, did_you_mean

THROUGHPUT = "system/Throughput (per time unit)"
LEAD_TIME = "system/Avg Throughput Time"
WIP = "system/Avg WIP"
WIP_GROWTH = "system/WIP Growth (per time unit)"
CREATED = "system/Total Entities Created"
COMPLETED = "system/Total Entities Completed"
PLACES = "system/Buffer Places"
STATES = ("Working %", "Blocked %", "Starved %", "Down %", "Off-shift %")

SHORT_NAMES = {"throughput": THROUGHPUT, "lead time": LEAD_TIME, "wip": WIP}

# Matched against the last part of a key.
_MORE_IS_BETTER = re.compile(r"Throughput \(|Completed$|Processed|Exited")
_LESS_IS_BETTER = re.compile(
    r"Throughput Time|^(Avg|Min|Max|Std|P\d\d) Time|Time in |Transit|Wait|WIP|Queue Length|Cost"
    r"|Amount|Lost|Scrapped|Balked|Reneged|Preempted|Changeovers|Setup Time|Blocked|Starved|Down"
    r"|Buffer Places|Distance Empty"
)


def resolve(name: str, keys: Iterable[str]) -> str:
    """The one key that a name stands for: all of it, or an unambiguous part, in any case."""
    keys = list(keys)
    if name in keys:
        return name
    wanted = _fold(name)
    if wanted in SHORT_NAMES:
        return SHORT_NAMES[wanted]
    found = (
        [key for key in keys if _fold(key) == wanted]
        or [key for key in keys if _fold(key).endswith("/" + wanted)]
        or [key for key in keys if wanted in _fold(key)]
    )
    if len(found) == 1:
        return found[0]
    if not found:
        raise _unknown(name, keys)
    shown = ", ".join(f"'{key}'" for key in found[:6]) + (", ..." if len(found) > 6 else "")
    message = f"'{name}' fits {len(found)} KPIs."
    raise InputError(Problem("E_KPI_AMBIGUOUS", name, message, f"Choose one of {shown}."))


def matching(pattern: str, keys: Iterable[str]) -> list[str]:
    """The keys that contain a pattern, in any case; `*` stands for any text."""
    keys = list(keys)
    if _fold(pattern) in SHORT_NAMES:
        return [SHORT_NAMES[_fold(pattern)]]
    pieces = [piece for piece in _fold(pattern).split("*") if piece]
    found = [key for key in keys if _contains_in_order(_fold(key), pieces)]
    if not found:
        raise _unknown(pattern, keys)
    return found


def direction(key: str) -> Literal["max", "min"] | None:
    """None where more is neither better nor worse in itself, as for usage or a user's figure."""
    figure = key.rpartition("/")[2]
    if key.startswith("user/"):
        return None
    if _MORE_IS_BETTER.search(figure):
        return "max"
    return "min" if _LESS_IS_BETTER.search(figure) else None


def _fold(text: str) -> str:
    return text.strip().casefold().replace("_", " ")


def _contains_in_order(text: str, pieces: list[str]) -> bool:
    for piece in pieces:
        _, found, text = text.partition(piece)
        if not found:
            return False
    return True


def _unknown(name: str, keys: list[str]) -> InputError:
    names = ["throughput", "lead_time", "wip", *keys, *(key.partition("/")[2] for key in keys)]
    hint = did_you_mean(name, names) or "`naga inspect` lists the model's KPIs."
    return InputError(Problem("E_KPI_UNKNOWN", name, f"No KPI is called '{name}'.", hint))
