"""Points times replications, spread over workers: the source of every study's numbers."""

import hashlib
import json
import math
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any

import numpy as np

from engine import __version__
from engine.formats.document import Document
from engine.model.paths import fold
from engine.problems import InputError, Problem
from studies.evaluation.batches import Rows, System, Yield, simulate
from studies.evaluation.checkpoint import Checkpoint
from studies.evaluation.executors import WORKER_DIED, Executor, Lost
from studies.evaluation.ledger import Ledger
from studies.evaluation.plan import Plan
from studies.samples import Point, Sample
from studies.settings import Progress
from studies.window import Window


class Evaluator:
    """Simulates what it has not simulated yet, and remembers it.

    Random numbers follow from the seed, the stage and the replication, and without common random
    numbers from the point's name as well. They never depend on who does the work, or when.
    """

    def __init__(
        self,
        document: Document,
        window: Window,
        seed: int,
        executor: Executor,
        *,
        crn: bool = True,
        checkpoint: Checkpoint | None = None,
        progress: Callable[[Progress], None] | None = None,
    ) -> None:
        # Without its file, so that a problem reads the same wherever and whenever it was found.
        self._document = Document(document.name, document.data)
        self._window, self._seed, self._crn = window, seed, crn
        self._executor, self._checkpoint, self._progress = executor, checkpoint, progress
        self._digest = _digest(__version__, np.__version__, document.to_json())
        self._ledgers: dict[str, Ledger] = {}
        self._done = self._resumed = 0
        self.replications = 0  # asked for so far, each counted once; the same in a resumed study

    def evaluate(self, points: Sequence[Point], replications: int, stage: int = 0) -> list[Sample]:
        """The first `replications` of each point. A point that fails is marked, not raised.

        Each `stage` has random numbers of its own.
        """
        ledgers = [self._ledger(point, stage) for point in points]
        distinct = list(dict.fromkeys(ledgers))
        for ledger in distinct:
            self._want(ledger, replications)
        self._fill(distinct)
        return [ledger.sample(p, replications) for ledger, p in zip(ledgers, points, strict=True)]

    def finished(self, points: Sequence[Point], stage: int = 0) -> list[Sample]:
        """What there is of each point, without simulating: for a study that was interrupted."""
        ledgers = [(self._ledger(point, stage), point) for point in points]
        return [ledger.sample(point, max(ledger.wanted, 1)) for ledger, point in ledgers]

    def map[Item, Answer](
        self, function: Callable[[Item], Answer], items: Sequence[Item], seconds: float = math.inf
    ) -> list[Answer]:
        """Apply a module-level function to items, on the workers if that pays.

        `seconds` is a rough guess of the time for all items on one core.
        """
        return self._executor.map(function, items, seconds, self._report)

    def seed(self, stage: int = 0, point: Point | None = None) -> int:
        """The seed of a stage's random numbers, for one point or all."""
        seed = int(_own_settings(point).get("seed", self._seed)) if point else self._seed
        name = point.name if point and not self._crn else None
        if stage == 0 and name is None:
            return seed
        # Twelve hexadecimal digits, so that a spreadsheet holds the seed exactly.
        return int(_digest(seed, stage, name)[:12], 16)

    def _ledger(self, point: Point, stage: int) -> Ledger:
        span = _span(point, point.window or self._window)
        other = point.document.to_json() if point.document else None
        digest = _digest(self._digest, other, list(point.values.items()), span)
        seed = self.seed(stage, point)
        key = _digest(digest, seed)
        if key not in self._ledgers:
            document = point.document or self._document
            system = System(digest, document, dict(point.values), *span, point.packed_model)
            self._ledgers[key] = ledger = Ledger(key, system, seed)
            for rows in self._checkpoint.load(key) if self._checkpoint else ():
                ledger.add(rows)
                self._resumed += len(rows.matrix)
        return self._ledgers[key]

    def _want(self, ledger: Ledger, replications: int) -> None:
        if replications > ledger.wanted:
            self.replications += replications - ledger.wanted
            self._done -= ledger.done
            ledger.wanted = replications
            self._done += ledger.done

    def _fill(self, ledgers: list[Ledger]) -> None:
        plan = Plan()
        while plan.refill(ledgers):
            self._report()
            if self._executor.pays(plan.seconds):
                self._run_on_workers(plan)
            else:
                self._run_here(plan)
        self._report()

    def _run_here(self, plan: Plan) -> None:
        """Work in this process until the plan is done, or workers turn out to be worth having."""

        def pulse() -> None:
            self._report()
            # Until one replication has ended, the time that it has taken is all there is to go by.
            so_far = perf_counter() - began
            if not plan.pace and self._executor.pays(plan.left * so_far):
                plan.pace = so_far
                raise Yield

        for owners, batch in plan.batches(1):
            began = perf_counter()
            self._record(plan, owners, simulate(batch, pulse))
            self._executor.note_unshared(perf_counter() - began)
            if self._executor.pays(plan.seconds):
                return

    def _run_on_workers(self, plan: Plan) -> None:
        batches = plan.batches(self._executor.workers)
        tasks = (((owners, batch), batch) for owners, batch in batches)
        for (owners, batch), finished in self._executor.run(simulate, tasks, self._report):
            if not isinstance(finished, Lost):
                self._record(plan, owners, finished)
            elif len(batch) > 1 or batch[0].stop - batch[0].start > 1:
                plan.suspects.update(owners)
            else:
                owners[0].add(Rows(batch[0].start, (), np.empty((0, 0)), WORKER_DIED))

    def _record(self, plan: Plan, owners: list[Ledger], finished: list[Rows]) -> None:
        pairs = list(zip(owners, finished, strict=False))
        if self._checkpoint:
            self._checkpoint.save((ledger.key, rows) for ledger, rows in pairs)
        for ledger, rows in pairs:
            before = ledger.done
            ledger.add(rows)
            self._done += ledger.done - before
        if count := sum(len(rows.matrix) for rows in finished):
            plan.pace = sum(rows.seconds for rows in finished) / count
        self._report()

    def _report(self) -> None:
        if self._progress:
            resumed = min(self._resumed, self._done)
            self._progress(Progress(self._done, self.replications, resumed))


def _own_settings(point: Point) -> dict[str, Any]:
    """The fields of `simulation` that a point sets."""
    paths = {fold(path): value for path, value in point.values.items() if value != "auto"}
    return {p.partition(".")[2]: value for p, value in paths.items() if p.startswith("simulation.")}


def _span(point: Point, window: Window) -> tuple[float | None, float]:
    """Run length and warm-up: the study's, unless the point sets its own."""
    own = _own_settings(point)
    run_length = own.get("run_length", window.run_length)
    warmup = float(own.get("warmup", window.warmup))
    if run_length in (None, "until_empty"):
        return None, warmup
    if warmup >= float(run_length):
        message = f"The warm-up, {warmup:g}, must be shorter than the run length, {run_length}."
        raise InputError(Problem("E_WARMUP", point.name, message))
    return float(run_length), warmup


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]
