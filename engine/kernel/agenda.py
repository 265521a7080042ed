"""The events that are set, by their `order` and then as they were added."""

import math
from typing import Final, final

from mypy_extensions import i64

from engine.kernel.events import UNSET, Event
from engine.kernel.tournament import Tournament

SHORT: Final = 28  # up to so many events, a sorted list is quicker than a tournament


@final
class Agenda:
    """A list that is linked through its events, until it outgrows that."""

    def __init__(self) -> None:
        end = Event()  # of the list, both before the first event and after the last
        end.order = math.nan  # so no event sorts after it, and it is never due
        end.later = end
        self.size: i64 = 0
        self._end: Final = end
        self._is_long = False
        self._tournament: Final = Tournament()
        self._tickets: i64 = 0

    def clear(self) -> None:
        for event in self._tournament.entries():
            event.order = UNSET
        self._tournament.clear()
        self._is_long = False
        while self._end.later is not self._end:
            self.remove_first(self._end.later)
        self.size = self._tickets = 0

    def first(self) -> Event:
        if self._is_long and self.size > 0:
            return self._tournament.first()
        return self._end.later

    def add(self, event: Event, order: float) -> None:
        event.order = order
        self.size += 1
        if self._is_long:
            self._enter(event)
            return
        before = self._end
        while before.later.order <= order:
            before = before.later
        event.later = before.later
        before.later = event
        if self.size > SHORT:
            self._become_long()

    def remove_first(self, event: Event) -> None:
        """For the event that `first` has just given."""
        self._unlink(event, self._end)

    def remove(self, event: Event) -> None:
        before = self._end
        while not self._is_long and before.later is not event:
            before = before.later
        self._unlink(event, before)

    def _unlink(self, event: Event, before: Event) -> None:
        event.order = UNSET
        self.size -= 1
        if self._is_long:
            self._tournament.remove(event.slot)
        else:
            before.later = event.later

    def _become_long(self) -> None:
        self._is_long = True
        while self._end.later is not self._end:
            self._enter(self._end.later)
            self._end.later = self._end.later.later

    def _enter(self, event: Event) -> None:
        self._tickets += 1
        event.slot = self._tournament.add(event, event.order, self._tickets)
