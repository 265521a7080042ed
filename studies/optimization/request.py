"""What `optimize` was asked: its options, read and checked before anything is simulated."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from engine.formats.document import Document
from engine.problems import InputError, Problem
from engine.theory.bounds import capacity_bound
from studies.factors import Factor, Space, Total, read_space
from studies.optimization.goal import Goal, Reader
from studies.samples import Point
from studies.study import Study

METHODS = {name: name for name in ("auto", "tpe", "cmaes", "nsga2", "random")}
METHODS |= {"optuna": "tpe", "optuna-nsga2": "nsga2"}
LEAST_BUDGET = 10  # for each search
SEARCHES_FOR_A_TARGET = 20
MOST_TOTALS = 500  # on a frontier
AMPLE_PLACES = 10_000  # in one buffer: how far a target is pursued

Kind = Literal["best", "pareto", "frontier", "target"]


@dataclass(frozen=True)
class Options:
    """The keywords of `optimize` as plain data, which a saved result keeps."""

    total: list[str]
    target: float | None
    frontier: str | None
    factors: list[str]
    responses: list[str]
    goal: str | None
    objectives: list[str]
    constraints: list[str]
    budget: int | None
    method: str
    indifference: str


class Request:
    def __init__(self, study: Study, options: Options) -> None:
        self.study, self.options, self.target = study, options, options.target
        sweeping = options.target is not None or options.frontier is not None
        self.space = _read_space(study.document, options.factors, options.total, sweeping)
        self.goal = self._read_goal()
        self.totals = [] if options.frontier is None else self._read_frontier(options.frontier)
        if problems := [Problem("E_OPTIMIZE", where, fault) for where, fault in self._faults()]:
            raise InputError(*problems)
        study.check(corners(self.space))
        self.method = METHODS[options.method]

    @property
    def kind(self) -> Kind:
        if self.totals:
            return "frontier"
        if self.target is not None:
            return "target"
        return "pareto" if len(self.goal.objectives) > 1 else "best"

    @property
    def places(self) -> list[Factor]:
        """The factors whose total a target or a frontier varies."""
        return _places(self.space)

    def with_total(self, total: int, where: str = "--target") -> Space:
        return Space(self.space.factors, (*self.space.totals, Total(self.places, total, where)))

    @property
    def bound(self) -> float | None:
        """The throughput that no allocation can exceed, where theory knows it."""
        bound = capacity_bound(self.study.model)
        return bound.throughput if bound and self.goal.is_throughput and self._only_places else None

    def variants(self) -> list[Point]:
        """What an automatic window must suit besides the model: more places settle later."""
        space = self.with_total(self.totals[-1]) if self.totals else self.space
        values = space.centre()
        if self.target is not None:
            if (bound := self.bound) is None or not 0 < self.target < bound:
                return []
            places = round(self.target / (bound - self.target))  # as two exponential stations need
            values = tuple(int(min(max(places, f.low), f.high)) for f in space.factors)
        overrides = space.overrides(values)
        if self._only_places:
            today = sum(map(self.study.document.value, overrides))
            if sum(map(float, overrides.values())) <= today:
                return []
        return [Point("typical", overrides)]

    @property
    def _only_places(self) -> bool:
        return set(self.space.paths) <= set(self.study.document.buffer_paths())

    def _read_goal(self) -> Goal:
        options = self.options
        reader = Reader(self.study.keys, self.space.paths)
        return Goal(
            reader.objectives(options.objectives, options.responses, options.goal),
            [reader.constraint(text) for text in dict.fromkeys(options.constraints)],
            _read_indifference(options.indifference),
        )

    def _read_frontier(self, text: str) -> list[int]:
        where = f"--frontier {text}"
        match = re.fullmatch(r"(\d{1,9}):(\d{1,9})(?::([1-9]\d{0,8}))?", text.strip())
        if not match or int(match[1]) > int(match[2]):
            raise _refusal(where, "Expected LOW:HIGH or LOW:HIGH:STEP, in whole numbers.")
        totals = range(int(match[1]), int(match[2]) + 1, int(match[3] or 1))
        if len(totals) > MOST_TOTALS:
            raise _refusal(where, f"A frontier has at most {MOST_TOTALS} totals.", "Add a :STEP.")
        for total in totals:
            self.with_total(total, where)
        return list(totals)

    def _faults(self) -> Iterator[tuple[str, str]]:
        method, budget = self.options.method, self.options.budget
        searches = len(self.totals) or (1 if self.target is None else SEARCHES_FOR_A_TARGET)
        if method not in METHODS:
            yield "--method", f"The methods are {', '.join(METHODS)}."
        if budget is not None and budget < LEAST_BUDGET * searches:
            yield "--budget", f"At least {LEAST_BUDGET * searches} replications are needed."
        if self.target is not None and not math.isfinite(self.target):
            yield "--target", "Expected a finite number."
        if self.target is not None and self.totals:
            yield "--target", "Give --target or --frontier, not both."
        if self.target is not None and self.goal.objectives[0].direction == "min":
            advice = "To limit a KPI such as lead time, add --constraint 'KPI<=VALUE'."
            yield "--target", f"A target is a throughput for more places to reach. {advice}"
        if len(self.goal.objectives) > 1 and (method == "cmaes" or self.kind != "pareto"):
            message = "CMA-ES, --target and --frontier take only one objective or response."
            yield "--objective", message
        if not self.study.settings.crn:
            yield "crn", "A search always uses common random numbers."


def corners(space: Space) -> list[Point]:
    """A few points that between them have every factor's extremes, and every category."""
    levels = [factor.levels(2) for factor in space.factors]
    rows = (tuple(each[i % len(each)] for each in levels) for i in range(max(map(len, levels))))
    return [Point("extremes of the factors", space.overrides(values)) for values in rows]


def _places(space: Space) -> list[Factor]:
    return [factor for factor in space.free if factor.kind == "int"]


def _read_space(document: Document, factors: list[str], totals: list[str], sweeping: bool) -> Space:
    """With `sweeping`, the places are left free: their total is still to be chosen."""
    buffers = document.buffer_paths()
    if not (factors or buffers or any("=" in total for total in totals)):
        hint = "Add a BUFFER, even of capacity 0, or name what to vary with --factor."
        raise _refusal("", "The model has no buffers to share places among.", hint)
    if not sweeping:
        if factors or totals:
            return read_space(document, factors, totals)
        if present := sum(map(document.value, buffers)):
            return read_space(document, totals=[present])
        raise _refusal("", "The model's buffers have no places to move.", "Give some with --total.")
    if any("=" not in total for total in totals):
        raise _refusal("--total", "--target and --frontier choose the total themselves.")
    ranged = [text if "=" in text else f"{text}=int:0:{AMPLE_PLACES}" for text in factors]
    space = read_space(document, ranged, totals)
    if not _places(space):
        used = set(space.paths)
        ranged += [f"{path}=int:0:{AMPLE_PLACES}" for path in buffers if path not in used]
        space = read_space(document, ranged, totals)
    if not _places(space):
        raise _refusal("--factor", "There is no buffer or int factor whose total could vary.")
    return space


def _read_indifference(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = math.nan
    if not 0 < share < 1:
        message = f"Expected a share between 0 and 100%, such as 0.1%, not '{text}'."
        raise _refusal("--indifference", message)
    return share


def _refusal(where: str, message: str, hint: str = "") -> InputError:
    return InputError(Problem("E_OPTIMIZE", where, message, hint))
