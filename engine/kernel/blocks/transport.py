"""TRANSPORT: trips by vehicle, and the cobot that picks from and places into a tended machine."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.blocks.base import Block, Holder
from engine.kernel.blocks.routing import Itinerary, Station, itinerary_of
from engine.kernel.calendar import Event
from engine.kernel.expressions.node import Expr
from engine.kernel.fleets import Call, Fleet
from engine.kernel.lanes import Lane
from engine.kernel.motion import Cycle
from engine.kernel.movers import HANDLING, IDLE, TRAVEL_EMPTY, TRAVEL_LOADED, Mover
from engine.kernel.part import Part
from engine.kernel.resources import Resource
from engine.kernel.world import World
from engine.model import blocks as model
from engine.model.handling import Segment
from engine.problems import run_error

BEING_PLACED: Final = -1
CALLING: Final = 0
FETCHING: Final = 1
LOADING: Final = 2
CARRYING: Final = 3
UNLOADING: Final = 4


@final
class Dock:
    """How one fleet loads and unloads at one station: by tending it, or in its plain times."""

    def __init__(self, station: Station, fleet: Fleet) -> None:
        spec, ledger = fleet.spec, fleet.ledger
        tending = station.spec.tending if spec.arm is not None else None
        self.station = station
        self.is_tended = tending is not None
        self.cobot_stays = tending is not None and tending.cobot == "stay"
        self.load = _handling(tending.pick if tending else None, "pick", station, fleet)
        self.unload = _handling(tending.place if tending else None, "place", station, fleet)
        self.picks = ledger.tally()
        self.places = ledger.tally()
        self.loaded_waits = ledger.tally()
        self.pick_waits = ledger.tally()
        self.stays = ledger.tally()

    def report(self, fleet: str, kpis: dict[str, float]) -> None:
        row = f"tending/{self.station.name}/{fleet}/"
        kpis[row + "Picks"] = self.picks.count
        kpis[row + "Places"] = self.places.count
        kpis[row + "Exchanges"] = 0.0  # a pick and a place are never one cycle
        kpis[row + "Avg Pick Time"] = self.picks.mean()
        kpis[row + "Avg Place Time"] = self.places.mean()
        kpis[row + "Avg Loaded Wait"] = self.loaded_waits.mean()
        kpis[row + "Avg Blocked For Pick"] = self.pick_waits.mean()
        kpis[row + "Avg Stay"] = self.stays.mean()


def _handling(segments: list[Segment] | None, kind: str, station: Station, fleet: Fleet) -> Expr:
    spec, world, tending = fleet.spec, fleet.world, station.spec.tending
    if segments is not None and tending is not None:
        where = f"{station.where}.tending.{kind}@{fleet.name}"
        return Cycle(segments, spec.arm, tending.collaborative, where, world)
    if kind == "pick":
        return world.scope.time(spec.load_time, f"fleets.{fleet.name}.load_time")
    return world.scope.time(spec.unload_time, f"fleets.{fleet.name}.unload_time")


@final
class Trip(Event):
    """What one unit of a fleet is doing for its part. The timer ends a place cycle."""

    origin: Dock
    destination: Dock

    def __init__(self, mover: Mover) -> None:
        super().__init__()
        self.mover = mover
        self.span = 0.0

    def place(self, part: Part) -> None:
        """The part has been accepted, but work on it waits until the cobot has put it in."""
        calendar = self.mover.fleet.calendar
        self.destination.loaded_waits.add(calendar.now - self.mover.activity_began)
        self.mover.do(HANDLING)
        self.mover.about_to_leave = not self.destination.cobot_stays
        part.fragile += 1
        part.halt()
        self.span = self.destination.unload.value(part)
        calendar.after(self.span, self)

    def fire(self) -> None:
        part = self.mover.part
        self.destination.places.add(self.span)
        if self.mover.held and self.destination.cobot_stays:
            self.mover.begin_stay(self.destination.stays)
        elif self.mover.held:
            part.release_unit(self.mover)
        part.fragile -= 1
        part.carry_on()


@final
class Dispatch:
    """What the TRANSPORT blocks of one fleet share."""

    def __init__(self, fleet: Fleet) -> None:
        blocks = fleet.world.blocks.values()
        self.trips: Final = vec[Trip]([Trip(mover) for mover in fleet.movers])
        self.docks = [
            Dock(block, fleet) if isinstance(block, Station) else None for block in blocks
        ]

    def dock(self, station: Block | None) -> Dock:
        assert isinstance(station, Station)
        dock = self.docks[station.number]
        assert dock is not None
        return dock


@final
class Transport(Holder):
    _dispatch: Dispatch
    _itinerary: Itinerary

    def __init__(self, spec: model.Transport, world: World) -> None:
        super().__init__(spec.name, world)
        fleet = world.pools[spec.fleet]
        assert isinstance(fleet, Fleet)
        self._fleet: Final = fleet
        self._spec = spec
        self._destination: Station | None = None
        self._calls: dict[Dock, Call] = {}

    def start(self) -> None:
        self._itinerary = itinerary_of(self.world)
        self._destination = self._itinerary.named.get(self._spec.destination or "")
        self._fleet.is_used = True
        shared = self.world.dispatches
        if self._fleet.name not in shared:
            shared[self._fleet.name] = Dispatch(self._fleet)
        self._dispatch = shared[self._fleet.name]

    def enter(self, part: Part) -> Block | None:
        if isinstance(part.holder, Transport):
            part.accept()
        if part.halts > 0 and part.holder is None:  # a cobot is still putting it down
            part.block = self
            part.step = BEING_PLACED
            part.work(0.0)
            return None
        destination = self._destination
        if destination is None:
            stop = self._itinerary.advance(part, self.where)
            if stop is None:
                part.accept()
                return self.next
            destination = stop.station
        origin = self._origin(part)
        if not origin.is_tended:
            part.accept()
        part.block = self
        part.reached = self.calendar.now
        part.destination = destination
        cobot = part.unit_of(self._fleet)
        if isinstance(cobot, Mover) and cobot.escorting:
            cobot.end_stay()
            self._fleet.escorted_trips.count += 1
            self._set_out(part)
        else:
            part.dismiss_escorts()
            part.step = CALLING
            self._call_from(origin).request(part)
        return None

    def withdraw(self, part: Part) -> bool:
        if part.step != CALLING:
            return False
        self._call_from(self._origin(part)).leave(part)
        return True

    def _origin(self, part: Part) -> Dock:
        station = self._itinerary.station_of(part)
        if station is None or (station.node < 0 and self.world.model.network is not None):
            message = "a part is to be fetched, but its last STATION has no node."
            hint = "Put a STATION with a `node` before the TRANSPORT."
            raise run_error("E_NO_ORIGIN", self.where, message, hint)
        return self._dispatch.dock(station)

    def _call_from(self, origin: Dock) -> Call:
        call = self._calls.get(origin)
        if call is None:
            call = Call(self, self._fleet, self._spec.priority, origin.station.node, None)
            call.open()
            self._calls[origin] = call
        return call

    def _trip(self, part: Part) -> Trip:
        return self._dispatch.trips[self._fleet.mover_of(part).index]

    def granted(self, part: Part, lane: Lane, resource: Resource) -> None:
        lane.seize(part, resource)
        self._set_out(part)

    def _set_out(self, part: Part) -> None:
        trip = self._trip(part)
        trip.origin = self._origin(part)
        trip.destination = self._dispatch.dock(part.destination)
        self._work(part, FETCHING, trip.mover.travel(trip.origin.station.node, TRAVEL_EMPTY))

    def _work(self, part: Part, step: i64, duration: float) -> None:
        part.step = step
        part.span = duration
        part.work(duration)

    def wake(self, part: Part) -> None:
        if part.step == BEING_PLACED:
            self.send(part)
            return
        trip = self._trip(part)
        mover, origin, destination = trip.mover, trip.origin, trip.destination
        if part.step == FETCHING:
            origin.pick_waits.add(self.calendar.now - part.reached)
            mover.do(HANDLING)
            self._work(part, LOADING, origin.load.value(part))
        elif part.step == LOADING:
            origin.picks.add(part.span)
            part.accept()
            self._work(part, CARRYING, mover.travel(destination.station.node, TRAVEL_LOADED))
        elif part.step == UNLOADING:
            part.release_unit(mover)
            destination.station.send(part)
        elif destination.is_tended:
            mover.do(IDLE)
            part.buffered = True
            self.offer(part, destination.station)
        else:
            mover.do(HANDLING)
            self._work(part, UNLOADING, destination.unload.value(part))

    def vacate(self, part: Part) -> None:
        self._trip(part).place(part)

    def report(self, kpis: dict[str, float]) -> None:
        for dock in self._dispatch.docks:
            if dock is not None and dock.is_tended:
                dock.report(self._fleet.name, kpis)
