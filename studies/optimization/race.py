"""Ranking and selection: more replications for the points that may still be the best."""

from collections.abc import Sequence
from dataclasses import dataclass

from studies.factors import Values
from studies.optimization.lab import Lab

FINALISTS = 8


@dataclass(frozen=True)
class Race:
    ranking: list[Values]  # those that are left, best first, and then those that dropped out
    tied: list[Values]  # the leader and those that cannot be told from it; none if none may win
    resolved: bool  # no other can beat the leader by more than the indifference


def race(lab: Lab, points: Sequence[Values], stage: int, enough: int = 0) -> Race:
    """Double the sample until the race is resolved, `enough` are left, or the budget ends."""
    n = lab.sizes.first
    behind: list[Values] = []
    running = lab.affordable(points, n, stage)
    if not running:
        return Race(list(points), list(points[:1]), resolved=False)
    while True:
        scores = lab.measure(running, n, stage)
        lab.lead(scores)
        hopes, resolution = scores.hopes(scores.z), lab.resolution(scores)
        # A crowd of equals is thinned out, as any of them would do.
        left = [
            i
            for place, i in enumerate(scores.order)
            if place == 0 or hopes[i] >= (0 if place < FINALISTS else resolution / 2)
        ]
        behind = [scores.points[i] for i in scores.order if i not in left] + behind
        running = [scores.points[i] for i in left]
        resolved = not hopes.max() > resolution
        if resolved or len(running) <= enough or not lab.affords(running, 2 * n, stage):
            tied = [scores.points[i] for i in left if scores.acceptable(i)]
            return Race(running + behind, tied, resolved)
        n *= 2
