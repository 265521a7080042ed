"""PROCESS, MOTION and SEIZE: the back half of a station, from the grant to the hand-over."""

from typing import Final

from engine.kernel.blocks.base import Block
from engine.kernel.blocks.changeover import changeover_for
from engine.kernel.blocks.queueing import (
    ARRIVING,
    AWAITING_WORKER,
    QUEUED,
    RESERVING,
    SERVICE,
    SETUP,
    Queueing,
)
from engine.kernel.expressions.node import Expr
from engine.kernel.fleets import Call
from engine.kernel.lanes import Lane
from engine.kernel.motion import MeasuredCycle
from engine.kernel.movers import HANDLING, TRAVEL_EMPTY
from engine.kernel.part import Part
from engine.kernel.pools import Pool
from engine.kernel.resources import Resource
from engine.kernel.sheet import Sheet
from engine.kernel.space import Space
from engine.kernel.units import Unit
from engine.kernel.world import World
from engine.model import blocks as model


class Process(Queueing):
    """Reserve a place ahead, fetch the worker, set up, serve, hand over; each only if asked for."""

    def __init__(self, spec: model.Queueing, duration: Expr, world: World) -> None:
        super().__init__(spec, world)
        work = spec if isinstance(spec, model.Work) else None
        releases = spec.releases
        keeps_all = not releases and spec.seizes
        stays = work is not None and work.worker_when_blocked == "stays"
        has_worker = spec.worker_fleet is not None
        self._cycle: Final = duration if isinstance(duration, MeasuredCycle) else None
        self._released: Final = self.machine if releases else None
        self._worker_leaves = has_worker and not keeps_all and not stays
        self._worker_stays = has_worker and not keeps_all and stays
        self.can_block = self.can_block and (self._released is not None or self._worker_stays)
        self._has_setups = work is not None and (work.setup, work.setup_cost) != (None, None)
        self._on_preempt = "resume" if work is None else work.on_preempt
        self._preempts = work is not None and work.preempt
        self._preempted: Final = world.ledger.tally()
        self._ahead: Space | None = None
        self._worker: Call | None = None
        # Last, so that they lie next to the fields of `PlainProcess` in the cache.
        self.changeover: Final = changeover_for(work, world) if work and self._has_setups else None
        self.duration: Final = duration

    def connect(self) -> None:
        super().connect()
        spec = self.spec
        if spec.hold_until_space:
            target = spec.space_of or self.world.model.targets[self.name][0]
            self._ahead = self.world.blocks[target].space
        if spec.worker_fleet is not None:
            alone = self.seizes and self.machine is None
            worker = self.lane if alone else self.call_for_worker()
            assert isinstance(worker, Call)
            self._worker = worker
        if self._preempts:
            self.lane.preempts = True
            for member in self.lane.pool.members:
                for unit in member.units:
                    unit.fragile = 1

    def rewind(self) -> None:
        super().rewind()
        if self.changeover is not None:
            self.changeover.rewind()

    def enter(self, part: Part) -> Block | None:
        part.block = self
        if self.seizes:
            return self.queue_up(part)
        self.take_in(part)
        self._reserve(part)
        return None

    def granted(self, part: Part, lane: Lane, resource: Resource) -> None:
        if part.step == AWAITING_WORKER:
            lane.seize(part, resource)
            self._await_walk(part)
            return
        self.claim(part, lane, resource)
        if self._ahead is None and self._worker is None:
            self._start_job(part)
        else:
            self._reserve(part)

    def _reserve(self, part: Part) -> None:
        ahead = self._ahead
        if ahead is None or ahead in part.reservations:
            self._fetch_worker(part)
        elif ahead.request(part):
            self._reserved(part, ahead)
        else:
            part.step = RESERVING
            part.set_blocked(self)

    def placed(self, part: Part) -> None:
        ahead = self._ahead
        if ahead is not None and part.blocked_at is self and part.step == RESERVING:
            part.set_blocked(None)
            self._reserved(part, ahead)
        else:
            super().placed(part)

    def _reserved(self, part: Part, space: Space) -> None:
        part.reservations = (*part.reservations, space)
        self._fetch_worker(part)

    def _fetch_worker(self, part: Part) -> None:
        worker = self._worker
        if worker is None:
            self._start_job(part)
            return
        part.step = AWAITING_WORKER
        if self.seizes and worker is self.lane:
            self._await_walk(part)
        else:
            self.check_not_held(part, worker.pool)
            worker.request(part)

    def _await_walk(self, part: Part) -> None:
        worker = self._worker
        assert worker is not None
        walk = worker.fleet.mover_of(part).travel(worker.node, TRAVEL_EMPTY)
        if walk > 0:
            self.calendar.after(walk, part)
        else:
            self.wake(part)

    def _start_job(self, part: Part) -> None:
        if part.preempted_in == 0:
            part.span = part.service = self.duration.value(part)
            self._set_up(part)
        else:
            self._resume(part)

    def _resume(self, part: Part) -> None:
        step, part.preempted_in = part.preempted_in, 0
        if self.changeover is not None and step == SETUP:
            part.step = SETUP
            part.work(self.changeover.begin_again(part, self._on_preempt))
            return
        if self._on_preempt == "resample":
            part.span = self.duration.value(part)
        part.service = part.left if self._on_preempt == "resume" else part.span
        self._set_up(part)

    def _set_up(self, part: Part) -> None:
        if self.changeover is not None and self.changeover.is_due(part):
            part.step = SETUP
            part.work(self.changeover.begin(part))
        else:
            self._serve(part)

    def _serve(self, part: Part) -> None:
        part.step = SERVICE
        part.work(part.service)

    def wake(self, part: Part) -> None:
        if part.step == SERVICE:
            self._finish(part)
        elif part.step == ARRIVING:
            self.request(part)
        elif part.step == QUEUED:
            self.renege(part)
        elif part.step == AWAITING_WORKER:
            assert self._worker is not None
            self._worker.fleet.mover_of(part).do(HANDLING)
            self._start_job(part)
        else:
            assert self.changeover is not None
            self.changeover.end(part)
            self._serve(part)

    def _finish(self, part: Part) -> None:
        if self._cycle is not None:
            self._cycle.count(part)
        if self._worker_leaves:
            self._release_worker(part)
        if not self.seizes and self._released is not None:
            self.check_held(part, self._released)
        self.hand_over(part)

    def vacate(self, part: Part) -> None:
        self.count_out(part)
        if self._worker_stays:
            self._release_worker(part)
        if self._released is not None:
            part.release(self._released)

    def _release_worker(self, part: Part) -> None:
        if self._worker is not None:
            part.release(self._worker.pool)

    def frees(self, pool: Pool) -> bool:
        worker = self._worker if self._worker_stays else None
        return pool is self._released or (worker is not None and pool is worker.pool)

    def preempt(self, part: Part) -> Resource | None:
        """Evict the worst-ranked holders that the part outranks, if that frees enough units."""
        resource = self.lane.pool
        assert isinstance(resource, Resource)
        units = [unit for unit in resource.units if self._may_evict(unit, part)]
        if resource.free + len(units) < self.lane.quantity or resource.is_overstaffed():
            return None
        for unit in sorted(units, key=_standing, reverse=True):
            if unit.held and resource.free < self.lane.quantity:
                victim = unit.part.block
                assert isinstance(victim, Process)
                victim.evict(unit.part)
        return resource if resource.free >= self.lane.quantity else None

    def _may_evict(self, unit: Unit, part: Part) -> bool:
        if not unit.held or unit.stops > 0:
            return False
        holder = unit.part
        at_work = holder.is_in_work() and holder.block is unit.lane.block
        return at_work and (self.lane.priority, part.rank) < (unit.lane.priority, holder.rank)

    def evict(self, part: Part) -> None:
        self._preempted.count += 1
        part.drop_work()
        part.preempted_in = part.step
        self._release_worker(part)
        part.release(self.lane.pool)
        self.requeue(part)

    def report(self, kpis: Sheet) -> None:
        super().report(kpis)
        pool = self.lane.pool if self.seizes else self._released
        if pool is None and self._worker is not None:
            pool = self._worker.pool
        if pool is not None:
            self.report_blocking(pool, kpis)
        changeover = self.changeover
        preemptive = pool is not None and any(lane.preempts for lane in pool.lanes)
        if preemptive or self._has_setups or self.turns_parts_away():
            kpis.row("queue", self.name)
            self.report_leavers(kpis)
            kpis.put("Preempted", self._preempted.count)
            kpis.put("Changeovers", 0.0 if changeover is None else changeover.paid.count)
            kpis.put("Setup Time", 0.0 if changeover is None else changeover.times.total)
        if self._cycle is not None:
            self._cycle.report(self.name, kpis)


def _standing(unit: Unit) -> tuple[int, float, int]:
    return unit.lane.priority, unit.part.rank, unit.part.ticket


def seize(spec: model.Seize, world: World) -> Process:
    return Process(spec, world.duration_of(spec.name, spec.duration), world)


def motion(spec: model.Motion, world: World) -> Process:
    where = f"blocks.{spec.name}.segments"
    cycle = MeasuredCycle(spec.segments, spec.profile, spec.collaborative, where, world)
    return Process(spec, cycle, world)
