"""The kinds of value that a model's fields hold."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, StrictStr

from engine.limits import MAX_COUNT, MAX_UNITS

TimeUnit = Literal[
    "milliseconds", "seconds", "minutes", "hours", "days", "weeks", "months", "years"
]

SECONDS: dict[str, float] = {
    "milliseconds": 0.001,
    "seconds": 1,
    "minutes": 60,
    "hours": 3600,
    "days": 86400,
    "weeks": 7 * 86400,
    "months": 30 * 86400,
    "years": 365 * 86400,
}


class Record(BaseModel):
    """Any part of a model. Unknown fields are refused, so that a typo never goes unseen."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )


class Named(Record):
    name: Annotated[str, Field(min_length=1)]
    description: str = ""


@dataclass(frozen=True)
class Formula:
    """Marks a field that holds an expression, and says what it must give and may read."""

    is_time: bool = False
    is_number: bool = False  # it cannot be text, though it is no time
    is_mean: bool = False  # of an exponential time, so it cannot be random itself
    has_part: bool = True
    context: tuple[str, ...] = ()


def _number_or_text(value: object) -> float | str:
    if isinstance(value, str):
        return value
    if isinstance(value, int | float) and math.isfinite(value):
        return float(value)
    raise ValueError("Input should be a finite number or an expression")


Source = Annotated[float | str, PlainValidator(_number_or_text, json_schema_input_type=float | str)]
Expression = Annotated[Source, Formula()]
Time = Annotated[Source, Formula(is_time=True)]
TimeWithoutPart = Annotated[Source, Formula(is_time=True, has_part=False)]

# A constant. Its text is strict, or a number that is not finite would pass as the text "inf".
Cell = float | StrictStr

Count = Annotated[int, Field(ge=0, le=MAX_COUNT)]
PositiveCount = Annotated[int, Field(ge=1, le=MAX_COUNT)]
Units = Annotated[int, Field(ge=0, le=MAX_UNITS)]
Amount = Annotated[float, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
