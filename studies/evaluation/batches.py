"""The work that a worker does: some replications of some points."""

import pickle
import threading
from collections.abc import Callable, Mapping
from functools import lru_cache
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from engine.formats.document import Document
from engine.model.checks import check_window
from engine.problems import InputError, NagaError, Problem
from engine.simulator import Simulator
from studies.samples import Matrix

# A batch is handed back after about this long, so that little is lost when a study is stopped.
BATCH_SECONDS = 0.2
_KEPT_SIMULATORS = 16


class _Kept(threading.local):
    """The latest simulators of one thread: a Dask worker may have several."""

    def __init__(self) -> None:
        self.simulators: dict[str, Simulator] = {}


_kept = _Kept()


class Yield(Exception):
    """Raised by a pulse to end a batch early, with the replications that it has finished."""


class System(NamedTuple):
    """All that a simulator is built from. Systems with the same `digest` are the same."""

    digest: str
    document: Document
    values: Mapping[str, Any]
    run_length: float | None
    warmup: float
    packed_model: bytes = b""  # saves building it from the document and the values


class Job(NamedTuple):
    system: System
    seed: int
    start: int
    stop: int


class Rows(NamedTuple):
    """Consecutive replications from `start`. A `problem` struck the one that follows them."""

    start: int
    keys: tuple[str, ...]
    matrix: Matrix
    problem: Problem | None = None
    seconds: float = 0.0


def simulate(batch: list[Job], pulse: Callable[[], None] | None = None) -> list[Rows]:
    """The rows of each job in turn. When time is up, the last are cut short or left out."""
    deadline = perf_counter() + 2 * BATCH_SECONDS
    finished = []
    for job in batch:
        rows = _replicate(job, deadline, pulse)
        finished.append(rows)
        cut_short = rows.problem is None and len(rows.matrix) < job.stop - job.start
        if cut_short or perf_counter() > deadline:
            break
    return finished


def _replicate(job: Job, deadline: float, pulse: Callable[[], None] | None) -> Rows:
    began = perf_counter()
    keys: tuple[str, ...] = ()
    rows: list[list[float]] = []
    problem = None
    try:
        simulator = _simulator(job.system)
        keys = shared(tuple(simulator.keys()))
        began = perf_counter()  # anew, or a quick study would look worth starting workers for
        for replication in range(job.start, job.stop):
            rows.append(simulator.row(job.seed, replication, pulse))
            if perf_counter() > deadline:
                break
    except NagaError as error:
        problem = error.problems[0]
    except Yield:
        pass
    matrix = np.array(rows, dtype=np.float64).reshape(len(rows), len(keys))
    return Rows(job.start, keys, matrix, problem, perf_counter() - began)


def _simulator(system: System) -> Simulator:
    kept = _kept.simulators
    simulator = kept.pop(system.digest, None)
    if simulator is None:
        packed = system.packed_model
        model = pickle.loads(packed) if packed else system.document.model(system.values)
        # The window suits the study's model, but this variant of it may never empty.
        if problems := check_window(model, system.run_length or "until_empty", system.warmup):
            raise InputError(*problems)
        simulator = Simulator(model, system.run_length, system.warmup)
    kept[system.digest] = simulator
    if len(kept) > _KEPT_SIMULATORS:
        del kept[next(iter(kept))]
    return simulator


@lru_cache(maxsize=64)
def shared(keys: tuple[str, ...]) -> tuple[str, ...]:
    """One object for equal keys, so that many points send and keep them once."""
    return keys
