"""How long a robot's cycle takes."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from engine.kernel.expressions.node import Expr
from engine.kernel.part import Part
from engine.kernel.sheet import Sheet
from engine.kernel.statistics import percent, ratio
from engine.kernel.world import World
from engine.model.fields import SECONDS
from engine.model.handling import MotionProfile, Segment


def move_seconds(segment: Segment, profile: MotionProfile, collaborative: bool) -> float:
    """A trapezoid of speed, or a triangle where the move is too short to reach full speed."""
    speed = (profile.collaborative_speed if collaborative else None) or profile.speed
    if profile.payload_max is not None:
        speed *= 1 - (1 - profile.payload_derate) * segment.payload_kg / profile.payload_max
    if segment.distance_m >= speed * speed / profile.accel:
        return segment.distance_m / speed + speed / profile.accel
    return 2 * math.sqrt(segment.distance_m / profile.accel)


class Cycle(Expr):
    """The sum of a list of segments."""

    def __init__(
        self,
        segments: list[Segment],
        arm: str | None,
        collaborative: bool,
        where: str,
        world: World,
    ) -> None:
        self.times = vec[Expr]()
        profiles = {profile.name: profile for profile in world.model.motion_profiles}
        for index, segment in enumerate(segments):
            time = segment.time
            if segment.kind == "move" and arm is not None:
                seconds = move_seconds(segment, profiles[arm], collaborative)
                time = seconds / SECONDS[world.model.time_unit]
            self.times = append(self.times, world.scope.time(time, f"{where}.{index}.time"))

    def value(self, part: Part) -> float:
        total = 0.0
        for time in self.times:
            total += time.value(part)
        return total


@final
class MeasuredCycle(Cycle):
    """Notes each segment's time on the part, to be counted if the cycle is finished."""

    def __init__(
        self,
        segments: list[Segment],
        arm: str | None,
        collaborative: bool,
        where: str,
        world: World,
    ) -> None:
        super().__init__(segments, arm, collaborative, where, world)
        self._kinds = [segment.kind for segment in segments]
        self._slots: Final = vec[i64](
            [world.scope.slot(f"segment {i}") for i in range(len(segments))]
        )
        self._collaborative = collaborative
        self._totals: Final = world.ledger.totals(len(segments))
        self._cycles: Final = world.ledger.tally()

    def value(self, part: Part) -> float:
        total = 0.0
        for index in range(len(self.times)):
            time = self.times[index].value(part)
            part.attributes[self._slots[index]] = time
            total += time
        return total

    def count(self, part: Part) -> None:
        self._cycles.add(part.span)
        for index in range(len(self.times)):
            self._totals.of[index] += part.attributes[self._slots[index]]

    def report(self, block: str, kpis: Sheet) -> None:
        kpis.row("motion", block, "cycle")
        self._report_row(1, self._cycles.total, kpis)
        for kind in dict.fromkeys(self._kinds):
            times = [self._totals.of[i] for i, each in enumerate(self._kinds) if each == kind]
            kpis.row("motion", block, kind)
            self._report_row(len(times), sum(times), kpis)
        if "move" in self._kinds:
            kpis.row("motion", block, "move")
            kpis.put("Collaborative %", 100.0 if self._collaborative else 0.0)

    def _report_row(self, per_cycle: int, total: float, kpis: Sheet) -> None:
        kpis.put("Segments", per_cycle * self._cycles.count)
        kpis.put("Mean Time", ratio(total, per_cycle * self._cycles.count))
        kpis.put("Total Time", total)
        kpis.put("Cycle Share %", percent(total, self._cycles.total))
