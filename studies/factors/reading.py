"""Reading `--factor` and `--total` into a space."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from engine.formats.document import Document
from engine.formats.markup import scalar
from engine.problems import InputError, Problem
from studies.factors.factor import Factor
from studies.factors.space import Space
from studies.factors.totals import Total

FORMS = "Write PATH=int:LOW:HIGH[:STEP], PATH=float:LOW:HIGH[:STEP] or PATH=cat:a|b|c."
LARGEST = 10**15  # whole numbers up to here are exact as floats

# The range's kind marks the dividing `=`, since names and choices may hold one too.
_FACTOR = re.compile(r"(.*?)=(\s*(?:int|float|cat)\s*:.*)", re.IGNORECASE | re.DOTALL)


def read_space(
    document: Document, factors: Sequence[str] = (), totals: Sequence[str | float] = ()
) -> Space:
    """The factors and totals that the options describe."""
    found = _read_factors(document, factors, ranges_needed=not totals)
    return bind_totals(document, found, totals)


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
        amount = _parse_number(number, where)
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
            raise _refusal(f"--factor {factor.name}", "The factor has no range.")
    return Space(tuple(found), tuple(bound))


def _read_factors(document: Document, options: Sequence[str], ranges_needed: bool) -> list[Factor]:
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
    if through_zero and factor.count != 1 and _sets(factor, ".queue_capacity"):
        message = "A queue_capacity of 0 means unlimited, so this factor sweeps through infinity."
        hint = "Start at 1, or vary the capacity of a BUFFER, where 0 means no places."
        raise InputError(Problem("E_FACTOR_UNLIMITED", where, message, hint))


def _read_factor(document: Document, option: str, range_needed: bool) -> list[Factor]:
    where = f"--factor {option}"
    match = _FACTOR.fullmatch(option)
    if not match and (range_needed or "=" in option):
        raise _refusal(where, "The factor needs a range: int, float or cat.")
    groups = path_groups(document, match[1] if match else option, where)
    if not match:
        return [_unbounded(paths) for paths in groups]
    factors = [_parse_range(paths, match[2], where) for paths in groups]
    for factor in factors:
        refuse_sweep_through_unlimited(factor, where)
    return factors


def path_groups(document: Document, text: str, where: str) -> list[tuple[str, ...]]:
    """The paths of each factor that `text` stands for. A list with commas is always one factor."""
    try:
        if "," not in text or text.strip() in document.paths():
            return [(path,) for path in document.expand(text.strip())]
        matches = (*document.expand(part.strip()) for part in text.split(","))
        return [tuple(dict.fromkeys(matches))]
    except InputError as error:
        raise InputError(*(replace(problem, where=where) for problem in error.problems)) from None


def _matching(
    document: Document, pattern: str, found: list[Factor], taken: set[str], where: str
) -> list[Factor]:
    paths = [*group for group in path_groups(document, pattern, where)]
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
    used = {*factor.paths for factor in found}
    if buffers := [path for path in document.buffer_paths() if path not in used]:
        return [_unbounded((path,)) for path in buffers]
    raise _no_total(where, "There is no buffer or numeric factor left to share this total.")


def _unbounded(paths: tuple[str, ...]) -> Factor:
    """A whole-number factor whose upper end its total will settle."""
    return Factor(paths, "int", 0, math.inf, 1)


def _bounded(factor: Factor, amount: float) -> Factor:
    if factor.high < math.inf:
        return factor
    least = 1 if _sets(factor, ".queue_capacity", ".station_capacity") else 0
    return replace(factor, low=least, high=max(least, math.floor(amount)))


def _sets(factor: Factor, *endings: str) -> bool:
    return any(path.endswith(endings) for path in factor.paths)


def _no_total(where: str, message: str) -> InputError:
    return InputError(Problem("E_TOTAL", where, message, "Name the factors with --factor."))


def _parse_range(paths: tuple[str, ...], text: str, where: str) -> Factor:
    """Read what follows the `=` of a factor."""
    kind, _, rest = text.partition(":")
    kind = kind.strip().lower()
    if kind == "cat":
        choices = [choice.strip() for choice in rest.split("|")]
        if not all(choices):
            raise _refusal(where, "A choice is empty.")
        return Factor(paths, "cat", choices=tuple(dict.fromkeys(map(scalar, choices))))
    if kind not in ("int", "float") or rest.count(":") not in (1, 2):
        raise _refusal(where, f"'{text}' is not a range.")
    low, high, *steps = (_parse_number(part, where) for part in rest.split(":"))
    if low > high:
        raise _refusal(where, f"The range starts at {low:g}, above its end, {high:g}.")
    if steps and steps[0] <= 0:
        raise _refusal(where, "The step must be above 0.")
    if kind == "float":
        return Factor(paths, "float", low, high, steps[0] if steps else None)
    if any(number % 1 for number in (low, high, *steps)):
        raise _refusal(where, "An int factor takes whole numbers.", "Use float: for fractions.")
    return Factor(paths, "int", int(low), int(high), int(steps[0]) if steps else 1)


def _parse_number(text: str, where: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) <= LARGEST:
        raise _refusal(where, f"'{text.strip()}' is not a number within ±{LARGEST:.0e}.", "")
    return number


def _refusal(where: str, message: str, hint: str = FORMS) -> InputError:
    return InputError(Problem("E_FACTOR", where, message, hint))
