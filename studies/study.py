"""Opening and closing a study: all that happens before and after its own work."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from engine import __version__, kpis
from engine.problems import InputError, NagaError, Problem
from engine.simulator import Simulator
from studies.evaluation.checkpoint import Checkpoint
from studies.evaluation.executors import Executor, WorkersLost
from studies.evaluation.executors.cpus import usable_cpus
from studies.evaluation.executors.processes import Processes
from studies.evaluator import Evaluator
from studies.models import ModelSource, load
from studies.outputs import write_outputs
from studies.points import (
    NamedPoints,
    PointTable,
    at_point,
    check_points,
    ignored_settings,
    named_points,
)
from studies.requirements import parse_requirements
from studies.results import Interrupted, Result, Unfinished
from studies.results.destinations import check_outputs
from studies.results.files import too_large
from studies.results.provenance import Provenance
from studies.results.result import jsonable
from studies.samples import Point
from studies.settings import RECORDED, Settings, listed
from studies.window import Window, choose
lazy from studies.evaluation.executors.cluster import Cluster


class Study:
    """The frame of every study.

        with Study("doe", model, settings, options) as study:
            ...                                 # check the rest of the input
            with study.until_interrupted():
                study.evaluator.evaluate(points, study.replications(10))
            return study.finish(DoeResult(samples=study.evaluator.finished(points)))

    `options` are the study's own keywords as plain data that names no file: a saved result is
    made again by passing them to the same function. `inputs` are the files that it has read
    besides the model.
    """

    def __init__(
        self,
        kind: str,
        model: ModelSource,
        settings: Mapping[str, Any],
        options: Mapping[str, Any] = {},
        inputs: Iterable[Path] = (),
    ) -> None:
        self.kind = kind
        self.options = dict(options)
        self.settings = Settings.of(settings, options)
        source = load(model)
        self.document = source.with_overrides(self.settings.set) if self.settings.set else source
        self.problems = self.document.problems()
        if errors := [problem for problem in self.problems if problem.severity == "error"]:
            raise InputError(*errors)
        self.model = self.document.model()
        self.seed = self.model.simulation.seed if self.settings.seed is None else self.settings.seed
        self.piloted: Sequence[Point] = ()  # a few variants that an automatic window must suit
        self.interrupted = False
        self._inputs = [*inputs, *([source.path] if source.path else [])]
        self._checkpoint: Checkpoint | None = None
        self._saved = False
        self._cause: Problem | None = None  # of an interruption that was not the user's
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self.requirements = parse_requirements(self.settings.require, self.keys)
        matches = (*kpis.matching(text, self.keys) for text in self.settings.kpi)
        self.shown = list(dict.fromkeys(matches))  # the keys that `kpi` asks for
        self._check_size(1)
        outputs = self.settings.outputs
        check_outputs(outputs, self._inputs)
        with ExitStack() as cleanup:
            # Each file's checkpoint is also its lock. One of them holds the replications.
            held = [cleanup.enter_context(self._hold(path)) for path in outputs.values()]
            self._checkpoint = min(held, key=Checkpoint.is_empty, default=None)
            self._executor = self._choose_executor()
            cleanup.callback(self._executor.close)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @cached_property
    def keys(self) -> list[str]:
        """The model's KPI keys, known without simulating."""
        return Simulator(self.model, 1.0, 0.0).keys()

    @cached_property
    def window(self) -> Window:
        """Choosing it may take pilot runs, so check all input before asking."""
        variants = (self.document.model(point.values) for point in self.piloted)
        given = self.settings.run_length, self.settings.warmup
        try:
            window = choose(self.model, *given, self.seed, variants)
        except InputError as error:
            if given != (None, None):  # the file is not to blame
                raise
            raise InputError(*map(self.document.placed, error.problems)) from None
        self.problems += window.problems
        return window

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(
            self.document,
            self.window,
            self.seed,
            self._executor,
            crn=self.settings.crn,
            checkpoint=self._checkpoint,
            progress=self.settings.progress,
        )

    @property
    def workers(self) -> int:
        return self._executor.workers

    def replications(self, default: int) -> int:
        return self.settings.replications or self.model.simulation.replications or default

    def responses(self, names: str | Sequence[str]) -> list[str]:
        """The keys that these names stand for; throughput if there are none."""
        keys = (kpis.resolve(name, self.keys) for name in listed(names) or [kpis.THROUGHPUT])
        return list(dict.fromkeys(keys))

    def read_points(self, table: PointTable) -> NamedPoints:
        """The points of a table, by name."""
        rows, warnings = named_points(self.document, table)
        self.problems += warnings
        return rows

    def check(self, points: Sequence[Point]) -> list[Point]:
        """Refuse the study unless every point is a valid model; else return them, built."""
        self._check_size(len(points))
        self.problems += ignored_settings(points)
        return check_points(self.document, points, self._executor)

    @contextmanager
    def until_interrupted(self) -> Iterator[None]:
        """Ctrl-C or a lost cluster ends the block, and the study goes on to report what it has."""
        _ = self.evaluator  # before it exists, there is nothing to report
        try:
            yield
        except (KeyboardInterrupt, WorkersLost) as stop:
            self.interrupted = True
            if isinstance(stop, WorkersLost):
                self._cause = stop.problems[0]
            self._executor.close()

    def finish[SomeResult: Result](
        self, result: SomeResult, failures_matter: bool = True
    ) -> SomeResult:
        """Complete the result and write its files, or raise it in `Interrupted` or `Unfinished`.

        A search passes `failures_matter=False`, as it expects some points to fail.
        """
        result.provenance = self._provenance()
        result.interrupted, result.cause = self.interrupted, self._cause
        failures = [
            self._failure(sample.point, sample.problem)
            for sample in result.samples
            if sample.problem and failures_matter
        ]
        result.problems = list(dict.fromkeys([*self.problems, *result.problems, *failures]))
        if self.interrupted:
            result.problems += [*filter(None, [self._cause]), *self._how_to_carry_on()]
            raise Unfinished(result) if self._cause else Interrupted(result)
        try:
            write_outputs(result, self.settings.outputs)
        except NagaError as error:
            result.problems += [*error.problems, *self._how_to_carry_on()]
        else:
            self._saved = True
        return result

    @contextmanager
    def _hold(self, output: Path) -> Iterator[Checkpoint]:
        checkpoint = Checkpoint(output)
        try:
            yield checkpoint
        finally:
            checkpoint.close(keep=not self._saved)

    def _failure(self, point: Point, problem: Problem) -> Problem:
        problem = self.document.placed(problem)
        return at_point(point, problem) if point.values else problem

    def _check_size(self, points: int) -> None:
        path, rows = self.settings.dataset, points * self.replications(1)
        if path and (problem := too_large(path, rows, len(self.keys))):
            raise InputError(problem)

    def _choose_executor(self) -> Executor:
        if self.settings.scheduler:
            return Cluster(self.settings.scheduler)
        workers = self.settings.workers
        return Processes(usable_cpus() if workers == "auto" else workers)

    def _provenance(self) -> Provenance:
        return Provenance(
            study=self.kind,
            model=self.document.to_json(),
            options=jsonable(self.options),
            settings={name: jsonable(getattr(self.settings, name)) for name in RECORDED},
            seed=self.seed,
            run_length=self.window.run_length,
            warmup=self.window.warmup,
            command=jsonable(self.settings.command),
            versions={
                "naga": __version__,
                "numpy": np.__version__,
                "python": sys.version.split()[0],
            },
        )

    def _how_to_carry_on(self) -> list[Problem]:
        if self._checkpoint is None:
            hint = "With --out or --dataset, a study can carry on where it stopped."
            return [Problem("W_UNFINISHED", "", "These results are partial.", hint)]
        message = "The study is unfinished; its finished replications are kept here."
        hint = "Run the same command to carry on."
        kept = Problem("W_UNFINISHED", str(self._checkpoint.path), message, hint)
        return [kept, *filter(None, [self._checkpoint.problem])]
