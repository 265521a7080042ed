"""STATION and ROUTE, and the sequences that tell a part where to go next."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.blocks.base import Block
from engine.kernel.expressions.node import TEXT, is_text
from engine.kernel.expressions.texts import text_index
from engine.kernel.part import Part
from engine.kernel.world import World
from engine.model import blocks as model
from engine.model.handling import Step
from engine.problems import run_error


@final
class Station(Block):
    """A named place. It is transparent."""

    def __init__(self, spec: model.Station, world: World) -> None:
        super().__init__(spec.name, world)
        self.spec = spec
        self.node = world.plan.roads.node(spec.node)
        self.number: i64 = len(world.blocks)  # its place among all blocks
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

    def __init__(self, step: Step, station: Station, world: World) -> None:
        self.station: Final = station
        self.label = world.scope.text(step.station)
        self.slots = vec[i64]([world.scope.slot(attribute) for attribute in step.values])
        self.values = vec[float]([world.scope.literal(value) for value in step.values.values()])


@final
class Itinerary:
    """Reads and advances the attributes `station`, `sequence` and `step`. All blocks share one."""

    def __init__(self, world: World) -> None:
        scope = world.scope
        stations = [block for block in world.blocks.values() if isinstance(block, Station)]
        named = {station.name: station for station in stations}
        named.update({station.spec.alias or station.name: station for station in stations})
        routings = {
            sequence.name: [Stop(step, named[step.station], world) for step in sequence.steps]
            for sequence in world.model.sequences
        }
        texts = 1 + max([0, *[int(text_index(scope.text(name))) for name in [*named, *routings]]])
        self.named = named
        self._station = scope.slot("station")
        self._sequence = scope.slot("sequence")
        self._step = scope.slot("step")
        self._stations = [named.get(text) for text in scope.texts.spellings[:texts]]
        self._routings = [routings.get(text) for text in scope.texts.spellings[:texts]]

    def begin(self, part: Part, sequence: float) -> None:
        part.attributes[self._sequence] = sequence
        part.attributes[self._step] = 0.0

    def label_of(self, part: Part) -> float:
        """The part's `station`, or empty text."""
        label = part.attributes[self._station]
        return TEXT if math.isnan(label) else label

    def station_of(self, part: Part) -> Station | None:
        return self._stations[self._index(part.attributes[self._station])]

    def advance(self, part: Part, where: str) -> Stop | None:
        """Take the next step of the part's sequence, if one remains."""
        stops = self._routings[self._index(part.attributes[self._sequence])]
        step = part.attributes[self._step]
        if stops is None or not step >= 0:
            hint = "Give it one of the model's sequences, in its CREATE or with `entity.sequence`."
            raise run_error("E_NO_SEQUENCE", where, "a part has no sequence.", hint)
        if step >= float(len(stops)):
            return None
        stop = stops[i64(step)]
        part.attributes[self._step] = step + 1
        for index in range(len(stop.slots)):
            part.attributes[stop.slots[index]] = stop.values[index]
        return stop

    def _index(self, name: float) -> i64:
        """That of empty text for anything that can be no name."""
        if is_text(name) and text_index(name) < len(self._stations):
            return text_index(name)
        return 0


def itinerary_of(world: World) -> Itinerary:
    """For a block's `start`, when all stations exist."""
    if world.itinerary is None:
        world.itinerary = Itinerary(world)
    return world.itinerary


@final
class Route(Block):
    _itinerary: Itinerary

    def __init__(self, spec: model.Route, world: World) -> None:
        super().__init__(spec.name, world)
        self._duration: Final = world.scope.time(spec.duration, f"blocks.{spec.name}.duration")
        self._atlas = None if spec.speed is None else world.plan.roads.at_speed(spec.speed)

    def start(self) -> None:
        self._itinerary = itinerary_of(self.world)

    def enter(self, part: Part) -> Block | None:
        part.accept()
        scope = self.world.scope
        scope.from_station = self._itinerary.label_of(part)
        stop = self._itinerary.advance(part, self.where)
        if stop is None:
            return self.next
        scope.to_station = stop.label
        station = stop.station
        part.destination = station
        if self._atlas is None:
            return self.pause(part, self._duration.value(part))
        time = self._atlas.way(part.node, station.node).time
        if time == math.inf:
            message = f"a part finds no path to {station.name}."
            raise run_error("E_NO_PATH", self.where, message, "Add a segment.")
        return self.pause(part, time)

    def leave(self, part: Part) -> Block | None:
        return part.destination
