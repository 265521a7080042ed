"""The distribution of durations, in fixed space."""

import math
from typing import Final, final

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.statistics import Statistic

# A bin's number is a float's exponent and the six bits after it. So a bin is at most 1.6% wide,
# and its middle within 0.8% of anything in it.
BINS_PER_OCTAVE: Final = 64
DROPPED_BITS: Final = 52 - 6
LOWEST_OCTAVE: Final = -20
FIRST_BIN: Final = (1023 + LOWEST_OCTAVE) * BINS_PER_OCTAVE
BINS: Final = 60 * BINS_PER_OCTAVE  # up to 1e12
BATCH: Final = 512


@final
class Spread(Statistic):
    """Extremes, deviation and a histogram for percentiles. Call `sort_in` before reading them.

    Values are sorted in by the batch: NumPy can show their bits, which spares a logarithm each.
    """

    def __init__(self) -> None:
        self.count = 0.0
        self.total = 0.0
        self.smallest = math.inf
        self.largest = 0.0
        self._first = 0.0  # squares are taken around it, or they would cancel
        self._squares = 0.0
        self._bins = vec[i64]()
        self._batch: Final = vec[float]([0.0] * BATCH)
        self._batched: i64 = 0

    def add(self, value: float) -> None:
        slot = self._batched
        self._batch[slot] = value
        self._batched = slot + 1
        if slot + 1 == BATCH:
            self.sort_in()

    def sort_in(self) -> None:
        size, values = self._batched, self._batch
        if size == 0:
            return
        if self.count == 0:
            self._first = values[0]
            self._bins = vec[i64]([0] * BINS)
        bits, bins = vec[i64](np.frombuffer(memoryview(values), np.int64, size)), self._bins
        first, total, squares = self._first, self.total, self._squares
        smallest, largest = self.smallest, self.largest
        for slot in range(size):
            value = values[slot]
            total += value
            squares += (value - first) * (value - first)
            smallest = value if value < smallest else smallest
            largest = value if value > largest else largest
            bins[_bin_of(bits[slot])] += 1
        self.total, self._squares, self.smallest, self.largest = total, squares, smallest, largest
        self.count += float(size)
        self._batched = 0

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

    def histogram(self) -> tuple[list[float], list[int]]:
        """The edges and counts of the bins, from the first to the last that is in use."""
        counts = [int(count) for count in self._bins]
        used = [index for index, count in enumerate(counts) if count > 0]
        if not used:
            return [], []
        bins = range(used[0], used[-1] + 1)
        return [_edge(i) for i in [*bins, used[-1] + 1]], [counts[i] for i in bins]

    def restart(self, now: float) -> None:
        self.count = 0.0
        self.total = 0.0
        self.smallest = math.inf
        self.largest = 0.0
        self._squares = 0.0
        self._bins = vec[i64]()
        self._batched = 0

    def _nth(self, rank: i64) -> float:
        """The value with `rank` smaller ones. The search starts at the top, near high quantiles."""
        larger = i64(self.count) - 1 - rank
        if larger <= 0:
            return self.largest
        octaves = i64(math.frexp(self.largest)[1]) - LOWEST_OCTAVE
        index = _within_bins(octaves * BINS_PER_OCTAVE)
        while self._bins[index] <= larger:
            larger -= self._bins[index]
            index -= 1
        middle = (_edge(index) + _edge(index + 1)) / 2
        return min(max(middle, self.smallest), self.largest)


def _bin_of(bits: i64) -> i64:
    return _within_bins((bits >> DROPPED_BITS) - FIRST_BIN)


def _within_bins(index: i64) -> i64:
    if index >= BINS:
        return BINS - 1
    if index < 0:
        return 0
    return index


def _edge(index: i64) -> float:
    if index == 0:
        return 0.0
    fraction = 1 + float(index % BINS_PER_OCTAVE) / BINS_PER_OCTAVE
    return math.ldexp(fraction, index // BINS_PER_OCTAVE + LOWEST_OCTAVE)
