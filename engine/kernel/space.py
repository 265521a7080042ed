"""A limited number of places: a BUFFER, or the queue of a station."""

from typing import Final, final

from mypy_extensions import i64

from engine.kernel.deadlock import Obstacle, Wait
from engine.kernel.events import Task
from engine.kernel.part import Part
from engine.kernel.queues import Queue
from engine.kernel.sheet import Sheet
from engine.kernel.statistics import Ledger, Statistic, ratio


@final
class Space(Task, Statistic):
    """Places go first come, first served, which makes blocked machines first blocked, first in."""

    def __init__(self, name: str, capacity: i64, ledger: Ledger) -> None:
        self.capacity = float(capacity)
        self.calendar: Final = ledger.calendar
        self.content: Final = ledger.level()
        self._waiting: Final = Queue()
        self._entries = 0.0
        self._time_full = 0.0
        self.name = name
        self.ledger: Final = ledger
        ledger.keep(self)

    def _has_room(self) -> bool:
        return self.content.value < self.capacity and self._waiting.size == 0

    def request(self, part: Part) -> bool:
        """Give the part a place now, or else later through its block's `placed`."""
        if self._has_room():
            self._take()
            return True
        part.since = self.calendar.now
        self._waiting.push(part)
        return False

    def withdraw(self, part: Part) -> None:
        self._waiting.remove(part)

    def enter(self, part: Part) -> bool:
        """Like `request`, for a part that may have reserved its place."""
        if len(part.reservations) > 0 and self in part.reservations:
            part.reservations = tuple([kept for kept in part.reservations if kept is not self])
            return True
        return self.request(part)

    def free(self) -> None:
        now = self.calendar.now
        was_full = float(i64(self.content.value >= self.capacity))  # spares a branch
        self._time_full += was_full * (now - self.content.since)
        if self._waiting.size > 0:
            self.calendar.soon(self)
        self.content.add(now, -1.0)

    def fire(self) -> None:
        while self._waiting.size > 0 and self.content.value < self.capacity:
            part = self._waiting.pop()
            self._take()
            part.block.placed(part)

    def _take(self) -> None:
        self.content.add(self.calendar.now, 1.0)
        self._entries += 1

    def wait(self, parts: list[Part]) -> Wait | None:
        """What keeps the waiting parts out, given all parts that hold something."""
        if self._waiting.size == 0 or self.content.value < self.capacity:
            return None
        inside = [part for part in parts if self._holds(part)]
        return Wait(self._waiting.parts(), f"a place in {self.name}", [Obstacle(inside, 1)])

    def _holds(self, part: Part) -> bool:
        holder = part.holder
        in_buffer = holder is not None and holder.buffers_in(self)
        return in_buffer or part.place is self or self in part.reservations

    def restart(self, now: float) -> None:
        self._entries = 0.0
        self._time_full = 0.0

    def rewind(self) -> None:
        self.restart(0.0)
        self._waiting.clear()

    def report(self, kpis: Sheet) -> None:
        full = self._time_full
        if self.content.value == self.capacity:
            full += self.calendar.now - self.content.since
        kpis.row("buffer", self.name)
        kpis.put("Capacity", self.capacity)
        kpis.put("Avg Content", self.ledger.average(self.content))
        kpis.put("Max Content", self.content.peak())
        kpis.put("Entered", self._entries)
        kpis.put("Time Full %", 100 * ratio(full, self.ledger.length()))
