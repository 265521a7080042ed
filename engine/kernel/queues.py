"""Lines of waiting parts. Joining, leaving and reneging cost the same in a line of any length."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from engine.kernel.part import Part


class WaitingLine:
    def __init__(self) -> None:
        self.size: i64 = 0
        self._slots = vec[Part]()

    def push(self, part: Part) -> None:
        raise NotImplementedError

    def first(self) -> Part:
        raise NotImplementedError

    def pop(self) -> Part:
        raise NotImplementedError

    def remove(self, part: Part) -> None:
        raise NotImplementedError

    def parts(self) -> list[Part]:
        raise NotImplementedError


@final
class Queue(WaitingLine):
    """First come, first served: a ring in which a part that leaves early leaves a gap."""

    def __init__(self) -> None:
        super().__init__()
        self._mask: i64 = -1  # the ring's length, a power of two, less one
        self._head: i64 = 0
        self._tail: i64 = 0

    def push(self, part: Part) -> None:
        if self._tail - self._head > self._mask:
            self._grow()
        position = self._tail
        slot = position & self._mask
        part.position = position
        self._slots[slot] = part
        self._tail = position + 1
        self.size += 1

    def first(self) -> Part:
        return self._slots[self._head & self._mask]

    def pop(self) -> Part:
        slot = self._head & self._mask
        part = self._slots[slot]
        self._head += 1
        self.size -= 1
        if self._tail - self._head != self.size:
            self._skip_gaps()
        return part

    def remove(self, part: Part) -> None:
        self._slots[part.position & self._mask] = GAP
        self.size -= 1
        self._skip_gaps()

    def parts(self) -> list[Part]:
        slots, mask = self._slots, self._mask
        return [
            slots[i & mask] for i in range(self._head, self._tail) if slots[i & mask] is not GAP
        ]

    def _skip_gaps(self) -> None:
        while self._head < self._tail and self._slots[self._head & self._mask] is GAP:
            self._head += 1

    def _grow(self) -> None:
        """Close the gaps, in a ring with as many slots again to spare."""
        slots, mask, head, tail = self._slots, self._mask, self._head, self._tail
        length: i64 = 8
        while length < 2 * self.size:
            length *= 2
        self._slots = vec[Part]([GAP] * length)
        self._mask = length - 1
        self._head = 0
        self._tail = 0
        self.size = 0
        for position in range(head, tail):
            if slots[position & mask] is not GAP:
                self.push(slots[position & mask])


@final
class RankedQueue(WaitingLine):
    """Lowest rank first, then first come: a binary heap."""

    def push(self, part: Part) -> None:
        if self.size == len(self._slots):
            self._slots = append(self._slots, part)
        self.size += 1
        self._place(part, self.size - 1)

    def first(self) -> Part:
        return self._slots[0]

    def pop(self) -> Part:
        part = self._slots[0]
        self.remove(part)
        return part

    def remove(self, part: Part) -> None:
        self.size -= 1
        if part.position < self.size:
            self._place(self._slots[self.size], part.position)

    def parts(self) -> list[Part]:
        return [self._slots[i] for i in range(self.size)]

    def _place(self, part: Part, slot: i64) -> None:
        """Move a part from a vacant slot up or down to where it belongs."""
        while slot > 0 and goes_before(part, self._slots[(slot - 1) >> 1]):
            self._put(self._slots[(slot - 1) >> 1], slot)
            slot = (slot - 1) >> 1
        child = 2 * slot + 1
        while child < self.size:
            if child + 1 < self.size and goes_before(self._slots[child + 1], self._slots[child]):
                child += 1
            if not goes_before(self._slots[child], part):
                break
            self._put(self._slots[child], slot)
            slot = child
            child = 2 * slot + 1
        self._put(part, slot)

    def _put(self, part: Part, slot: i64) -> None:
        self._slots[slot] = part
        part.position = slot


def goes_before(part: Part, other: Part) -> bool:
    return part.rank < other.rank or (part.rank == other.rank and part.ticket < other.ticket)


GAP: Final = Part()
