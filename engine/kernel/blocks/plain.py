"""A short cut through PROCESS for the commonest station: one whose machines serve it alone.

It takes the steps of `Process`, `Lane` and `Resource` without the calls between them, which are
most of their cost. Whatever is unusual about a job falls back on those classes, and the tests
require the same figures with and without the short cut.
"""

from typing import Final, final

from mypy_extensions import i64

from engine.kernel.blocks.base import Block
from engine.kernel.blocks.process import Process
from engine.kernel.blocks.queueing import SERVICE, SETUP
from engine.kernel.blocks.simple import Buffer, Dispose
from engine.kernel.blocks.sources import SaturatedSource
from engine.kernel.expressions.node import Expr
from engine.kernel.lanes import Lane
from engine.kernel.part import Part
from engine.kernel.queues import Queue
from engine.kernel.resources import Resource
from engine.kernel.space import Space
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
    """Where no deadlock needs to be traced, it also deals with its neighbours directly.

    A BUFFER that only leads from one such station to the next is then the second one's `inlet`:
    its content is that station's queue, and no part needs it as a holder.
    """

    _queue: Queue
    _inlet: Space
    _following: PlainProcess

    def __init__(
        self, spec: model.Process, duration: Expr, resource: Resource, world: World
    ) -> None:
        super().__init__(spec, duration, world)
        self._resource: Final = resource
        # Repeated from the base classes, so that what a job reads lies together in the cache.
        self._calendar: Final = self.calendar
        self._stays: Final = self.stays
        # Flags, as testing them is cheaper than testing for None.
        self._has_inlet = False
        self._has_following = False
        self._has_supply = False
        self._has_exit = False
        self._supply: SaturatedSource
        self._exit: Dispose

    def connect(self) -> None:
        super().connect()
        assert isinstance(self.lane.queue, Queue)
        self._queue = self.lane.queue
        for machine in self._resource.units:
            assert isinstance(machine, Machine)
            machine.station, machine.pool, machine.lane = self, self._resource, self.lane

    def meet_neighbours(self) -> None:
        only_from, ahead = self.world.plan.only_from, self.next
        source = self.world.blocks.get(only_from.get(self.name, ""))
        if isinstance(source, SaturatedSource) and source.next is self and source.is_endless:
            self._supply, self._has_supply = source, True
        if isinstance(ahead, Dispose) and not ahead.takes_time:
            self._exit, self._has_exit = ahead, True
        if isinstance(ahead, Buffer) and ahead.places.capacity > 0 and ahead.name in only_from:
            following = ahead.next
            if isinstance(following, PlainProcess) and following.name in only_from:
                self._following, self._has_following = following, True
                following._inlet, following._has_inlet = ahead.places, True
                following._resource.queued = ahead.places.content  # its lane's count goes unread

    def enter(self, part: Part) -> Block | None:
        if part.units is not None:
            self.check_not_held(part, self._resource)
        part.block = self
        if not part.buffered:
            self.take_in(part)
            self.waiting_inside += 1
        if self._request(part) and not self._has_inlet:
            self._resource.queued.add(self._calendar.now, part.presence)
        return None

    def _request(self, part: Part) -> bool:
        """Whether the part has to wait."""
        if self._resource.free > 0 and self._resource.wanted == 0:
            self._resource.waits.count += 1
            self._begin(part, self._resource.unstack())
            return False
        part.since = self._calendar.now
        self._queue.push(part)
        self._resource.wanted += 1
        return True

    def fire(self) -> None:
        """Give a machine that was put back among the free ones its next job."""
        if self._resource.free > 0 and self._resource.wanted > 0:
            self._go_on(self._resource.unstack())
        else:
            self._resource.fire()  # something else came first

    def _go_on(self, machine: Unit) -> None:
        if self._has_supply:
            self._resource.waits.count += 1
            self._work_on(self._supply.make_before(self._queue.first()), machine, True)
            return
        now = self._calendar.now
        part = self._queue.pop()
        self._resource.wanted -= 1
        self._resource.waits.add((now - part.since) * part.presence, 1.0)
        if not self._has_inlet:
            self._resource.queued.add(now, -part.presence)
        self._begin(part, machine)

    def granted(self, part: Part, lane: Lane, resource: Resource) -> None:
        self._begin(part, resource.unstack())

    def _begin(self, part: Part, machine: Unit) -> None:
        comes_in = True
        if part.buffered:
            part.accept()
        elif self._has_inlet:
            self._inlet.free()
        else:
            self.waiting_inside -= 1
            comes_in = False
        self._work_on(part, machine, comes_in)

    def _work_on(self, part: Part, machine: Unit, comes_in: bool) -> None:
        if comes_in:
            part.accepted = self._calendar.now
            self._stays.come(self._calendar.now)
        part.lost = False
        self._resource.occupy(machine, part)
        duration = self.duration.value(part)
        if self.changeover is not None and self.changeover.is_due(part):
            part.service = duration
            self._fall_back(part, machine, SETUP, self.changeover.begin(part))
        elif part.units is None and (part.fragile == 0 or machine.outlasts(duration)):
            self._calendar.after(duration, machine)
        else:
            self._fall_back(part, machine, SERVICE, duration)

    def _fall_back(self, part: Part, machine: Unit, step: i64, duration: float) -> None:
        part.hold(machine)
        part.block = self
        part.step = step
        part.work(duration)

    def finish(self, machine: Unit) -> None:
        part = machine.part
        if self._has_following:
            following = self._following
            if not following._inlet.request(part):
                part.block = following
                part.hold(machine)
                part.set_blocked(self)
                return
            is_wanted = self._let_go(part, machine)
            following._request(part)
        elif self._has_exit:
            is_wanted = self._let_go(part, machine)
            self._exit.leave(part)
        else:
            self._send_on(part, machine)
            return
        if is_wanted:
            self._go_on(machine)

    def _send_on(self, part: Part, machine: Unit) -> None:
        """Other blocks may look at the machine, or come back to it, so it must be seen as free."""
        if self.can_block:
            part.hold(machine)
            self.offer(part, self.next)
        elif self._let_go(part, machine):
            self._resource.stack(machine)
            self.next.send(part)
            self.fire()
        else:
            self.next.send(part)

    def placed(self, part: Part) -> None:
        """A place of the inlet has come free for a part that blocks the station before."""
        station, machine = part.blocked_at, part.units
        assert isinstance(station, PlainProcess) and machine is not None
        part.units = None
        part.set_blocked(None)
        if len(station._resource.units) > 1:
            station._free(part, machine)  # the others may be about to come free too
            self._request(part)
            return
        is_wanted = station._let_go(part, machine)
        self._request(part)
        if is_wanted:
            station._go_on(machine)

    def vacate(self, part: Part) -> None:
        machine = part.unit_of(self._resource)
        assert machine is not None
        part.drop(machine)
        self._free(part, machine)

    def _free(self, part: Part, machine: Unit) -> None:
        if self._let_go(part, machine):
            self._resource.stack(machine)
            self._calendar.soon(self)

    def _let_go(self, part: Part, machine: Unit) -> bool:
        """Whether a job waits for the machine. If so, the caller must start it or stack it."""
        self._stays.go(self._calendar.now, part.accepted)
        if machine.stops > 0 or self._resource.follows_jobs:
            self._resource.take_back(machine)
            return False
        self._resource.vacate(machine, part)
        if self._resource.wanted > 0:
            return True
        self._resource.stack(machine)
        self._resource.turn(machine, STARVED)
        return False


def process(spec: model.Process, world: World) -> Process:
    duration = world.duration_of(spec.name, spec.duration)
    if spec.name not in world.plan.plain:
        return Process(spec, duration, world)
    resource = world.pools[world.plan.plain[spec.name]]
    assert isinstance(resource, Resource)
    return PlainProcess(spec, duration, resource, world)
