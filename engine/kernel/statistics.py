"""Running statistics of fixed size, and the ledger that restarts them when the warm-up ends."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.calendar import Calendar

# A bin spans 1.6%, so its middle is within 0.8% of anything in it. The last ends near 1e13.
BINS_PER_E: Final = 64.0
SHORTEST: Final = 1e-7
BINS: Final = 3000


def ratio(amount: float, whole: float) -> float:
    """NaN stands for a figure that is undefined."""
    return amount / whole if whole > 0 else math.nan


def percent(amount: float, whole: float) -> float:
    return 100 * amount / whole if whole > 0 else 0.0


class Statistic:
    def restart(self, now: float) -> None:
        raise NotImplementedError


@final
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


@final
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


@final
class Totals(Statistic):
    """A row of sums, such as the time spent in each state."""

    def __init__(self, size: i64) -> None:
        self.of = vec[float]([0.0] * size)

    def restart(self, now: float) -> None:
        self.of = vec[float]([0.0] * len(self.of))


@final
class Spread(Statistic):
    """Durations, with their deviation and a logarithmic histogram for percentiles."""

    def __init__(self) -> None:
        self.count = 0.0
        self.total = 0.0
        self.smallest = math.inf
        self.largest = 0.0
        self._first = 0.0  # squares are taken around it, or they would cancel
        self._squares = 0.0
        self._bins = vec[i64]()

    def add(self, value: float) -> None:
        if self.count == 0:
            self._first = value
            self._bins = vec[i64]([0] * BINS)
        self.count += 1
        self.total += value
        self._squares += (value - self._first) * (value - self._first)
        if value < self.smallest:
            self.smallest = value
        if value > self.largest:
            self.largest = value
        self._bins[_bin_of(value)] += 1

    def deviation(self) -> float:
        if self.count < 2:
            return math.nan
        shift = self.total - self.count * self._first
        return math.sqrt(max(0.0, self._squares - shift * shift / self.count) / (self.count - 1))

    def quantile(self, share: float) -> float:
        if self.count == 0:
            return math.nan
        position = share * (self.count - 1)
        rank = i64(position)
        below = self._nth(rank)
        return below + (position - float(rank)) * (self._nth(rank + 1) - below)

    def histogram(self) -> list[tuple[float, float, int]]:
        """The lower edge, upper edge and count of each bin that is in use."""
        bins = range(len(self._bins))
        return [(_edge(i), _edge(i + 1), int(self._bins[i])) for i in bins if self._bins[i] > 0]

    def restart(self, now: float) -> None:
        self.count = 0.0
        self.total = 0.0
        self.smallest = math.inf
        self.largest = 0.0
        self._squares = 0.0
        self._bins = vec[i64]()

    def _nth(self, rank: i64) -> float:
        """The value with `rank` smaller ones. The search starts at the top, near high quantiles."""
        larger = i64(self.count) - 1 - rank
        if larger <= 0:
            return self.largest
        index = _bin_of(self.largest)
        while self._bins[index] <= larger:
            larger -= self._bins[index]
            index -= 1
        middle = (_edge(index) + _edge(index + 1)) / 2
        return min(max(middle, self.smallest), self.largest)


def _bin_of(value: float) -> i64:
    if value <= SHORTEST:
        return 0
    index = i64(math.log(value * (1 / SHORTEST)) * BINS_PER_E)
    if index >= BINS:
        return BINS - 1
    return index


def _edge(index: i64) -> float:
    return 0.0 if index == 0 else SHORTEST * math.exp(float(index) / BINS_PER_E)


@final
class Ledger:
    """Hands out statistics, and knows the window that they cover."""

    def __init__(self, calendar: Calendar) -> None:
        self.calendar: Final = calendar
        self.start = 0.0
        self._statistics: list[Statistic] = []

    def level(self) -> Level:
        level = Level()
        self._statistics.append(level)
        return level

    def tally(self) -> Tally:
        tally = Tally()
        self._statistics.append(tally)
        return tally

    def stays(self) -> Stays:
        stays = Stays()
        self._statistics.append(stays)
        return stays

    def totals(self, size: i64) -> Totals:
        totals = Totals(size)
        self._statistics.append(totals)
        return totals

    def spread(self) -> Spread:
        spread = Spread()
        self._statistics.append(spread)
        return spread

    def length(self) -> float:
        return self.calendar.now - self.start

    def average(self, level: Level) -> float:
        return ratio(level.area(self.calendar.now), self.length())

    def restart(self) -> None:
        self.start = self.calendar.now
        for statistic in self._statistics:
            statistic.restart(self.start)
