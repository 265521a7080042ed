"""A fast first approach to the best allocation of a serial line, from its critical path.

The share of parts at which the critical path crosses a buffer is about what one more place there
would add to the throughput. One run thus measures all buffers at once, where trying exchanges
takes two runs for each. At the best allocation, the path crosses all buffers that have places
equally often.
"""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np

from studies.factors import Space, Total, Values
from studies.optimization.lab import STEER, Lab
from studies.optimization.recurrence import Recurrence
from studies.samples import Matrix

_MOST_ROUNDS, _LEAST_ROUNDS = 30, 6
_ROOM_A_ROUND = 4  # replications: the two of the smallest round, and as many for what follows
# A buffer acts as if it had the machines beside it as places, too.
_MACHINES = 2.0
# Noise in the counts loses about (places + _MACHINES) / parts of the throughput for each buffer.
_SAFETY = 8
_PACE, _LARGEST_CHANGE = 0.6, 0.5  # of a buffer's size in one round
_TURNS_TO_HALF_PACE = 3
_BUDGET_SHARE = 0.25
_BISECTIONS = 40


class Steering:
    """Stochastic approximation: each round moves places towards the buffers crossed most."""

    def __init__(self, lab: Lab, recurrence: Recurrence, total: Total, start: Values) -> None:
        self._lab, self._recurrence, self._total = lab, recurrence, total
        self._buffers = [[recurrence.buffers[path] for path in f.paths] for f in total.factors]
        self._paths = np.array([len(buffers) for buffers in self._buffers])
        self._bounds = np.array([[f.low, f.high] for f in total.factors]).T
        self._places = np.array(start, dtype=float)
        self._worth = 0.0  # of a place, as a share of the throughput

    @classmethod
    def of(cls, lab: Lab, space: Space, start: Values | None) -> Self | None:
        """None unless the question is how one total of places gives the most throughput."""
        recurrence = lab.recurrence
        if not recurrence or not lab.goal.is_throughput or lab.goal.constraints:
            return None
        if space.free or len(space.totals) != 1 or lab.room < _ROOM_A_ROUND * _LEAST_ROUNDS:
            return None
        (total,) = space.totals
        if any(path not in recurrence.buffers for path in space.paths):
            return None
        return cls(lab, recurrence, total, start or total.even())

    def steps(self) -> Iterator[tuple[Values, int, int]]:
        """Each point to trace, with its replications and its stage."""
        lab, places, sizes = self._lab, self._places, self._sizes()
        turns, last = np.zeros(len(places)), np.zeros(len(places))
        visited = []
        for n in sizes:
            point = self._total.nearest(places.tolist())
            stage = STEER + len(self._recurrence.crossings)
            yield point, n, stage
            lab.lead(lab.measure([point], n, stage))
            counts = self._recurrence.crossings[stage]
            crossings = np.array([counts[buffers].mean() for buffers in self._buffers])
            usual = np.average(crossings, weights=self._paths * (places - self._bounds[0]) + 1e-9)
            excess = (crossings - usual) / (usual + 1)
            # Kesten's rule: a buffer slows down as it starts to go to and fro.
            turns += excess * last < 0
            last = excess
            pace = _PACE / (1 + turns / _TURNS_TO_HALF_PACE)
            change = (pace * excess).clip(-_LARGEST_CHANGE, _LARGEST_CHANGE)
            places = self._within_total((places + _MACHINES) * (1 + change))
            visited.append([*places, usual / (n * lab.parts)])
        settled = slice(len(sizes) // 3, None)
        mean = np.average(visited[settled], axis=0, weights=sizes[settled])
        self._places, self._worth = mean[:-1], mean[-1]

    def roundings(self) -> list[Values]:
        """The allocation nearest to where the steps led, then a few that are almost as near."""
        whole = np.floor(self._places)
        order = np.argsort(whole - self._places, kind="stable").tolist()
        spare = round(float((self._places - whole).sum()))
        up, down = order[:spare], order[spare:]
        swaps = [[*up[:i], *up[i + 1 :], j] for i in range(spare)[-2:] for j in down[:2]]
        rounded = [whole + np.isin(range(len(whole)), raised) for raised in (up, *swaps)]
        # `nearest` carries each rounding error on to the next buffer, which spreads scarce places.
        return list(
            dict.fromkeys(self._total.nearest(p.tolist()) for p in [*rounded, self._places])
        )

    @property
    def is_rough(self) -> bool:
        """Whether one misplaced place may matter: the counts can be half a place out."""
        stride = float(max(self._total.steps))
        curvature = 2 * self._worth * stride**2 / (self._places.min() + _MACHINES)
        return bool(curvature > self._lab.fineness)

    def _sizes(self) -> list[int]:
        """The replications of each round. They grow, as the early rounds need only a direction."""
        lab = self._lab
        places = self._total.amount + _MACHINES * self._paths.sum()
        wanted = min(_SAFETY * places / lab.goal.indifference / lab.parts, _BUDGET_SHARE * lab.room)
        rounds = min(_MOST_ROUNDS, lab.room // _ROOM_A_ROUND)
        weights = rounds * (rounds + 1)
        return [2 * math.ceil(wanted * (turn + 1) / weights) for turn in range(rounds)]

    def _within_total(self, sizes: Matrix) -> Matrix:
        """Places in proportion to `sizes` that keep their bounds and add up to the total."""
        low, high = 0.0, (self._total.amount + _MACHINES) / sizes.min()
        for _ in range(_BISECTIONS):
            scale = (low + high) / 2
            places = np.clip(scale * sizes - _MACHINES, *self._bounds)
            low, high = (scale, high) if places @ self._paths < self._total.amount else (low, scale)
        return np.asarray(places)
