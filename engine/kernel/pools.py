"""What resources and sets share: a queue under one name, and its figures."""

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64

from engine.kernel.events import Task
from engine.kernel.expressions.node import Expr, Gauge
from engine.kernel.sheet import Sheet
from engine.kernel.statistics import Statistic, percent, ratio
from engine.kernel.units import BLOCKED, DOWN, STARVED, WORKING

if TYPE_CHECKING:
    from engine.kernel.lanes import Lane
    from engine.kernel.resources import Resource
    from engine.kernel.world import World


class Pool(Task, Gauge, Statistic):
    """What a block can ask for by name: a resource, or a set of them."""

    def __init__(self, name: str, world: World) -> None:
        self.name = name
        self.ledger: Final = world.ledger
        self.members: list[Resource] = []  # of a set; a resource is its own
        self.lanes: Final[list[Lane]] = []  # of all blocks that it can serve
        self.seized: Final = world.ledger.level()  # units held in the name of a set
        self.rank: Expr | None = None  # lowest first; None: in order of request
        self.reranks = False
        self.is_used = False
        self.queued = world.ledger.level()
        self.calendar: Final = world.calendar
        self.waits: Final = world.ledger.tally()
        self.seizes = 0.0
        self.wanted: i64 = 0  # requests waiting under this name

    def restart(self, now: float) -> None:
        self.seizes = 0.0

    def rewind(self) -> None:
        self.restart(0.0)
        self.wanted = 0
        for lane in self.lanes:
            lane.queue.clear()

    def offer(self, lane: Lane) -> Resource | None:
        """The resource that can serve a new request at once, if any."""
        raise NotImplementedError

    def wake(self) -> None:
        """Look at the queue again, if anything is free."""
        raise NotImplementedError

    def waiting(self) -> float:
        return self.queued.value

    def time_in(self, state: i64) -> float:
        total = 0.0
        for member in self.members:
            total += member.times.of(state)
        return total

    def busy_time(self) -> float:
        return self.time_in(WORKING) + self.time_in(BLOCKED)

    def scheduled_time(self) -> float:
        return self.busy_time() + self.time_in(STARVED) + self.time_in(DOWN)

    def usage_percent(self) -> float:
        return percent(self.busy_time(), self.scheduled_time())

    def down_percent(self) -> float:
        return percent(self.time_in(DOWN), self.scheduled_time())

    def costs(self) -> tuple[float, float, float]:
        """Of being busy, of being idle and of being seized."""
        return 0.0, 0.0, 0.0

    def report(self, kpis: Sheet) -> None:
        scheduled = self.scheduled_time()
        busy, idle, usage = self.costs()
        waited, waiters = self.waits.total, self.waits.count
        for lane in self.lanes:
            if lane.pool is self and lane.queue.size > 0:
                for part in lane.queue.parts():
                    waited += lane.weight * part.presence * (self.calendar.now - part.since)
                    waiters += lane.weight * part.presence
        kpis.row("resource", self.name)
        kpis.put("Usage % (snapshot)", self.usage_percent())
        kpis.put("Idle %", percent(self.time_in(STARVED), scheduled))
        kpis.put("Down %", self.down_percent())
        kpis.put("Scheduled Capacity Avg", ratio(scheduled, self.ledger.length()))
        kpis.put("Total Seizes", self.seizes)
        kpis.put("Busy Cost", busy)
        kpis.put("Idle Cost", idle)
        kpis.put("Usage Cost", usage)
        kpis.put("Total Cost", busy + idle + usage)
        kpis.put("Queue Length Avg", self.ledger.average(self.queued))
        kpis.put("Queue Length Max", self.queued.peak())
        kpis.put("Queue Length at End", self.queued.value)
        kpis.put("Time in Queue Avg", self.waits.mean() if self.waits.count else 0.0)
        kpis.put("Time in Queue Max", self.waits.largest)
        kpis.put("Time in Queue Avg (incl. waiting)", waited / waiters if waiters else 0.0)
