"""All that a design's samples say about each response."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine import kpis
from studies import steady
from studies.doe.designs import Design
from studies.doe.effects import Effect, measure, unmeasured
from studies.doe.fit import Fit, fit_points
from studies.doe.interactions import Interaction, strongest_interactions
from studies.doe.surface import Surface, fit_surface
from studies.doe.terms import Floats, as_matrix, is_grid
from studies.samples import Sample
from studies.statistics import ALPHA, estimates, subtract


@dataclass
class Analysis:
    response: str
    used: list[int]  # the points with a figure in every replication
    replications: int
    growing: list[int]  # those of them at which the response has no steady state
    fit: Fit | None = None  # None with fewer than two such points
    balanced: bool = False
    effects: list[Effect] = field(default_factory=list)
    interactions: list[Interaction] = field(default_factory=list)
    surface: Surface | None = None
    ranking: list[int] = field(default_factory=list)  # best first, if there is a better direction
    ties: list[int] = field(default_factory=list)  # cannot be told from the best


def analyse(
    design: Design, samples: Sequence[Sample], responses: Sequence[str], surrogate: str | None
) -> Iterator[Analysis]:
    n = _common_replications(samples)
    complete = [i for i, sample in enumerate(samples) if has_replications(sample, n)]
    all_x, space = as_matrix(design.space, design.points), design.space
    fits: dict[tuple[int, ...], Fit] = {}  # responses with the same points share one
    for response in responses:
        y = np.reshape([samples[i].column(response)[:n] for i in complete], (len(complete), n))
        defined = np.isfinite(y).all(axis=1)
        used = [i for i, known in zip(complete, defined, strict=True) if known]
        growing = [i for i in used if samples[i].grows] if steady.may_grow(response) else []
        x, y = all_x[used], y[defined]
        found = Analysis(response, used, n, growing)
        if len(used) > 1:
            if tuple(used) not in fits:
                fits[tuple(used)] = fit_points(space, x)
            found.fit = fit = fits[tuple(used)]
            found.balanced = (design.balanced and len(used) == len(samples)) or is_grid(x)
            found.effects = measure(fit, y, response, found.balanced)
            found.interactions = strongest_interactions(space, fit, y, response)
            if surrogate:
                found.surface = fit_surface(space, x, y.mean(axis=1), response, surrogate)
        found.effects += unmeasured(space, found.fit, response)
        if used and (direction := kpis.direction(response)):
            scores = y if direction == "max" else -y
            found.ranking, found.ties = _rank(scores, used, growing)
        yield found


def has_replications(sample: Sample, n: int) -> bool:
    return not sample.failed and sample.n >= max(n, 1)


def _common_replications(samples: Sequence[Sample]) -> int:
    """As many as all points have or, after an interruption, as make most use of what there is."""
    sizes = sorted((sample.n for sample in samples if not sample.failed), reverse=True)
    if all(sample.status != "interrupted" for sample in samples):
        return min(sizes, default=0)
    return max((points * n, n) for points, n in enumerate(sizes, 1))[1]


def _rank(y: Floats, used: list[int], growing: list[int]) -> tuple[list[int], list[int]]:
    """The points from the highest down, and those that the highest does not clearly beat.

    One that grows comes after all that do not, which a longer run would show to be better.
    """
    behind = np.isin(used, growing)
    order = np.lexsort((-y.mean(axis=1), behind))
    gaps = estimates(subtract(y[order[0]], y[order]).T, ALPHA / max(len(y) - 1, 1))
    ranking = [used[i] for i in order]
    alike = behind[order] == behind[order[0]]
    ties = [i for i, gap, same in zip(ranking, gaps, alike, strict=True) if same and not gap.lb > 0]
    return ranking, [i for i in ties if i != ranking[0]]
