"""The requests of one block for one resource or set.

A resource has one queue for all blocks. It is kept as a lane per block, since the requests of a
block share their priority and quantity: only the heads of the lanes are ever compared.
"""

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64

from engine.kernel.deadlock import Obstacle, Wait
from engine.kernel.part import Part
from engine.kernel.pools import Pool
from engine.kernel.queues import Queue, RankedQueue, WaitingLine, goes_before
from engine.kernel.resources import Resource

if TYPE_CHECKING:
    from engine.kernel.blocks.base import Block


class Lane:
    def __init__(self, block: Block, pool: Pool, quantity: i64, priority: i64) -> None:
        self.block: Final = block
        self.world: Final = block.world
        self.calendar: Final = block.calendar
        self.pool: Final = pool
        self._queued: Final = pool.queued
        self._rank: Final = pool.rank
        self.quantity = quantity
        self.priority = priority
        self.is_for_set = not isinstance(pool, Resource)
        self.weight = 1.0 if self.is_for_set else float(quantity)  # in the queue's figures
        self.reranks = pool.reranks
        self.preempts = False
        is_sorted = pool.rank is not None and not pool.reranks
        self.queue: Final[WaitingLine] = RankedQueue() if is_sorted else Queue()

    def open(self) -> None:
        """Make the lane known to all who can serve it."""
        for pool in [self.pool, *self.pool.members] if self.is_for_set else [self.pool]:
            pool.lanes.append(self)
            pool.is_used = True

    def request(self, part: Part) -> bool:
        """Call the block's `granted`, now if possible; say whether the part has to wait."""
        self.stamp(part)
        resource = self.pool.offer(self)
        if resource is None and self.preempts:
            resource = self.block.preempt(part)
        if resource is None:
            self.join(part)
            return True
        self.grant(part, resource)
        return False

    def stamp(self, part: Part) -> None:
        part.ticket = self.world.next_ticket()
        part.since = self.calendar.now
        part.rank = 0.0 if self._rank is None else self._rank.value(part)

    def join(self, part: Part) -> None:
        self.queue.push(part)
        self.pool.wanted += 1
        self._queued.add(self.calendar.now, self.weight * part.presence)
        self.pool.wake()

    def leave(self, part: Part) -> None:
        """Withdraw a request, which may let those behind it through."""
        self.queue.remove(part)
        self._count_out(part)
        self.pool.wake()

    def serve(self, resource: Resource) -> None:
        part = self.queue.pop()
        self._count_out(part)
        self.grant(part, resource)

    def _count_out(self, part: Part) -> None:
        self.pool.wanted -= 1
        self._queued.add(self.calendar.now, -self.weight * part.presence)

    def grant(self, part: Part, resource: Resource) -> None:
        self.pool.waits.add((self.calendar.now - part.since) * part.presence, self.weight)
        self.block.granted(part, self, resource)

    def seize(self, part: Part, resource: Resource) -> None:
        """For the block to call once it has taken the part off its last machine."""
        resource.give(part, self)
        if self.quantity > 1:
            resource.give_more(part, self)
        if self.is_for_set:
            self.pool.seized.add(self.calendar.now, float(self.quantity))
            self.pool.seizes += 1

    def goes_before(self, other: Lane) -> bool:
        if self.priority != other.priority:
            return self.priority < other.priority
        return goes_before(self.queue.first(), other.queue.first())

    def rerank(self) -> None:
        """Ranks that change need no sorting: only the best is brought to the front."""
        assert self._rank is not None and isinstance(self.queue, Queue)
        best = self.queue.first()
        for part in self.queue.parts():
            part.rank = self._rank.value(part)
            if goes_before(part, best):
                best = part
        self.queue.put_first(best)

    def wait(self) -> Wait | None:
        """What keeps the waiting parts from being served."""
        if self.queue.size == 0:
            return None
        obstacles = [self.obstacle(member) for member in self.pool.members]
        need = f"{self.pool.name} at {self.block.name}"
        return Wait(self.queue.parts(), need, [found for found in obstacles if found is not None])

    def obstacle(self, resource: Resource) -> Obstacle | None:
        """The holders that must move for a resource to serve this lane; None if it never can."""
        quantity = self.quantity
        if quantity > resource.most_rostered:
            return None
        if not resource.reranks:
            first = resource.first_lane()
            if first is not None and not first.is_for_set and not first.queue.first().is_set():
                quantity = max(quantity, first.quantity)  # it cannot be overtaken
        holders = [unit.part for unit in resource.units if unit.held]
        return Obstacle(holders, quantity - (resource.most_rostered - len(holders)))
