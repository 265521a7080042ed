"""The clock, the future events and the loop that fires them."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from engine.kernel.agenda import Agenda
from engine.kernel.events import Event, Task, Watcher

ROUNDING: Final = 1 + 1e-10  # 24 steps of 0.1 reach 2.4
# A deadline sorts after events that only rounding has put later, yet within its own instant.
GRACE: Final = 1 + 5e-11
GRACE_AT_ZERO: Final = 1e-300


@final
class Calendar:
    """Events fire by time, then in the order in which they were scheduled.

    What an event sets off at the same instant, such as a cascade of unblocking, goes on a work
    list that is emptied before the next event. Recursion would overflow the C stack.
    """

    def __init__(self) -> None:
        self.now = 0.0
        self.watchers = vec[Watcher]()
        self._agenda: Final = Agenda()
        self._tasks = vec[Task]()
        self._tasks_added: i64 = 0
        self._tasks_done: i64 = 0

    def rewind(self) -> None:
        self.now = 0.0
        self._agenda.clear()
        self._tasks = vec[Task]()
        self._tasks_added = self._tasks_done = 0

    def is_empty(self) -> bool:
        return self._agenda.size == 0

    def next_time(self) -> float:
        return self._agenda.first().time

    def soon(self, task: Task) -> None:
        """Fire a task at this instant, before any further event."""
        added = self._tasks_added
        if added < len(self._tasks):
            self._tasks[added] = task
        else:
            self._tasks = append(self._tasks, task)
        self._tasks_added = added + 1

    def after(self, delay: float, event: Event) -> None:
        event.time = self.now + delay
        self._agenda.add(event, event.time)

    def at(self, time: float, event: Event) -> None:
        event.time = max(time, self.now)
        self._agenda.add(event, event.time)

    def last_after(self, delay: float, event: Event) -> None:
        """Like `after`, but losing every tie: for deadlines that a last-moment event beats."""
        event.time = self.now + delay
        self._agenda.add(event, event.time * GRACE + GRACE_AT_ZERO)

    def cancel(self, event: Event) -> None:
        if event.is_set():
            self._agenda.remove(event)

    def run(self, until: float, steps: i64) -> bool:
        """Fire what is due up to `until`; False if `steps` were not enough."""
        limit = until * ROUNDING + GRACE_AT_ZERO
        while steps > 0:
            steps -= 1
            if self._tasks_added > 0:
                self._next_task().fire()
                continue
            if len(self.watchers) > 0 and self._ask_watchers():
                continue
            event = self._agenda.first()
            if not event.order <= limit:
                return True
            self._agenda.remove_first(event)
            self.now = min(max(event.time, self.now), until)
            event.fire()
        return False

    def _next_task(self) -> Task:
        done = self._tasks_done
        if done + 1 == self._tasks_added:
            self._tasks_done = 0
            self._tasks_added = 0
        else:
            self._tasks_done = done + 1
        return self._tasks[done]

    def _ask_watchers(self) -> bool:
        reacted = False
        for watcher in self.watchers:
            reacted = watcher.react() or reacted
        return reacted
