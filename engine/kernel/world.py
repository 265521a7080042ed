"""What the blocks and resources of a model share. One replication after another runs in it."""

from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from engine.kernel.bottleneck import Bottleneck
from engine.kernel.calendar import Calendar
from engine.kernel.events import Starter
from engine.kernel.expressions.node import Expr
from engine.kernel.itinerary import Itinerary
from engine.kernel.part import Part
from engine.kernel.plan import Plan
from engine.kernel.population import Population
from engine.kernel.scope import Scope
from engine.kernel.statistics import Ledger, Tally
from engine.kernel.store import Store

if TYPE_CHECKING:
    from engine.kernel.blocks.base import Block
    from engine.kernel.blocks.logic import UserStatistic
    from engine.kernel.blocks.routing import Station
    from engine.kernel.blocks.transport import Dispatch
    from engine.kernel.pools import Pool


@final
class World:
    forwarder: Block

    def __init__(self, plan: Plan) -> None:
        model = plan.model
        self.plan: Final = plan
        self.model = model
        self.calendar: Final = Calendar()
        self.scope: Final = Scope(model, self.calendar, plan.roads.distance)
        self.ledger: Final = Ledger(self.calendar)
        self.population: Final = Population(self.scope, self.ledger, plan.holding_costs)
        self.bottleneck: Final = Bottleneck(self.ledger)
        self.nobody: Final = Part(self.calendar)  # for expressions that read no part
        self._tickets: i64 = 0
        self.blocks: dict[str, Block] = {}
        self.pools: dict[str, Pool] = {}
        self.starters: list[Starter] = []  # in the order in which they start
        self.stores: list[Store] = []
        self.statistics: dict[str, UserStatistic] = {}
        self.cost_items: dict[str, Tally] = {}
        self.stations: list[Station] = []
        self.dispatches: dict[str, Dispatch] = {}
        self.fixed_costs: list[tuple[str, Expr]] = []
        self.assigned_costs = self.ledger.tally()
        self.crossings: Final = self.ledger.totals(len(plan.roads.segment_names)).of
        self.keys: Final[list[str]] = []  # of the KPIs, once a replication has reported them
        self._itinerary: Itinerary | None = None

    def rewind(self) -> None:
        """Go to time 0, with no part and no event. A new world needs this too."""
        self._tickets = 0
        self.calendar.rewind()
        self.ledger.rewind()  # with it resources, spaces and part types
        self.population.rewind()
        self.bottleneck.rewind()
        self.plan.roads.forget_trips()
        for block in self.blocks.values():
            block.rewind()

    def next_ticket(self) -> i64:
        """A number that orders requests, also those of one instant."""
        self._tickets += 1
        return self._tickets

    def itinerary(self) -> Itinerary:
        """It gives parts three attributes, so a block must ask for it before any part is made."""
        if self._itinerary is None:
            self._itinerary = Itinerary(self.scope)
        return self._itinerary

    def duration_of(self, block: str, source: float | str) -> Expr:
        return self.scope.time(source, f"blocks.{block}.duration")

    def store(self, name: str) -> Store:
        store = Store(name, self.ledger)
        self.stores.append(store)
        self.scope.gauges[name] = store
        return store

    def cost_item(self, name: str) -> Tally:
        if name not in self.cost_items:
            self.cost_items[name] = self.ledger.tally()
        return self.cost_items[name]
