"""What all blocks share, and the hand-over by which a finished part blocks its machine."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.deadlock import Wait
from engine.kernel.events import Event
from engine.kernel.lanes import Lane
from engine.kernel.part import Part
from engine.kernel.pools import Pool
from engine.kernel.resources import Resource
from engine.kernel.sheet import Sheet
from engine.kernel.space import Space
from engine.kernel.statistics import percent
from engine.kernel.units import STARVED
from engine.kernel.world import World
from engine.limits import MAX_EVENTS_AT_ONCE
from engine.problems import RunError, run_error


class Block(Event):
    """A block overrides `enter`, and whichever call-backs follow from what it does with a part."""

    next: Block  # the first of `outputs`

    def __init__(self, name: str, world: World) -> None:
        super().__init__()
        self.name = name
        self.world: Final = world
        self.calendar: Final = world.calendar
        self.outputs = vec[Block]()
        self.space: Space | None = None

    @property
    def where(self) -> str:
        return f"blocks.{self.name}"

    def connect(self) -> None:
        """Called once, when all blocks exist and are linked."""

    def rewind(self) -> None:
        """Set what a run changes, apart from statistics and timers, as it is at time 0."""

    def enter(self, part: Part) -> Block | None:
        """Receive a part. Return where it goes straight on to, or None if it stays for now."""
        raise NotImplementedError

    def send(self, part: Part) -> None:
        """Let a part enter, and follow it until some block keeps it."""
        block = self.enter(part)
        hops: i64 = 0
        while block is not None:
            hops += 1
            if hops > MAX_EVENTS_AT_ONCE:
                raise endless_loop(block.where)
            block = block.enter(part)

    def send_soon(self, part: Part) -> None:
        """For blocks that let several parts go at once: each is sent in a step of its own."""
        part.destination = self
        part.block = self.world.forwarder
        self.calendar.soon(part)

    def pause(self, part: Part, time: float) -> Block | None:
        """Take the part in, and call `leave` after that time."""
        part.accept()
        if time == 0 and part.halts == 0:
            return self.leave(part)
        part.block = self
        part.work(time)
        return None

    def leave(self, part: Part) -> Block | None:
        return self.next

    def wake(self, part: Part) -> None:
        """The part's timer has run out."""
        following = self.leave(part)
        if following is not None:
            following.send(part)

    def placed(self, part: Part) -> None:
        """The part has got the place that it waited for."""
        raise NotImplementedError

    def granted(self, part: Part, lane: Lane, resource: Resource) -> None:
        """The resource is the part's to seize."""
        raise NotImplementedError

    def vacate(self, part: Part) -> None:
        """The part that this block held has been accepted further on."""
        raise NotImplementedError

    def withdraw(self, part: Part) -> bool:
        """Forget a part that has not been accepted here; False if it is being served already."""
        raise NotImplementedError

    def preempt(self, part: Part) -> Resource | None:
        """Free the resource for a part that would have to wait, if that can be done."""
        raise NotImplementedError

    def frees(self, pool: Pool) -> bool:
        """Whether it releases that resource when the part that it holds is accepted."""
        return False

    def buffers_in(self, space: Space) -> bool:
        """Whether the parts that it holds take up places of that space."""
        return False

    def waits(self, holding: list[Part]) -> list[Wait | None]:
        """What parts are waiting for here, apart from resources, for the search for deadlocks."""
        return [] if self.space is None else [self.space.wait(holding)]

    def waiting(self) -> float:
        return 0.0

    def machines(self) -> Pool | None:
        """Whose states a trace shows for this block."""
        return None

    def report(self, kpis: Sheet) -> None:
        if self.space is not None:
            self.space.report(kpis)


class Forwarder(Block):
    """Where a part is between `send_soon` and its step."""

    def leave(self, part: Part) -> Block | None:
        return part.destination


class Holder(Block):
    """A block that stays occupied by a finished part until the part is accepted."""

    def __init__(self, name: str, world: World) -> None:
        super().__init__(name, world)
        self.can_block = name in world.plan.holders
        self.blocked: Final = world.ledger.level()

    def hand_over(self, part: Part) -> None:
        if self.can_block:
            self.offer(part, self.next)
        else:
            self.vacate(part)
            self.next.send(part)

    def offer(self, part: Part, target: Block) -> None:
        part.holder = self
        target.send(part)
        if part.is_held_by(self):
            part.set_blocked(self)

    def report_blocking(self, pool: Pool, kpis: Sheet) -> None:
        scheduled = pool.scheduled_time()
        blocked = self.blocked.area(self.calendar.now)
        kpis.row("buffer", self.name)
        kpis.put("Blocked %", percent(blocked, scheduled))
        kpis.put("Starved %", percent(pool.time_in(STARVED), scheduled))

    def check_held(self, part: Part, pool: Pool) -> None:
        if part.units is None or part.unit_of(pool) is None:
            message = f"a part is to release {pool.name}, which it does not hold."
            hint = "Seize it on every way that leads here."
            raise run_error("E_RELEASE_NOT_HELD", self.where, message, hint)


def endless_loop(where: str) -> RunError:
    message = f"{MAX_EVENTS_AT_ONCE:,} steps were taken without the clock moving."
    hint = "Look for a loop, or a source, in which nothing takes time."
    return run_error("E_ZERO_TIME_LOOP", where, message, hint)
