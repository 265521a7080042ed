"""CREATE: the ways in which parts come."""

import math
from collections.abc import Iterator
from typing import Final, final

from mypy_extensions import i64

from engine.kernel.blocks.base import Block
from engine.kernel.calendar import ROUNDING
from engine.kernel.events import Starter
from engine.kernel.part import Part
from engine.kernel.world import World
from engine.model import blocks as model


class Source(Block, Starter):
    def __init__(self, spec: model.Create, world: World) -> None:
        super().__init__(spec.name, world)
        self.population: Final = world.population
        self.start_time = spec.start_time
        self.is_endless = spec.max_arrivals == 0
        self._arrivals: i64 = spec.max_arrivals or -1  # never reaches 0 from below
        self.arrivals_left: i64 = 0
        self._kind: Final = world.population.type_named(spec.part_type)
        self._sequence = world.scope.text(spec.sequence or "")
        self._itinerary: Final = None if spec.sequence is None else world.itinerary()

    def rewind(self) -> None:
        self.arrivals_left = self._arrivals

    def start(self) -> None:
        self.calendar.at(self.start_time, self)

    def make(self) -> Part:
        part = self.population.make(self._kind)
        if self._itinerary is not None:
            self._itinerary.begin(part, self._sequence)
        return part


@final
class SaturatedSource(Source):
    """Always offers a part, which comes to exist only when the line accepts it."""

    def fire(self) -> None:
        part = self.make()
        part.holder = self
        part.buffered = True
        self.next.send(part)

    def make_before(self, offered: Part) -> Part:
        """A part for a station to start on at once, which lets the offer stand."""
        part = self.make()
        part.id, offered.id = offered.id, part.id
        self.population.admit(part)
        return part

    def vacate(self, part: Part) -> None:
        self.population.admit(part)
        self.arrivals_left -= 1
        if self.arrivals_left != 0:
            self.calendar.soon(self)


class TimedSource(Source):
    """The parts of one arrival proceed one at a time, each seeing what the one before did."""

    def __init__(self, spec: model.Create, world: World) -> None:
        super().__init__(spec, world)
        self._per_arrival: i64 = spec.parts_per_arrival
        self._made: i64 = 0  # of the arrival under way
        self._loses = spec.when_full == "lose"
        self._offered: Part | None = None

    def rewind(self) -> None:
        super().rewind()
        self._made, self._offered = 0, None

    def plan_next(self) -> None:
        raise NotImplementedError

    def arrive_after(self, gap: float) -> None:
        if self._loses:
            self.calendar.last_after(gap, self)  # a place that frees at that instant is found free
        else:
            self.calendar.after(gap, self)

    def arrive_at(self, time: float) -> None:
        if self._loses:
            self.arrive_after(max(0.0, time - self.calendar.now))
        else:
            self.calendar.at(time, self)

    def fire(self) -> None:
        refused = self._offered
        if refused is not None:
            self._lose(refused)
        if self._made < self._per_arrival:
            self._made += 1
            self.emit()
            if self._made < self._per_arrival or self._offered is not None:
                self.calendar.soon(self)
                return
        self._made = 0
        self.arrivals_left -= 1
        if self.arrivals_left != 0:
            self.plan_next()

    def emit(self) -> None:
        part = self.make()
        self.population.admit(part)
        if self._loses:
            part.holder = self
            self._offered = part
        self.next.send(part)

    def vacate(self, part: Part) -> None:
        self._offered = None

    def _lose(self, part: Part) -> None:
        is_lost = part.block.withdraw(part)
        part.accept()
        if is_lost:
            part.lost = True
            self.population.dispose(part, False)


@final
class GapSource(TimedSource):
    def __init__(self, spec: model.Create, world: World) -> None:
        super().__init__(spec, world)
        self._gap: Final = world.scope.time(
            spec.interarrival or 0.0, f"blocks.{spec.name}.interarrival"
        )
        self._is_simple = self.is_endless and spec.parts_per_arrival == 1 and not self._loses

    def fire(self) -> None:
        if self._is_simple:
            self.emit()
            self.calendar.after(self._gap.value(self.world.nobody), self)
        else:
            super().fire()

    def plan_next(self) -> None:
        self.arrive_after(self._gap.value(self.world.nobody))


@final
class ListSource(TimedSource):
    def __init__(self, spec: model.Create, world: World) -> None:
        super().__init__(spec, world)
        self._times = sorted(spec.times or [], reverse=True)
        self._to_come: list[float] = []

    def start(self) -> None:
        self._to_come = self._times.copy()
        self.plan_next()

    def plan_next(self) -> None:
        if self._to_come:
            self.arrive_at(self._to_come.pop())


@final
class ScheduleSource(TimedSource):
    """Poisson arrivals. As they have no memory, a gap may start again where the rate changes."""

    _steps: Iterator[tuple[float, float]]
    _next_rate: float

    def __init__(self, spec: model.Create, world: World) -> None:
        super().__init__(spec, world)
        self._gaps = world.scope.time("EXPO(1)", f"blocks.{spec.name}.schedule")
        self._schedule = spec.schedule or ""
        self._rate = self._changes_at = 0.0
        self._arriving = False

    def start(self) -> None:
        self._steps = self.world.plan.steps(self._schedule)
        self._changes_at, self._next_rate, self._arriving = 0.0, next(self._steps)[1], False
        super().start()

    def fire(self) -> None:
        if self._arriving:
            super().fire()
        else:
            self.plan_next()

    def plan_next(self) -> None:
        now = self.calendar.now
        while self._changes_at <= now * ROUNDING:
            self._rate = self._next_rate
            self._changes_at, self._next_rate = next(self._steps, (math.inf, 0.0))
        gap = self._gaps.value(self.world.nobody) / self._rate if self._rate > 0 else math.inf
        self._arriving = now + gap < self._changes_at
        if self._arriving:
            self.arrive_after(gap)
        elif self._changes_at < math.inf:
            self.calendar.at(self._changes_at, self)


def create(spec: model.Create, world: World) -> Source:
    if spec.saturated:
        return SaturatedSource(spec, world)
    if spec.schedule is not None:
        return ScheduleSource(spec, world)
    return GapSource(spec, world) if spec.times is None else ListSource(spec, world)
