"""One run of a wired model: its window, and its checks on the way."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Final, final

from mypy_extensions import i64

from engine.kernel.blocks.base import endless_loop
from engine.kernel.deadlock import check_for_knot, check_for_standstill
from engine.kernel.figures import figures
from engine.kernel.resources import Resource
from engine.kernel.world import World
from engine.limits import MAX_EVENTS_AT_ONCE
from engine.problems import RunError, run_error

# Steps between two looks at Ctrl-C, limits and deadlocks: a few milliseconds.
SLICE: Final = 100_000


@final
class Replication:
    """It takes the world over from any earlier one."""

    def __init__(
        self,
        world: World,
        seed: int,
        number: int,
        run_length: float | None,
        pulse: Callable[[], None],
    ) -> None:
        world.rewind()
        world.scope.start(seed, number, run_length or 0.0)
        for starter in world.starters:
            starter.start()
        self._fixed_costs = [(name, cost.value(world.nobody)) for name, cost in world.fixed_costs]
        self.world = world
        self._calendar = world.calendar
        self._resources = [pool for pool in world.pools.values() if isinstance(pool, Resource)]
        self._label = f"seed {seed}, replication {number}"
        self._pulse = pulse
        self._steps_unchecked: i64 = 0
        self._growth = math.nan

    def measure(self, run_length: float | None, warmup: float) -> list[float]:
        """Run to the end, which is the last event if the model empties first."""
        if warmup > 0:
            if not self.advance(warmup):
                message = f"nothing is left to happen, before the warm-up ends at {warmup:g}."
                raise self._timed(run_error("E_EMPTY_WINDOW", "", message, "Shorten the warm-up."))
            self.restart()
        if run_length is None:
            self.advance(math.inf)
        else:
            half = (run_length - warmup) / 2
            if self.advance(warmup + half):
                first = self.world.population.wip.area(self._calendar.now)
                if self.advance(run_length):
                    second = self.world.population.wip.area(run_length) - first
                    self._growth = (second - first) / half / half
        self._look_for_deadlock()
        return self.kpis()

    def advance(self, until: float) -> bool:
        """Run up to a time; False if no event is left, and the clock stays at the last one."""
        calendar = self._calendar
        steps_at_once: i64 = 0
        before = calendar.now
        while not self._run_slice(until):
            self._pulse()
            steps_at_once = steps_at_once + SLICE if calendar.now == before else 0
            before = calendar.now
            if steps_at_once >= MAX_EVENTS_AT_ONCE:
                raise self._timed(endless_loop(""))
            self._steps_unchecked += SLICE
            if self._steps_unchecked > 100 * (
                len(self.world.population.parts) + len(self.world.blocks)
            ):
                self._look_for_deadlock()
        if calendar.is_empty():
            self._look_for_deadlock()
            check_for_standstill(self.world.population.parts, calendar.now, self._label)
            return calendar.now >= until
        calendar.now = until
        return True

    def _run_slice(self, until: float) -> bool:
        try:
            return self._calendar.run(until, SLICE)
        except RunError as error:
            raise self._timed(error) from None

    def _timed(self, error: RunError) -> RunError:
        problem = error.problems[0]
        message = f"At time {self._calendar.now:.6g}: {problem.message}"
        return RunError(replace(problem, message=message))

    def restart(self) -> None:
        """End the warm-up: statistics start again, while parts, queues and variables stay."""
        self._catch_up()
        self.world.population.restart()
        self.world.ledger.restart()

    def _catch_up(self) -> None:
        for resource in self._resources:
            resource.catch_up()
        self.world.plan.roads.credit_trips(self.world.crossings)
        self.world.bottleneck.catch_up()
        self.world.population.catch_up()

    def _look_for_deadlock(self) -> None:
        self._steps_unchecked = 0
        world = self.world
        if world.plan.always_drains:
            return
        holding = [part for part in world.population.parts if part.holds_anything()]
        waits = [wait for block in world.blocks.values() for wait in block.waits(holding)]
        for pool in world.pools.values():
            waits.extend([lane.wait() for lane in pool.lanes if lane.pool is pool])
        check_for_knot([wait for wait in waits if wait is not None], holding, self._label)

    def kpis(self) -> list[float]:
        self._catch_up()
        return figures(self.world, self._growth, self._fixed_costs)
