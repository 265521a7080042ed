"""BUFFER, DELAY, RELEASE and DISPOSE."""

from typing import Final, final

from engine.kernel.blocks.base import Block, Holder
from engine.kernel.expressions.node import Expr, Gauge
from engine.kernel.fleets import Fleet
from engine.kernel.part import Part
from engine.kernel.pools import Pool
from engine.kernel.sheet import Sheet
from engine.kernel.space import Space
from engine.kernel.world import World
from engine.model import blocks as model


@final
class Buffer(Block, Gauge):
    """A part in it already queues for what follows, and keeps its place until that takes it.

    With no places, the part does the same from the machine that made it.
    """

    def __init__(self, spec: model.Buffer, world: World) -> None:
        super().__init__(spec.name, world)
        self.places: Final = Space(spec.name, spec.capacity, world.ledger)
        self.space = self.places

    def enter(self, part: Part) -> Block | None:
        if self.places.capacity > 0:
            if not self.places.enter(part):
                part.block = self
                return None
            return self._hold(part)
        part.buffered = True
        return self.next

    def placed(self, part: Part) -> None:
        following = self._hold(part)
        if following is not None:
            following.send(part)

    def _hold(self, part: Part) -> Block | None:
        part.accept()
        part.holder = self
        part.buffered = True
        if part.halts == 0:
            return self.next
        part.block = self
        part.work(0.0)  # a cobot is still putting it down
        return None

    def vacate(self, part: Part) -> None:
        self.places.free()

    def withdraw(self, part: Part) -> bool:
        self.places.withdraw(part)
        return True

    def buffers_in(self, space: Space) -> bool:
        return space is self.places

    def waiting(self) -> float:
        return self.places.content.value


@final
class Delay(Block):
    """Any number of parts wait side by side. A link with a delay is one too."""

    def __init__(self, name: str, duration: Expr, world: World) -> None:
        super().__init__(name, world)
        self._duration: Final = duration

    def enter(self, part: Part) -> Block | None:
        return self.pause(part, self._duration.value(part))


def delay(spec: model.Delay, world: World) -> Delay:
    return Delay(spec.name, world.duration_of(spec.name, spec.duration), world)


@final
class Release(Holder):
    """Accepts on arrival, so of several in a row only the last can block."""

    def __init__(self, spec: model.Release, world: World) -> None:
        super().__init__(spec.name, world)
        pool = world.pools[spec.resource]
        self._pool: Final = pool
        self._duration: Final = world.duration_of(spec.name, spec.duration)
        is_worker = isinstance(pool, Fleet) and pool.spec.kind == "worker"
        self._leaves = is_worker and spec.worker_when_blocked == "leaves"
        self.can_block = self.can_block and not self._leaves

    def enter(self, part: Part) -> Block | None:
        return self.pause(part, self._duration.value(part))

    def frees(self, pool: Pool) -> bool:
        return pool is self._pool

    def leave(self, part: Part) -> Block | None:
        self.check_held(part, self._pool)
        if self.can_block:
            self.offer(part, self.next)
            return None
        self.vacate(part)
        return self.next

    def vacate(self, part: Part) -> None:
        part.release(self._pool)

    def report(self, kpis: Sheet) -> None:
        if self.can_block or (self.name in self.world.plan.feeders and not self._leaves):
            self.report_blocking(self._pool, kpis)


@final
class Dispose(Block):
    def __init__(self, spec: model.Dispose, world: World) -> None:
        super().__init__(spec.name, world)
        self._duration: Final = world.duration_of(spec.name, spec.duration)
        self.takes_time = spec.duration != 0
        self._scrap = spec.scrap
        self._population: Final = world.population

    def enter(self, part: Part) -> Block | None:
        if self.takes_time:
            return self.pause(part, self._duration.value(part))
        part.accept()
        return self.leave(part) if part.halts == 0 else self.pause(part, 0.0)

    def leave(self, part: Part) -> Block | None:
        self._population.dispose(part, self._scrap)
        return None
