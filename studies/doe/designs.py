"""The points that each kind of design visits."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
lazy from pydoe import bbdesign, fracfact_by_res, pbdesign
lazy from scipy.stats.qmc import Sobol

from engine.limits import MAX_POINTS
from engine.problems import InputError, Problem, did_you_mean
from studies.doe.terms import Floats
from studies.factors import Space, Values

FEW_ALLOCATIONS = 500  # up to here, a study with a total visits them all
MAX_SCREENED = 111  # factors in a two-level or response-surface design
ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII")
KNOWN = "full[:LEVELS], fractional[:RESOLUTION], pb, ccd, bb, lhs:N, sobol:N, oat, or a table"


@dataclass(frozen=True)
class Design:
    name: str
    title: str
    space: Space
    points: list[Values]  # all different
    balanced: bool = False  # by symmetry, a factor without influence shows no effect at all
    resolution: int | None = None
    point_names: list[str] | None = None


class _Unsuitable(Exception):
    """A design cannot be made as asked: the message, and a hint."""


def make_design(space: Space, option: str | None, seed: int) -> Design:
    """The design that `--design` names, or the default for the space."""
    if option is None and space.totals:
        return _allocations(space, seed)
    name, _, argument = (option or "full").strip().lower().partition(":")
    name = _SYNONYMS.get(name, name)
    try:
        if name not in _MAKERS:
            hint = did_you_mean(name, [*_MAKERS, *_SYNONYMS])
            raise _Unsuitable(f"There is no design '{name}'.", f"{hint} Use {KNOWN}.".strip())
        if space.totals and name not in ("full", "lhs", "sobol"):
            hint = "Leave out --design, or use full, lhs:N, sobol:N or a table."
            raise _Unsuitable("This design moves factors singly, so it cannot keep a total.", hint)
        if argument and name in ("pb", "ccd", "bb", "oat"):
            raise _Unsuitable(f"The design '{name}' takes no number.", f"Write --design {name}.")
        return _MAKERS[name](space, argument, seed)
    except _Unsuitable as fault:
        raise InputError(
            Problem("E_DESIGN", f"--design {option or 'full:2'}", *fault.args)
        ) from None


def _full(space: Space, argument: str, _seed: int) -> Design:
    wanted = _whole(argument or "2", least=2, example="full:3")
    sizes = [f.count if f.kind == "cat" else min(wanted, f.count or wanted) for f in space.free]
    _check_size(math.prod([*filter(None, sizes), *(total.count for total in space.totals)]))
    title = "all allocations" if space.totals else "full factorial"
    return Design(f"full:{wanted}", title, space, list(space.points(wanted)), not space.totals)


def _allocations(space: Space, seed: int) -> Design:
    """All allocations if they are few; else the even one and enough others for a curved fit."""
    corners = math.prod(len(factor.levels(2)) for factor in space.free)
    if corners * math.prod(total.count for total in space.totals) <= FEW_ALLOCATIONS:
        return _full(space, "", seed)
    k = len(space.factors)
    size = max(128, min(k * (k + 1), FEW_ALLOCATIONS), 4 * k)
    points = _distinct([space.centre(), *_latin_hypercube(space, str(size), seed).points])[:size]
    return Design(f"lhs:{size}", "sample of allocations", space, points)


def _fractional(space: Space, argument: str, _seed: int) -> Design:
    asked = str(ROMAN.index(argument.upper()) + 1) if argument.upper() in ROMAN else argument
    resolution = _whole(asked or "4", least=3, example="fractional:4")
    _need_two_levels(space)
    signs = _fraction(len(space.factors), resolution)
    points, reached = _coded(space, signs), _resolution(signs)
    title = "fractional factorial" if reached else "full factorial"
    return Design(f"fractional:{resolution}", title, space, points, True, reached)


def _plackett_burman(space: Space, _argument: str, _seed: int) -> Design:
    _need_two_levels(space)
    signs = pbdesign(len(space.factors))
    return Design("pb", "Plackett-Burman", space, _coded(space, signs), False, _resolution(signs))


def _central_composite(space: Space, _argument: str, seed: int) -> Design:
    """The star lies on the faces of the cube, so that no point leaves a factor's range."""
    _need_middles(space, least=2)
    cube = _coded(space, _fraction(len(space.factors), 5))
    points = _distinct([*cube, *_one_at_a_time(space, "", seed).points])
    return Design("ccd", "central composite", space, points, True)


def _box_behnken(space: Space, _argument: str, _seed: int) -> Design:
    _need_middles(space, least=3)
    points = _coded(space, bbdesign(len(space.factors), center=1))
    return Design("bb", "Box-Behnken", space, points, True)


def _one_at_a_time(space: Space, _argument: str, _seed: int) -> Design:
    centre = tuple(factor.at(0 if factor.kind == "cat" else 0.5) for factor in space.factors)
    moves = (
        (*centre[:i], value, *centre[i + 1 :])
        for i, factor in enumerate(space.factors)
        for value in factor.levels(2)
    )
    return Design("oat", "one at a time", space, _distinct([centre, *moves]), True)


def _latin_hypercube(space: Space, argument: str, seed: int) -> Design:
    size, random = _whole(argument, least=2, example="lhs:40"), np.random.default_rng(seed)

    def draw() -> Floats:  # scipy.stats.qmc takes longer to import than many studies take to run
        strata = random.random((size, len(space.factors))).argsort(axis=0)
        return (strata + random.random(strata.shape)) / size

    return Design(f"lhs:{size}", "Latin hypercube", space, _sample(space, size, draw))


def _sobol(space: Space, argument: str, seed: int) -> Design:
    size = _whole(argument, least=2, example="sobol:64")
    sequence = Sobol(len(space.factors), seed=seed)
    block = 1 << (size - 1).bit_length()
    return Design(
        f"sobol:{size}", "Sobol", space, _sample(space, size, lambda: sequence.random(block))
    )


def _sample(space: Space, size: int, draw: Callable[[], Floats]) -> list[Values]:
    """`size` different points. Whole numbers make some draws coincide, so more are drawn."""
    _check_size(size)
    if space.count is not None and space.count <= size:
        return list(space.points())
    points: list[Values] = []
    for _ in range(100):
        points = _distinct([*points, *space.from_unit(draw())])
        if len(points) >= size:
            break
    return points[:size]


def _fraction(factors: int, resolution: int) -> Floats:
    """The smallest two-level design of at least that resolution, as rows of -1 and 1."""
    if factors < resolution:
        _check_size(2**factors)
        return np.array(list(itertools.product((-1.0, 1.0), repeat=factors)))
    # Rao's bound, so that a design far past the limit is never searched for.
    _check_size(sum(math.comb(factors, j) for j in range((resolution + 1) // 2)))
    try:
        signs: Floats = fracfact_by_res(factors, resolution)
    except ValueError:
        message = f"No design of resolution {resolution} was found for {factors} factors."
        raise _Unsuitable(message, "Ask for a lower resolution, or use lhs:N.") from None
    _check_size(len(signs))
    return signs


def _resolution(signs: Floats) -> int | None:
    """The fewest columns whose product is not balanced (MacWilliams' identities), if any."""
    k = signs.shape[1]
    distances = sum(np.bincount((signs != row).sum(axis=1), minlength=k + 1) for row in signs[:128])
    for length in range(1, k + 1):
        words = sum(
            int(rows) * (-1) ** j * math.comb(distance, j) * math.comb(k - distance, length - j)
            for distance, rows in enumerate(np.asarray(distances))
            for j in range(length + 1)
        )
        if words:
            return length
    return None


def _coded(space: Space, signs: Floats) -> list[Values]:
    """Points from rows in which -1, 0 and 1 stand for a factor's low end, middle and high end."""
    levels = [[factor.at(position) for position in (0, 0.5, 1)] for factor in space.factors]
    return _distinct(
        tuple(level[sign + 1] for level, sign in zip(levels, row, strict=True))
        for row in signs.astype(int).tolist()
    )


def _distinct(points: Iterable[Values]) -> list[Values]:
    return list(dict.fromkeys(points))


def _need_two_levels(space: Space) -> None:
    _check_factor_count(space, least=1)
    for factor in space.factors:
        if len(factor.levels(2)) != 2:
            message = (
                f"This design needs two values of each factor; {factor.name} has {factor.count}."
            )
            raise _Unsuitable(message, "Change that factor, or use full or lhs:N.")


def _need_middles(space: Space, least: int) -> None:
    _check_factor_count(space, least)
    for factor in space.factors:
        if factor.kind == "cat" or len(factor.levels(3)) < 3:
            message = f"This design needs a middle value of each factor; {factor.name} has none."
            raise _Unsuitable(message, "Change that factor, or use full:3 or lhs:N.")


def _check_factor_count(space: Space, least: int) -> None:
    if not least <= len(space.factors) <= MAX_SCREENED:
        message = f"This design takes {least} to {MAX_SCREENED} factors, not {len(space.factors)}."
        raise _Unsuitable(message, "Use full:3 for fewer, or lhs:N for more.")


def _check_size(points: int) -> None:
    if points > MAX_POINTS:
        size = f"{points:,}" if points < 10**12 else f"about 1e{math.log10(points):.0f}"
        message = f"The design needs {size} points; the limit is {MAX_POINTS:,}."
        raise _Unsuitable(
            message, "Sample with lhs:N, or screen the factors with fractional or pb."
        )


def _whole(argument: str, least: int, example: str) -> int:
    if not (argument.isdecimal() and len(argument) < 16 and int(argument) >= least):
        message = f"The design needs a whole number of at least {least}."
        raise _Unsuitable(message, f"For example: --design {example}.")
    return int(argument)


_MAKERS: dict[str, Callable[[Space, str, int], Design]] = {
    "full": _full,
    "fractional": _fractional,
    "pb": _plackett_burman,
    "ccd": _central_composite,
    "bb": _box_behnken,
    "lhs": _latin_hypercube,
    "sobol": _sobol,
    "oat": _one_at_a_time,
}
_SYNONYMS = {"plackett-burman": "pb", "central-composite": "ccd", "box-behnken": "bb"}
