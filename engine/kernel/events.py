"""What the calendar fires."""

from typing import Final

from mypy_extensions import i64, trait

UNSET: Final = -1.0


class Task:
    """Something for the calendar to do."""

    def fire(self) -> None:
        raise NotImplementedError


class Event(Task):
    """A task that can be set for a time, once at a time."""

    later: Event  # the next on the agenda's list

    def __init__(self) -> None:
        self.order = UNSET  # what the agenda sorts by: its time, or a hair more for a deadline
        self.time = 0.0
        self.slot: i64 = 0  # in the agenda's tournament

    def is_set(self) -> bool:
        return self.order >= 0


@trait
class Starter:
    """Something that sets the first events of a replication."""

    def start(self) -> None:
        raise NotImplementedError


class Watcher:
    """Something that looks at the state once an event and all its consequences are over."""

    def react(self) -> bool:
        """Whether it changed anything."""
        raise NotImplementedError
