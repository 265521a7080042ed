"""TRANSPORT: trips by vehicle, and the cobot that picks from and places into a tended machine."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.blocks.base import Block, Holder
from engine.kernel.blocks.routing import Itinerary, Station, itinerary_of
from engine.kernel.calendar import Calendar
from engine.kernel.events import Event
from engine.kernel.expressions.node import Expr
from engine.kernel.fleets import Call, Fleet
from engine.kernel.lanes import Lane
from engine.kernel.motion import Cycle
from engine.kernel.movers import HANDLING, IDLE, TRAVEL_EMPTY, TRAVEL_LOADED, Mover
from engine.kernel.part import Part
from engine.kernel.resources import Resource
from engine.kernel.sheet import Sheet
from engine.kernel.world import World
from engine.model import blocks as model
from engine.model.handling import Segment
from engine.problems import RunError, run_error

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
        self.station: Final = station
        self.node = station.node
        self.is_tended = tending is not None
        self.cobot_stays = tending is not None and tending.cobot == "stay"
        self.load: Final = _handling(tending.pick if tending else None, "pick", station, fleet)
        self.unload: Final = _handling(tending.place if tending else None, "place", station, fleet)
        self.picks: Final = ledger.tally()
        self.places: Final = ledger.tally()
        self.loaded_waits: Final = ledger.tally()
        self.pick_waits: Final = ledger.tally()
        self.stays: Final = ledger.tally()

    def report(self, fleet: str, kpis: Sheet) -> None:
        kpis.row("tending", self.station.name, fleet)
        kpis.put("Picks", self.picks.count)
        kpis.put("Places", self.places.count)
        kpis.put("Exchanges", 0.0)  # a pick and a place are never one cycle
        kpis.put("Avg Pick Time", self.picks.mean())
        kpis.put("Avg Place Time", self.places.mean())
        kpis.put("Avg Loaded Wait", self.loaded_waits.mean())
        kpis.put("Avg Blocked For Pick", self.pick_waits.mean())
        kpis.put("Avg Stay", self.stays.mean())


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

    def __init__(self, mover: Mover, calendar: Calendar) -> None:
        super().__init__()
        self._calendar: Final = calendar
        self.mover: Final = mover
        self.span = 0.0

    def place(self, part: Part) -> None:
        """The part has been accepted, but work on it waits until the cobot has put it in."""
        self.destination.loaded_waits.add(self._calendar.now - self.mover.activity_began)
        self.mover.do(HANDLING)
        self.mover.about_to_leave = not self.destination.cobot_stays
        part.fragile += 1
        part.halt()
        self.span = self.destination.unload.value(part)
        self._calendar.after(self.span, self)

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
        self.trips: Final = vec[Trip]([Trip(mover, fleet.calendar) for mover in fleet.movers])
        docks = [Dock(block, fleet) if isinstance(block, Station) else None for block in blocks]
        self.docks: Final = vec[Dock | None](docks)

    def dock(self, station_number: i64) -> Dock:
        dock = self.docks[station_number]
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
        self._calls: Final = vec[Call | None]([None] * len(world.plan.links))  # by station
        self._needs_nodes = world.model.network is not None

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
            stop = self._itinerary.advance(part, self)
            if stop is None:
                part.accept()
                return self.next
            destination = stop.station
        part.pickup = self._pickup_of(part)
        if part.holder is not None and not self._dispatch.dock(part.pickup).is_tended:
            part.accept()
        part.block = self
        part.reached = self.calendar.now
        part.destination = destination
        if part.units is None or not self._go_with_escort(part):
            part.step = CALLING
            self._call_from(part.pickup).request(part)
        return None

    def _go_with_escort(self, part: Part) -> bool:
        cobot = part.unit_of(self._fleet)
        if not (isinstance(cobot, Mover) and cobot.escorting):
            part.dismiss_escorts()
            return False
        cobot.end_stay()
        self._fleet.escorted_trips.count += 1
        self._set_out(part)
        return True

    def withdraw(self, part: Part) -> bool:
        if part.step != CALLING:
            return False
        self._call_from(part.pickup).leave(part)
        return True

    def _pickup_of(self, part: Part) -> i64:
        station = self._itinerary.station_of(part)
        if station is None or (station.node < 0 and self._needs_nodes):
            raise self._no_origin()
        return station.number

    def _no_origin(self) -> RunError:
        message = "a part is to be fetched, but its last STATION has no node."
        hint = "Put a STATION with a `node` before the TRANSPORT."
        return run_error("E_NO_ORIGIN", self.where, message, hint)

    def _call_from(self, pickup: i64) -> Call:
        return self._calls[pickup] or self._open_call(pickup)

    def _open_call(self, pickup: i64) -> Call:
        node = self._dispatch.dock(pickup).node
        call = Call(self, self._fleet, self._spec.priority, node, None)
        call.open()
        self._calls[pickup] = call
        return call

    def granted(self, part: Part, lane: Lane, resource: Resource) -> None:
        lane.seize(part, resource)
        self._set_out(part)

    def _set_out(self, part: Part) -> None:
        part.carrier = self._fleet.mover_of(part).index
        trip = self._dispatch.trips[part.carrier]
        assert isinstance(part.destination, Station)
        trip.origin = self._dispatch.dock(part.pickup)
        trip.destination = self._dispatch.dock(part.destination.number)
        self._work(part, FETCHING, trip.mover.travel(trip.origin.node, TRAVEL_EMPTY))

    def _work(self, part: Part, step: i64, duration: float) -> None:
        part.step = step
        part.span = duration
        part.work(duration)

    def wake(self, part: Part) -> None:
        if part.step == BEING_PLACED:
            self.send(part)
        else:
            self._go_on(part, self._dispatch.trips[part.carrier])

    def _go_on(self, part: Part, trip: Trip) -> None:
        if part.step == FETCHING:
            trip.origin.pick_waits.add(self.calendar.now - part.reached)
            trip.mover.do(HANDLING)
            self._work(part, LOADING, trip.origin.load.value(part))
        elif part.step == LOADING:
            trip.origin.picks.add(part.span)
            part.accept()
            self._work(part, CARRYING, trip.mover.travel(trip.destination.node, TRAVEL_LOADED))
        elif part.step == UNLOADING:
            station = trip.destination.station
            part.release_unit(trip.mover)
            station.send(part)
        elif trip.destination.is_tended:
            trip.mover.do(IDLE)
            part.buffered = True
            self.offer(part, trip.destination.station)
        else:
            trip.mover.do(HANDLING)
            self._work(part, UNLOADING, trip.destination.unload.value(part))

    def vacate(self, part: Part) -> None:
        self._dispatch.trips[part.carrier].place(part)

    def report(self, kpis: Sheet) -> None:
        for dock in self._dispatch.docks:
            if dock is not None and dock.is_tended:
                dock.report(self._fleet.name, kpis)
