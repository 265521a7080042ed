"""A part: where it is, what it holds, and the work being done on it."""

import math
from typing import TYPE_CHECKING, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.calendar import Calendar
from engine.kernel.events import Event

if TYPE_CHECKING:
    from engine.kernel.blocks.base import Block, Holder
    from engine.kernel.pools import Pool
    from engine.kernel.population import PartType
    from engine.kernel.space import Space
    from engine.kernel.units import Unit


@final
class Part(Event):
    """A part is its own timer and its own request, as it waits for one thing at a time.

    A finished part moves on to the next `block` at once, but occupies its `holder` until some
    block calls `accept`. All blocking comes from that.
    """

    block: Block

    def __init__(self, calendar: Calendar | None = None, slots: i64 = 0) -> None:
        super().__init__()
        # What every station reads comes first, so that it takes few lines of the cache.
        self.presence = 0.0  # 1 in the system; 0 while a saturated source only offers it
        self.accepted = 0.0  # when its station took it in
        self.since = 0.0  # when it began to wait
        self.position: i64 = 0  # in its queue
        self.units: Unit | None = None  # the first of the chain that it holds
        self.fragile: i64 = 0  # how many reasons there are to expect that its work is interrupted
        self.preempted_in: i64 = 0  # the step to go back to
        self.lost = False
        self.buffered = False  # its holder keeps it until work on it starts
        self.holder: Block | None = None
        self.blocked_at: Holder | None = None
        self.halts: i64 = 0
        self.calendar: Final = calendar or Calendar()  # without one it only serves expressions

        # Its way through a block.
        self.step: i64 = 0
        self.reached = 0.0  # when it came to the block
        self.ticket: i64 = 0
        self.rank = 0.0

        # What else it holds.
        self.place: Space | None = None  # in a station's own space
        self.reservations: tuple[Space, ...] = ()
        self.members: tuple[Part, ...] = ()  # of a batch

        # Work that can be interrupted.
        self.span = 0.0  # the whole time drawn
        self.left = 0.0
        self.service = 0.0  # still to come after a setup
        self._working = False
        self._stint = 0.0
        self._stint_start = 0.0

        # Travel.
        self.node: i64 = -1
        self.destination: Block | None = None
        self.pickup: i64 = 0  # the number of the STATION at which it is to be fetched
        self.dropoff: i64 = 0  # and of the one to which it is carried
        self.carrier: i64 = 0  # which unit of a fleet

        # What expressions see. An attribute is NaN until it is set.
        self.kind: PartType
        self.id: i64 = 0
        self.e_type = 0.0  # the text code of its upper-case type name
        self.creation_time = 0.0
        self.cost = 0.0
        self.attributes: Final = vec[float]([math.nan] * slots) if slots > 0 else vec[float]()

        # Accounts.
        self.counted = False  # among those created in the window
        self.window_cost = 0.0
        self.held_since = 0.0  # holding cost is paid up to then

    def accept(self) -> None:
        """Take the part off whatever still holds it."""
        self.buffered = False
        holder = self.holder
        if holder is not None:
            self.holder = None
            if self.blocked_at is not None:
                self.set_blocked(None)
            holder.vacate(self)

    def is_held_by(self, block: Block) -> bool:
        return self.holder is block

    def set_blocked(self, station: Holder | None) -> None:
        """Mark it, and so the units that it holds, as blocked at a station or no longer so."""
        if station is None:
            self._count_blocked(-1.0)
            self.blocked_at = None
        else:
            self.blocked_at = station
            self._count_blocked(1.0)
        unit = self.units
        while unit is not None:
            unit.resource.follow_part(unit)
            unit = unit.next

    def _count_blocked(self, change: float) -> None:
        """While a failure halts it, its machine is down rather than blocked."""
        station = self.blocked_at
        if station is not None and self.halts == 0:
            station.blocked.add(self.calendar.now, change)

    def holds_anything(self) -> bool:
        return (
            self.holder is not None
            or self.units is not None
            or self.place is not None
            or len(self.reservations) > 0
            or len(self.members) > 0
        )

    def contents(self) -> list[Part]:
        """Its members, their members and so on."""
        found = list(self.members)
        index = 0
        while index < len(found):
            found.extend(found[index].members)
            index += 1
        return found

    def charge(self, amount: float) -> None:
        self.cost += amount
        self.window_cost += amount

    def unit_of(self, pool: Pool) -> Unit | None:
        """The unit that it seized last under that name."""
        unit = self.units
        while unit is not None and unit.pool is not pool and unit.resource is not pool:
            unit = unit.next
        return unit

    def release(self, pool: Pool) -> None:
        """Free all units held under that name."""
        unit = self.units
        while unit is not None:
            following = unit.next
            if unit.pool is pool or unit.resource is pool:
                self.release_unit(unit)
            unit = following

    def release_unit(self, unit: Unit) -> None:
        self.drop(unit)
        unit.resource.take_back(unit)

    def hold(self, unit: Unit) -> None:
        unit.next = self.units
        self.units = unit

    def drop(self, unit: Unit) -> None:
        if self.units is unit:
            self.units = unit.next
            return
        before = self.units
        while before is not None and before.next is not unit:
            before = before.next
        if before is not None:
            before.next = unit.next

    def let_go(self) -> None:
        """Give up what was kept for a way that it will not go."""
        if len(self.reservations) > 0:
            for space in self.reservations:
                space.free()
            self.reservations = ()
        self.dismiss_escorts()

    def dismiss_escorts(self) -> None:
        unit = self.units
        while unit is not None:
            following = unit.next
            if unit.escorting:
                self.release_unit(unit)
            unit = following

    def work(self, duration: float) -> None:
        """Wake its block after so much work, which wears its units and stops while they do."""
        if self.fragile == 0:
            self.calendar.after(duration, self)
        else:
            self.left = duration
            self._working = True
            if self.halts == 0:
                self._start_stint()

    def halt(self) -> None:
        self._count_blocked(-1.0)
        self.halts += 1
        if self.halts == 1:
            self._cut_stint()

    def carry_on(self) -> None:
        self.halts -= 1
        if self.halts == 0:
            self._count_blocked(1.0)
            if self._working:
                self._start_stint()

    def is_in_work(self) -> bool:
        return self._working

    def drop_work(self) -> None:
        """Stop working for good; `left` says how much remained."""
        self._cut_stint()
        self._working = False

    def fire(self) -> None:
        if self._working:
            self._end_stint()
        else:
            self.block.wake(self)

    def _end_stint(self) -> None:
        self._spend(self._stint)
        if self.left <= 0:
            self._working = False
            self.block.wake(self)
        elif self.halts == 0:
            self._start_stint()

    def _start_stint(self) -> None:
        """Work until the job is done or a unit wears out, so no failure needs a timer."""
        stint = self.left
        unit = self.units
        while unit is not None:
            for cycle in unit.wearing:
                if cycle.remaining < stint and cycle.interrupts and unit.is_working():
                    stint = cycle.remaining
            unit = unit.next
        self._stint = stint
        self._stint_start = self.calendar.now
        self.calendar.after(stint, self)

    def _cut_stint(self) -> None:
        if self._working and self.is_set():
            self.calendar.cancel(self)
            self._spend(min(self.calendar.now - self._stint_start, self._stint))

    def _spend(self, time: float) -> None:
        self.left -= time
        unit = self.units
        while unit is not None:
            if unit.is_working():
                for cycle in unit.wearing:
                    cycle.use_up(time)
            unit = unit.next


def ticket_of(part: Part) -> int:
    return part.ticket
