"""Who does the work: processes on this machine, or a Dask cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Label = TypeVar("Label")
Item = TypeVar("Item")
Answer = TypeVar("Answer")

TICK_SECONDS = 0.2


class Lost:
    """In place of an answer: worker after worker died on this item."""


class Executor(ABC):
    workers: int

    @abstractmethod
    def pays(self, seconds: float | None) -> bool:
        """Whether to hand over work that would take the caller this long; None if unknown."""

    def note_unshared(self, seconds: float) -> None:  # noqa: B027
        """The caller has done this much work itself."""

    @abstractmethod
    def run(
        self,
        function: Callable[[Item], Answer],
        tasks: Iterable[tuple[Label, Item]],
        tick: Callable[[], None],
    ) -> Iterator[tuple[Label, Answer | Lost]]:
        """Each item's answer under its label, as they finish; `tick` is called while waiting.

        A task is drawn only when there is room for it, so it can depend on earlier answers.
        """

    @abstractmethod
    def close(self) -> None:
        """Stop all work at once."""
