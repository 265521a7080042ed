"""STATION and ROUTE, and the sequences that tell a part where to go next."""

import math
from typing import Final, final

from mypy_extensions import i64

from engine.kernel.blocks.base import Block
from engine.kernel.part import Part
from engine.kernel.world import World
from engine.model import blocks as model
from engine.model.handling import Step


@final
class Station(Block):
    """A named place. It is transparent."""

    def __init__(self, spec: model.Station, world: World) -> None:
        super().__init__(spec.name, world)
        self.spec = spec
        self.node = world.plan.roads.node(spec.node)
        self._label = world.scope.text(spec.alias or spec.name)
        self._slot = world.scope.slot("station")

    def enter(self, part: Part) -> Block | None:
        part.attributes[self._slot] = self._label
        if self.node >= 0:
            part.node = self.node
        return self.next


@final
class Stop:
    """A step of a sequence."""

    def __init__(self, step: Step, world: World) -> None:
        scope = world.scope
        self.label = scope.text(step.station)
        self.values = [
            (scope.slot(key), scope.literal(value)) for key, value in step.values.items()
        ]


@final
class Itinerary:
    """Reads and advances the attributes `station`, `sequence` and `step`."""

    def __init__(self, world: World) -> None:
        scope = world.scope
        self._world = world
        self._station = scope.slot("station")
        self._sequence = scope.slot("sequence")
        self._step = scope.slot("step")
        self._stops: dict[float, list[Stop]] = {}
        self._stations: dict[float, Station] = {}

    def load(self) -> None:
        """For blocks that move parts, once all blocks exist."""
        world, scope = self._world, self._world.scope
        for sequence in world.model.sequences:
            self._stops[scope.text(sequence.name)] = [Stop(step, world) for step in sequence.steps]
        stations = [block for block in world.blocks.values() if isinstance(block, Station)]
        for station in stations:
            self._stations[scope.text(station.name)] = station
        for station in stations:
            self._stations[scope.text(station.spec.alias or station.name)] = station

    def begin(self, part: Part, sequence: float) -> None:
        part.attributes[self._sequence] = sequence
        part.attributes[self._step] = 0.0

    def label_of(self, part: Part) -> float:
        """The part's `station`, or empty text."""
        label = part.attributes[self._station]
        return self._world.scope.text("") if math.isnan(label) else label

    def station(self, label: float) -> Station | None:
        return self._stations.get(label)

    def advance(self, part: Part, where: str) -> Stop | None:
        """Take the next step of the part's sequence, if one remains."""
        stops = self._stops.get(part.attributes[self._sequence])
        step = part.attributes[self._step]
        if stops is None or not step >= 0:
            hint = "Give it one of the model's sequences, in its CREATE or with `entity.sequence`."
            raise self._world.error("E_NO_SEQUENCE", where, "a part has no sequence.", hint)
        if step >= len(stops):
            return None
        stop = stops[i64(step)]
        part.attributes[self._step] = step + 1
        for slot, value in stop.values:
            part.attributes[slot] = value
        return stop


@final
class Route(Block):
    def __init__(self, spec: model.Route, world: World) -> None:
        super().__init__(spec.name, world)
        self._itinerary = Itinerary(world)
        self._duration: Final = world.scope.time(spec.duration, f"blocks.{spec.name}.duration")
        self._atlas = None if spec.speed is None else world.plan.roads.at_speed(spec.speed)

    def start(self) -> None:
        self._itinerary.load()

    def enter(self, part: Part) -> Block | None:
        part.accept()
        scope = self.world.scope
        scope.from_station = self._itinerary.label_of(part)
        stop = self._itinerary.advance(part, self.where)
        if stop is None:
            return self.next
        scope.to_station = stop.label
        station = self._itinerary.station(stop.label)
        assert station is not None
        part.destination = station
        if self._atlas is None:
            return self.pause(part, self._duration.value(part))
        time = self._atlas.way(part.node, station.node).time
        if time == math.inf:
            message = f"a part finds no path to {station.name}."
            raise self.world.error("E_NO_PATH", self.where, message, "Add a segment.")
        return self.pause(part, time)

    def leave(self, part: Part) -> Block | None:
        return part.destination
