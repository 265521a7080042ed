"""The momentary bottleneck: of the stations that are active, the one that has been so longest.

This is Roser's active-period method. Queue lengths would blame whatever stands behind a backlog.
"""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.statistics import Ledger


@final
class Bottleneck:
    """Keeps stations, numbered from 1, in a ring ordered by the start of their active periods.

    A period survives a gap of no duration. So one that ends keeps its place in the ring, and a
    new leader is chosen only once the clock has moved on.
    """

    def __init__(self, stations: i64, ledger: Ledger) -> None:
        size = stations + 1  # 0 marks the ring's ends, and leads while no station is active
        self.calendar: Final = ledger.calendar
        self.time_led: Final = ledger.totals(size)
        self._ended = vec[float]([-1.0] * size)  # infinite while active
        self._before = vec[i64]([i for i in range(size)])  # noqa: C416
        self._after = vec[i64]([i for i in range(size)])  # noqa: C416
        self._leader: i64 = 0
        self._since = 0.0
        self._in_doubt = True

    def start(self, station: i64) -> None:
        now = self.calendar.now
        if self._in_doubt and now > self._since:
            self._choose()
        if self._ended[station] != now:
            self._unlink(station)
            last = self._before[0]
            self._before[station] = last
            self._after[station] = 0
            self._after[last] = station
            self._before[0] = station
        self._ended[station] = math.inf
        if self._leader == 0:
            self.catch_up()

    def end(self, station: i64) -> None:
        now = self.calendar.now
        if self._in_doubt and now > self._since:
            self._choose()
        self._ended[station] = now
        if station == self._leader:
            self.catch_up()

    def catch_up(self) -> None:
        """Credit the leader up to now, and leave open who leads from here."""
        now = self.calendar.now
        if self._in_doubt and now > self._since:
            self._choose()
        self.time_led.of[self._leader] += now - self._since
        self._since = now
        self._in_doubt = True

    def _choose(self) -> None:
        first = self._after[0]
        while first != 0 and self._ended[first] != math.inf:
            self._unlink(first)
            first = self._after[0]
        self._leader = first
        self._in_doubt = False

    def _unlink(self, station: i64) -> None:
        before = self._before[station]
        after = self._after[station]
        self._after[before] = after
        self._before[after] = before
        self._before[station] = station
        self._after[station] = station
