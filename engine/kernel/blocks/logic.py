"""ASSIGN, RECORD, DECIDE and LOGIC. They are transparent: a part crosses them on its machine."""

import math
from itertools import accumulate
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.blocks.base import Block
from engine.kernel.expressions.node import Expr, is_text
from engine.kernel.part import Part
from engine.kernel.statistics import Ledger, Statistic
from engine.kernel.world import World
from engine.model import blocks as model
from engine.model.expressions import parse
from engine.model.expressions.terms import Call, Term
from engine.problems import run_error

VARIABLE: Final = 0
ATTRIBUTE: Final = 1
TYPE: Final = 2
COST: Final = 3
SEQUENCE: Final = 4
SPECIAL: Final = {"e_type": TYPE, "cost": COST, "sequence": SEQUENCE}


def _texts_given(term: Term) -> list[str]:
    """The texts that an expression plainly can give."""
    if isinstance(term, Call) and term.function in ("IF", "DISC"):
        return [text for choice in term.args for text in _texts_given(choice)]
    return [term] if isinstance(term, str) else []


@final
class Assignment:
    def __init__(self, target: str, source: float | str, where: str, world: World) -> None:
        scope = world.scope
        attribute = target.removeprefix("entity.")
        self.kind: i64 = VARIABLE if attribute == target else SPECIAL.get(attribute, ATTRIBUTE)
        self.index: i64 = 0
        if self.kind == VARIABLE:
            self.index = scope.variable(target)
        elif self.kind == ATTRIBUTE:
            self.index = scope.slot(attribute)
        elif self.kind == TYPE:
            for name in _texts_given(scope.known.fold(parse(source))):
                world.population.type_named(name)  # so that it has KPIs
        elif self.kind == SEQUENCE:
            world.itinerary()  # now, before any part is made
        self.source: Final = (scope.number if self.kind == COST else scope.expression)(
            source, where
        )


@final
class Assign(Block):
    def __init__(self, spec: model.Assign, world: World) -> None:
        super().__init__(spec.name, world)
        steps = [
            Assignment(target, source, f"blocks.{spec.name}.set.{index}.{target}", world)
            for index, (target, source) in enumerate(spec.steps)
        ]
        self._steps: Final = vec[Assignment](steps)

    def enter(self, part: Part) -> Block | None:
        world = self.world
        for step in self._steps:
            value = step.source.value(part)
            if step.kind == ATTRIBUTE:
                part.attributes[step.index] = value
            elif step.kind == VARIABLE:
                world.scope.variables[step.index] = value
            elif step.kind == TYPE:
                world.population.retype(part, world.population.type_of(world.scope.upper(value)))
            elif step.kind == SEQUENCE:
                world.itinerary().begin(part, value)
            else:
                world.assigned_costs.total += value - part.cost
                part.charge(value - part.cost)
        return self.next


@final
class UserStatistic(Statistic):
    """What the RECORD blocks with one statistic's name add to."""

    def __init__(self, kind: str, ledger: Ledger) -> None:
        self._ledger: Final = ledger
        self._sums = kind == "count"
        self._measures_gaps = kind == "time_between"
        self._persists = kind == "time_persistent"
        self._values: Final = ledger.tally()
        self._level: Final = ledger.level()
        self._last = math.nan
        ledger.keep(self)

    def restart(self, now: float) -> None:
        """Nothing to do: the gap from the warm-up's last part to the next one counts."""

    def rewind(self) -> None:
        self._last = math.nan

    def add(self, value: float) -> None:
        now = self._ledger.calendar.now
        if self._persists:
            self._level.add(now, 0.0)
            self._level.value = value
        elif not self._measures_gaps:
            self._values.add(value)
        elif not math.isnan(self._last):
            self._values.add(now - self._last)
        self._last = now

    def result(self) -> float:
        if self._persists:
            return self._ledger.average(self._level)
        return self._values.total if self._sums else self._values.mean()


@final
class Record(Block):
    def __init__(self, spec: model.Recorder, world: World) -> None:
        super().__init__(spec.name, world)
        name = spec.statistic or spec.name
        if spec.kind != "cost" and name not in world.statistics:
            world.statistics[name] = UserStatistic(spec.kind, world.ledger)
        self._value: Final = world.scope.number(spec.value, f"blocks.{spec.name}.value")
        self._cost: Final = world.cost_item(name) if spec.kind == "cost" else None
        self._statistic: Final = world.statistics.get(name)

    def enter(self, part: Part) -> Block | None:
        if self._cost is not None:
            self._cost.add(self._value.value(part))
        elif self._statistic is not None:
            self._statistic.add(self._value.value(part))
        return self.next


@final
class ChanceDecide(Block):
    def __init__(self, spec: model.Decide, world: World) -> None:
        super().__init__(spec.name, world)
        chances = [branch.chance or 0.0 for branch in spec.branches]
        ways = len(world.plan.links[spec.name])  # the last takes what is left
        self._bounds: Final = vec[float](accumulate(chances[: ways - 1]))
        self._stream: Final = world.scope.uniform(f"blocks.{spec.name}.branches")

    def enter(self, part: Part) -> Block | None:
        draw = self._stream.draw()
        way: i64 = 0
        for index in range(len(self._bounds)):
            way += i64(draw >= self._bounds[index])  # not a branch: the processor cannot guess it
        return self.outputs[way]


@final
class ConditionDecide(Block):
    def __init__(self, spec: model.Decide, world: World) -> None:
        super().__init__(spec.name, world)
        conditions = [
            world.scope.expression(branch.when or 0.0, f"blocks.{spec.name}.branches.{index}.when")
            for index, branch in enumerate(spec.branches)
        ]
        self._conditions: Final = vec[Expr](conditions)

    def enter(self, part: Part) -> Block | None:
        for index in range(len(self._conditions)):
            if self._conditions[index].holds(part):
                return self.outputs[index]
        if len(self.outputs) == len(self._conditions):
            hint = "Add a way out for all other parts."
            raise run_error("E_NO_BRANCH", self.where, "a part meets no condition.", hint)
        return self.outputs[-1]


def decide(spec: model.Decide, world: World) -> Block:
    by_chance = spec.branches[0].chance is not None
    return ChanceDecide(spec, world) if by_chance else ConditionDecide(spec, world)


@final
class Logic(Block):
    def __init__(self, spec: model.Logic, world: World) -> None:
        super().__init__(spec.name, world)
        self._pick: Final = world.scope.expression(spec.pick, f"blocks.{spec.name}.pick")
        self._names = world.model.targets[spec.name]

    def enter(self, part: Part) -> Block | None:
        pick = self._pick.value(part)
        if 0 <= pick < float(len(self.outputs)) and pick == math.floor(pick):
            return self.outputs[i64(pick)]
        spelled = self.world.scope.spell(pick)
        if is_text(pick) and spelled in self._names:
            return self.outputs[self._names.index(spelled)]
        hint = f"Give a number from 0 to {len(self.outputs) - 1}, or one of {self._names}."
        raise run_error("E_NO_BRANCH", self.where, f"'{spelled}' is no output.", hint)
