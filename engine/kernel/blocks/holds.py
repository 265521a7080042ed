"""HOLD and SIGNAL."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from engine.kernel.blocks.base import Block
from engine.kernel.events import Watcher
from engine.kernel.expressions.node import Gauge
from engine.kernel.part import Part, ticket_of
from engine.kernel.queues import Queue
from engine.kernel.world import World
from engine.model import blocks as model
from engine.model.expressions import reads


class Hold(Block, Gauge):
    """Keeps parts until a SIGNAL with its `signal` frees them."""

    def __init__(self, spec: model.Hold, world: World) -> None:
        super().__init__(spec.name, world)
        self.signal = spec.signal
        self.queue: Final = Queue()
        self.store: Final = world.store(f"{spec.name}_hold")

    def rewind(self) -> None:
        self.queue.clear()

    def enter(self, part: Part) -> Block | None:
        part.block = self
        part.ticket = self.world.next_ticket()
        self.store.put(part)
        self.queue.push(part)
        return None

    def let_out(self, part: Part) -> None:
        self.calendar.cancel(part)
        self.queue.remove(part)
        self.store.take(part)

    def withdraw(self, part: Part) -> bool:
        self.calendar.cancel(part)
        self.queue.remove(part)
        self.store.drop(part)
        return True

    def waiting(self) -> float:
        return self.store.waiting()


@final
class ConditionHold(Hold):
    """Tests its parts again whenever an event has changed what the condition reads.

    A condition on the clock or on chance can change by itself, so each part's timer scans too.
    """

    def __init__(self, spec: model.Hold, until: float | str, world: World) -> None:
        super().__init__(spec, world)
        read = reads(until, world.model)
        self._until = world.scope.expression(until, f"blocks.{spec.name}.until")
        self._scan = spec.scan_interval if read.clock or read.random else math.inf
        self._same_for_all = not read.attributes and not read.random and not read.clock
        self._inputs = Inputs(world)
        self._read = read
        self._stale = False

    def connect(self) -> None:
        world, read = self.world, self._read
        variables = world.model.variables if read.any_state else read.variables
        gauges = world.scope.gauges if read.any_state else read.gauges
        self._inputs.watch(list(variables), list(gauges))
        self.calendar.watchers = append(self.calendar.watchers, Retest(self))

    def rewind(self) -> None:
        super().rewind()
        self._inputs.forget()
        self._stale = False

    def enter(self, part: Part) -> Block | None:
        passes = self._until.holds(part)
        super().enter(part)
        if passes:
            self.let_out(part)
            return self.next
        self._stale = self._inputs.changed() or self._stale
        self._scan_later(part)
        return None

    def retest(self) -> bool:
        """Oldest first; each crosses the transparent blocks ahead before the next is tested."""
        if self.queue.size == 0 or not (self._inputs.changed() or self._stale):
            return False
        self._stale = False
        if self._same_for_all:
            while self.queue.size > 0 and self._test(self.queue.first()):
                pass
        else:
            for part in self.queue.parts():
                self._test(part)
        return True

    def wake(self, part: Part) -> None:
        self._test(part)

    def _test(self, part: Part) -> bool:
        if not self._until.holds(part):
            self._scan_later(part)
            return False
        self.let_out(part)
        self.next.send(part)
        return True

    def _scan_later(self, part: Part) -> None:
        if self._scan < math.inf:
            self.calendar.cancel(part)
            self.calendar.after(self._scan, part)


@final
class Retest(Watcher):
    def __init__(self, hold: ConditionHold) -> None:
        self._hold = hold

    def react(self) -> bool:
        return self._hold.retest()


@final
class Inputs:
    """The variables and gauges that a condition reads, as they were when last looked at."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._variables = vec[i64]()
        self._gauges: list[Gauge] = []
        self._seen = vec[float]()
        self._next: i64 = 0
        self._differs = False

    def watch(self, variables: list[str], gauges: list[str]) -> None:
        self._variables = vec[i64]([self._world.scope.variable(name) for name in variables])
        self._gauges = [self._world.scope.gauges[name] for name in gauges]

    def forget(self) -> None:
        self._seen = vec[float]([math.nan] * (len(self._variables) + 4 * len(self._gauges)))

    def changed(self) -> bool:
        self._next = 0
        self._differs = False
        for index in self._variables:
            self._see(self._world.scope.variables[index])
        for gauge in self._gauges:
            self._see(gauge.waiting())
            self._see(gauge.in_use())
            self._see(gauge.on_duty())
            self._see(gauge.idle())
        return self._differs

    def _see(self, value: float) -> None:
        if self._seen[self._next] != value:
            self._seen[self._next] = value
            self._differs = True
        self._next += 1


def hold(spec: model.Hold, world: World) -> Hold:
    return Hold(spec, world) if spec.until is None else ConditionHold(spec, spec.until, world)


@final
class Signal(Block):
    """Frees all who are waiting then. A signal is not remembered."""

    def __init__(self, spec: model.Signal, world: World) -> None:
        super().__init__(spec.name, world)
        self._signal = spec.signal
        self._duration: Final = world.duration_of(spec.name, spec.duration)
        self._holds: list[Hold] = []

    def connect(self) -> None:
        holds = [block for block in self.world.blocks.values() if isinstance(block, Hold)]
        self._holds = [each for each in holds if each.signal == self._signal]

    def enter(self, part: Part) -> Block | None:
        return self.pause(part, self._duration.value(part))

    def leave(self, part: Part) -> Block | None:
        waiting = [each for held in self._holds for each in held.queue.parts()]
        for each in sorted(waiting, key=ticket_of) if len(self._holds) > 1 else waiting:
            held = each.block
            assert isinstance(held, Hold)
            held.let_out(each)
            held.next.send_soon(each)
        return self.next
