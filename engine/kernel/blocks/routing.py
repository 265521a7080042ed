"""STATION and ROUTE, and the sequences that tell a part where to go next."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.blocks.base import Block
from engine.kernel.expressions.node import TEXT
from engine.kernel.expressions.texts import text_index, text_number
from engine.kernel.part import Part
from engine.kernel.world import World
from engine.model import blocks as model
from engine.model.handling import Step
from engine.problems import RunError, run_error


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
    """A step of a sequence, and the attributes that it sets."""

    def __init__(self, step: Step, station: Station, world: World) -> None:
        self.station: Final = station
        self.label = world.scope.text(step.station)
        self._slots: Final = vec[i64]([world.scope.slot(attribute) for attribute in step.values])
        self._values: Final = vec[float]([world.scope.literal(v) for v in step.values.values()])

    def mark(self, part: Part) -> None:
        attributes = part.attributes
        for index in range(len(self._slots)):
            attributes[self._slots[index]] = self._values[index]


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
        names = scope.texts.spellings[:texts]
        self.named = named
        self._station = scope.slot("station")
        self._sequence = scope.slot("sequence")
        self._step = scope.slot("step")
        self._names = float(texts)
        # By the number of a text. One that names no sequence has no length.
        self._stations: Final = vec[Station | None]([named.get(name) for name in names])
        self._stops: Final = vec[vec[Stop]]([vec[Stop](routings.get(name, [])) for name in names])
        lengths = [float(len(routings[name])) if name in routings else math.nan for name in names]
        self._lengths: Final = vec[float](lengths)

    def begin(self, part: Part, sequence: float) -> None:
        part.attributes[self._sequence] = sequence
        part.attributes[self._step] = 0.0

    def label_of(self, part: Part) -> float:
        """The part's `station`, or empty text."""
        label = part.attributes[self._station]
        return TEXT if math.isnan(label) else label

    def station_of(self, part: Part) -> Station | None:
        return self._stations[self._index(part.attributes[self._station])]

    def advance(self, part: Part, block: Block) -> Stop | None:
        """Take the next step of the part's sequence, if one remains."""
        sequence, step = self._index(part.attributes[self._sequence]), part.attributes[self._step]
        length = self._lengths[sequence]
        if step >= length:
            return None
        if not 0 <= step < length:
            raise _no_sequence(block)
        part.attributes[self._step] = step + 1
        index = i64(step)
        stop = self._stops[sequence][index]
        stop.mark(part)
        return stop

    def _index(self, name: float) -> i64:
        """That of empty text for anything that can be no name."""
        number = text_number(name)
        return i64(number if 0 < number < self._names else 0.0)


def _no_sequence(block: Block) -> RunError:
    hint = "Give it one of the model's sequences, in its CREATE or with `entity.sequence`."
    return run_error("E_NO_SEQUENCE", block.where, "a part has no sequence.", hint)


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
        self._duration: Final = world.duration_of(spec.name, spec.duration)
        self._atlas: Final = None if spec.speed is None else world.plan.roads.at_speed(spec.speed)

    def start(self) -> None:
        self._itinerary = itinerary_of(self.world)

    def enter(self, part: Part) -> Block | None:
        part.accept()
        self.world.scope.from_station = self._itinerary.label_of(part)
        stop = self._itinerary.advance(part, self)
        if stop is None:
            return self.next
        self.world.scope.to_station = stop.label
        part.destination = stop.station
        if self._atlas is None:
            return self.pause(part, self._duration.value(part))
        time = self._atlas.way(part.node, stop.station.node).time
        if time == math.inf:
            raise self._no_path(stop.station)
        return self.pause(part, time)

    def _no_path(self, station: Station) -> RunError:
        message = f"a part finds no path to {station.name}."
        return run_error("E_NO_PATH", self.where, message, "Add a segment.")

    def leave(self, part: Part) -> Block | None:
        return part.destination
