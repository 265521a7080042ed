"""A short cut through PROCESS for the commonest station: one machine that it has to itself.

It takes the steps of `Process`, `Lane` and `Resource` without the calls between them, which are
most of their cost, and leaves the same state behind. So whatever is unusual about a job can fall
back on those classes, and the tests require the same figures with and without it.
"""

from typing import Final, final

from engine.kernel.blocks.base import Block
from engine.kernel.blocks.process import Process
from engine.kernel.blocks.queueing import QUEUED, SERVICE, SETUP
from engine.kernel.blocks.simple import Buffer
from engine.kernel.calendar import Task
from engine.kernel.expressions.node import Expr
from engine.kernel.lanes import Lane
from engine.kernel.part import Part
from engine.kernel.queues import Queue
from engine.kernel.resources import STARVED, Resource
from engine.kernel.world import World
from engine.model import blocks as model


@final
class PlainProcess(Process):
    """The block's own timer ends the job. The part learns of its machine only if it has to."""

    _queue: Queue
    _next_job: Task

    def __init__(
        self, spec: model.Process, duration: Expr, resource: Resource, world: World
    ) -> None:
        super().__init__(spec, duration, world)
        self._resource: Final = resource
        self._machine: Final = resource.units[0]
        self._buffer: Buffer | None = None  # right after it
        self._following: PlainProcess | None = None  # right after that

    def start(self) -> None:
        super().start()
        self._queue = self.lane.queue
        self._next_job = NextJob(self)
        self._machine.pool = self._resource
        self._machine.lane = self.lane
        buffer = self.next
        if (
            isinstance(buffer, Buffer)
            and buffer.places.capacity > 0
            and not self.world.plan.reserves
        ):
            self._buffer = buffer
            if isinstance(buffer.next, PlainProcess):
                self._following = buffer.next

    def enter(self, part: Part) -> Block | None:
        if part.units is not None:
            self.check_not_held(part, self._resource)
        if not part.buffered:
            self.take_in(part)
            self.waiting_inside += 1
        self._request(part)
        return None

    def _request(self, part: Part) -> None:
        now = self.calendar.now
        part.block = self
        part.step = QUEUED
        part.since = now
        if self._resource.free > 0 and self._resource.wanted == 0:
            self._resource.waits.count += 1
            self._begin(part)
        else:
            self._queue.push(part)
            self._resource.wanted += 1
            self._resource.queued.add(now, part.presence)

    def take_next_job(self) -> None:
        if self._resource.free == 0:
            return
        if self._resource.wanted == 0:
            self._resource.turn(self._machine, STARVED)
            return
        now = self.calendar.now
        part = self._queue.pop()
        self._resource.wanted -= 1
        self._resource.queued.add(now, -part.presence)
        self._resource.waits.add((now - part.since) * part.presence, 1.0)
        self._begin(part)

    def granted(self, part: Part, lane: Lane, resource: Resource) -> None:
        self._begin(part)

    def _begin(self, part: Part) -> None:
        if part.buffered:
            self.take_in(part)
        else:
            self.waiting_inside -= 1
        part.lost = False
        self._resource.occupy(self._machine, part)
        duration = self.duration.value(part)
        changeover = self.changeover
        if changeover is not None and changeover.is_due(part):
            part.hold(self._machine)
            part.step = SETUP
            part.service = duration
            part.work(changeover.begin(part))
        elif part.units is None and (part.fragile == 0 or self._machine.outlasts(duration)):
            self.calendar.after(duration, self)
        else:
            part.hold(self._machine)
            part.step = SERVICE
            part.work(duration)

    def fire(self) -> None:
        part = self._machine.part
        buffer = self._buffer
        if buffer is not None and buffer.places.has_room():
            buffer.places.take()
            self._let_go(part)
            part.holder = buffer
            part.buffered = True
            following = self._following
            if following is not None:
                following._request(part)
            else:
                buffer.next.send(part)
        elif self.can_block:
            part.hold(self._machine)
            self.offer(part, self.next)
            return
        else:
            self._let_go(part)
            self.next.send(part)
        self.take_next_job()

    def vacate(self, part: Part) -> None:
        part.drop(self._machine)
        self._let_go(part)
        self.calendar.soon(self._next_job)

    def _let_go(self, part: Part) -> None:
        self.count_out(part)
        if self._machine.stops > 0 or self._resource.keeps_books:
            self._resource.take_back(self._machine)
        else:
            self._resource.vacate(self._machine, part)
            self._resource.free = 1


@final
class NextJob(Task):
    def __init__(self, station: PlainProcess) -> None:
        self._station: Final = station

    def fire(self) -> None:
        self._station.take_next_job()


def process(spec: model.Process, world: World) -> Process:
    duration = world.scope.time(spec.duration, f"blocks.{spec.name}.duration")
    if spec.name not in world.plan.plain:
        return Process(spec, duration, world)
    resource = world.pools[spec.machine or ""]
    assert isinstance(resource, Resource)
    return PlainProcess(spec, duration, resource, world)
