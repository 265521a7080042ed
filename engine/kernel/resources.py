"""A resource: which of its units are free, who is served next, and where its time goes."""

from typing import TYPE_CHECKING, Final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.bottleneck import Period
from engine.kernel.part import Part
from engine.kernel.pools import Pool
from engine.kernel.units import BLOCKED, DOWN, OFF_SHIFT, STARVED, WORKING, Unit
from engine.model.resources import Rostered

if TYPE_CHECKING:
    from engine.kernel.failures import FailureCycle
    from engine.kernel.lanes import Lane
    from engine.kernel.world import World


class Resource(Pool):
    def __init__(self, spec: Rostered, units: list[Unit], world: World) -> None:
        super().__init__(spec.name, world)
        self.held: i64 = 0
        self.free: i64 = 0
        self.follows_jobs = spec.schedule is not None  # a job's end may take its unit out
        self.charges_parts = spec.cost_busy > 0 or spec.cost_per_use > 0
        self.finishes_jobs = False  # whatever a failure says
        self.times: Final = world.ledger.by_state()
        self._present: i64 = 0  # not off shift
        self._slack: i64 = 0  # starved or blocked
        self.period: Final = Period(world.ledger)
        self._bottleneck: Final = world.bottleneck
        self.free_units: Final = vec[Unit](units)  # a stack, `free` high
        self.units = units
        self.sets = vec[Pool]()
        self.roster: i64 = 0  # units that the shift asks for
        self.most_rostered: i64 = len(units)
        self.pending: list[FailureCycle] = []  # struck, and waiting for jobs to finish
        self._cost_busy = spec.cost_busy
        self._cost_per_use = spec.cost_per_use
        self._cost_idle = spec.cost_idle
        self.members = [self]

    def rewind(self) -> None:
        super().rewind()
        self.held = self.free = 0
        self._present = self._slack = self.roster = len(self.units)
        self.pending.clear()
        self.period.rewind()
        for unit in reversed(self.units):
            unit.rewind()
            self.stack(unit)

    def is_contested(self) -> bool:
        wanted = self.wanted
        for index in range(len(self.sets)):
            wanted += self.sets[index].wanted
        return wanted > 0

    def is_overstaffed(self) -> bool:
        return self._present > self.roster

    def can_serve(self, lane: Lane) -> bool:
        return self.free >= lane.quantity and not self.is_contested()

    def offer(self, lane: Lane) -> Resource | None:
        return self if self.can_serve(lane) else None

    def wake(self) -> None:
        if self.free > 0:
            self.calendar.soon(self)

    def fire(self) -> None:
        """Serve requests in order until one does not fit; later ones do not overtake it."""
        while self.free > 0:
            lane = self.next_lane()
            if lane is None:
                break
            lane.serve(self)
        for slot in range(self.free):
            self.turn(self.free_units[slot], STARVED)

    def next_lane(self) -> Lane | None:
        lane = self.first_lane()
        return lane if lane is not None and lane.quantity <= self.free else None

    def first_lane(self) -> Lane | None:
        best: Lane | None = None
        for lane in self.lanes:
            if lane.queue.size > 0:
                if lane.reranks:
                    lane.rerank()
                if best is None or lane.goes_before(best):
                    best = lane
        return best

    def give(self, part: Part, lane: Lane) -> None:
        """Hand the free unit on top of the stack to a part."""
        unit = self.unstack()
        self.occupy(unit, part)
        unit.pool = lane.pool
        unit.lane = lane
        part.hold(unit)

    def give_more(self, part: Part, lane: Lane) -> None:
        for _unit in range(lane.quantity - 1):
            self.give(part, lane)

    def unstack(self) -> Unit:
        slot = self.free - 1
        self.free = slot
        return self.free_units[slot]

    def occupy(self, unit: Unit, part: Part) -> None:
        self.held += 1
        if unit.state != WORKING:
            self.turn(unit, WORKING)
        unit.held = True
        unit.part = part
        part.fragile += unit.fragile
        if part.preempted_in == 0:
            self.seizes += 1
            if self.charges_parts:
                part.charge(self._cost_per_use)

    def stack(self, unit: Unit) -> None:
        slot = self.free
        if len(self.free_units) > 1:  # the only unit lies there still
            self.free_units[slot] = unit
        self.free = slot + 1

    def vacate(self, unit: Unit, part: Part) -> None:
        if self.charges_parts:
            self._book(unit)
        unit.held = False
        self.held -= 1
        part.fragile -= unit.fragile

    def take_back(self, unit: Unit) -> None:
        if self.follows_jobs and unit.part.preempted_in == 0:
            for cycle in unit.counting:
                cycle.use_up(1.0)
        if unit.pool is not self:
            unit.pool.seized.add(self.calendar.now, -1.0)
        self.vacate(unit, unit.part)
        if unit.stops > 0 or self.is_overstaffed():
            self._take_back_stopped(unit)
            return
        self.stack(unit)
        if self.is_contested():
            self.calendar.soon(self)  # its state can wait: it will most likely work on
        else:
            self.turn(unit, STARVED)

    def _take_back_stopped(self, unit: Unit) -> None:
        if unit.halts > 0:
            unit.part.carry_on()
        if self.is_overstaffed():
            self._present -= 1
            self.turn(unit, OFF_SHIFT)
        else:
            self.turn(unit, DOWN)
        self.pending = [cycle for cycle in self.pending if not cycle.try_repair()]

    def follow_part(self, unit: Unit) -> None:
        """Bring the state of a held unit into line with its part and its failures."""
        if unit.halts > 0:
            self.turn(unit, DOWN)
        else:
            self.turn(unit, WORKING if unit.part.blocked_at is None else BLOCKED)

    def review(self) -> None:
        """Settle the units that hold no part, after a change of shift, a failure or a repair."""
        self._present = self.held
        self.free = 0
        for unit in self.units:  # those on shift first, so that they stay
            if not unit.held and unit.state != OFF_SHIFT:
                self._settle(unit)
        for unit in self.units:
            if not unit.held and unit.state == OFF_SHIFT:
                self._settle(unit)
        self._update_activity()
        self.wake()

    def _settle(self, unit: Unit) -> None:
        if self._present >= self.roster:
            self.turn(unit, OFF_SHIFT)
            return
        self._present += 1
        if unit.stops > 0:
            self.turn(unit, DOWN)
        else:
            self.stack(unit)

    def catch_up(self) -> None:
        """Book every unit's time up to now."""
        for unit in self.units:
            self._book(unit)

    def turn(self, unit: Unit, state: i64) -> None:
        self._book(unit)
        self._slack += (state & 1) - (unit.state & 1)
        unit.state = state
        self._update_activity()

    def _book(self, unit: Unit) -> None:
        time = self.calendar.now - unit.since
        unit.since = self.calendar.now
        self.times.add(unit.state, time)
        if self.charges_parts and unit.held and unit.state <= BLOCKED:
            unit.part.charge(self._cost_busy * time)

    def _update_activity(self) -> None:
        active = self._slack == 0 and self._present > 0
        if active != self.period.active and self.period.station > 0:
            self._bottleneck.switch(self.period)

    def costs(self) -> tuple[float, float, float]:
        return (
            self._cost_busy * self.busy_time(),
            self._cost_idle * self.time_in(STARVED),
            self._cost_per_use * self.seizes,
        )

    def waiting(self) -> float:
        return self.queued.value + sum([pool.queued.value for pool in self.sets], 0.0)

    def in_use(self) -> float:
        return float(self.held)

    def on_duty(self) -> float:
        return float(self.held + self.free)

    def idle(self) -> float:
        return float(self.free)
