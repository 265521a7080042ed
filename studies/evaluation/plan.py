"""Cutting the missing replications into batches."""

from collections import deque
from collections.abc import Iterable, Iterator

from studies.evaluation.batches import BATCH_SECONDS, Job
from studies.evaluation.ledger import Ledger


class Plan:
    """Sizes each batch by how long the last ones took."""

    def __init__(self) -> None:
        self.pace = 0.0  # seconds a replication; 0 until one is timed
        self.left = 0
        self.suspects: set[Ledger] = set()  # were in a batch that killed workers
        self._queue: deque[tuple[Ledger, Job]] = deque()

    @property
    def seconds(self) -> float | None:
        """How long the rest would take one process, if that is known."""
        return self.left * self.pace if self.pace else None

    def refill(self, ledgers: Iterable[Ledger]) -> bool:
        self._queue = deque((ledger, job) for ledger in ledgers for job in ledger.missing())
        self.left = sum(job.stop - job.start for _, job in self._queue)
        return self.left > 0

    def batches(self, workers: int) -> Iterator[tuple[list[Ledger], list[Job]]]:
        while self._queue:
            # Batches shrink towards the end, so that the workers finish together.
            fair = self.left if workers == 1 else self.left // (2 * workers)
            size = max(1, min(fair, int(BATCH_SECONDS / self.pace))) if self.pace else 1
            if taken := self._take(size):
                yield [ledger for ledger, _ in taken], [job for _, job in taken]

    def _take(self, size: int) -> list[tuple[Ledger, Job]]:
        taken: list[tuple[Ledger, Job]] = []
        while self._queue and size > 0:
            ledger, job = self._queue[0]
            if ledger in self.suspects:
                size = 1  # alone, to find the replication that is to blame
            if taken and (job.stop - job.start > size or ledger in self.suspects):
                break  # splitting a point costs another build of its model
            self._queue.popleft()
            stop = min(job.stop, job.start + size) if job.start < ledger.end else job.stop
            self.left -= stop - job.start
            if job.start < ledger.end:
                taken.append((ledger, job._replace(stop=stop)))
                size -= stop - job.start
            if stop < job.stop:
                # Points take turns, so that an interrupted study has something of each.
                self._queue.append((ledger, job._replace(start=stop)))
        return taken
