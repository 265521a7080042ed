"""BATCH, MATCH, SEPARATE and DUPLICATE. A batch is one unit of WIP, and its members none."""

import math
from collections import deque
from typing import Final, final

from mypy_extensions import i64

from engine.kernel.blocks.base import Block
from engine.kernel.expressions.node import Gauge
from engine.kernel.part import Part, ticket_of
from engine.kernel.population import PartType
from engine.kernel.world import World
from engine.model import blocks as model
from engine.problems import run_error


def _pack(members: list[Part], kind: PartType, world: World) -> Part:
    batch = world.population.make(kind)
    world.population.admit(batch)
    batch.members = tuple(members)
    for member in members:
        member.let_go()
        world.population.pay_holding(member)
        world.population.count_in(member, -1.0)
        batch.cost += member.cost
        batch.window_cost += member.window_cost
    return batch


@final
class Batch(Block, Gauge):
    """The block's own timer is `max_wait`."""

    def __init__(self, spec: model.Batch, world: World) -> None:
        super().__init__(spec.name, world)
        self._size: i64 = spec.size
        self._kind: Final = world.population.type_named(spec.part_type)
        self._max_wait = world.scope.time(spec.max_wait or 0.0, f"blocks.{spec.name}.max_wait")
        self._store: Final = world.store(f"{spec.name}_batch")
        self._group: list[Part] = []

    def rewind(self) -> None:
        self._group = []

    def enter(self, part: Part) -> Block | None:
        part.block = self
        self._store.put(part)
        self._group.append(part)
        if len(self._group) == self._size:
            self.calendar.cancel(self)
            self.fire()
        elif len(self._group) == 1:
            wait = self._max_wait.value(part)
            if wait > 0:
                self.calendar.last_after(wait, self)
        return None

    def fire(self) -> None:
        members = self._group
        self._group = []
        for member in members:
            self._store.take(member)
        self.next.send_soon(_pack(members, self._kind, self.world))

    def withdraw(self, part: Part) -> bool:
        self._group.remove(part)
        self._store.drop(part)
        if not self._group:
            self.calendar.cancel(self)
        return True

    def waiting(self) -> float:
        return self._store.waiting()


@final
class Match(Block, Gauge):
    def __init__(self, spec: model.Match, world: World) -> None:
        super().__init__(spec.name, world)
        count = max([spec.size, *[index + 1 for index in spec.stores.values()]])
        self._size: i64 = spec.size
        self._kind: Final = world.population.type_named(spec.part_type) if spec.batch else None
        self._attribute = spec.match_on or ""
        self._slot: i64 = -1 if spec.match_on is None else world.scope.slot(spec.match_on)
        self._stores = [world.store(f"{spec.name}_match_store_{i}") for i in range(count)]
        self._assigned = {name.upper(): index for name, index in spec.stores.items()}
        self._types_stored: list[dict[PartType, int]] = []
        self._waiting: dict[float, dict[PartType, deque[Part]]] = {}  # by `match_on`

    def rewind(self) -> None:
        self._types_stored = [{} for _ in self._stores]
        self._waiting = {}

    def enter(self, part: Part) -> Block | None:
        part.block = self
        part.ticket = self.world.next_ticket()
        self._put(part)
        by_type = self._waiting.setdefault(self._key(part), {})
        by_type.setdefault(part.kind, deque()).append(part)
        if len(by_type) == self._size:
            members = sorted([line[0] for line in by_type.values()], key=ticket_of)
            for member in members:
                self._forget(member)
                self._stores[member.position].take(member)
            if self._kind is not None:
                members = [_pack(members, self._kind, self.world)]
            for member in members:
                self.next.send_soon(member)
        return None

    def _key(self, part: Part) -> float:
        if self._slot < 0:
            return 0.0
        if math.isnan(part.attributes[self._slot]):
            message = f"a part has no attribute '{self._attribute}' to be matched on."
            raise run_error("E_EXPRESSION", self.where, message, "Assign it first.")
        return part.attributes[self._slot]

    def _put(self, part: Part) -> None:
        index = self._assigned.get(part.kind.name)
        part.position = self._choose_store(part.kind) if index is None else index
        types = self._types_stored[part.position]
        types[part.kind] = types.get(part.kind, 0) + 1
        self._stores[part.position].put(part)

    def _choose_store(self, kind: PartType) -> int:
        """The first that is empty, else one that has this type, else the smallest."""
        for index, types in enumerate(self._types_stored):
            if not types:
                return index
        for index, types in enumerate(self._types_stored):
            if kind in types:
                return index
        sizes = [store.waiting() for store in self._stores]
        return sizes.index(min(sizes))

    def _forget(self, part: Part) -> None:
        key = self._key(part)
        by_type = self._waiting[key]
        by_type[part.kind].remove(part)
        if not by_type[part.kind]:
            del by_type[part.kind]
        if not by_type:
            del self._waiting[key]
        types = self._types_stored[part.position]
        types[part.kind] -= 1
        if types[part.kind] == 0:
            del types[part.kind]

    def withdraw(self, part: Part) -> bool:
        self._forget(part)
        self._stores[part.position].drop(part)
        return True

    def waiting(self) -> float:
        return sum([store.waiting() for store in self._stores])


@final
class Separate(Block):
    def __init__(self, spec: model.Separate, world: World) -> None:
        super().__init__(spec.name, world)
        self._reverses = spec.order == "lifo"

    def enter(self, part: Part) -> Block | None:
        if len(part.members) == 0:
            message = f"a part of type {part.kind.name} is no batch."
            hint = "Lead only batches here."
            raise run_error("E_NOT_A_BATCH", self.where, message, hint)
        return self.pause(part, 0.0)

    def leave(self, part: Part) -> Block | None:
        members, population = part.members, self.world.population
        population.pay_holding(part)
        cost, window_cost = part.cost, part.window_cost  # what the batch added to its members'
        for member in members:
            cost -= member.cost
            window_cost -= member.window_cost
        population.dissolve(part)
        for member in members[::-1] if self._reverses else members:
            member.cost += cost / float(len(members))
            member.window_cost += max(0.0, window_cost) / float(len(members))
            population.count_in(member, 1.0)
            self.next.send_soon(member)
        return None


@final
class Duplicate(Block):
    """Copies keep attributes and creation time, but hold nothing."""

    def __init__(self, spec: model.Duplicate, world: World) -> None:
        super().__init__(spec.name, world)
        self._copies: i64 = spec.copies

    def enter(self, part: Part) -> Block | None:
        part.accept()
        self.next.send_soon(part)
        for _copy in range(self._copies - 1):
            self.next.send_soon(self._copy_with_members(part))
        return None

    def _copy_with_members(self, part: Part) -> Part:
        if len(part.members) == 0:
            return self._copy(part)
        copies = {each: self._copy(each) for each in [part, *part.contents()]}
        for original, copy in copies.items():
            copy.members = tuple([copies[member] for member in original.members])
            if original is not part:
                self.world.population.count_in(copy, -1.0)
        return copies[part]

    def _copy(self, part: Part) -> Part:
        copy = self.world.population.make(part.kind)
        self.world.population.admit(copy)
        copy.creation_time = part.creation_time
        for slot in range(len(part.attributes)):
            copy.attributes[slot] = part.attributes[slot]
        copy.node = part.node
        copy.lost = part.lost
        copy.cost = part.cost
        copy.window_cost = part.window_cost
        return copy
