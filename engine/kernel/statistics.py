"""Running statistics of fixed size, and the ledger that restarts them when the warm-up ends."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr, trait

from engine.kernel.calendar import Calendar


def ratio(amount: float, whole: float) -> float:
    """NaN stands for a figure that is undefined."""
    return amount / whole if whole > 0 else math.nan


def percent(amount: float, whole: float) -> float:
    return 100 * amount / whole if whole > 0 else 0.0


@trait
@mypyc_attr(acyclic=True)  # smaller, and no work for the garbage collector
class Statistic:
    """Something that starts counting again when the warm-up ends, and with each replication."""

    def restart(self, now: float) -> None:
        raise NotImplementedError

    def rewind(self) -> None:
        """For a new replication, also forget the state that outlasts a warm-up."""
        self.restart(0.0)


@final
@mypyc_attr(acyclic=True)
class Level(Statistic):
    """A quantity that changes in steps, such as a buffer's content."""

    def __init__(self) -> None:
        self.value = 0.0
        self.since = 0.0
        self._area = 0.0
        self._peak = 0.0

    def add(self, now: float, change: float) -> None:
        value = self.value
        if value > self._peak and now > self.since:  # a peak of no duration does not count
            self._peak = value
        self._area += value * (now - self.since)
        self.since = now
        self.value = value + change

    def area(self, now: float) -> float:
        return self._area + self.value * (now - self.since)

    def peak(self) -> float:
        return max(self._peak, self.value)

    def restart(self, now: float) -> None:
        self.since = now
        self._area = 0.0
        self._peak = 0.0

    def rewind(self) -> None:
        self.value = 0.0
        self.restart(0.0)


@final
@mypyc_attr(acyclic=True)
class Tally(Statistic):
    """Observations, such as waits."""

    def __init__(self) -> None:
        self.count = 0.0
        self.total = 0.0
        self.largest = 0.0

    def add(self, value: float, weight: float = 1.0) -> None:
        self.count += weight
        self.total += value * weight
        if value > self.largest:
            self.largest = value

    def mean(self) -> float:
        return ratio(self.total, self.count)

    def restart(self, now: float) -> None:
        self.count = 0.0
        self.total = 0.0
        self.largest = 0.0


@final
@mypyc_attr(acyclic=True)
class Stays(Statistic):
    """Parts that come and go. Their time average follows from when they did, which is cheap."""

    def __init__(self) -> None:
        self.present = 0.0
        self.count = 0.0  # of those that went, like the next
        self.total = 0.0
        self._area = 0.0  # but for `present` times now

    def come(self, now: float) -> None:
        self.present += 1
        self._area -= now

    def drop(self, now: float) -> None:
        self.present -= 1
        self._area += now

    def go(self, now: float, came: float) -> None:
        self.drop(now)
        self.count += 1
        self.total += now - came

    def area(self, now: float) -> float:
        return self._area + self.present * now

    def restart(self, now: float) -> None:
        self.count = 0.0
        self.total = 0.0
        self._area = -self.present * now

    def rewind(self) -> None:
        self.present = 0.0
        self.restart(0.0)


@final
@mypyc_attr(acyclic=True)
class Totals(Statistic):
    """A row of sums, such as the crossings of each segment."""

    def __init__(self, size: i64) -> None:
        self.of: Final = vec[float]([0.0] * size)

    def restart(self, now: float) -> None:
        for index in range(len(self.of)):
            self.of[index] = 0.0


@final
@mypyc_attr(acyclic=True)
class ByState(Statistic):
    """A sum for each of the states 0 to 4. Unlike `Totals`, it adds without counting references."""

    def __init__(self) -> None:
        self._0 = self._1 = self._2 = self._3 = self._4 = 0.0

    def add(self, state: i64, amount: float) -> None:
        if state == 0:
            self._0 += amount
        elif state == 1:
            self._1 += amount
        elif state == 2:
            self._2 += amount
        elif state == 3:
            self._3 += amount
        else:
            self._4 += amount

    def of(self, state: i64) -> float:
        if state < 2:
            return self._0 if state == 0 else self._1
        if state < 4:
            return self._2 if state == 2 else self._3
        return self._4

    def restart(self, now: float) -> None:
        self._0 = self._1 = self._2 = self._3 = self._4 = 0.0


@final
class Ledger:
    """Hands out statistics, and knows the window that they cover."""

    def __init__(self, calendar: Calendar) -> None:
        self.calendar: Final = calendar
        self.start = 0.0
        self._statistics = vec[Statistic]()

    def level(self) -> Level:
        level = Level()
        self.keep(level)
        return level

    def tally(self) -> Tally:
        tally = Tally()
        self.keep(tally)
        return tally

    def stays(self) -> Stays:
        stays = Stays()
        self.keep(stays)
        return stays

    def totals(self, size: i64) -> Totals:
        totals = Totals(size)
        self.keep(totals)
        return totals

    def by_state(self) -> ByState:
        sums = ByState()
        self.keep(sums)
        return sums

    def keep(self, statistic: Statistic) -> None:
        self._statistics = append(self._statistics, statistic)

    def length(self) -> float:
        return self.calendar.now - self.start

    def average(self, level: Level) -> float:
        return ratio(level.area(self.calendar.now), self.length())

    def restart(self) -> None:
        self.start = self.calendar.now
        for statistic in self._statistics:
            statistic.restart(self.start)

    def rewind(self) -> None:
        self.start = 0.0
        for statistic in self._statistics:
            statistic.rewind()
