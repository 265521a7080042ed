"""A short cut through PROCESS for the commonest station: one whose machines serve it alone.

It takes the steps of `Process`, `Lane` and `Resource` without the calls between them, which are
most of their cost, and leaves the same state behind. So whatever is unusual about a job can fall
back on those classes, and the tests require the same figures with and without it.
"""

from __future__ import annotations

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
from engine.kernel.resources import Resource
from engine.kernel.units import STARVED, Unit
from engine.kernel.world import World
from engine.model import blocks as model


@final
class Machine(Unit):
    """Its own timer ends the job, so the part learns of its machine only if it has to."""

    station: PlainProcess

    def fire(self) -> None:
        self.station.finish(self)


@final
class PlainProcess(Process):
    _queue: Queue
    _next_job: Task

    def __init__(
        self, spec: model.Process, duration: Expr, resource: Resource, world: World
    ) -> None:
        super().__init__(spec, duration, world)
        self._resource: Final = resource
        self._buffer: Buffer | None = None  # right after it
        self._following: PlainProcess | None = None  # right after that

    def start(self) -> None:
        super().start()
        self._queue = self.lane.queue
        self._next_job = NextJob(self)
        for machine in self._resource.units:
            assert isinstance(machine, Machine)
            machine.station, machine.pool, machine.lane = self, self._resource, self.lane
        buffer = self.next
        if isinstance(buffer, Buffer) and buffer.places.capacity and not self.world.plan.reserves:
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
        if self._resource.free == 0 or self._resource.wanted == 0:
            self._resource.fire()  # something else came first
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
        machine = self._resource.occupy(part)
        duration = self.duration.value(part)
        if self.changeover is not None and self.changeover.is_due(part):
            part.hold(machine)
            part.step = SETUP
            part.service = duration
            part.work(self.changeover.begin(part))
        elif part.units is None and (part.fragile == 0 or machine.outlasts(duration)):
            self.calendar.after(duration, machine)
        else:
            part.hold(machine)
            part.step = SERVICE
            part.work(duration)

    def finish(self, machine: Unit) -> None:
        part = machine.part
        buffer = self._buffer
        if buffer is not None and buffer.places.has_room():
            buffer.places.take()
            is_wanted = self._let_go(machine, part)
            part.holder = buffer
            part.buffered = True
            following = self._following
            if following is not None:
                following._request(part)
            else:
                buffer.next.send(part)
        elif self.can_block:
            part.hold(machine)
            self.offer(part, self.next)
            return
        else:
            is_wanted = self._let_go(machine, part)
            self.next.send(part)
        if is_wanted:
            self.take_next_job()

    def vacate(self, part: Part) -> None:
        machine = part.unit_of(self._resource)
        assert machine is not None
        part.drop(machine)
        if self._let_go(machine, part):
            self.calendar.soon(self._next_job)

    def _let_go(self, machine: Unit, part: Part) -> bool:
        """Whether the machine is free, and a job is there for the station to give it."""
        self.count_out(part)
        if machine.stops > 0 or self._resource.follows_jobs:
            self._resource.take_back(machine)
            return False
        self._resource.vacate(machine, part)
        self._resource.stack(machine)
        if self._resource.wanted > 0:
            return True
        self._resource.turn(machine, STARVED)
        return False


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
    resource = world.pools[world.plan.plain[spec.name]]
    assert isinstance(resource, Resource)
    return PlainProcess(spec, duration, resource, world)
