"""Where a search gets its figures, and how it keeps to its budget."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from studies import steady
from studies.factors import Values
from studies.optimization.goal import Goal
from studies.optimization.recurrence import KEYS, Recurrence
from studies.optimization.request import Request, corners
from studies.optimization.scores import Scores
from studies.optimization.sizes import plan_sizes
from studies.points import with_model
from studies.samples import Matrix, Point, Sample
from studies.settings import Progress
from studies.timescales import Timescales

# Each stage has random numbers of its own. Every step of steering is a further stage.
DETAIL, SEARCH, SELECT, VERDICT, ESTIMATE, STEER = range(6)

_RECURRENCE_FINENESS = 0.3  # it is cheap enough to stay well within the indifference


class Lab:
    """Measures points on the recurrence where it is exact, and on the event kernel elsewhere.

    A budget counts replications, never seconds, so that a search is the same on any machine.
    """

    def __init__(self, request: Request) -> None:
        study, space, goal = request.study, request.space, request.goal
        self.request, self.study, self.space, self.goal = request, study, space, goal
        self.today = {path: study.document.value(path) for path in space.paths}
        self.baseline = self._as_values()
        self.samples: dict[Values, dict[int, Sample]] = {}  # by point and stage
        self.progress: list[tuple[int, float]] = []  # replications spent, and the leader's score
        self.leader: Values | None = None
        self.spent = 0
        self.cut_short = False  # the budget ended some stage before it was resolved
        self._points: dict[Values, Point] = {}
        self._some_settle = False  # a point is known to have a steady state

        scales, run_length = Timescales(study.model), study.window.run_length
        self.parts = max((run_length or scales.last_arrival) / scales.cycle, 1)  # in a replication
        self.recurrence = self._recurrence() if run_length else None
        self.fineness = goal.indifference * (_RECURRENCE_FINENESS if self.recurrence else 1)
        self.sizes = plan_sizes(request, self.parts, on_recurrence=self.recurrence is not None)
        self._limit = self.sizes.budget

        # The study's evaluator does not exist yet, so it will report through `_report`.
        self._listener, self._heard = study.settings.progress, Progress(0, 0, 0)
        study.settings = replace(study.settings, progress=self._report)

    def point(self, values: Values) -> Point:
        if values not in self._points:
            overrides = self.space.overrides(values) if values else {}
            name = "baseline" if values == self.baseline else f"P{len(self._points) + 1}"
            self._points[values] = Point(name, overrides)
        return self._points[values]

    def measure(self, points: Sequence[Values], n: int, stage: int) -> Scores:
        """The first `n` replications of each point."""
        distinct = list(dict.fromkeys(points))
        if wanting := [values for values in distinct if self.cost([values], n, stage)]:
            self._simulate(wanting, n, stage)
        figures = [self._figures(self.samples[values][stage], n) for values in distinct]
        return Scores(self.goal, distinct, np.array(figures))

    def cost(self, points: Sequence[Values], n: int, stage: int) -> int:
        """The replications that measuring would add. A point that has failed is not run again."""
        samples = (self.samples.get(values, {}).get(stage) for values in dict.fromkeys(points))
        return sum(max(n - s.n, 0) if s else n for s in samples if not (s and s.failed))

    @property
    def room(self) -> int:
        return self._limit - self.spent

    def affords(self, points: Sequence[Values], n: int, stage: int) -> bool:
        return self.cost(points, n, stage) <= self.room

    def affordable(self, points: Sequence[Values], n: int, stage: int) -> list[Values]:
        """As many of the points as there is room for, in order."""
        room, chosen = self.room, []
        for values in dict.fromkeys(points):
            if (cost := self.cost([values], n, stage)) <= max(room, 0):
                room -= cost
                chosen.append(values)
        return chosen

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """Within the block, only this fraction of the room may be spent."""
        limit, self._limit = self._limit, self.spent + int(fraction * self.room)
        try:
            yield
        finally:
            self._limit = limit

    @contextmanager
    def pursuing(self, goal: Goal) -> Iterator[None]:
        """Within the block, points are scored by this goal."""
        usual, self.goal = self.goal, goal
        try:
            yield
        finally:
            self.goal = usual

    def resolution(self, scores: Scores) -> float:
        """The smallest difference worth resolving, in the objective's unit."""
        return self.fineness * abs(float(scores.means[scores.leader, 0]))

    def lead(self, scores: Scores) -> None:
        """Note the best so far, for the record and in case of an interruption."""
        if scores.acceptable(scores.leader):
            self.leader = scores.points[scores.leader]
            score = self.goal.objectives[0].sign * float(scores.means[scores.leader, 0])
            self.progress.append((self.spent, score))

    def detail(self, points: Sequence[Values]) -> None:
        """Get the KPIs that the recurrence cannot give."""
        if self.recurrence:
            n = self.sizes.detailed
            self._simulate(self.affordable(points, n, DETAIL), n, DETAIL)

    def best_sample(self, values: Values) -> Sample:
        """The one least flattered by the search."""
        stages = self.samples[values]
        reached = (stage for stage in (ESTIMATE, VERDICT, SELECT, SEARCH) if stage in stages)
        return stages[next(reached, max(stages))]

    def scores(self, values: Values) -> Scores:
        """Those of the point's best sample."""
        sample = self.best_sample(values)
        return Scores(self.goal, [values], self._figures(sample, max(sample.n, 2))[np.newaxis])

    def piles_up(self, sample: Sample) -> bool:
        """Whether a point cannot win because its waits are only as short as the run.

        Where parts pile up at every point, the run's own figures are all there is to go by.
        """
        on_waits = (term.quantity.may_grow for term in self.goal.terms)
        return sample.grows and self._some_settle and any(on_waits)

    def _figures(self, sample: Sample, n: int) -> Matrix:
        figures = self.goal.figures(sample, n)
        return np.full_like(figures, np.nan) if self.piles_up(sample) else figures

    def _simulate(self, points: Sequence[Values], n: int, stage: int) -> None:
        recurrence = self.recurrence if stage != DETAIL else None
        serial = [v for v in points if recurrence and recurrence.line(self.point(v))]
        general = [v for v in points if not (recurrence and recurrence.line(self.point(v)))]
        if recurrence and serial:
            found = recurrence.evaluate([*map(self.point, serial)], n, stage, stage >= STEER)
            self._keep(serial, found, stage)
        if general:
            evaluator, asked = self.study.evaluator, [*map(self._built, general)]
            try:
                samples = evaluator.evaluate(asked, n, stage)
            except KeyboardInterrupt:
                self._salvage(general, evaluator.finished(asked, stage), n, stage)
                raise
            self._keep(general, [*map(self._with_trend, samples)], stage)

    def _built(self, values: Values) -> Point:
        if not (point := self.point(values)).packed_model:
            self._points[values] = with_model(self.study.document, point)
        return self._points[values]

    def _with_trend(self, sample: Sample) -> Sample:
        trend = steady.trend(sample, self.study.window)
        self._some_settle |= trend == "level" and not sample.failed
        return replace(sample, grows=trend == "grows")

    def _salvage(self, points: list[Values], samples: list[Sample], n: int, stage: int) -> None:
        """Keep the points that an interrupted batch had finished."""
        done = {values: s for values, s in zip(points, samples, strict=True) if s.n == n}
        self._listener = None
        self._keep(list(done), [*map(self._with_trend, done.values())], stage)
        if done and self.leader is None:
            self.lead(self.measure(list(done), n, stage))

    def _keep(self, points: Sequence[Values], samples: list[Sample], stage: int) -> None:
        for values, sample in zip(points, samples, strict=True):
            stages = self.samples.setdefault(values, {})
            self.spent += sample.n + sample.failed - (stages[stage].n if stage in stages else 0)
            stages[stage] = sample
        self._report(self._heard)

    def _report(self, heard: Progress) -> None:
        """Pass on the evaluator's progress, with the recurrence's replications added."""
        self._heard = heard
        more = self.recurrence.replications if self.recurrence else 0
        if self._listener and heard.total + more:
            self._listener(Progress(heard.done + more, heard.total + more, heard.resumed))

    def _as_values(self) -> Values:
        """Today's values; none if they are no point, as when a factor's paths differ."""
        found = [[self.today[path] for path in factor.paths] for factor in self.space.factors]
        plain = all(isinstance(v, int | float | str) and v == vs[0] for vs in found for v in vs)
        return tuple(values[0] for values in found) if plain else ()

    def _recurrence(self) -> Recurrence | None:
        recurrence = Recurrence(self.study, self.parts)
        serial = (recurrence.line(point) for point in corners(self.space))
        return recurrence if self.goal.keys <= set(KEYS) and all(serial) else None
