"""Watches a replication instant by instant, from outside: a run that is not traced pays nothing."""

from typing import NamedTuple, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.blocks.base import Block
from engine.kernel.replication import Replication
from engine.kernel.units import BLOCKED, DOWN, OFF_SHIFT, STARVED, WORKING, Unit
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


@final
class Watch:
    """One block's state, as it was last recorded."""

    def __init__(self, block: Block) -> None:
        pool = block.machines()
        members = [] if pool is None else pool.members
        self._block = block
        self._units = vec[Unit]([unit for member in members for unit in member.units])
        self._states = vec[i64]([STARVED] * len(self._units))
        self._waiting = 0.0 if block.space is None and pool is None else -1.0  # -1: show at once

    def has_changed(self) -> bool:
        waiting = self._block.waiting()
        changed = waiting != self._waiting
        self._waiting = waiting
        for index in range(len(self._units)):
            if self._states[index] != self._units[index].state:
                self._states[index] = self._units[index].state
                changed = True
        return changed

    def row(self, time: float) -> TraceRow:
        states = list(self._states)
        counts = [states.count(state) for state in (WORKING, BLOCKED, STARVED, DOWN, OFF_SHIFT)]
        return TraceRow(time, self._block.name, int(self._waiting), *counts)


def trace(replication: Replication, until: float, max_rows: int) -> list[TraceRow]:
    """Stops with the instant in which it reaches `max_rows`."""
    calendar = replication.world.calendar
    watches = [Watch(block) for block in replication.world.blocks.values()]
    rows: list[TraceRow] = []
    time = 0.0
    while time <= until and len(rows) < max_rows:
        try:
            replication.advance(time)
        except RunError:
            until = time  # the rows so far show how it came about
        rows.extend([watch.row(time) for watch in watches if watch.has_changed()])
        if calendar.is_empty() or time == until:
            break
        time = calendar.next_time()
    return rows
