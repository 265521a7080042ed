"""Who does the work: processes on this machine, or a Dask cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from time import perf_counter

from engine.problems import Problem, RunError

TICK_SECONDS = 0.2
WORKER_DIED = Problem(
    "E_WORKER_DIED",
    "",
    "Every worker that took this work died.",
    "The machine may be out of memory; try fewer --workers.",
)


class WorkersLost(RunError):
    """The workers can do no more, though what they have finished is sound."""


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
    def run[Label, Item, Answer](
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

    def map[Item, Answer](
        self,
        function: Callable[[Item], Answer],
        items: Sequence[Item],
        seconds: float,
        tick: Callable[[], None] = lambda: None,
    ) -> list[Answer]:
        """The answers in order, from the workers only if `seconds` of work make that pay."""
        if len(items) < 2 or not self.pays(seconds):
            began = perf_counter()
            results = [function(item) for item in items]
            self.note_unshared(perf_counter() - began)
            return results
        answers: dict[int, Answer] = {}
        for index, answer in self.run(function, enumerate(items), tick):
            if isinstance(answer, Lost):
                raise WorkersLost(WORKER_DIED)
            answers[index] = answer
        return [answers[index] for index in range(len(items))]
