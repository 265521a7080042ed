"""The replications of one system on one seed, put in order as they come in."""

from collections.abc import Iterator

import numpy as np

from engine.problems import Problem
from studies.evaluation.batches import Job, Rows, System, shared
from studies.samples import Matrix, Point, Sample, Status


class Ledger:
    """What it reports depends on what was asked for, never on the order of arrival."""

    def __init__(self, key: str, system: System, seed: int) -> None:
        self.key = key
        self.system = system
        self.seed = seed
        self.wanted = 0
        self._keys: tuple[str, ...] = ()
        self._matrix: Matrix = np.empty((0, 0))
        self._count = 0  # rows of the matrix in use
        self._early: dict[int, Matrix] = {}  # by first replication; there is a gap before them
        self._failure: tuple[int, Problem] | None = None  # the earliest known

    @property
    def end(self) -> int:
        """How many rows there will be."""
        return min(self.wanted, self._failure[0]) if self._failure else self.wanted

    @property
    def done(self) -> int:
        """How many of the wanted replications need no more work."""
        return self.wanted - sum(job.stop - job.start for job in self.missing())

    def missing(self) -> Iterator[Job]:
        start = self._count
        for first in [*sorted(self._early), self.end]:
            if start < (stop := min(first, self.end)):
                yield Job(self.system, self.seed, start, stop)
            start = first + len(self._early.get(first, ()))

    def add(self, rows: Rows) -> None:
        stop = rows.start + len(rows.matrix)
        if rows.problem and (self._failure is None or stop < self._failure[0]):
            self._failure = stop, rows.problem
        if rows.keys and not self._keys:
            self._keys, self._matrix = shared(rows.keys), np.empty((0, len(rows.keys)))
        if len(rows.matrix):
            self._early[rows.start] = rows.matrix
        while self._count in self._early:
            self._append(self._early.pop(self._count))

    def _append(self, rows: Matrix) -> None:
        stop = self._count + len(rows)
        if stop > len(self._matrix):
            size = max(stop, self.wanted, len(self._matrix) * 3 // 2)
            while size // 8 >= max(stop, 1000):  # in steps, of which the last copies little
                size //= 8
            larger = np.empty((size, rows.shape[1]), order="F")  # tables take whole columns
            larger[: self._count] = self._matrix[: self._count]
            self._matrix = larger
        self._matrix[self._count : stop] = rows
        self._count = stop

    def sample(self, point: Point, replications: int) -> Sample:
        matrix = self._matrix[: min(replications, self._count)]
        matrix.flags.writeable = False
        if len(matrix) == replications:
            return Sample(point, self.seed, self._keys, matrix)
        if self._failure is None:
            return Sample(point, self.seed, self._keys, matrix, "interrupted")
        problem = self._failure[1]
        status: Status = "deadlock" if problem.code == "E_DEADLOCK" else "failed"
        return Sample(point, self.seed, self._keys, matrix, status, problem)
