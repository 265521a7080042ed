"""Lines of waiting parts. Joining, leaving and reneging stay quick in a line of any length."""

from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.part import Part
from engine.kernel.tournament import Tournament


class WaitingLine:
    def __init__(self) -> None:
        self.size: i64 = 0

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

    def clear(self) -> None:
        raise NotImplementedError


@final
class Queue(WaitingLine):
    """First come, first served: a ring in which a part that leaves early leaves a gap."""

    def __init__(self) -> None:
        super().__init__()
        self._slots = vec[Part]()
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

    def put_first(self, part: Part) -> None:
        """Let a part change places with the first."""
        first = self.first()
        first.position, part.position = part.position, first.position
        self._slots[first.position & self._mask] = first
        self._slots[part.position & self._mask] = part

    def parts(self) -> list[Part]:
        found = []
        for position in range(self._head, self._tail):
            part = self._slots[position & self._mask]
            if part is not GAP:
                found.append(part)
        return found

    def clear(self) -> None:
        self._slots, self._mask = vec[Part](), -1
        self._head = self._tail = self.size = 0

    def _skip_gaps(self) -> None:
        while self._head < self._tail and self._slots[self._head & self._mask] is GAP:
            self._head += 1

    def _grow(self) -> None:
        """Close the gaps, in a ring with as many slots again to spare."""
        slots, mask, head, tail = self._slots, self._mask, self._head, self._tail
        length: i64 = 4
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
    """Lowest rank first, then first come."""

    def __init__(self) -> None:
        super().__init__()
        self._tournament: Final = Tournament()

    def push(self, part: Part) -> None:
        part.position = self._tournament.add(part, part.rank, part.ticket)
        self.size += 1

    def first(self) -> Part:
        return cast(Part, self._tournament.first())

    def pop(self) -> Part:
        part = self.first()
        self.remove(part)
        return part

    def remove(self, part: Part) -> None:
        self._tournament.remove(part.position)
        self.size -= 1

    def parts(self) -> list[Part]:
        return cast(list[Part], self._tournament.entries())

    def clear(self) -> None:
        self._tournament.clear()
        self.size = 0


def goes_before(part: Part, other: Part) -> bool:
    return part.rank < other.rank or (part.rank == other.rank and part.ticket < other.ticket)


GAP: Final = Part()
