"""The space that a study explores, read from its `--factor` and `--total` options."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.formats.document import Document
from engine.problems import InputError, Problem
from studies.factors.factor import Factor, Value, Values, parse_number, parse_range, refusal
from studies.factors.totals import Total

# The range's kind marks the dividing `=`, since names and choices may hold one too.
_FACTOR = re.compile(r"(.*?)=(\s*(?:int|float|cat)\s*:.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Space:
    factors: tuple[Factor, ...]
    totals: tuple[Total, ...] = ()

    @cached_property
    def free(self) -> tuple[Factor, ...]:
        """The factors that no total binds."""
        bound = {factor for total in self.totals for factor in total.factors}
        return tuple(factor for factor in self.factors if factor not in bound)

    @property
    def count(self) -> int | None:
        """How many points it has; None if a free factor is continuous."""
        counts = [total.count for total in self.totals] + [f.count or 0 for f in self.free]
        return math.prod(counts) or None

    def indices(self, factors: Iterable[Factor]) -> list[int]:
        """Where these factors stand in a point's values."""
        return [self._index[factor] for factor in factors]

    def join(self, allocations: Iterable[Values], free: Values = ()) -> Values:
        """A point, from an allocation of each total and the values of the free factors."""
        flat = [*itertools.chain.from_iterable(allocations), *free]
        return tuple(flat[i] for i in self._joined_order)

    def points(self, at_most: int | None = None) -> Iterator[Values]:
        """All `count` points, or those with `at_most` levels of each free numeric factor."""
        levels = [factor.levels(at_most or factor.count or 1) for factor in self.free]
        for allocations in itertools.product(*(total.allocations() for total in self.totals)):
            for free in itertools.product(*levels):
                yield self.join(allocations, free)

    def from_unit(self, cube: NDArray[np.float64]) -> list[Values]:
        """A point for each row of numbers from 0 to 1, one column for each factor."""
        shared = [total.from_unit(cube[:, self.indices(total.factors)]) for total in self.totals]
        return [
            self.join(
                (allocations[i] for allocations in shared),
                tuple(f.quantile(share) for f, share in zip(self.free, row, strict=True)),
            )
            for i, row in enumerate(cube[:, self.indices(self.free)].tolist())
        ]

    def overrides(self, values: Values) -> dict[str, Value]:
        """A point as path: value, in factor order."""
        pairs = zip(self.factors, values, strict=True)
        return {path: value for factor, value in pairs for path in factor.paths}

    @cached_property
    def _index(self) -> dict[Factor, int]:
        return {factor: i for i, factor in enumerate(self.factors)}

    @cached_property
    def _joined_order(self) -> list[int]:
        joined = [*(factor for total in self.totals for factor in total.factors), *self.free]
        order: list[int] = np.argsort(self.indices(joined)).tolist()
        return order


def read_space(
    document: Document, factors: Sequence[str] = (), totals: Sequence[str | float] = ()
) -> Space:
    """The factors and totals that the options describe."""
    return bind_totals(document, read_factors(document, factors, not totals), totals)


def bind_totals(document: Document, found: list[Factor], totals: Sequence[str | float]) -> Space:
    """Put factors under the totals.

    `PATTERN=N` binds the factors that match. A bare `N` binds the other whole-number factors, or
    failing those the other floats. A total that finds no factor makes its own: the paths that match
    its pattern, or the model's buffers.
    """
    bound: list[Total] = []
    for option in sorted(map(str, totals), key=lambda text: "=" not in text):
        where = f"--total {option}"
        pattern, _, number = option.rpartition("=")
        amount = parse_number(number, where)
        taken = {path for total in bound for factor in total.factors for path in factor.paths}
        if pattern:
            members = _matching(document, pattern.strip(), found, taken, where)
        else:
            members = _remaining(document, found, taken, where)
        total = Total([_bounded(member, amount) for member in members], amount, where)
        bound.append(total)
        found = list({f.paths: f for f in (*found, *total.factors)}.values())
    for factor in found:
        if factor.high == math.inf:
            raise refusal(f"--factor {factor.name}", "The factor has no range.")
    return Space(tuple(found), tuple(bound))


def read_factors(
    document: Document, options: Sequence[str], ranges_needed: bool = True
) -> list[Factor]:
    """One factor for each option, or for each match of its `*`. All faults are reported at once."""
    factors, problems = [], []
    for option in options:
        try:
            factors += _read_factor(document, option, ranges_needed)
        except InputError as error:
            problems += error.problems
    uses = Counter(path for factor in factors for path in factor.paths)
    problems += [
        Problem("E_FACTOR", f"--factor {path}", "Two factors set this path.", "Keep one of them.")
        for path, count in uses.items()
        if count > 1
    ]
    if problems:
        raise InputError(*problems)
    return factors


def refuse_sweep_through_unlimited(factor: Factor, where: str) -> None:
    through_zero = 0 in factor.choices if factor.kind == "cat" else factor.low <= 0
    if through_zero and factor.count != 1 and _is_queue(factor):
        message = "A queue_capacity of 0 means unlimited, so this factor sweeps through infinity."
        hint = "Start at 1, or vary the capacity of a BUFFER, where 0 means no places."
        raise InputError(Problem("E_FACTOR_UNLIMITED", where, message, hint))


def _read_factor(document: Document, option: str, range_needed: bool) -> list[Factor]:
    where = f"--factor {option}"
    match = _FACTOR.fullmatch(option)
    if not match and (range_needed or "=" in option):
        raise refusal(where, "The factor needs a range: int, float or cat.")
    groups = path_groups(document, match[1] if match else option, where)
    if not match:
        return [_unbounded(paths) for paths in groups]
    factors = [parse_range(paths, match[2], where) for paths in groups]
    for factor in factors:
        refuse_sweep_through_unlimited(factor, where)
    return factors


def path_groups(document: Document, text: str, where: str) -> list[tuple[str, ...]]:
    """The paths of each factor that `text` stands for. A list with commas is always one factor."""
    try:
        if "," not in text or text.strip() in document.paths():
            return [(path,) for path in document.expand(text.strip())]
        matches = (path for part in text.split(",") for path in document.expand(part.strip()))
        return [tuple(dict.fromkeys(matches))]
    except InputError as error:
        raise InputError(*(replace(problem, where=where) for problem in error.problems)) from None


def _matching(
    document: Document, pattern: str, found: list[Factor], taken: set[str], where: str
) -> list[Factor]:
    paths = [path for group in path_groups(document, pattern, where) for path in group]
    members = [factor for factor in found if not set(factor.paths).isdisjoint(paths)]
    members = members or [_unbounded((path,)) for path in paths]
    for factor in members:
        if factor.kind == "cat":
            raise _no_total(where, f"{factor.name} is a category, which cannot be added up.")
        if not taken.isdisjoint(factor.paths):
            raise _no_total(where, f"{factor.name} already belongs to another total.")
    return members


def _remaining(
    document: Document, found: list[Factor], taken: set[str], where: str
) -> list[Factor]:
    for kind in ("int", "float"):
        if members := [f for f in found if f.kind == kind and taken.isdisjoint(f.paths)]:
            return members
    used = {path for factor in found for path in factor.paths}
    if buffers := [path for path in document.buffer_paths() if path not in used]:
        return [_unbounded((path,)) for path in buffers]
    raise _no_total(where, "There is no buffer or numeric factor left to share this total.")


def _unbounded(paths: tuple[str, ...]) -> Factor:
    """A whole-number factor whose upper end its total will settle."""
    return Factor(paths, "int", 0, math.inf, 1)


def _bounded(factor: Factor, amount: float) -> Factor:
    if factor.high < math.inf:
        return factor
    least = int(
        any(path.endswith((".queue_capacity", ".station_capacity")) for path in factor.paths)
    )
    return replace(factor, low=least, high=max(least, math.floor(amount)))


def _is_queue(factor: Factor) -> bool:
    return any(path.endswith(".queue_capacity") for path in factor.paths)


def _no_total(where: str, message: str) -> InputError:
    return InputError(Problem("E_TOTAL", where, message, "Name the factors with --factor."))
