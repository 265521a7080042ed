"""The five states of a station, drawn alike in the terminal and in reports."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class State(NamedTuple):
    name: str
    kpi: str  # the last part of its `station/<block>/` key
    colour: str  # told apart by colour-blind readers
    glyph: str  # told apart without any colour


STATES = (
    State("working", "Working %", "#0072B2", "█"),
    State("blocked", "Blocked %", "#E69F00", "▒"),
    State("starved", "Starved %", "#C9CED6", "·"),
    State("down", "Down %", "#CC3311", "×"),
    State("off-shift", "Off-shift %", "#374151", "_"),
)


def stations(keys: Iterable[str]) -> list[str]:
    """The names of the stations that these KPI keys describe, in the model's order."""
    return blocks(keys, "station")


def blocks(keys: Iterable[str], family: str) -> list[str]:
    """The blocks that have keys in a family, such as `buffer`. Their names may contain `/`."""
    paths = (key.rpartition("/")[0].partition("/") for key in keys)
    return list(dict.fromkeys(name for group, _, name in paths if group == family))


def state_shares(means: Mapping[str, float], station: str) -> dict[State, float]:
    """A station's percentages, from the means of its KPI keys."""
    return {state: means.get(f"station/{station}/{state.kpi}", 0.0) for state in STATES}
