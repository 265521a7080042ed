"""The five states of a station, drawn alike in the terminal and in reports."""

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
    State("down", "Down %", "#B2182B", "×"),
    State("off-shift", "Off-shift %", "#4B5563", "_"),
)
