"""Resource sets: a request that any one of several resources can serve."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.lanes import Lane
from engine.kernel.pools import Pool
from engine.kernel.resources import Resource
from engine.kernel.statistics import percent
from engine.kernel.world import World
from engine.model import resources as model

PREFERRED: Final = 0
CYCLIC: Final = 1
RANDOM: Final = 2
LEAST_BUSY: Final = 3
RULES: Final = ["preferred", "cyclic", "random", "least_busy", "most_free"]


@final
class ResourceSet(Pool):
    """The rule picks among members that are free; a request that waits takes the first to free."""

    def __init__(self, spec: model.ResourceSet, members: list[Resource], world: World) -> None:
        super().__init__(spec.name, world)
        self.rank = members[0].rank
        self.reranks = members[0].reranks
        self.members = members
        self._members: Final = vec[Resource](members)  # the same, but quicker to read
        self._rule: i64 = RULES.index(spec.rule)
        self._chance: Final = world.scope.uniform(f"resource_sets.{spec.name}.rule")
        self._last: i64 = -1

    def rewind(self) -> None:
        super().rewind()
        self._last = -1

    def offer(self, lane: Lane) -> Resource | None:
        best: i64 = -1
        best_score = 0.0
        for index in range(len(self._members)):
            if self._members[index].can_serve(lane):
                if self._rule == PREFERRED:
                    return self._members[index]
                score = self._score(index)
                if best < 0 or score < best_score:
                    best, best_score = index, score
        if best < 0:
            return None
        self._last = best
        return self._members[best]

    def _score(self, index: i64) -> float:
        if self._rule == CYCLIC:
            return float(index if index > self._last else index + len(self._members))
        if self._rule == RANDOM:
            return self._chance.draw()
        if self._rule == LEAST_BUSY:
            return float(self._members[index].held)
        return -float(self._members[index].free)

    def wake(self) -> None:
        for index in range(len(self._members)):
            if self._members[index].free > 0:
                self.calendar.soon(self._members[index])

    def usage_percent(self) -> float:
        return percent(self.seized.area(self.calendar.now), self.scheduled_time())

    def down_percent(self) -> float:
        return sum([member.down_percent() for member in self.members]) / len(self.members)

    def in_use(self) -> float:
        return sum([member.in_use() for member in self.members])

    def on_duty(self) -> float:
        return sum([member.on_duty() for member in self.members])

    def idle(self) -> float:
        return sum([member.idle() for member in self.members])
