"""TRANSPORT: a part calls a vehicle, which fetches it and carries it to a station."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.blocks.base import Block, Holder
from engine.kernel.blocks.docks import Dock, Placing, docks_of
from engine.kernel.calendar import Calendar
from engine.kernel.events import Event
from engine.kernel.fleets import Call, Fleet
from engine.kernel.itinerary import NOWHERE
from engine.kernel.lanes import Lane
from engine.kernel.movers import HANDLING, IDLE, TRAVEL_EMPTY, TRAVEL_LOADED, Mover
from engine.kernel.part import Part
from engine.kernel.resources import Resource
from engine.kernel.sheet import Sheet
from engine.kernel.world import World
from engine.model import blocks as model
from engine.problems import RunError, run_error

# A part's steps, in order.
BEING_PLACED: Final = -1
CALLING: Final = 0
FETCHING: Final = 1
LOADING: Final = 2
CARRYING: Final = 3
UNLOADING: Final = 4


@final
class Trip(Event):
    """What one unit of a fleet is doing for its part."""

    origin: Dock
    destination: Dock

    def __init__(self, mover: Mover, calendar: Calendar) -> None:
        super().__init__()
        self.mover: Final = mover
        self.placing: Final = Placing(mover, calendar)
        self._calendar: Final = calendar

    def set_out(self, part: Part) -> None:
        self._work(part, FETCHING, self.mover.travel(self.origin.node, TRAVEL_EMPTY))

    def _work(self, part: Part, step: i64, duration: float) -> None:
        """The trip's own timer is quicker, but only the part's can be stopped by a failure."""
        part.step = step
        part.span = duration
        if part.fragile == 0:
            self._calendar.after(duration, self)
        else:
            part.work(duration)

    def fire(self) -> None:
        part = self.mover.part
        if part.step == FETCHING:
            if self.origin.tending is not None:
                self.origin.tending.pick_waits.add(self._calendar.now - part.reached)
            self.mover.do(HANDLING)
            self._work(part, LOADING, self.origin.load.value(part))
        elif part.step == LOADING:
            if self.origin.tending is not None:
                self.origin.tending.picks.add(part.span)
            part.accept()
            self._work(part, CARRYING, self.mover.travel(self.destination.node, TRAVEL_LOADED))
        elif part.step == CARRYING:
            self._arrive(part)
        else:
            station = self.destination.station
            part.release_unit(self.mover)
            station.send(part)

    def _arrive(self, part: Part) -> None:
        if self.destination.tending is None:
            self.mover.do(HANDLING)
            self._work(part, UNLOADING, self.destination.unload.value(part))
        else:
            self.mover.do(IDLE)
            part.buffered = True
            assert isinstance(part.block, Transport)
            part.block.offer(part, self.destination.station)


@final
class Dispatch:
    """What the TRANSPORT blocks of one fleet share."""

    def __init__(self, fleet: Fleet) -> None:
        self.trips: Final = vec[Trip]([Trip(mover, fleet.calendar) for mover in fleet.movers])
        self.docks: Final = vec[Dock](docks_of(fleet))


@final
class Transport(Holder):
    _dispatch: Dispatch

    def __init__(self, spec: model.Transport, world: World) -> None:
        super().__init__(spec.name, world)
        fleet = world.pools[spec.fleet]
        assert isinstance(fleet, Fleet)
        self._fleet: Final = fleet
        self._priority: i64 = spec.priority
        self._itinerary: Final = world.itinerary()
        self._destination: i64 = self._itinerary.numbers.get(spec.destination or "", NOWHERE)
        self._calls = vec[Call | None]()  # by station
        self._is_first = False  # of its fleet's blocks; that one reports the docks
        self._needs_nodes = world.model.network is not None

    def connect(self) -> None:
        self._fleet.is_used = True
        shared = self.world.dispatches
        self._is_first = self._fleet.name not in shared
        if self._is_first:
            shared[self._fleet.name] = Dispatch(self._fleet)
        self._dispatch = shared[self._fleet.name]

    def rewind(self) -> None:
        for call in self._calls:
            if call is not None:
                self._fleet.lanes.remove(call)  # their order must not come from an earlier run
        self._calls = vec[Call | None]([None] * len(self.world.stations))

    def enter(self, part: Part) -> Block | None:
        if isinstance(part.holder, Transport):
            part.accept()
        if part.halts > 0 and part.holder is None:  # a cobot is still putting it down
            part.block = self
            part.step = BEING_PLACED
            part.work(0.0)
            return None
        part.dropoff = self._destination
        if part.dropoff == NOWHERE:
            stop = self._itinerary.advance(part, self)
            if stop is None:
                part.accept()
                return self.next
            part.dropoff = stop.station
        part.pickup = self._pickup_of(part)
        if part.holder is not None and self._dispatch.docks[part.pickup].tending is None:
            part.accept()
        part.block = self
        part.reached = self.calendar.now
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
        if station == NOWHERE or (self._dispatch.docks[station].node < 0 and self._needs_nodes):
            raise self._no_origin()
        return station

    def _no_origin(self) -> RunError:
        message = "a part is to be fetched, but its last STATION has no node."
        hint = "Put a STATION with a `node` before the TRANSPORT."
        return run_error("E_NO_ORIGIN", self.where, message, hint)

    def _call_from(self, pickup: i64) -> Call:
        return self._calls[pickup] or self._open_call(pickup)

    def _open_call(self, pickup: i64) -> Call:
        call = Call(self, self._fleet, self._priority, self._dispatch.docks[pickup].node, None)
        call.open()
        self._calls[pickup] = call
        return call

    def granted(self, part: Part, lane: Lane, resource: Resource) -> None:
        lane.seize(part, resource)
        self._set_out(part)

    def _set_out(self, part: Part) -> None:
        part.carrier = self._fleet.mover_of(part).index
        trip = self._dispatch.trips[part.carrier]
        trip.origin = self._dispatch.docks[part.pickup]
        trip.destination = self._dispatch.docks[part.dropoff]
        trip.set_out(part)

    def wake(self, part: Part) -> None:
        if part.step == BEING_PLACED:
            self.send(part)
        else:
            self._dispatch.trips[part.carrier].fire()

    def vacate(self, part: Part) -> None:
        trip = self._dispatch.trips[part.carrier]
        trip.placing.begin(part, trip.destination)

    def report(self, kpis: Sheet) -> None:
        if not self._is_first:
            return
        for dock in self._dispatch.docks:
            if dock.tending is not None:
                kpis.row("tending", dock.station.name, self._fleet.name)
                dock.tending.report(kpis)
