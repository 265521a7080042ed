"""A priority queue for many entries, any of which can leave early."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from engine.kernel.events import Event

# A key breaks ties by an entry's ticket, and its low bits give the entry's slot.
SLOT_BITS: Final = 24
SLOT_MASK: Final = (1 << SLOT_BITS) - 1
NO_KEY: Final = 1 << 62


@final
class Tournament:
    """Entries are the leaves of a binary tree, in which each node holds the first of its two.

    A change replays the matches on the way from one leaf to the root. That way is known in
    advance, unlike in a heap, so the processor has no branch to guess and no load to wait for.
    """

    def __init__(self) -> None:
        self._leaves: i64 = 1  # a power of two; the root is node 1
        self._ranks = vec[float]([math.inf] * 2)
        self._keys = vec[i64]([NO_KEY] * 2)
        self._entries = vec[Event]()
        self._unused = vec[i64]()  # a stack of slots
        self._unused_count: i64 = 0
        self._left: i64 = -1  # a slot whose matches can wait: most often the next entry takes it

    def clear(self) -> None:
        self._leaves = 1
        self._ranks, self._keys = vec[float]([math.inf] * 2), vec[i64]([NO_KEY] * 2)
        self._entries, self._unused = vec[Event](), vec[i64]()
        self._unused_count, self._left = 0, -1

    def add(self, entry: Event, rank: float, ticket: i64) -> i64:
        """Returns the entry's slot. The lowest rank comes first, then the lowest ticket."""
        slot = self._left
        if slot < 0:
            slot = self._unused_slot(entry)
        self._left = -1
        self._entries[slot] = entry
        self._replay(slot, rank, ticket << SLOT_BITS | slot)
        return slot

    def remove(self, slot: i64) -> None:
        self._settle()
        self._left = slot

    def first(self) -> Event:
        self._settle()
        slot = self._keys[1] & SLOT_MASK
        return self._entries[slot]

    def entries(self) -> list[Event]:
        self._settle()
        slots = range(len(self._entries))
        return [self._entries[slot] for slot in slots if self._keys[self._leaves + slot] != NO_KEY]

    def _settle(self) -> None:
        slot = self._left
        if slot >= 0:
            self._left = -1
            self._unused[self._unused_count] = slot
            self._unused_count += 1
            self._replay(slot, math.inf, NO_KEY)

    def _unused_slot(self, entry: Event) -> i64:
        if self._unused_count == 0:
            return self._new_slot(entry)
        self._unused_count -= 1
        return self._unused[self._unused_count]

    def _new_slot(self, entry: Event) -> i64:
        slot = len(self._entries)
        if slot == self._leaves:
            self._double()
        self._entries = append(self._entries, entry)
        self._unused = append(self._unused, 0)
        return slot

    def _double(self) -> None:
        """The tree becomes the left half of a new one."""
        ranks = vec[float]([math.inf] * (4 * self._leaves))
        keys = vec[i64]([NO_KEY] * (4 * self._leaves))
        ranks[1], keys[1] = self._ranks[1], self._keys[1]
        width: i64 = 1
        while width <= self._leaves:
            for node in range(width, 2 * width):
                ranks[node + width], keys[node + width] = self._ranks[node], self._keys[node]
            width *= 2
        self._leaves, self._ranks, self._keys = width, ranks, keys

    def _replay(self, slot: i64, rank: float, key: i64) -> None:
        ranks, keys = self._ranks, self._keys
        assert len(ranks) == len(keys)  # so the compiler checks each index once
        node = self._leaves + slot
        while node > 1:
            ranks[node] = rank
            keys[node] = key
            other_rank, other_key = ranks[node ^ 1], keys[node ^ 1]
            if other_rank != rank:
                key += (other_key - key) * i64(other_rank < rank)  # not a branch
            elif other_key < key:
                key = other_key
            rank = min(rank, other_rank)
            node >>= 1
        ranks[1] = rank
        keys[1] = key
