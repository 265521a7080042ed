"""The momentary bottleneck: of the stations that are active, the one that has been so longest.

This is Roser's active-period method. Queue lengths would blame whatever stands behind a backlog.
"""

import math
from typing import Final, final

from mypy_extensions import i64

from engine.kernel.statistics import Ledger


@final
class Period:
    """A station's latest active period, in a ring that is ordered by their starts."""

    before: Period
    after: Period

    def __init__(self, ledger: Ledger) -> None:
        self.active = False
        self.station: i64 = 0  # its place in the model, from 1; 0 for a resource that is none
        self.began = -1.0
        self.ended = -1.0
        self.in_ring = False
        self.time_led: Final = ledger.tally()

    def rewind(self) -> None:
        self.active = self.in_ring = False
        self.began = self.ended = -1.0


@final
class Bottleneck:
    """A period survives a gap of no duration.

    So one that ends keeps its place in the ring, and a new leader is chosen only once the clock
    has moved on.
    """

    def __init__(self, ledger: Ledger) -> None:
        nobody = Period(ledger)  # marks the ring's ends, and leads while no station is active
        nobody.active = True
        nobody.began = math.nan  # so it ties with none
        self._nobody: Final = nobody
        self._calendar: Final = ledger.calendar
        self._leader = nobody
        self._since = 0.0
        self._in_doubt = True
        self._stations: i64 = 0

    def rewind(self) -> None:
        self._leader = self._nobody.before = self._nobody.after = self._nobody
        self._since, self._in_doubt = 0.0, True

    def admit(self, period: Period) -> None:
        """Enter a station, in the model's order."""
        if period.station == 0:
            self._stations += 1
            period.station = self._stations

    def switch(self, period: Period) -> None:
        """Start or end a period."""
        now = self._calendar.now
        if self._in_doubt and now > self._since:
            self._choose()
        if period.active:
            period.ended = now
        elif period.ended != now:
            period.began = now
            self._move_to_end(period)
        period.active = not period.active
        if self._leader is period or self._leader is self._nobody:
            self.catch_up()

    def catch_up(self) -> None:
        """Credit the leader up to now, and leave open who leads from here."""
        now = self._calendar.now
        if self._in_doubt and now > self._since:
            self._choose()
        self._leader.time_led.total += now - self._since
        self._since = now
        self._in_doubt = True

    def _choose(self) -> None:
        self._in_doubt = False
        if self._leader.active and self._leader is not self._nobody:
            return
        first = self._nobody.after
        while not first.active:
            first.in_ring = False
            first = first.after
        first.before = self._nobody
        self._nobody.after = first
        self._leader = first
        if first.after.began == first.began:
            self._break_tie(first)

    def _break_tie(self, period: Period) -> None:
        """Stations start together when one unblocks those before it, so the last one leads."""
        while period.began == self._leader.began:
            if period.active and period.station > self._leader.station:
                self._leader = period
            period = period.after

    def _move_to_end(self, period: Period) -> None:
        if period.in_ring:
            period.before.after = period.after
            period.after.before = period.before
        period.in_ring = True
        period.before = self._nobody.before
        period.after = self._nobody
        period.before.after = period
        self._nobody.before = period
