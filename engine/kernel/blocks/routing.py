"""STATION and ROUTE."""

import math
from typing import Final, final

from engine.kernel.blocks.base import Block
from engine.kernel.part import Part
from engine.kernel.world import World
from engine.model import blocks as model
from engine.problems import RunError, run_error


@final
class Station(Block):
    """A named place. It is transparent."""

    def __init__(self, spec: model.Station, world: World) -> None:
        super().__init__(spec.name, world)
        self.spec = spec
        self.node = world.plan.roads.node(spec.node)
        self._label = world.scope.text(spec.alias or self.name)
        self._slot = world.scope.slot("station")
        world.stations.append(self)

    def enter(self, part: Part) -> Block | None:
        part.attributes[self._slot] = self._label
        if self.node >= 0:
            part.node = self.node
        return self.next


@final
class Route(Block):
    def __init__(self, spec: model.Route, world: World) -> None:
        super().__init__(spec.name, world)
        self._duration: Final = world.duration_of(spec.name, spec.duration)
        self._atlas: Final = None if spec.speed is None else world.plan.roads.at_speed(spec.speed)
        self._itinerary: Final = world.itinerary()

    def enter(self, part: Part) -> Block | None:
        part.accept()
        self.world.scope.from_station = self._itinerary.label_of(part)
        stop = self._itinerary.advance(part, self)
        if stop is None:
            return self.next
        self.world.scope.to_station = stop.label
        station = self.world.stations[stop.station]
        part.destination = station
        if self._atlas is None:
            return self.pause(part, self._duration.value(part))
        time = self._atlas.way(part.node, station.node).time
        if time == math.inf:
            raise self._no_path(station)
        return self.pause(part, time)

    def _no_path(self, station: Station) -> RunError:
        message = f"a part finds no path to {station.name}."
        return run_error("E_NO_PATH", self.where, message, "Add a segment.")

    def leave(self, part: Part) -> Block | None:
        return part.destination
