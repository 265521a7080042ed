"""All parts of a replication: making them, counting them out, and using them again."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from engine.kernel.events import Event
from engine.kernel.part import Part
from engine.kernel.scope import Scope
from engine.kernel.sheet import Sheet
from engine.kernel.spread import Spread
from engine.kernel.statistics import Ledger, Statistic, ratio
from engine.limits import MAX_PARTS
from engine.problems import run_error


@final
class PartType(Statistic):
    def __init__(self, name: str, code: float, holding_cost: float) -> None:
        self.name = name
        self.code = code
        self.holding_cost = holding_cost
        self.created = 0.0
        self.times: Final = Spread()
        self._cost = 0.0

    def restart(self, now: float) -> None:
        self.created = self._cost = 0.0
        self.times.restart(now)

    def complete(self, time: float, cost: float) -> None:
        self.times.add(time)
        self._cost += cost

    def report(self, kpis: Sheet) -> None:
        times = self.times
        times.sort_in()
        kpis.row("entity", self.name)
        kpis.put("Total Created", self.created)
        kpis.put("Total Completed", times.count)
        kpis.put("Avg Time", ratio(times.total, times.count))
        kpis.put("Min Time", times.smallest if times.count else math.nan)
        kpis.put("Max Time", times.largest if times.count else math.nan)
        kpis.put("P95 Time", times.quantile(0.95))
        kpis.put("P99 Time", times.quantile(0.99))
        kpis.put("Std Time", times.deviation())
        kpis.put("Avg Cost", ratio(self._cost, times.count))
        kpis.put("Total Cost", self._cost)


@final
class Population:
    def __init__(self, scope: Scope, ledger: Ledger, holding_costs: dict[str, float]) -> None:
        self.scope: Final = scope
        self.ledger: Final = ledger
        self.calendar: Final = ledger.calendar
        self.parts: list[Part] = []  # in the system or spare
        self.named_types: Final[dict[float, PartType]] = {}
        self.wip: Final = ledger.level()
        self.created: Final = ledger.tally()
        self.completed: Final = ledger.tally()  # times in the system, like the next two
        self.lost: Final = ledger.tally()
        self.scrapped: Final = ledger.tally()
        self.lead_times: Spread | None = None  # of all types together, if they are asked for
        self.holding = ledger.tally()
        self._types: dict[float, PartType] = {}
        self._holding_costs = holding_costs
        self._has_holding_costs = len(holding_costs) > 0
        self._spare = vec[Part]()
        self._spares: i64 = 0
        self._last_id: i64 = 0

    def type_named(self, name: str) -> PartType:
        """For blocks to call as they are made. Only these types have KPIs of their own."""
        kind = self.type_of(self.scope.text(name.upper()))
        if kind.code not in self.named_types:
            self.named_types[kind.code] = kind
            self.ledger.keep(kind)
        return kind

    def type_of(self, code: float) -> PartType:
        kind = self._types.get(code)
        if kind is None:
            name = self.scope.spell(code)
            kind = PartType(name, code, self._holding_costs.get(name, 0.0))
            self._types[code] = kind
        return kind

    def make(self, kind: PartType) -> Part:
        """A part that counts for nothing until it is admitted."""
        if self._spares > 0:
            self._spares -= 1
            part = self._spare[self._spares]
        else:
            part = self._new_part()
        self._start(part, kind)
        return part

    def _start(self, part: Part, kind: PartType) -> None:
        self._last_id += 1
        part.id = self._last_id
        part.kind = kind
        part.e_type = kind.code
        part.creation_time = self.calendar.now
        part.cost = 0.0
        part.window_cost = 0.0
        part.lost = False
        part.node = -1
        attributes = part.attributes
        for slot in range(len(attributes)):
            attributes[slot] = math.nan

    def _new_part(self) -> Part:
        if len(self.parts) >= MAX_PARTS:
            message = f"more than {MAX_PARTS:,} parts are in the system."
            hint = "Parts come faster than they leave: shorten the run, or use a saturated source."
            raise run_error("E_TOO_MANY_PARTS", "", message, hint)
        part = Part(self.calendar, self.scope.slots)
        self.parts.append(part)
        self._spare = append(self._spare, part)  # so that the stack has room for all
        return part

    def admit(self, part: Part) -> None:
        part.creation_time = self.calendar.now
        part.held_since = self.calendar.now
        part.counted = True
        self.count_in(part, 1.0)

    def count_in(self, part: Part, sign: float) -> None:
        """Add a part to WIP and to those created, or take it out while it is inside a batch."""
        part.presence += sign
        self.wip.add(self.calendar.now, sign)
        if part.counted:
            self.created.count += sign
            part.kind.created += sign

    def retype(self, part: Part, kind: PartType) -> None:
        if part.presence > 0:
            self.pay_holding(part)
            if part.counted:
                part.kind.created -= 1
                kind.created += 1
        part.kind = kind
        part.e_type = kind.code

    def pay_holding(self, part: Part) -> None:
        if part.kind.holding_cost > 0:
            amount = part.kind.holding_cost * (self.calendar.now - part.held_since)
            part.charge(amount)
            self.holding.total += amount
        part.held_since = self.calendar.now

    def dispose(self, part: Part, scrap: bool) -> None:
        if self._has_holding_costs:
            self.pay_holding(part)
        time = self.calendar.now - part.creation_time
        if part.lost:
            self.lost.add(time)
        elif scrap:
            self.scrapped.add(time)
        else:
            self.completed.add(time)
            if self.lead_times is not None:
                self.lead_times.add(time)
            part.kind.complete(time, part.window_cost)
        self.wip.add(self.calendar.now, -1.0)
        if part.holds_anything():
            self._retire_with_members(part)
        else:
            self._keep(part)

    def dissolve(self, batch: Part) -> None:
        """A batch that is separated counts under its own type, but not in the system's totals."""
        batch.kind.complete(self.calendar.now - batch.creation_time, 0.0)  # members bear its cost
        self.wip.add(self.calendar.now, -1.0)
        if batch.counted:
            self.created.count -= 1
        self._retire(batch)

    def _retire_with_members(self, part: Part) -> None:
        if len(part.members) > 0:
            for member in part.contents():
                self.pay_holding(member)
                self._retire(member)
        self._retire(part)

    def _retire(self, part: Part) -> None:
        part.members = ()
        part.let_go()
        if part.units is None:
            self._keep(part)
        else:
            part.presence = 0.0  # units that were never released stay with it for good

    def _keep(self, part: Part) -> None:
        part.presence = 0.0
        self._spare[self._spares] = part
        self._spares += 1

    def catch_up(self) -> None:
        """Book the holding cost of all parts up to now."""
        if self._has_holding_costs:
            for part in self.parts:
                if part.presence > 0:
                    for each in [part, *part.contents()]:
                        self.pay_holding(each)

    def rewind(self) -> None:
        nothing = Event()
        for part in self.parts:
            part.later = nothing  # or a machine's last part could keep a chain of them alive
        self.parts, self._spare = [], vec[Part]()
        self._spares = self._last_id = 0
        self._types = self.named_types.copy()  # the codes of the others may be used again

    def restart(self) -> None:
        for part in self.parts:
            part.counted = False
            part.window_cost = 0.0

    def report(self, kpis: Sheet) -> None:
        length = self.ledger.length()
        departed = self.completed.total + self.lost.total + self.scrapped.total
        kpis.row("system")
        kpis.put("Throughput (per time unit)", ratio(self.completed.count, length))
        kpis.put("Avg Throughput Time", self.completed.mean())
        kpis.put("Avg WIP", self.ledger.average(self.wip))
        kpis.put("Avg WIP (Little)", ratio(departed, length))
        kpis.put("Simulation Time", length)
        kpis.put("Total Entities Created", self.created.count)
        kpis.put("Total Entities Completed", self.completed.count)
        kpis.put("Total Entities Lost", self.lost.count)
        kpis.put("Total Entities Scrapped", self.scrapped.count)
