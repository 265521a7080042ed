"""Runs a search as an Optuna study, with naga's sampler or one of Optuna's own."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial, TrialState

from engine.problems import InputError, Problem
from studies.factors import Factor, Space, Values
from studies.optimization.lab import SEARCH, Lab
from studies.optimization.race import FINALISTS
from studies.optimization.search import Batch, Search, is_small, search

_AT_ONCE = 8  # trials of Optuna's samplers, whatever the number of workers
_DEFAULT_TRIALS = 320
_MOST_REPEATS = 200  # in a row, before a sampler counts as stuck
_FEW_FOR_A_FRONT = 1000


class AllocationSampler(BaseSampler):
    """Proposes the points of naga's search: each once, and each with the exact totals."""

    def __init__(self, space: Space, batches: Search[list[Values]]) -> None:
        self.distributions = {factor.name: _distribution(factor) for factor in space.factors}
        self.finalists: list[Values] = []
        self._batches = batches
        self._waiting: list[Values] = []
        self._proposed: set[Values] = set()

    def batches(self) -> Iterator[tuple[Batch, int]]:
        """Each batch of the search, and how many trials to ask for: one for each new point."""
        while True:
            try:
                batch = next(self._batches)
            except StopIteration as end:
                self.finalists = end.value
                return
            self._waiting = [point for point in batch.points if point not in self._proposed]
            self._proposed.update(self._waiting)
            yield batch, len(self._waiting)

    def infer_relative_search_space(
        self, study: optuna.Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        return self.distributions

    def sample_relative(
        self, study: optuna.Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        return dict(zip(self.distributions, self._waiting.pop(0), strict=True))

    def sample_independent(
        self, study: optuna.Study, trial: FrozenTrial, name: str, distribution: BaseDistribution
    ) -> Any:
        raise ValueError(f"'{name}' is not a factor of this search.")


class Optimizer:
    """Carries out the searches of one question, and keeps their studies for `storage`."""

    def __init__(self, lab: Lab, method: str, storage: optuna.storages.BaseStorage | None) -> None:
        self.lab, self.method, self._storage = lab, method, storage
        self._studies: list[optuna.Study] = []

    def finalists(self, space: Space, start: Values | None = None) -> list[Values]:
        """The few points that are worth a race."""
        with _quiet():
            if self.method == "auto":
                return self._run_ours(space, search(self.lab, space, start))
            tried = self._run_theirs(space, self.method)
        scores = self.lab.measure(tried, self.lab.sizes.first, SEARCH)
        return [scores.points[i] for i in scores.order[:FINALISTS]]

    def explore(self, space: Space) -> list[Values]:
        """All the points of a search for several objectives."""
        with _quiet():
            if self.method == "auto" and is_small(self.lab, space, _FEW_FOR_A_FRONT):
                return self._run_ours(space, _everything(self.lab, space))
            self.method = "nsga2" if self.method == "auto" else self.method
            return self._run_theirs(space, self.method)

    def save(self) -> list[str]:
        """Copy the studies to the storage, beside any that it has, and return their names."""
        if self._storage is None:
            return []
        names = []
        with _quiet():
            for study in self._studies:
                taken = optuna.get_all_study_names(self._storage)
                free = (f"{self.lab.study.document.name} {number}" for number in count(1))
                names.append(name := next(name for name in free if name not in taken))
                copy = optuna.create_study(
                    storage=self._storage, study_name=name, directions=study.directions
                )
                copy.add_trials(study.get_trials(deepcopy=False))
        return names

    def _run_ours(self, space: Space, batches: Search[list[Values]]) -> list[Values]:
        sampler = AllocationSampler(space, batches)
        study = self._study(sampler)
        for batch, new in sampler.batches():
            trials = [study.ask(sampler.distributions) for _ in range(new)]
            self._tell(study, trials, [tuple(trial.params.values()) for trial in trials], batch)
        return sampler.finalists

    def _run_theirs(self, space: Space, method: str) -> list[Values]:
        lab, n = self.lab, self.lab.sizes.first
        study, encoding = self._study(_sampler(method, lab.study.seed % 2**32)), _encoding(space)
        most = min(space.count or np.inf, np.inf if lab.request.options.budget else _DEFAULT_TRIALS)
        tried: dict[Values, None] = {}
        repeats = 0
        while len(tried) < most and repeats < _MOST_REPEATS and (lab.room >= n or not tried):
            trials = [study.ask(encoding) for _ in range(max(1, min(_AT_ONCE, lab.room // n)))]
            points = [_decode(space, trial.params) for trial in trials]
            repeats = repeats + len(points) if all(point in tried for point in points) else 0
            tried |= dict.fromkeys(points)
            for trial, point in zip(trials, points, strict=True):
                trial.set_user_attr("values", space.overrides(point))
            self._tell(study, trials, points, Batch(points, n))
            leading = [lab.leader] if lab.leader in tried else []
            lab.lead(lab.measure([*filter(None, leading), *points], n, SEARCH))
        return list(tried)

    def _study(self, sampler: BaseSampler) -> optuna.Study:
        signs = [objective.sign for objective in self.lab.goal.objectives]
        directions: Any = ["maximize" if sign > 0 else "minimize" for sign in signs]
        study = optuna.create_study(sampler=sampler, directions=directions)
        if self._storage:
            self._studies.append(study)
        return study

    def _tell(
        self, study: optuna.Study, trials: list[optuna.Trial], points: list[Values], batch: Batch
    ) -> None:
        goal = self.lab.goal
        scores = self.lab.measure(batch.points, batch.replications, batch.stage)
        for trial, point in zip(trials, points, strict=True):
            i = scores.points.index(point)
            trial.set_user_attr("replications", batch.replications)
            if not scores.usable[i]:
                study.tell(trial, state=TrialState.FAIL)
                continue
            for constraint, slack in zip(goal.constraints, scores.slack[i], strict=True):
                trial.set_constraint(constraint.text, -slack)
            means = zip(goal.objectives, scores.means[i].tolist(), strict=False)
            study.tell(trial, [objective.sign * mean for objective, mean in means])


def open_storage(url: str) -> optuna.storages.BaseStorage:
    try:
        return optuna.storages.RDBStorage(url)
    except Exception as error:  # each database driver raises errors of its own
        message = f"The storage cannot be opened: {str(error).splitlines()[0]}"
        hint = "Give a database URL, such as sqlite:///study.db."
        raise InputError(Problem("E_STORAGE", "--storage", message, hint)) from None


def _everything(lab: Lab, space: Space) -> Search[list[Values]]:
    points = list(space.points())
    yield Batch(points, lab.sizes.first)
    return points


def _sampler(method: str, seed: int) -> BaseSampler:
    samplers = optuna.samplers
    if method == "cmaes":
        return samplers.CmaEsSampler(seed=seed, warn_independent_sampling=False)
    if method == "nsga2":
        return samplers.NSGAIISampler(seed=seed, population_size=4 * _AT_ONCE)
    return samplers.TPESampler(seed=seed) if method == "tpe" else samplers.RandomSampler(seed)


def _distribution(factor: Factor) -> BaseDistribution:
    if factor.kind == "cat":
        return CategoricalDistribution(factor.choices)
    if factor.kind == "int":
        return IntDistribution(int(factor.low), int(factor.high))
    return FloatDistribution(factor.low, factor.high)


def _encoding(space: Space) -> dict[str, BaseDistribution]:
    """A number from 0 to 1 for each factor, but for categories and the last factor of a total.

    `Space.from_unit` turns any such numbers into a point with the exact totals.
    """
    settled = {total.factors[-1] for total in space.totals}
    return {
        factor.name: _distribution(factor) if factor.kind == "cat" else FloatDistribution(0, 1)
        for factor in space.factors
        if factor not in settled
    }


def _decode(space: Space, params: dict[str, Any]) -> Values:
    shares = [
        (f.choices.index(params[f.name]) + 0.5) / len(f.choices)
        if f.kind == "cat"
        else params.get(f.name, 0)
        for f in space.factors
    ]
    return space.from_unit(np.array([shares], dtype=float))[0]


@contextmanager
def _quiet() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)
