"""The clock, the future events and the loop that fires them."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from engine.kernel.agenda import Agenda

# A key orders the events of one instant, and its low bits say which event it belongs to. So the
# agenda holds only numbers, and moving an entry costs no reference counting.
NUMBER_MASK: Final = (1 << 24) - 1
KEY_STEP: Final = 1 << 24
LAST: Final = 1 << 62

ROUNDING: Final = 1 + 1e-10  # 24 steps of 0.1 reach 2.4


class Task:
    """Something for the calendar to do."""

    def fire(self) -> None:
        raise NotImplementedError


class Event(Task):
    """A task that can be set for a time, once at a time."""

    def __init__(self) -> None:
        self.number: i64 = -1
        self.key: i64 = 0  # 0: not scheduled


class Watcher:
    """Something that looks at the state once an event and all its consequences are over."""

    def react(self) -> bool:
        """Whether it changed anything."""
        raise NotImplementedError


@final
class Calendar:
    """Events fire by time, then in the order in which they were scheduled.

    What an event sets off at the same instant, such as a cascade of unblocking, goes on a work
    list that is emptied before the next event. Recursion would overflow the C stack.
    """

    def __init__(self) -> None:
        self.now = 0.0
        self.watchers = vec[Watcher]()
        self._events = vec[Event]()
        self._agenda: Final = Agenda()
        self._cancelled: i64 = 0
        self._last_key: i64 = 0
        self._tasks = vec[Task]()
        self._tasks_added: i64 = 0
        self._tasks_done: i64 = 0

    def is_empty(self) -> bool:
        return self._agenda.size == self._cancelled

    def next_time(self) -> float:
        """When the next event may be due."""
        return self._agenda.first_time()

    def soon(self, task: Task) -> None:
        """Fire a task at this instant, before any further event."""
        added = self._tasks_added
        if added < len(self._tasks):
            self._tasks[added] = task
        else:
            self._tasks = append(self._tasks, task)
        self._tasks_added = added + 1

    def after(self, delay: float, event: Event) -> None:
        self._schedule(self.now + delay, event, 0)

    def at(self, time: float, event: Event) -> None:
        self._schedule(time if time > self.now else self.now, event, 0)

    def last_after(self, delay: float, event: Event) -> None:
        """Like `after`, but losing every tie: for deadlines that a last-moment event beats."""
        self._schedule(self.now + delay, event, LAST)

    def cancel(self, event: Event) -> None:
        if event.key != 0:
            event.key = 0
            self._cancelled += 1
            if self._cancelled > 64 + self._agenda.size // 2:
                self._drop_cancelled()

    def run(self, until: float, steps: i64) -> bool:
        """Fire what is due up to `until`; False if `steps` were not enough."""
        limit = until * ROUNDING
        while steps > 0:
            steps -= 1
            if self._tasks_added > 0:
                self._next_task().fire()
                continue
            if len(self.watchers) > 0 and self._ask_watchers():
                continue
            time = self._agenda.first_time()
            if time > limit or self._agenda.size == 0:
                return True
            key = self._agenda.first_key()
            self._agenda.remove_first()
            number = key & NUMBER_MASK
            event = self._events[number]
            if event.key != key:
                self._cancelled -= 1
            elif key < LAST or not self._give_way(time, event):
                self.now = time if time < until else until
                event.key = 0
                event.fire()
        return False

    def _give_way(self, time: float, deadline: Event) -> bool:
        """Put a deadline off if only rounding has put it before another event."""
        other = self._agenda.first_time()
        if other > time * ROUNDING or self._agenda.size == 0 or self._agenda.first_key() >= LAST:
            return False
        self._schedule(other, deadline, LAST)
        return True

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

    def _schedule(self, time: float, event: Event, rank: i64) -> None:
        if event.number < 0:
            self._register(event)
        self._last_key += KEY_STEP
        key = rank | self._last_key | event.number
        event.key = key
        self._agenda.add(time, key)

    def _register(self, event: Event) -> None:
        event.number = len(self._events)
        self._events = append(self._events, event)

    def _drop_cancelled(self) -> None:
        """Far-off cancelled timers must not pile up."""
        kept: list[tuple[float, i64]] = []
        while self._agenda.size > 0:
            time, key = self._agenda.first_time(), self._agenda.first_key()
            self._agenda.remove_first()
            if self._events[key & NUMBER_MASK].key == key:
                kept.append((time, key))
        self._cancelled = 0
        for time, key in kept:
            self._agenda.add(time, key)
