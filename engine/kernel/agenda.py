"""The events that are set, by their `order` and then as they were added."""

from typing import Final, final

from mypy_extensions import i64

from engine.kernel.events import UNSET, Event
from engine.kernel.lineup import CAPACITY, Lineup
from engine.kernel.tournament import Tournament

FEW: Final = 9  # well below the lineup's capacity, so that the events seldom move


@final
class Agenda:
    """They stand in a lineup, and move to a tournament for as long as they are too many."""

    def __init__(self) -> None:
        self.size: i64 = 0
        self._is_long = False
        self._lineup: Final = Lineup()
        self._tournament: Final = Tournament()
        self._tickets: i64 = 0

    def first(self) -> Event:
        return self._tournament.first() if self._is_long else self._lineup.first()

    def add(self, event: Event, order: float) -> None:
        if self.size == CAPACITY and not self._is_long:
            self._become_long()
        event.order = order
        self.size += 1
        if self._is_long:
            self._enter(event)
        else:
            self._lineup.add(event)

    def remove_first(self, event: Event) -> None:
        """For the event that `first` has just given."""
        if self._is_long:
            self.remove(event)
        else:
            self._lineup.remove_first()
            event.order = UNSET
            self.size -= 1

    def remove(self, event: Event) -> None:
        event.order = UNSET
        self.size -= 1
        if not self._is_long:
            self._lineup.remove(event)
            return
        self._tournament.remove(event.slot)
        if self.size == FEW:
            self._become_short()

    def _become_long(self) -> None:
        self._is_long = True
        for _event in range(self.size):
            self._enter(self._lineup.first())
            self._lineup.remove_first()

    def _become_short(self) -> None:
        self._is_long = False
        for _event in range(self.size):
            event = self._tournament.first()
            self._tournament.remove(event.slot)
            self._lineup.add(event)

    def _enter(self, event: Event) -> None:
        self._tickets += 1
        event.slot = self._tournament.add(event, event.order, self._tickets)
