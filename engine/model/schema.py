"""The whole model. Every format is translated into it, and the kernel knows no other."""

from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field

from engine.model.blocks import AnyBlock, Assign, Block, Work
from engine.model.fields import Amount, Cell, Formula, Named, Positive, Record, Source, TimeUnit
from engine.model.handling import Fleet, MotionProfile, Network, Sequence
from engine.model.resources import Failure, Resource, ResourceSet, Schedule

Lookup = Literal["exact", "step", "linear"]


class Simulation(Record):
    run_length: Positive | Literal["auto", "until_empty"] = "auto"  # includes the warm-up
    warmup: Amount | Literal["auto"] = "auto"
    replications: Annotated[int, Field(ge=1)] | None = None  # None: the study's default
    seed: Annotated[int, Field(ge=0)] = 0
    start: datetime | None = None  # the instant of time 0, for weekly schedules
    timezone: str = "UTC"


class Table(Named):
    keys: Annotated[list[Cell], Field(min_length=1)]
    columns: list[Cell] = Field(default_factory=list)
    values: list[Cell] | list[list[Cell]]  # with columns, one row per key
    key_mode: Lookup = "exact"
    column_mode: Lookup = "exact"
    default: Cell | None = None


class PartType(Named):
    holding_cost: Amount = 0


class FixedCost(Named):
    amount: Annotated[Source, Formula(is_number=True, has_part=False)]


class Model(Record):
    format_version: Literal[1] = 1
    name: str = "model"
    description: str = ""
    time_unit: TimeUnit = "minutes"
    simulation: Simulation = Field(default_factory=Simulation)
    parameters: dict[str, Cell] = Field(default_factory=dict)  # constants, not expressions
    variables: dict[str, Cell] = Field(default_factory=dict)  # their initial values
    blocks: Annotated[list[AnyBlock], Field(min_length=1)]
    resources: list[Resource] = Field(default_factory=list)
    resource_sets: list[ResourceSet] = Field(default_factory=list)
    failures: list[Failure] = Field(default_factory=list)
    schedules: list[Schedule] = Field(default_factory=list)
    tables: list[Table] = Field(default_factory=list)
    part_types: list[PartType] = Field(default_factory=list)
    fixed_costs: list[FixedCost] = Field(default_factory=list)
    network: Network | None = None
    fleets: list[Fleet] = Field(default_factory=list)
    motion_profiles: list[MotionProfile] = Field(default_factory=list)
    sequences: list[Sequence] = Field(default_factory=list)
    scenarios: dict[str, dict[str, Any]] = Field(default_factory=dict)  # name: {path: value}

    @cached_property
    def by_name(self) -> dict[str, Block]:
        return {block.name: block for block in self.blocks}

    @cached_property
    def targets(self) -> dict[str, list[str]]:
        """Where each block's links lead; "" for one that falls off the end of the list."""
        following = [block.name for block in self.blocks[1:]] + [""]
        return {
            block.name: [link.to or after for link in block.links()]
            for block, after in zip(self.blocks, following, strict=True)
        }

    @cached_property
    def assigned(self) -> set[str]:
        """What ASSIGN blocks set: variables, and attributes as `entity.x`."""
        return {target for b in self.blocks if isinstance(b, Assign) for target, _ in b.steps}

    @cached_property
    def all_resources(self) -> list[Resource]:
        """The declared resources, and the machines that blocks have of their own."""
        own = [b for b in self.blocks if isinstance(b, Work) and b.has_own_machines]
        return [*self.resources, *(Resource(name=b.name, capacity=b.machines) for b in own)]

    @cached_property
    def all_failures(self) -> list[Failure]:
        """The declared failures, and those that `mtbf` and `mttr` stand for."""
        short = [
            Failure(
                name="breakdown",
                resources=[block.name],
                uptime=f"EXPO({block.mtbf}\n)",  # the expression may end in a comment
                downtime=f"EXPO({block.mttr}\n)",
            )
            for block in self.blocks
            if isinstance(block, Work) and block.mtbf is not None and block.mttr is not None
        ]
        return [*self.failures, *short]

    def units(self, owner: Resource | Fleet) -> int:
        """How many units a resource or fleet has, on shift or not."""
        if isinstance(owner, Fleet):
            return len(owner.units) or owner.count
        if owner.capacity is not None:
            return owner.capacity
        return next((int(s.peak) for s in self.schedules if s.name == owner.schedule), 1)
