"""The blocks that parts flow through. Each declares its fields and its role in a hand-over."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, model_validator

from engine.model.fields import (
    Amount,
    Cell,
    Count,
    Expression,
    Formula,
    Named,
    Positive,
    PositiveCount,
    Record,
    Source,
    Time,
    TimeWithoutPart,
    Units,
)
from engine.model.handling import Segment, Tending

SETUP_NAMES = ("key", "previous_key")
WhenBlocked = Literal["leaves", "stays"]
MeanTime = Annotated[Source, Formula(is_time=True, is_mean=True, has_part=False)]


class Link(Record):
    """A way out of a block. A bare name stands for `{to: name}`."""

    to: str | None = None  # None: the next block listed
    delay: Time | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"to": value} if isinstance(value, str | int) else value


class Branch(Link):
    chance: Annotated[float, Field(ge=0, le=1)] | None = None
    when: Expression | None = None


class Block(Named):
    type: str

    transparent: ClassVar[bool] = False  # a part crosses it without leaving its machine
    blockable: ClassVar[bool] = False  # it always keeps a part until the next block takes it
    gathers: ClassVar[bool] = False  # parts wait in it on the buffer places that they came from

    def links(self) -> list[Link]:
        """The ways out, in the order in which the kernel numbers them."""
        return []

    @property
    def places(self) -> int | None:
        """The places that the block offers to arriving parts; None if they are not limited."""
        return None


class Through(Block):
    next: Link = Field(default_factory=Link)

    def links(self) -> list[Link]:
        return [self.next]


class Create(Through):
    """Makes parts: one of `interarrival`, `saturated`, `schedule` and `times` says when."""

    type: Literal["CREATE"]
    interarrival: TimeWithoutPart | None = None
    saturated: bool = False
    schedule: str | None = None
    times: list[Amount] | None = None
    when_full: Literal["wait", "lose"] = "wait"
    part_type: str = "PART"
    parts_per_arrival: PositiveCount = 1
    max_arrivals: Count = 0  # 0: no limit
    start_time: Amount = 0
    sequence: str | None = None

    @property
    def is_limited(self) -> bool:
        """Whether it stops after a known number of arrivals."""
        return self.max_arrivals > 0 or self.times is not None


class Dispose(Block):
    type: Literal["DISPOSE"]
    duration: Time = 0.0
    scrap: bool = False


class Buffer(Through):
    type: Literal["BUFFER"]
    capacity: Count

    blockable = True

    @property
    def places(self) -> int | None:
        return self.capacity


class Delay(Through):
    type: Literal["DELAY"]
    duration: Time


class Queueing(Through):
    """What the blocks share at which parts wait for a resource or a worker."""

    resource: str | None = None
    quantity: PositiveCount = 1
    priority: int = 0
    queue_capacity: Count = 0  # 0: unlimited
    balk_if: Annotated[Source, Formula(context=("queue_length",))] | None = None
    renege_after: Time | None = None
    leave_to: Link | None = None  # where parts go that balk or renege
    hold_until_space: bool = False
    space_of: str | None = None  # None: the block that `next` leads to
    worker_fleet: str | None = None
    worker_skill: str | None = None
    node: str | None = None

    def links(self) -> list[Link]:
        return [self.next] if self.leave_to is None else [self.next, self.leave_to]

    @property
    def places(self) -> int | None:
        return self.queue_capacity or None

    @property
    def seizes(self) -> bool:
        return True

    @property
    def releases(self) -> bool:
        return False

    @property
    def machine(self) -> str | None:
        """The resource or set that the block seizes or releases."""
        return self.resource


class Seize(Queueing):
    type: Literal["SEIZE"]
    duration: Time = 0.0


class Work(Queueing):
    """What PROCESS and MOTION share: everything but how long the work takes."""

    action: Literal["Seize Delay Release", "Seize Delay", "Delay Release", "Delay"] = (
        "Seize Delay Release"
    )
    machines: Units = 1  # its own, without `resource`; 0 where a worker alone is the station
    mtbf: MeanTime | None = None
    mttr: MeanTime | None = None
    station_capacity: PositiveCount | None = None
    setup: Annotated[Source, Formula(is_time=True, context=SETUP_NAMES)] | None = None
    setup_cost: Annotated[Source, Formula(context=SETUP_NAMES)] | None = None
    setup_key: Expression = "entity.e_type"
    initial_key: Cell | None = None
    preempt: bool = False
    on_preempt: Literal["resume", "restart", "resample"] = "resume"
    worker_when_blocked: WhenBlocked = "leaves"

    @property
    def places(self) -> int | None:
        return self.station_capacity or self.queue_capacity or None

    @property
    def seizes(self) -> bool:
        return self.action.startswith("Seize")

    @property
    def releases(self) -> bool:
        return self.action.endswith("Release")

    @property
    def has_own_machines(self) -> bool:
        return self.resource is None and self.seizes and self.machines > 0

    @property
    def machine(self) -> str | None:
        if self.action == "Delay":
            return None
        return self.name if self.has_own_machines else self.resource


class Process(Work):
    type: Literal["PROCESS"]
    duration: Time


class Motion(Work):
    type: Literal["MOTION"]
    profile: str | None = None  # needed for moves
    segments: Annotated[list[Segment], Field(min_length=1)]
    collaborative: bool = False


class Release(Through):
    type: Literal["RELEASE"]
    resource: str  # a resource, a set or a fleet
    duration: Time = 0.0
    worker_when_blocked: WhenBlocked = "leaves"


class Assign(Through):
    type: Literal["ASSIGN"]
    set: dict[str, Expression] | list[dict[str, Expression]]  # a list may repeat a target

    transparent = True

    @property
    def steps(self) -> list[tuple[str, float | str]]:
        """Each target (`entity.x` or a variable) with its expression, in order."""
        groups = [self.set] if isinstance(self.set, dict) else self.set
        return [*group.items() for group in groups]


class Recorder(Through):
    type: Literal["RECORD"]
    statistic: str | None = None  # None: the block's name
    kind: Literal["count", "tally", "time_between", "time_persistent", "cost"] = "count"
    value: Annotated[Source, Formula(is_number=True)] = 1.0

    transparent = True


class Decide(Through):
    """Takes a branch by `chance` or the first whose `when` holds; otherwise `next`."""

    type: Literal["DECIDE"]
    branches: Annotated[list[Branch], Field(min_length=1)]
    exhaustive: bool = False  # no `next`: a part that meets no condition stops the run

    transparent = True

    def links(self) -> list[Link]:
        certain = sum(branch.chance or 0 for branch in self.branches) > 1 - 1e-9
        return [*self.branches] if certain or self.exhaustive else [*self.branches, self.next]


class Logic(Block):
    """Takes the output that `pick` gives: its number, from 0, or the name of its block."""

    type: Literal["LOGIC"]
    outputs: Annotated[list[Link], Field(min_length=1)]
    pick: Expression = 0.0

    transparent = True

    def links(self) -> list[Link]:
        return list(self.outputs)


class Station(Through):
    type: Literal["STATION"]
    alias: str | None = None
    node: str | None = None
    tending: Tending | None = None

    transparent = True


class Route(Through):
    """Sends a part to the next station of its sequence, and to `next` when none remains."""

    type: Literal["ROUTE"]
    duration: Annotated[Source, Formula(is_time=True, context=("from_station", "to_station"))] = 0.0
    speed: Positive | None = None  # if set, the trip takes the network's quickest path instead


class Transport(Through):
    """Carries a part to `destination`, or like ROUTE along its sequence."""

    type: Literal["TRANSPORT"]
    fleet: str
    destination: str | None = None
    priority: int = 0

    def links(self) -> list[Link]:
        return [] if self.destination else [self.next]


class Conveyor(Through):
    type: Literal["CONVEYOR"]
    speed: Positive
    spacing: Positive
    length: Positive | None = None  # None: the path from `from_node` to `to_node`
    from_node: str | None = None
    to_node: str | None = None
    accumulating: bool = True
    exit_resource: str | None = None

    blockable = True


class Batch(Through):
    type: Literal["BATCH"]
    size: PositiveCount = 2
    part_type: str = "BATCH"
    max_wait: Time | None = None

    gathers = True


class Match(Through):
    type: Literal["MATCH"]
    size: Annotated[int, Field(ge=1, le=1000)] = 2  # different part types
    batch: bool = False
    part_type: str = "BATCH"
    match_on: str | None = None  # an attribute
    stores: dict[str, Count] = Field(default_factory=dict)  # part type: its store's number

    gathers = True


class Separate(Through):
    type: Literal["SEPARATE"]
    order: Literal["fifo", "lifo"] = "fifo"


class Duplicate(Through):
    type: Literal["DUPLICATE"]
    copies: PositiveCount = 2  # the original included


class Hold(Through):
    """Keeps parts for a `signal`, or `until` a condition holds; with neither, for ever."""

    type: Literal["HOLD"]
    signal: str | None = None
    until: Expression | None = None
    scan_interval: Positive = 1

    gathers = True


class Signal(Through):
    type: Literal["SIGNAL"]
    signal: str
    duration: Time = 0.0


AnyBlock = Annotated[
    Create
    | Dispose
    | Buffer
    | Delay
    | Seize
    | Process
    | Motion
    | Release
    | Assign
    | Recorder
    | Decide
    | Logic
    | Station
    | Route
    | Transport
    | Conveyor
    | Batch
    | Match
    | Separate
    | Duplicate
    | Hold
    | Signal,
    Field(discriminator="type"),
]
