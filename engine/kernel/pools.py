"""What resources and sets share: a queue under one name, and its figures."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64

from engine.kernel.calendar import Task
from engine.kernel.expressions.node import Expr, Gauge
from engine.kernel.statistics import percent, ratio
from engine.kernel.units import BLOCKED, DOWN, STARVED, WORKING

if TYPE_CHECKING:
    from engine.kernel.lanes import Lane
    from engine.kernel.resources import Resource
    from engine.kernel.world import World


class Pool(Task, Gauge):
    """What a block can ask for by name: a resource, or a set of them."""

    def __init__(self, name: str, world: World) -> None:
        self.name = name
        self.ledger: Final = world.ledger
        self.calendar: Final = world.calendar
        self.lanes: list[Lane] = []  # of all blocks that it can serve
        self.wanted: i64 = 0  # requests waiting under this name
        self.queued = world.ledger.level()
        self.waits: Final = world.ledger.tally()
        self.seizes: Final = world.ledger.tally()
        self.seized = world.ledger.level()  # units held in the name of a set
        self.rank: Expr | None = None  # lowest first; None: in order of request
        self.reranks = False
        self.is_used = False

    def members(self) -> list[Resource]:
        raise NotImplementedError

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
        for member in self.members():
            total += member.times.of[state]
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

    def report(self, kpis: dict[str, float]) -> None:
        scheduled = self.scheduled_time()
        busy, idle, usage = self.costs()
        waited, waiters = self.waits.total, self.waits.count
        for lane in self.lanes:
            if lane.pool is self:
                for part in lane.queue.parts():
                    waited += lane.weight * part.presence * (self.calendar.now - part.since)
                    waiters += lane.weight * part.presence
        row = f"resource/{self.name}/"
        kpis[row + "Usage % (snapshot)"] = self.usage_percent()
        kpis[row + "Idle %"] = percent(self.time_in(STARVED), scheduled)
        kpis[row + "Down %"] = self.down_percent()
        kpis[row + "Scheduled Capacity Avg"] = ratio(scheduled, self.ledger.length())
        kpis[row + "Total Seizes"] = self.seizes.count
        kpis[row + "Busy Cost"] = busy
        kpis[row + "Idle Cost"] = idle
        kpis[row + "Usage Cost"] = usage
        kpis[row + "Total Cost"] = busy + idle + usage
        kpis[row + "Queue Length Avg"] = self.ledger.average(self.queued)
        kpis[row + "Queue Length Max"] = self.queued.peak()
        kpis[row + "Queue Length at End"] = self.queued.value
        kpis[row + "Time in Queue Avg"] = self.waits.mean() if self.waits.count else 0.0
        kpis[row + "Time in Queue Max"] = self.waits.largest
        kpis[row + "Time in Queue Avg (incl. waiting)"] = waited / waiters if waiters else 0.0
