"""The figures of an unlimited holding area: a BATCH, a HOLD, or one input of a MATCH."""

from typing import Final, final

from engine.kernel.expressions.node import Gauge
from engine.kernel.part import Part
from engine.kernel.sheet import Sheet
from engine.kernel.statistics import Ledger


@final
class Store(Gauge):
    def __init__(self, name: str, ledger: Ledger) -> None:
        self.name = name
        self.ledger: Final = ledger
        self.size = ledger.level()
        self._stays = ledger.tally()

    def put(self, part: Part) -> None:
        """A part from a machine leaves it now; one from a BUFFER keeps its place."""
        if not part.buffered:
            part.accept()
        part.since = self.ledger.calendar.now
        self.size.add(part.since, part.presence)

    def drop(self, part: Part) -> None:
        self.size.add(self.ledger.calendar.now, -part.presence)

    def take(self, part: Part) -> None:
        self.drop(part)
        self._stays.add((self.ledger.calendar.now - part.since) * part.presence)
        part.accept()

    def waiting(self) -> float:
        return self.size.value

    def report(self, kpis: Sheet) -> None:
        kpis.row("store", self.name)
        kpis.put("Average Size", self.ledger.average(self.size))
        kpis.put("Max Size", self.size.peak())
        kpis.put("Avg Time in Store", self._stays.mean())
