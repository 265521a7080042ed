import math

import pytest

from engine.kernel.calendar import Calendar
from engine.kernel.part import Part
from engine.kernel.scope import Scope
from engine.model.schema import Model


class Bench:
    """A scope and one part, outside any simulation."""

    def __init__(self, distance=lambda a, b: math.inf, **sections):
        sections.setdefault("blocks", [{"name": "out", "type": "DISPOSE"}])
        self.model = Model(**sections)
        self.calendar = Calendar()
        self.scope = Scope(self.model, self.calendar, distance)
        self.gauges = self.scope.gauges
        self.part = Part(None, 8)
        self.start()

    def start(self, seed=0, replication=0):
        self.scope.start(seed, replication, 100.0)

    def set(self, attribute, value):
        self.part.attributes[self.scope.slot(attribute)] = self.scope.literal(value)

    def value(self, source, where="here"):
        return self.scope.texts.decode(self.scope.expression(source, where).value(self.part))

    def draws(self, source, count, where="here"):
        node = self.scope.expression(source, where)
        return [node.value(self.part) for _ in range(count)]


@pytest.fixture
def bench():
    return Bench
