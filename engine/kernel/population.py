"""All parts of a replication: making them, counting them out, and using them again."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from engine.kernel.part import Part
from engine.kernel.scope import Scope
from engine.kernel.spread import Spread
from engine.kernel.statistics import Ledger, ratio
from engine.limits import MAX_PARTS
from engine.problems import run_error


@final
class PartType:
    def __init__(self, name: str, code: float, holding_cost: float, ledger: Ledger) -> None:
        self.name = name
        self.code = code
        self.holding_cost = holding_cost
        self.created: Final = ledger.tally()
        self.times: Final = Spread()
        ledger.keep(self.times)
        self.costs: Final = ledger.tally()

    def report(self, kpis: dict[str, float]) -> None:
        times = self.times
        times.sort_in()
        row = f"entity/{self.name}/"
        kpis[row + "Total Created"] = self.created.count
        kpis[row + "Total Completed"] = times.count
        kpis[row + "Avg Time"] = ratio(times.total, times.count)
        kpis[row + "Min Time"] = times.smallest if times.count else math.nan
        kpis[row + "Max Time"] = times.largest if times.count else math.nan
        kpis[row + "P95 Time"] = times.quantile(0.95)
        kpis[row + "P99 Time"] = times.quantile(0.99)
        kpis[row + "Std Time"] = times.deviation()
        kpis[row + "Avg Cost"] = ratio(self.costs.total, times.count)
        kpis[row + "Total Cost"] = self.costs.total


@final
class Population:
    def __init__(self, scope: Scope, ledger: Ledger, holding_costs: dict[str, float]) -> None:
        self.scope: Final = scope
        self.ledger: Final = ledger
        self.calendar: Final = ledger.calendar
        self.parts: list[Part] = []  # in the system or spare
        self.types: dict[float, PartType] = {}
        self.wip: Final = ledger.level()
        self.created: Final = ledger.tally()
        self.completed: Final = ledger.tally()  # times in the system, like the next two
        self.lost: Final = ledger.tally()
        self.scrapped: Final = ledger.tally()
        self.holding = ledger.tally()
        self._holding_costs = holding_costs
        self._spare = vec[Part]()
        self._spares: i64 = 0
        self._last_id: i64 = 0

    def type_named(self, name: str) -> PartType:
        return self.type_of(self.scope.text(name.upper()))

    def type_of(self, code: float) -> PartType:
        kind = self.types.get(code)
        if kind is None:
            name = self.scope.spell(code)
            kind = PartType(name, code, self._holding_costs.get(name, 0.0), self.ledger)
            self.types[code] = kind
        return kind

    def make(self, kind: PartType) -> Part:
        """A part that counts for nothing until it is admitted."""
        if self._spares > 0:
            self._spares -= 1
            slot = self._spares
            part = self._spare[slot]
        else:
            part = self._new_part()
        self._last_id += 1
        part.id = self._last_id
        part.kind = kind
        part.e_type = kind.code
        part.creation_time = self.calendar.now
        part.cost = 0.0
        part.window_cost = 0.0
        part.lost = False
        part.node = -1
        for slot in range(len(part.attributes)):
            part.attributes[slot] = math.nan
        return part

    def _new_part(self) -> Part:
        if len(self.parts) >= MAX_PARTS:
            message = f"more than {MAX_PARTS:,} parts are in the system."
            hint = "Parts come faster than they leave: shorten the run, or use a saturated source."
            raise run_error("E_TOO_MANY_PARTS", "", message, hint)
        part = Part(self.calendar)
        if self.scope.slots > 0:
            part.attributes = vec[float]([0.0] * self.scope.slots)
        self.parts.append(part)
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
            part.kind.created.count += sign

    def retype(self, part: Part, kind: PartType) -> None:
        if part.presence > 0:
            self.pay_holding(part)
            if part.counted:
                part.kind.created.count -= 1
                kind.created.count += 1
        part.kind = kind
        part.e_type = kind.code

    def pay_holding(self, part: Part) -> None:
        if part.kind.holding_cost > 0:
            amount = part.kind.holding_cost * (self.calendar.now - part.held_since)
            part.charge(amount)
            self.holding.total += amount
        part.held_since = self.calendar.now

    def dispose(self, part: Part, scrap: bool) -> None:
        time = self.calendar.now - part.creation_time
        if part.kind.holding_cost > 0:
            self.pay_holding(part)
        if part.lost:
            self.lost.add(time)
        elif scrap:
            self.scrapped.add(time)
        else:
            self.completed.add(time)
            self.complete(part)
        if len(part.members) > 0:
            for member in part.contents():
                self.pay_holding(member)
                self.retire(member)
        self.wip.add(self.calendar.now, -1.0)
        self.retire(part)

    def complete(self, part: Part) -> None:
        """Count it under its own type."""
        part.kind.times.add(self.calendar.now - part.creation_time)
        part.kind.costs.total += part.window_cost

    def dissolve(self, batch: Part) -> None:
        """A batch that is separated counts under its own type, but not in the system's totals."""
        batch.window_cost = 0.0  # its members bear it
        self.complete(batch)
        self.wip.add(self.calendar.now, -1.0)
        if batch.counted:
            self.created.count -= 1
        self.retire(batch)

    def retire(self, part: Part) -> None:
        part.presence = 0.0
        if part.holds_anything():
            part.members = ()
            part.let_go()
            if part.units is not None:
                return  # units that were never released stay with it for good
        if self._spares < len(self._spare):
            self._spare[self._spares] = part
        else:
            self._spare = append(self._spare, part)
        self._spares += 1

    def catch_up(self) -> None:
        """Book the holding cost of all parts up to now."""
        if self._holding_costs:
            for part in self.parts:
                if part.presence > 0:
                    for each in [part, *part.contents()]:
                        self.pay_holding(each)

    def restart(self) -> None:
        for part in self.parts:
            part.counted = False
            part.window_cost = 0.0

    def report(self, kpis: dict[str, float]) -> None:
        length = self.ledger.length()
        departed = self.completed.total + self.lost.total + self.scrapped.total
        kpis["system/Throughput (per time unit)"] = ratio(self.completed.count, length)
        kpis["system/Avg Throughput Time"] = self.completed.mean()
        kpis["system/Avg WIP"] = self.ledger.average(self.wip)
        kpis["system/Avg WIP (Little)"] = ratio(departed, length)
        kpis["system/Simulation Time"] = length
        kpis["system/Total Entities Created"] = self.created.count
        kpis["system/Total Entities Completed"] = self.completed.count
        kpis["system/Total Entities Lost"] = self.lost.count
        kpis["system/Total Entities Scrapped"] = self.scrapped.count
