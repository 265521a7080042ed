"""Resource sets: a request that any one of several resources can serve."""

from typing import Final, final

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
MOST_FREE: Final = 4
RULES: Final = ["preferred", "cyclic", "random", "least_busy", "most_free"]


@final
class ResourceSet(Pool):
    """The rule picks among members that are free; a request that waits takes the first to free."""

    def __init__(self, spec: model.ResourceSet, members: list[Resource], world: World) -> None:
        super().__init__(spec.name, world)
        self.rank = members[0].rank
        self.reranks = members[0].reranks
        self._members = members
        self._rule: i64 = RULES.index(spec.rule)
        self._chance = world.scope.uniform(f"resource_sets.{spec.name}.rule")
        self._last: i64 = -1

    def members(self) -> list[Resource]:
        return self._members

    def offer(self, lane: Lane) -> Resource | None:
        best: i64 = -1
        best_score = 0.0
        for index in range(i64(len(self._members))):
            if self._members[index].offer(lane) is not None:
                score = self._score(index)
                if best < 0 or score < best_score:
                    best, best_score = index, score
        if best < 0:
            return None
        self._last = best
        return self._members[best]

    def _score(self, index: i64) -> float:
        if self._rule == CYCLIC:
            return float((index - self._last - 1) % len(self._members))
        if self._rule == RANDOM:
            return self._chance.draw()
        if self._rule == LEAST_BUSY:
            return float(self._members[index].held)
        if self._rule == MOST_FREE:
            return -float(self._members[index].free)
        return 0.0

    def wake(self) -> None:
        for member in self._members:
            member.wake()

    def usage_percent(self) -> float:
        return percent(self.seized.area(self.calendar.now), self.scheduled_time())

    def down_percent(self) -> float:
        return sum([member.down_percent() for member in self._members]) / len(self._members)

    def in_use(self) -> float:
        return sum([member.in_use() for member in self._members])

    def on_duty(self) -> float:
        return sum([member.on_duty() for member in self._members])

    def idle(self) -> float:
        return sum([member.idle() for member in self._members])
