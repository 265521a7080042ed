"""Where a fleet loads and unloads, and how a cobot tends the machine there."""

from typing import Final, final

from engine.kernel.blocks.routing import Station
from engine.kernel.calendar import Calendar
from engine.kernel.events import Event
from engine.kernel.expressions.node import Expr
from engine.kernel.fleets import Fleet
from engine.kernel.motion import Cycle
from engine.kernel.movers import HANDLING, Mover
from engine.kernel.part import Part
from engine.kernel.sheet import Sheet
from engine.kernel.statistics import Ledger
from engine.model.handling import Segment


@final
class Tending:
    """What a cobot does at one station."""

    def __init__(self, cobot_stays: bool, ledger: Ledger) -> None:
        self.cobot_stays = cobot_stays
        self.picks: Final = ledger.tally()
        self.places: Final = ledger.tally()
        self.loaded_waits: Final = ledger.tally()
        self.pick_waits: Final = ledger.tally()
        self.stays: Final = ledger.tally()

    def report(self, kpis: Sheet) -> None:
        kpis.put("Picks", self.picks.count)
        kpis.put("Places", self.places.count)
        kpis.put("Exchanges", 0.0)  # a pick and a place are never one cycle
        kpis.put("Avg Pick Time", self.picks.mean())
        kpis.put("Avg Place Time", self.places.mean())
        kpis.put("Avg Loaded Wait", self.loaded_waits.mean())
        kpis.put("Avg Blocked For Pick", self.pick_waits.mean())
        kpis.put("Avg Stay", self.stays.mean())


@final
class Dock:
    def __init__(self, station: Station, load: Expr, unload: Expr, tending: Tending | None) -> None:
        self.station: Final = station
        self.node = station.node
        self.load: Final = load
        self.unload: Final = unload
        self.tending: Final = tending


def docks_of(fleet: Fleet) -> list[Dock]:
    """One at each station."""
    spec, world = fleet.spec, fleet.world
    load = world.scope.time(spec.load_time, f"fleets.{fleet.name}.load_time")
    unload = world.scope.time(spec.unload_time, f"fleets.{fleet.name}.unload_time")
    return [_dock(station, fleet, load, unload) for station in world.stations]


def _dock(station: Station, fleet: Fleet, load: Expr, unload: Expr) -> Dock:
    tending = station.spec.tending
    if tending is None or fleet.spec.arm is None:
        return Dock(station, load, unload, None)
    if tending.pick is not None:
        load = _cycle(tending.pick, tending.collaborative, f"{station.where}.tending.pick", fleet)
    if tending.place is not None:
        where = f"{station.where}.tending.place"
        unload = _cycle(tending.place, tending.collaborative, where, fleet)
    return Dock(station, load, unload, Tending(tending.cobot == "stay", fleet.ledger))


def _cycle(segments: list[Segment], collaborative: bool, where: str, fleet: Fleet) -> Cycle:
    return Cycle(segments, fleet.spec.arm, collaborative, f"{where}@{fleet.name}", fleet.world)


@final
class Placing(Event):
    """A cobot puts in a part that has been accepted. Work on the part waits until it is done."""

    _tending: Tending

    def __init__(self, cobot: Mover, calendar: Calendar) -> None:
        super().__init__()
        self._cobot: Final = cobot
        self._calendar: Final = calendar
        self._span = 0.0

    def begin(self, part: Part, dock: Dock) -> None:
        assert dock.tending is not None
        self._tending = dock.tending
        self._tending.loaded_waits.add(self._calendar.now - self._cobot.activity_began)
        self._cobot.do(HANDLING)
        self._cobot.about_to_leave = not self._tending.cobot_stays
        part.fragile += 1
        part.halt()
        self._span = dock.unload.value(part)
        self._calendar.after(self._span, self)

    def fire(self) -> None:
        part = self._cobot.part
        self._tending.places.add(self._span)
        if self._cobot.held and self._tending.cobot_stays:
            self._cobot.begin_stay(self._tending.stays)
        elif self._cobot.held:
            part.release_unit(self._cobot)
        part.fragile -= 1
        part.carry_on()
