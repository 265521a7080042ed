"""A space as whole steps along each factor, and the moves that keep its totals."""

import math
from collections.abc import Iterator
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from studies.factors import Space, Total, Values

Steps = NDArray[np.int64]

_CONTINUOUS_STEPS = 1000
_SCARCE = 1  # steps
_ALL_EXCHANGES = 4  # up to this many factors in a total, every exchange is tried


class Lattice:
    def __init__(self, space: Space) -> None:
        self.space = space
        self._free = space.indices(space.free)
        self._members = [space.indices(total.factors) for total in space.totals]
        self.tops = np.array(
            [min(f.count or _CONTINUOUS_STEPS + 1, 2**60) - 1 for f in space.factors]
        )
        self._sizes = [f.step or (f.high - f.low) / _CONTINUOUS_STEPS or 1 for f in space.factors]
        for total, members in zip(space.totals, self._members, strict=True):
            self.tops[members] = total.tops
            for i, size in zip(members, total.steps, strict=True):
                self._sizes[i] = float(size)

    def values(self, steps: Steps) -> Values:
        return tuple(
            factor.level(taken)
            if factor.kind == "cat"
            else factor.number(factor.low + taken * size)
            for factor, taken, size in zip(
                self.space.factors, steps.tolist(), self._sizes, strict=True
            )
        )

    def steps(self, values: Values) -> Steps:
        """Those of the nearest values; -1 for a value of the wrong kind."""
        steps = []
        for factor, value, size in zip(self.space.factors, values, self._sizes, strict=True):
            if factor.kind == "cat":
                steps.append(factor.choices.index(value) if value in factor.choices else -1)
            else:
                steps.append(-1 if isinstance(value, str) else round((value - factor.low) / size))
        return np.array(steps).clip(-1, self.tops + 1).astype(np.int64)

    def allows(self, steps: Steps) -> bool:
        return bool(((steps >= 0) & (steps <= self.tops)).all())

    def contains(self, values: Values) -> bool:
        if not values or not self.allows(steps := self.steps(values)):
            return False
        sums = zip(self.space.totals, self._members, strict=True)
        return self.values(steps) == values and all(
            steps[i] @ t.weights == t.units for t, i in sums
        )

    def halvings(self, scale: float) -> int:
        """How often `scale` can be halved before every stride is one step."""
        strides = [_stride(scale, total.units / sum(total.weights)) for total in self.space.totals]
        strides += [_stride(scale, self.tops[i] / 2) for i in self._free]
        return max(strides).bit_length() - 1

    def moves(self, here: Steps, scale: float) -> list[Steps]:
        """Changes of one free factor, and exchanges between two factors of a total.

        A stride is `scale` times the typical value, cut short at a bound.
        """
        moves = [*self._free_moves(here, i, scale) for i in self._free]
        for total, members in zip(self.space.totals, self._members, strict=True):
            moves += self._exchanges(here, total, members, scale)
        return [move for move in moves if move.any()]

    def _free_moves(self, here: Steps, i: int, scale: float) -> Iterator[Steps]:
        stride = _stride(scale, self.tops[i] / 2)
        is_category = self.space.factors[i].kind == "cat"
        for there in (
            range(self.tops[i] + 1) if is_category else (here[i] + stride, here[i] - stride)
        ):
            move = np.zeros_like(here)
            move[i] = np.clip(there, 0, self.tops[i]) - here[i]
            yield move

    def _exchanges(
        self, here: Steps, total: Total, members: list[int], scale: float
    ) -> Iterator[Steps]:
        """Among many factors, each trades with the one that has most to give or most room.

        That measures every factor's gain and loss without leaving the total. Scarce places are also
        handed to the neighbours: next to each other they do the same job, so effects do not add up.
        """
        weights, has = np.array(total.weights), here[members]
        room = self.tops[members] - has
        pairs = list(permutations(range(len(members)), 2))
        stride = _stride(scale, total.units / sum(total.weights))
        if len(members) > _ALL_EXCHANGES:
            giver = int(np.argmax(has * weights))
            taker = giver if room[giver] >= stride else int(np.argmax(room * weights))
            pairs = [
                (to, away)
                for to, away in pairs
                if away == giver or to == taker or (abs(to - away) == 1 and has[away] <= _SCARCE)
            ]
        for to, away in pairs:
            common = math.gcd(weights[to], weights[away])
            up, down = weights[away] // common, weights[to] // common
            times = min(stride, room[to] // up, has[away] // down)
            move = np.zeros_like(here)
            move[[members[to], members[away]]] = times * up, -times * down
            yield move


def _stride(scale: float, typical: float) -> int:
    return max(1, round(scale * typical))
