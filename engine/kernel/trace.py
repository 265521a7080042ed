"""Watches a replication instant by instant, from outside: a run that is not traced pays nothing."""

from typing import NamedTuple

from engine.kernel.blocks.base import Block
from engine.kernel.replication import Replication
from engine.kernel.resources import BLOCKED, DOWN, OFF_SHIFT, STARVED, STATES, WORKING
from engine.problems import RunError


class TraceRow(NamedTuple):
    """A block's state from `time` on: parts waiting in it, and its machines in each state."""

    time: float
    block: str
    waiting: int
    working: int
    blocked: int
    starved: int
    down: int
    off_shift: int


def trace(replication: Replication, until: float, max_rows: int) -> list[TraceRow]:
    """Stops with the instant in which it reaches `max_rows`."""
    calendar = replication.world.calendar
    blocks = list(replication.world.blocks.values())
    shown = [[0] * (STATES + 1) if _starts_unseen(block) else [] for block in blocks]
    rows: list[TraceRow] = []
    time = 0.0
    while time <= until and len(rows) < max_rows:
        try:
            replication.advance(time)
        except RunError:
            until = time  # the rows so far show how it came about
        for index, block in enumerate(blocks):
            state = _state(block)
            if state != shown[index]:
                shown[index] = state
                counts = [
                    state[each] for each in (STATES, WORKING, BLOCKED, STARVED, DOWN, OFF_SHIFT)
                ]
                rows.append(TraceRow(time, block.name, *counts))
        if calendar.is_empty() or time == until:
            break
        time = calendar.next_time()
    return rows


def _starts_unseen(block: Block) -> bool:
    return block.space is None and block.machines() is None


def _state(block: Block) -> list[int]:
    """Units by state, and last the parts that wait."""
    state = [0] * (STATES + 1)
    state[STATES] = int(block.waiting())
    pool = block.machines()
    if pool is not None:
        for member in pool.members():
            for unit in member.units:
                state[unit.state] += 1
    return state
