"""The result of a search, and its answer in words."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from studies.factors import Factor, Value
from studies.optimization.goal import Goal
from studies.optimization.request import AMPLE_PLACES
from studies.optimization.scores import Feasibility
from studies.results import Result
from studies.results.tables import Columns
from studies.statistics import Estimate
from studies.wording import count, listing, number, plain_name, plus_minus

RECURRENCE, KERNEL = "serial-line recurrence", "event kernel"
_LONGEST_IN_WORDS = 12  # factors
_IN_JSON = (
    *("answer", "notes", "question", "method", "engine", "response"),
    *("best", "baseline", "nearest_miss", "ties", "gain", "gain_percent"),
    *("pareto", "frontier", "target", "search", "progress"),
)


@dataclass(frozen=True, kw_only=True)
class Candidate:
    name: str  # its `Point` in the tables
    values: Mapping[str, Value]
    kpis: Mapping[str, Estimate]  # also the objectives and constraints that are expressions
    feasibility: Feasibility
    flagged: list[str]  # those of `kpis` that have no steady state

    def figure(self, key: str) -> str:
        """As a sentence quotes it."""
        return plus_minus(self.kpis[key]) + (" (no steady state)" if key in self.flagged else "")


@dataclass(frozen=True, kw_only=True)
class Step(Candidate):
    """The best point for one total."""

    total: int
    gain_per_place: Estimate | None  # over the total before
    verdict: Feasibility | None  # on the target


@dataclass(frozen=True)
class Target:
    value: float
    verdict: Feasibility | None
    places: int | None
    ceiling: Estimate | None  # with all the places that are allowed
    bound: float | None  # from theory, with endless buffers and an endless run


@dataclass(frozen=True)
class Effort:
    points: int
    space: int | None  # how many points there are; None if a factor is continuous, or past 1e300
    covered: bool
    replications: int
    budget: int
    indifference: float
    resolved: bool


@dataclass(kw_only=True, eq=False, repr=False)
class OptimizeResult(Result):
    question: str  # best, pareto, frontier or target
    method: str
    engine: str
    goal: Goal
    factors: tuple[Factor, ...]
    buffers: set[str]  # the paths of the model's buffers
    best: Candidate | None
    baseline: Candidate | None
    nearest_miss: Candidate | None
    ties: list[Candidate]
    gain: Estimate | None  # of the best over the baseline, paired
    pareto: list[Candidate]
    frontier: list[Step]
    target: Target | None
    search: Effort
    progress: list[tuple[int, float]]
    table: Columns
    shown: list[str]  # the keys that `kpi` asks for
    stored: list[str]  # the names of the studies in `storage`

    @property
    def passed(self) -> bool:
        return self.best is not None

    @property
    def response(self) -> str:
        return self.goal.objectives[0].quantity.name

    @property
    def gain_percent(self) -> Estimate | None:
        level = self.baseline.kpis[self.response].mean if self.baseline and self.gain else 0
        return self.gain.scaled(100 / abs(level)) if self.gain and level else None

    @property
    def is_allocation(self) -> bool:
        return all(map(self._is_buffer, self.factors))

    def summary_columns(self) -> Columns:
        return self.table

    def findings(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in _IN_JSON},
            "factors": [
                {
                    "name": f.name,
                    "label": f.label,
                    "paths": f.paths,
                    "is_buffer": self._is_buffer(f),
                }
                for f in self.factors
            ],
            "objectives": [
                {"name": o.quantity.name, "goal": o.direction} for o in self.goal.objectives
            ],
            "constraints": [constraint.text for constraint in self.goal.constraints],
        }

    def written(self, candidate: Candidate) -> dict[str, str]:
        """Each factor's value, with all its digits, under its label unless another shares that."""
        uses = Counter(factor.label for factor in self.factors)
        values = {
            f.label if uses[f.label] == 1 else f.name: candidate.values[f.paths[0]]
            for f in self.factors
        }
        return {k: f"{v:.12g}" if isinstance(v, float) else str(v) for k, v in values.items()}

    def spell(self, candidate: Candidate) -> str:
        """Such as `3, 6, 3` for an allocation, and otherwise `speed = 2, spur = 4`."""
        written = self.written(candidate).items()
        return ", ".join(v if self.is_allocation else f"{label} = {v}" for label, v in written)

    @property
    def answer(self) -> str:
        if self.best is None:
            return self._no_winner()
        best, first = self.best, plain_name(self.response)
        level = f"{first} {best.figure(self.response)}"
        which = f" ({self.spell(best)})" if len(self.factors) <= _LONGEST_IN_WORDS else ""
        if self.target:
            places = count(self.target.places or 0, "place")
            gives = "gives" if self.target.places == 1 else "give"
            aim = f"for a target of {self.target.value:g}"
            return f"Feasible: {places}{which} {gives} {level}, {aim}."
        if self.frontier:
            low, high = self.frontier[0], self.frontier[-1]
            start, end = low.figure(self.response), high.figure(self.response)
            if low is high:
                return f"With {count(low.total, 'place')}, the best {first} is {end}."
            span = f"From {low.total} to {high.total} places"
            return f"{span}, the best {first} goes from {start} to {end}."
        if self.pareto:
            spans = listing([self._span(o.quantity.name) for o in self.goal.objectives])
            return f"The Pareto front has {count(len(self.pareto), 'point')}, with {spans}."
        noun = "allocation" if self.is_allocation else "point"
        if self.baseline and best.name == self.baseline.name:
            return f"Today's {noun}{which} is the best found, with {level}."
        so_far = " so far" if self.interrupted else ""
        return f"The best {noun}{so_far}{which} gives {level}{self._change()}."

    @property
    def notes(self) -> list[str]:
        return [*self._caveats(), *self._effort()]

    def _is_buffer(self, factor: Factor) -> bool:
        return self.buffers.issuperset(factor.paths)

    def _span(self, name: str) -> str:
        means = [point.kpis[name].mean for point in self.pareto]
        low, high = number(min(means)), number(max(means))
        return f"{plain_name(name)} {low if low == high else f'from {low} to {high}'}"

    def _change(self) -> str:
        if not self.gain or not self.gain.n > 1:
            return ""
        if not self.gain.excludes_zero:
            return ", which cannot be told from today's"
        size = (self.gain_percent or self.gain).scaled(1 if self.gain.mean > 0 else -1)
        unit = "%" if self.gain_percent else ""
        change = f"{plus_minus(size)}{unit} {'more' if self.gain.mean > 0 else 'less'}"
        return f", which is {change} than {self._today()}"

    def _today(self) -> str:
        """With its places if it has another number of them, which explains much of a gain."""
        if not (self.is_allocation and self.best and self.baseline):
            return "today"
        best, today = (sum(map(float, p.values.values())) for p in (self.best, self.baseline))
        return "today" if best == today else f"today's {count(int(today), 'place')}"

    def _no_winner(self) -> str:
        if self.nearest_miss is None:
            return "The search was stopped before it had an answer."
        target, miss = self.target, self.nearest_miss
        if target and target.verdict and target.ceiling and not self.frontier:
            ceiling = f"the ceiling for {plain_name(self.response)} is {plus_minus(target.ceiling)}"
            bound = f" (the capacity bound is {number(target.bound)})" if target.bound else ""
            verdict = target.verdict.capitalize()
            return f"{verdict}: the target is {target.value:g}, and {ceiling}{bound}."
        if self.response not in miss.kpis or not self.goal.constraints:
            return "No point is feasible: each failed, or has no steady value of the objective."
        names = dict.fromkeys(constraint.quantity.name for constraint in self.goal.constraints)
        figures = listing([f"{plain_name(name)} {miss.figure(name)}" for name in names])
        none = "No point is feasible"
        if target and self.frontier:
            most = self.frontier[-1].total
            none = f"Infeasible: no total up to {most:,} meets both the target and the constraints"
        return f"{none}. The nearest miss ({self.spell(miss)}) has {figures}."

    def _caveats(self) -> Iterator[str]:
        if self.ties:
            names = listing([tie.name for tie in self.ties], limit=8)
            yield f"{count(len(self.ties), 'other')} cannot be told from the best: {names}."
        if self.best and self.best.feasibility != "feasible":
            yield "Whether the best meets the constraints is too close to call."
        if close := [str(s.total) for s in self.frontier if s.verdict == "too close to call"]:
            yield f"Whether {listing(close)} places reach the target is too close to call."
        if self._ceiling_is_of_the_run:
            yield "Large buffers take long to fill, so a longer --run-length raises the ceiling."

    @property
    def _ceiling_is_of_the_run(self) -> bool:
        """Whether a target that theory allows was missed although the places were ample."""
        target, miss = self.target, self.nearest_miss
        if not (target and target.bound and miss) or self.frontier:
            return False
        return target.value < target.bound and set(miss.values.values()) == {AMPLE_PLACES}

    def _effort(self) -> Iterator[str]:
        search = self.search
        tried = f"Tried {count(search.points, 'point')}"
        if search.covered:
            every = "the only point" if search.points == 1 else f"all {search.points:,} points"
            tried = f"Covered everything: {every}"
        elif search.space:
            tried += f" of {number(search.space, 3)}"
        yield f"{tried}, in {count(search.replications, 'replication')} on the {self.engine}."
        share = f"{100 * search.indifference:g}%"
        if self.interrupted:
            yield "The search was interrupted, so its own score may flatter the best."
        elif self.best and not self.pareto and search.resolved and search.space != 1:
            rival = "point" if search.covered else "finalist"
            yield f"Resolved: no {rival} is better by more than the indifference of {share}."
        elif not search.resolved:
            yield (
                f"The budget of {count(search.budget, 'replication')} ended before the "
                f"indifference of {share} was resolved; a larger --budget would look closer."
            )
        if self.stored:
            yield f"Saved for Optuna as {listing([repr(name) for name in self.stored])}."
