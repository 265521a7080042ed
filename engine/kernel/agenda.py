"""A priority queue of times, each with a key that breaks ties."""

import math
from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

SHORT: Final = 32  # up to so many entries, a sorted list is quicker than a heap


@final
class Agenda:
    """A list with the first entry last, until it outgrows that and becomes a binary heap.

    Entries start at slot 1. Infinite times in slot 0, and beyond a heap's end, spare range checks.
    """

    def __init__(self) -> None:
        self.size: i64 = 0
        self._times = vec[float]([math.inf] * (SHORT + 3))
        self._keys = vec[i64]([0] * (SHORT + 3))
        self._is_heap = False
        self._root_is_vacant = False  # most often the next entry to be added can take its slot

    def first_time(self) -> float:
        if not self._is_heap:
            return self._times[self.size]
        if self._root_is_vacant:
            self._fill_root()
        return self._times[1]

    def first_key(self) -> i64:
        """Call `first_time` before this."""
        return self._keys[1] if self._is_heap else self._keys[self.size]

    def remove_first(self) -> None:
        self.size -= 1
        self._root_is_vacant = self._is_heap

    def add(self, time: float, key: i64) -> None:
        self.size += 1
        if not self._is_heap:
            self._insert(time, key)
        elif self._root_is_vacant:
            self._sink(time, key)
        else:
            self._push(time, key)

    def _insert(self, time: float, key: i64) -> None:
        times = self._times
        keys = self._keys
        slot = self.size
        while slot > 1:
            other = times[slot - 1]
            if other >= time and (other > time or keys[slot - 1] > key):
                break
            times[slot] = other
            keys[slot] = keys[slot - 1]
            slot -= 1
        times[slot] = time
        keys[slot] = key
        if self.size > SHORT:
            self._become_heap()

    def _become_heap(self) -> None:
        """A list in rising order is a heap."""
        self._is_heap = True
        for slot in range(1, self.size // 2 + 1):
            mirror = self.size + 1 - slot
            self._times[slot], self._times[mirror] = self._times[mirror], self._times[slot]
            self._keys[slot], self._keys[mirror] = self._keys[mirror], self._keys[slot]

    def _push(self, time: float, key: i64) -> None:
        slot = self.size
        if slot + 2 > len(self._times):
            self._times = extend(self._times, [math.inf] * SHORT)
            self._keys = extend(self._keys, [0] * SHORT)
        while slot > 1:
            parent = slot >> 1
            other = self._times[parent]
            if other <= time and (other < time or self._keys[parent] < key):
                break
            self._times[slot] = other
            self._keys[slot] = self._keys[parent]
            slot = parent
        self._times[slot] = time
        self._keys[slot] = key

    def _fill_root(self) -> None:
        last = self.size + 1
        time = self._times[last]
        self._times[last] = math.inf
        self._root_is_vacant = False
        if last > 1:
            self._sink(time, self._keys[last])

    def _sink(self, time: float, key: i64) -> None:
        """Put an entry in place of the root."""
        self._root_is_vacant = False
        times = self._times
        keys = self._keys
        size = self.size
        slot: i64 = 1
        child: i64 = 2
        while child <= size:
            left = times[child]
            right = times[child + 1]
            if left != right:
                child += i64(right < left)  # not a branch: the processor cannot guess it
            elif child < size and keys[child + 1] < keys[child]:
                child += 1
            other = times[child]
            if time <= other and (time < other or key < keys[child]):
                break
            times[slot] = other
            keys[slot] = keys[child]
            slot = child
            child = 2 * slot
        times[slot] = time
        keys[slot] = key
