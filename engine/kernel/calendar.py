"""The clock, the future events and the loop that fires them."""

import math
from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

# A key orders the events of one instant, and its low bits say which event it belongs to. So the
# heap holds only numbers, and moving an entry costs no reference counting.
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
        self._times = vec[float]([math.inf])  # a binary heap, with `_keys`; infinite beyond `_size`
        self._keys = vec[i64]([0])
        self._size: i64 = 0
        self._cancelled: i64 = 0
        self._last_key: i64 = 0
        self._root_fired = False  # the next event to be scheduled takes its slot
        self._tasks = vec[Task]()
        self._tasks_added: i64 = 0
        self._tasks_done: i64 = 0

    def is_empty(self) -> bool:
        return self._size == self._cancelled + (1 if self._root_fired else 0)

    def next_time(self) -> float:
        """When the next event may be due, after a `run` that was not cut short."""
        return self._times[0]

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
            if self._cancelled > 64 + self._size // 2:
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
            if self._root_fired:
                self._remove_root()
            time = self._times[0]
            if time > limit or self._size == 0:
                return True
            self._root_fired = True
            key = self._keys[0]
            event = self._events[key & NUMBER_MASK]
            if event.key != key:
                self._cancelled -= 1
            elif key < LAST or not self._give_way(time, event):
                self.now = time if time < until else until
                event.key = 0
                event.fire()
        return False

    def _give_way(self, time: float, deadline: Event) -> bool:
        """Put a deadline off if only rounding has put it before another event."""
        self._remove_root()
        if self._times[0] > time * ROUNDING or self._size == 0 or self._keys[0] >= LAST:
            return False
        self._schedule(self._times[0], deadline, LAST)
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
        if self._root_fired:
            self._root_fired = False
            self._sink(time, key)
        else:
            self._push(time, key)

    def _register(self, event: Event) -> None:
        event.number = len(self._events)
        self._events = append(self._events, event)

    def _push(self, time: float, key: i64) -> None:
        slot = self._size
        self._size = slot + 1
        if slot + 1 >= len(self._times):
            self._grow()
        while slot > 0:
            parent = (slot - 1) >> 1
            other = self._times[parent]
            if other < time or (other == time and self._keys[parent] < key):
                break
            self._times[slot] = other
            self._keys[slot] = self._keys[parent]
            slot = parent
        self._times[slot] = time
        self._keys[slot] = key

    def _grow(self) -> None:
        self._times = extend(self._times, [math.inf] * 16)
        self._keys = extend(self._keys, [0] * 16)

    def _remove_root(self) -> None:
        self._root_fired = False
        last = self._size - 1
        self._size = last
        time = self._times[last]
        self._times[last] = math.inf
        if last > 0:
            self._sink(time, self._keys[last])

    def _sink(self, time: float, key: i64) -> None:
        """Put an entry in place of the root."""
        times = self._times
        keys = self._keys
        size = self._size
        slot: i64 = 0
        child: i64 = 1
        while child < size:
            left = times[child]
            right = times[child + 1]
            if left != right:
                child += i64(right < left)  # not a branch: the processor cannot guess it
            elif child + 1 < size and keys[child + 1] < keys[child]:
                child += 1
            other = times[child]
            if time <= other and (time < other or key < keys[child]):
                break
            times[slot] = other
            keys[slot] = keys[child]
            slot = child
            child = 2 * slot + 1
        times[slot] = time
        keys[slot] = key

    def _drop_cancelled(self) -> None:
        """Rebuild the heap, so that far-off cancelled timers cannot pile up in it."""
        size = self._size
        self._size = 0
        self._cancelled = 0
        self._root_fired = False
        for slot in range(size):
            key = self._keys[slot]
            if self._events[key & NUMBER_MASK].key == key:
                self._push(self._times[slot], key)
        for slot in range(self._size, size):
            self._times[slot] = math.inf
