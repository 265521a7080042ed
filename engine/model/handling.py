"""Material handling: the path network, those who move on it, robot motions and routings.

Lengths are metres and speeds metres per model time unit; only motion profiles count in seconds.
"""

from typing import Annotated, Literal

from pydantic import Field

from engine.model.fields import Amount, Cell, Named, Positive, Record, Time, Units
from engine.model.resources import Rostered


class Node(Named):
    x: float = 0
    y: float = 0


class Path(Record):
    start: Annotated[str, Field(alias="from")]
    to: str
    length: Amount | None = None  # None: the straight distance times `length_factor`
    two_way: bool = True
    speed: Positive | None = None


class Network(Record):
    nodes: Annotated[list[Node], Field(min_length=1)]
    segments: list[Path] = Field(default_factory=list)
    length_factor: Positive = 1


class FleetUnit(Named):
    skills: list[str] = Field(default_factory=list)
    home: str | None = None


class Fleet(Rostered):
    kind: Literal["worker", "vehicle"] = "worker"
    count: Units = 1
    units: list[FleetUnit] = Field(default_factory=list)  # instead of `count`
    speed: Positive | None = None  # needed where there is a network
    speed_empty: Positive | None = None
    home: str | None = None  # None: the first node
    load_time: Time = 0.0
    unload_time: Time = 0.0
    dispatch: Literal["fifo", "nearest"] = "fifo"
    select: Literal["nearest", "longest_idle", "cyclic"] = "nearest"
    park: Literal["stay", "home"] = "stay"
    arm: str | None = None  # a motion profile


class MotionProfile(Named):
    speed: Positive  # m/s
    accel: Positive  # m/s²
    payload_max: Positive | None = None
    payload_derate: Annotated[float, Field(gt=0, le=1)] = 1
    collaborative_speed: Positive | None = None


class Segment(Record):
    """A step of a robot's cycle: a move over `distance_m`, or an action that takes `time`."""

    kind: Literal["move", "pick", "place", "tool_change", "dwell", "process"]
    time: Time = 0.0
    distance_m: Amount = 0
    payload_kg: Amount = 0


class Tending(Record):
    pick: list[Segment] | None = None  # None: the fleet's load time
    place: list[Segment] | None = None  # None: the fleet's unload time
    cobot: Literal["leave", "stay"] = "leave"
    collaborative: bool = False


class Step(Record):
    station: str
    values: dict[str, Cell] = Field(default_factory=dict)  # literals, not expressions


class Sequence(Named):
    steps: list[Step]
