"""Setups: the time and money that a station spends when a job differs from the one before."""

import math
from typing import final

from engine.kernel.part import Part
from engine.kernel.world import World
from engine.model.blocks import Work


@final
class Changeover:
    """The key is remembered for the block, not for each of its machines."""

    def __init__(self, spec: Work, world: World) -> None:
        scope, where = world.scope, f"blocks.{spec.name}"
        self.time = scope.time(spec.setup or 0.0, where + ".setup")
        self.time_spent = world.ledger.tally()
        self._scope = scope
        self._key = scope.expression(spec.setup_key, where + ".setup_key")
        self._previous = math.nan if spec.initial_key is None else scope.literal(spec.initial_key)
        self._cost = scope.number(spec.setup_cost or 0.0, where + ".setup_cost")
        self._paid = (
            world.ledger.tally()
            if spec.setup_cost is None
            else world.cost_item(f"Changeover {spec.name}")
        )

    def is_due(self, part: Part) -> bool:
        """Whether the part needs a setup; if so, it is counted and paid for."""
        previous = self._previous
        key = self._key.value(part)
        self._previous = key
        if math.isnan(previous) or self._scope.same(key, previous):
            return False
        self._scope.key = key
        self._scope.previous_key = previous
        self._paid.add(self._cost.value(part))
        self.time_spent.count += 1
        return True

    def report(self, block: str, kpis: dict[str, float]) -> None:
        kpis[f"queue/{block}/Changeovers"] = self.time_spent.count
        kpis[f"queue/{block}/Setup Time"] = self.time_spent.total
