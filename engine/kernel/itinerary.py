"""The sequences that tell a part where to go next. Stations are numbered in the model's order."""

import math
from typing import TYPE_CHECKING, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.expressions.node import TEXT
from engine.kernel.expressions.texts import text_index, text_number
from engine.kernel.part import Part
from engine.kernel.scope import Scope
from engine.model.blocks import Station
from engine.model.handling import Step
from engine.problems import RunError, run_error

if TYPE_CHECKING:
    from engine.kernel.blocks.base import Block

NOWHERE: Final = -1


@final
class Stop:
    """A step of a sequence, and the attributes that it sets."""

    def __init__(self, step: Step, station: i64, scope: Scope) -> None:
        self.station = station
        self.label = scope.text(step.station)
        self._slots: Final = vec[i64]([scope.slot(attribute) for attribute in step.values])
        self._values: Final = vec[float]([scope.literal(value) for value in step.values.values()])

    def mark(self, part: Part) -> None:
        for index in range(len(self._slots)):
            part.attributes[self._slots[index]] = self._values[index]


@final
class Itinerary:
    """Reads and advances the attributes `station`, `sequence` and `step`."""

    def __init__(self, scope: Scope) -> None:
        stations = [block for block in scope.model.blocks if isinstance(block, Station)]
        numbers = {station.name: number for number, station in enumerate(stations)}
        numbers.update({each.alias or each.name: number for number, each in enumerate(stations)})
        routings = {
            sequence.name: [Stop(step, numbers[step.station], scope) for step in sequence.steps]
            for sequence in scope.model.sequences
        }
        texts = 1 + max([0, *[int(text_index(scope.text(name))) for name in [*numbers, *routings]]])
        names = scope.texts.spellings[:texts]
        self.numbers = numbers
        self._station = scope.slot("station")
        self._sequence = scope.slot("sequence")
        self._step = scope.slot("step")
        self._names = float(texts)
        # By the number of a text. One that names no sequence has no length.
        self._stations: Final = vec[i64]([numbers.get(name, NOWHERE) for name in names])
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

    def station_of(self, part: Part) -> i64:
        index = self._index(part.attributes[self._station])
        return self._stations[index]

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
