"""naga's own search. It yields the batches that it wants tried, and returns its finalists."""

from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from studies.factors import Space, Values
from studies.optimization.lab import SEARCH, Lab
from studies.optimization.lattice import Lattice, Steps
from studies.optimization.race import FINALISTS, race
from studies.optimization.scores import Scores, rank
from studies.optimization.steering import Steering
from studies.samples import Matrix


class Batch(NamedTuple):
    points: list[Values]
    replications: int
    stage: int = SEARCH


type Search[Answer] = Generator[Batch, None, Answer]

FEW_POINTS = 200
# Strides, as shares of a factor's typical value: from nowhere, from near the best, after steering.
_WIDEST, _NEAR, _STEERED = 0.5, 0.125, 0.0
_CLEAR, _BEYOND_LUCK = 2, 3  # leads, in standard errors
_WORTH_A_MOVE = 0.25  # of the resolution
_STARTS_A_FACTOR, _MOST_STARTS, _STARTS_SHARE = 8, 64, 0.25  # the share is of the budget left
_ROUNDS_A_STRIDE, _STRIDES_AHEAD = 1.5, 3  # what a longer sample must leave room for
_PATIENCE, _WANDER_PARTS = 6, 100_000  # of the tabu search: steps without a gain, and its sample
_KEPT_BESIDE_WANDERING = 3  # finalists
_PAIRS_ALONE = 2  # and, at the shortest stride, one more for each factor
_MOST_PAIRED = 60  # for each factor


def search(lab: Lab, space: Space, start: Values | None = None) -> Search[list[Values]]:
    """`start` is a point of the space that is known to be near the best."""
    if is_small(lab, space, FEW_POINTS):
        points = list(space.points())
        yield Batch(points, lab.sizes.first)
        outcome = race(lab, points, SEARCH, FINALISTS)
        lab.cut_short |= not outcome.resolved and len(outcome.tied) > FINALISTS
        return outcome.ranking[:FINALISTS]
    lattice = Lattice(space)
    if steering := Steering.of(lab, space, start):
        for point, n, stage in steering.steps():
            yield Batch([point], n, stage)
        scores = yield from _try(lab, steering.roundings(), lab.sizes.first)
        if not steering.is_rough:
            return scores.points
        start = scores.points[scores.leader if _is_progress(scores, _CLEAR, 0) else 0]
        finalists = yield from _exchange(lab, lattice, start, _STEERED)
        if lattice.steps(start).mean() < 1:
            further = yield from _wander(lab, lattice, finalists[0])
            finalists = [*further, *finalists[:_KEPT_BESIDE_WANDERING]]
        return finalists
    scale = _WIDEST if start is None else _NEAR
    starts = _starts(lab, lattice) if start is None else [start]
    scores = yield from _try(lab, starts, lab.sizes.glance)
    return (yield from _exchange(lab, lattice, scores.points[scores.leader], scale))


def is_small(lab: Lab, space: Space, most: int) -> bool:
    """Whether every point can be tried."""
    return space.count is not None and space.count <= min(most, lab.room // lab.sizes.first)


def _starts(lab: Lab, lattice: Lattice) -> list[Values]:
    """Today's values, even shares and, unless there is just one total, some spread about."""
    space = lattice.space
    affordable = int(_STARTS_SHARE * lab.room) // lab.sizes.first
    spread = min(_STARTS_A_FACTOR * len(space.factors), _MOST_STARTS, affordable)
    if not (space.free or lab.goal.constraints):
        spread = 0
    random = np.random.default_rng(lab.study.seed)
    strata = np.tile(np.arange(spread), (len(space.factors), 1))
    cube = (random.permuted(strata, axis=1).T + 0.5) / max(spread, 1)
    starts = [space.centre(), *space.from_unit(cube)]
    on_lattice = (lattice.values(lattice.steps(values)) for values in starts)
    return [*filter(lattice.contains, [lab.baseline]), *on_lattice]


def _try(lab: Lab, points: list[Values], n: int) -> Search[Scores]:
    """Measure as many of the points as the budget allows, and always the first."""
    points = list(dict.fromkeys([points[0], *lab.affordable(points, n, SEARCH)]))
    yield Batch(points, n)
    return lab.measure(points, n, SEARCH)


def _exchange(lab: Lab, lattice: Lattice, center: Values, scale: float) -> Search[list[Values]]:
    """Move while that clearly pays. Then double a sample that may hide a gain, or look closer.

    A point that steering found rests on a far longer sample than these, so luck must not move it,
    and only a single move can still hide much.
    """
    steered = scale == _STEERED
    n = lab.sizes.first if steered else lab.sizes.glance
    while True:
        scores = yield from _look_around(lab, lattice, center, scale, n)
        lab.lead(scores)
        z = max(scores.z, _BEYOND_LUCK) if steered else _CLEAR
        clear = _is_progress(scores, z, lab.resolution(scores))
        if clear or not steered:
            center = scores.points[scores.leader]
        if clear and lab.room >= n:
            continue
        hopes = np.maximum(scores.hopes(_CLEAR if steered else 1), 0)
        vague = float(hopes.max() if steered else hopes.sum()) > lab.resolution(scores)
        rounds = _ROUNDS_A_STRIDE * (1 + min(lattice.halvings(scale), _STRIDES_AHEAD))
        if vague and lab.room >= 2 * n * len(scores.points) * rounds:
            n *= 2
        elif lab.room >= n and lattice.halvings(scale):
            scale /= 2
        else:
            lab.cut_short |= vague or lab.room < n
            return [center, *(scores.points[i] for i in scores.order[: FINALISTS - 1])]


def _wander(lab: Lab, lattice: Lattice, center: Values) -> Search[list[Values]]:
    """Tabu search: go on to the best neighbour not yet visited, even if it is worse.

    With fewer places than buffers, an improvement may need several of them to shift at once.
    """
    n = max(lab.sizes.first, round(_WANDER_PARTS / lab.parts))
    visited, best = [center], [center]
    while len(visited) - visited.index(best[0]) <= _PATIENCE and lab.room >= 2 * n:
        scores = yield from _look_around(lab, lattice, visited[-1], _STEERED, n)
        new = [scores.points[i] for i in scores.order if scores.points[i] not in visited]
        if not new:
            break
        visited.append(new[0])
        scores = lab.measure(visited, n, SEARCH)
        best = [scores.points[i] for i in scores.order]
    return best[: FINALISTS // 2]


def _look_around(
    lab: Lab, lattice: Lattice, center: Values, scale: float, n: int
) -> Search[Scores]:
    """The scores of a point, of each move from it, and of their most promising sums."""
    here = lattice.steps(center)
    neighbours = [lattice.values(here + move) for move in lattice.moves(here, scale)]
    probes = yield from _try(lab, [center, *neighbours], n)
    alone = _PAIRS_ALONE + (0 if lattice.halvings(scale) else len(here))
    combined = map(lattice.values, _combinations(lattice, probes, alone))
    return (yield from _try(lab, [*probes.points, *combined], n))


def _is_progress(scores: Scores, z: float, resolution: float) -> bool:
    """Whether the leader is clearly better than the first point."""
    if scores.leader == 0 or not scores.feasible[0]:
        return scores.leader != 0
    lead, error = (figure[scores.leader] for figure in scores.lead_over(0))
    return bool(lead == error == 0 or lead > max(z * error, _WORTH_A_MOVE * resolution))


def _combinations(lattice: Lattice, probes: Scores, alone: int) -> Iterator[Steps]:
    """The most promising sums of the moves from the first point, if their effects add up."""
    usable = np.flatnonzero(probes.usable)
    if len(usable) < 3 or usable[0] != 0:
        return
    here, *others = (lattice.steps(probes.points[i]) for i in usable)
    moves = np.array(others) - here
    figures = np.column_stack([probes.means[:, 0], probes.slack - probes.margin[0]])[usable]
    effects = figures[1:] - figures[0]

    def best_first(predicted: Matrix) -> list[int]:
        return rank(figures[0, 0] + predicted[:, 0], figures[0, 1:] + predicted[:, 1:])

    order = best_first(np.vstack([effects, 0 * effects[0]]))
    yield from _chain(lattice, here, moves[order[: order.index(len(moves))]])

    # Two exchanges that leave the factor they share as it was are one exchange between the others.
    first, second = np.triu_indices(len(moves), 1)
    touched = (moves != 0).sum(axis=1)
    opposed = (np.sign(moves) @ np.sign(moves).T)[first, second] == -1
    free = (touched[first] == 1) & (touched[second] == 1)
    first, second = first[opposed != free], second[opposed != free]
    best = best_first(effects[first] + effects[second])[: _MOST_PAIRED * len(here)]
    pairs = moves[first[best]] + moves[second[best]]
    yield from [here + pair for pair in pairs if lattice.allows(here + pair)][:alone]
    yield from _chain(lattice, here, pairs)


def _chain(lattice: Lattice, here: Steps, moves: Iterable[Steps]) -> Iterator[Steps]:
    """Where the first 2, 3, 4, 6, 9... moves lead that share no factor with an earlier one."""
    there, taken, wanted = here, 0, 2
    for move in moves:
        if not (there - here)[move != 0].any() and lattice.allows(there + move):
            there, taken = there + move, taken + 1
            if taken == wanted:
                wanted = wanted * 3 // 2
                yield there
    yield there
