"""Throughput from the serial-line recurrence, for the points on which it is exact."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from engine import kpis
from engine.formats.document import Document
from engine.model.blocks import Buffer
from engine.model.schema import Model
from engine.problems import InputError
from engine.serial_line import Outcome, SerialLine
from studies.samples import Matrix, Point, Sample
from studies.study import Study

KEYS = (kpis.THROUGHPUT, kpis.PLACES)
_DRAW_SECONDS, _PASS_SECONDS = 1e-8, 1.5e-9  # an operation, roughly: to decide on workers
_TASK_SECONDS = 0.2
_MARK = 987_654_000  # a capacity that no model has

Others = tuple[tuple[str, Any], ...]  # a point's values besides the capacities of buffers


class _Task(NamedTuple):
    line: SerialLine
    seed: int
    replications: range
    allocations: list[list[int]]
    run_length: float
    warmup: float
    traced: bool


class Recurrence:
    """Gives the figures that the evaluator would, and like it runs no replication twice."""

    def __init__(self, study: Study, parts: float) -> None:
        self._study, self._parts = study, parts  # in a replication
        self.buffers = _buffer_numbers(study.document, study.model)
        self._lines: dict[Others, SerialLine | None] = {}
        self._throughput: dict[tuple[int, str], list[float]] = defaultdict(list)
        self.crossings: dict[int, Matrix] = {}  # by traced stage and buffer
        self.replications = 0

    def line(self, point: Point) -> SerialLine | None:
        """The point's line, if it is one. Points that differ only in their buffers share it."""
        others = tuple(item for item in point.values.items() if item[0] not in self.buffers)
        if others not in self._lines:
            self._lines[others] = self._recognise(others)
        capacities = (value for path, value in point.values.items() if path in self.buffers)
        return self._lines[others] if all(type(c) is int and c >= 0 for c in capacities) else None

    def evaluate(self, points: Sequence[Point], n: int, stage: int, traced: bool) -> list[Sample]:
        groups: dict[tuple[int, int], list[Point]] = defaultdict(list)
        for point in points:
            if (have := len(self._throughput[stage, point.name])) < n:
                groups[id(self.line(point)), have].append(point)
        work = [
            (group, task)
            for (_, have), group in groups.items()
            for task in self._tasks(group, range(have, n), stage, traced)
        ]
        seconds = sum(self._seconds(t.line, len(g), len(t.replications)) for g, t in work)
        outcomes = self._study.evaluator.map(_run, [task for _, task in work], seconds)
        for (group, _), outcome in zip(work, outcomes, strict=True):
            self.replications += outcome.throughput.size
            for point, column in zip(group, outcome.throughput.T.tolist(), strict=True):
                self._throughput[stage, point.name] += column
        if traced and outcomes:
            self.crossings[stage] = np.sum([outcome.crossings for outcome in outcomes], axis=0)
        seed = self._study.evaluator.seed(stage)
        return [self._sample(point, seed, self._throughput[stage, point.name]) for point in points]

    def _recognise(self, others: Others) -> SerialLine | None:
        if any(path.startswith("simulation.") for path, _ in others):
            return None
        try:
            return SerialLine.of(self._study.document.model(dict(others)))
        except InputError:
            return None

    def _tasks(self, group: list[Point], wanted: range, stage: int, traced: bool) -> list[_Task]:
        line, window = self.line(group[0]), self._study.window
        assert line and window.run_length
        seed = self._study.evaluator.seed(stage)
        allocations = [self._allocation(line, point) for point in group]
        pairs = math.ceil(self._seconds(line, len(group), len(wanted)) / _TASK_SECONDS / 2)
        pieces = min(2 * pairs, len(wanted))
        edges = [len(wanted) * piece // pieces for piece in range(pieces + 1)]
        return [
            _Task(line, seed, wanted[a:b], allocations, window.run_length, window.warmup, traced)
            for a, b in pairwise(edges)
        ]

    def _seconds(self, line: SerialLine, allocations: int, replications: int) -> float:
        operations = replications * self._parts * len(line.stations)
        return operations * (_DRAW_SECONDS + allocations * _PASS_SECONDS)

    def _allocation(self, line: SerialLine, point: Point) -> list[int]:
        allocation = line.capacities.copy()
        for path in point.values.keys() & self.buffers.keys():
            allocation[self.buffers[path]] = point.values[path]
        return allocation

    def _sample(self, point: Point, seed: int, throughput: list[float]) -> Sample:
        line = self.line(point)
        assert line
        places = sum(self._allocation(line, point)) + sum(
            s.block.places or 0 for s in line.stations
        )
        return Sample(point, seed, KEYS, np.array([throughput, [places] * len(throughput)]).T)


def _buffer_numbers(document: Document, model: Model) -> dict[str, int]:
    """Which of the model's buffers each path sets; nothing if a path changes more than that."""
    paths = document.buffer_paths()
    marks = {_MARK + i: path for i, path in enumerate(paths)}
    try:
        marked = document.model({path: mark for mark, path in marks.items()})
    except InputError:
        return {}
    buffers = [block for block in marked.blocks if isinstance(block, Buffer)]
    numbers = {marks[b.capacity]: i for i, b in enumerate(buffers) if b.capacity in marks}
    changed = [a for a, b in zip(marked.blocks, model.blocks, strict=False) if a != b]
    alone = len(numbers) == len(changed) == len(paths) and marked.failures == model.failures
    return numbers if alone else {}


def _run(task: _Task) -> Outcome:
    return SerialLine.run(*task)
