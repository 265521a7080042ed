"""A few events, by their `order` and then as they were added."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from engine.kernel.events import Event

DIGIT_BITS: Final = 4
DIGIT_MASK: Final = 0xF
CAPACITY: Final = 15  # so many digits fit into an i64
ALL_SLOTS: Final = 0xEDCBA9876543210


@final
class Lineup:
    """Each event has a slot, and a row of slots is the hex digits of a number, lowest first.

    A new event finds its place by counting those ahead of it. Unlike the search of a sorted list,
    that leaves the processor no branch to guess.
    """

    def __init__(self) -> None:
        self._row: i64 = 0  # in the order of their events
        self._unused: i64 = ALL_SLOTS
        self._orders = vec[float]()  # NaN in an unused slot, which is ahead of nothing
        self._events = vec[Event]()

    def add(self, event: Event) -> None:
        slot = self._unused & DIGIT_MASK
        self._unused >>= DIGIT_BITS
        if slot == len(self._events):
            self._add_slot(event)
        orders, order = self._orders, event.order
        ahead: i64 = 0
        for other in orders:
            ahead += i64(other <= order)
        orders[slot] = order
        self._events[slot] = event
        shift = DIGIT_BITS * ahead
        behind = self._row >> shift
        self._row += ((behind << DIGIT_BITS | slot) - behind) << shift

    def first(self) -> Event:
        slot = self._row & DIGIT_MASK
        return self._events[slot]

    def remove_first(self) -> None:
        self._remove_at(0)

    def remove(self, event: Event) -> None:
        shift: i64 = 0
        while self._events[self._row >> shift & DIGIT_MASK] is not event:
            shift += DIGIT_BITS
        self._remove_at(shift)

    def _remove_at(self, shift: i64) -> None:
        rest = self._row >> shift
        slot = rest & DIGIT_MASK
        self._row += ((rest >> DIGIT_BITS) - rest) << shift
        self._unused = self._unused << DIGIT_BITS | slot
        self._orders[slot] = math.nan

    def _add_slot(self, event: Event) -> None:
        self._orders = append(self._orders, math.nan)
        self._events = append(self._events, event)
