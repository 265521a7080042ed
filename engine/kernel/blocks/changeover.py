"""Setups: the time and money that a station spends when a job differs from the one before."""

import math
from typing import Final, final

from engine.kernel.part import Part
from engine.kernel.statistics import Tally
from engine.kernel.world import World
from engine.model.blocks import Work


@final
class Changeover:
    """The key is remembered for the block, not for each of its machines."""

    def __init__(self, spec: Work, paid: Tally, world: World) -> None:
        scope, where = world.scope, f"blocks.{spec.name}"
        self.paid = paid
        self.times: Final = world.ledger.tally()
        self._scope = scope
        self._time = scope.time(spec.setup or 0.0, where + ".setup")
        self._cost = scope.number(spec.setup_cost or 0.0, where + ".setup_cost")
        self._key_of = scope.expression(spec.setup_key, where + ".setup_key")
        self._first_key = math.nan if spec.initial_key is None else scope.literal(spec.initial_key)
        self._key = self._previous_key = math.nan
        self._drawn = scope.slot("setup time")  # kept on the part, as setups can overlap

    def rewind(self) -> None:
        self._key, self._previous_key = self._first_key, math.nan

    def is_due(self, part: Part) -> bool:
        """Whether the part's key differs from that of the job before. It is the key from now on."""
        previous = self._key
        self._key = self._key_of.value(part)
        if self._key == previous or math.isnan(previous) or self._scope.same(self._key, previous):
            return False
        self._previous_key = previous
        return True

    def begin(self, part: Part) -> float:
        """Pay for a setup, and say how long it takes."""
        self._pay(part)
        part.attributes[self._drawn] = self._time.value(part)
        return part.attributes[self._drawn]

    def begin_again(self, part: Part, on_preempt: str) -> float:
        """For a setup that was preempted. The station ends up set for this part."""
        self.is_due(part)
        if on_preempt == "resume":
            return part.left
        if on_preempt == "resample":
            return self.begin(part)
        self._pay(part)
        return part.attributes[self._drawn]

    def end(self, part: Part) -> None:
        self.times.add(part.attributes[self._drawn])

    def _pay(self, part: Part) -> None:
        self._scope.key = self._key
        self._scope.previous_key = self._previous_key
        self.paid.add(self._cost.value(part))


def changeover_for(spec: Work, world: World) -> Changeover | None:
    """None where the key can never change."""
    is_free = spec.setup_cost is None
    paid = world.ledger.tally() if is_free else world.cost_item(f"Changeover {spec.name}")
    if world.plan.has_one_type and spec.setup_key == "entity.e_type" and spec.initial_key is None:
        return None
    return Changeover(spec, paid, world)
