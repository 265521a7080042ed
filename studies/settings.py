"""The settings that every study takes, as keywords in Python and as flags of the command."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, TypeAdapter, ValidationError

from engine.problems import InputError, Problem, did_you_mean

MAX_REPLICATIONS = 10_000_000
MAX_WORKERS = 1024

# The settings that decide the figures. Result files record them; the rest may differ freely.
RECORDED = ("replications", "run_length", "warmup", "seed", "crn", "precision", "require", "kpi")


class Progress(NamedTuple):
    """Replications of a study so far. `total` grows whenever the study asks for more."""

    done: int
    total: int
    resumed: int  # of `done`, those that came from a checkpoint


def _setting(default: Any, expected: str) -> Any:
    return field(default=default, metadata={"expected": expected})


@dataclass(frozen=True)
class Settings:
    """How to run a study. None leaves the choice to the model, and then to the study."""

    replications: Annotated[int, Field(ge=1, le=MAX_REPLICATIONS)] | None = _setting(
        None, f"a whole number from 1 to {MAX_REPLICATIONS:,}"
    )
    run_length: (
        Annotated[float, Field(gt=0, lt=math.inf)] | Literal["auto", "until_empty"] | None
    ) = _setting(None, "a time above 0, 'auto' or 'until_empty'")
    warmup: Annotated[float, Field(ge=0, lt=math.inf)] | Literal["auto"] | None = _setting(
        None, "a time of 0 or more, or 'auto'"
    )
    seed: Annotated[int, Field(ge=0, lt=2**63)] | None = _setting(
        None, "a whole number from 0 to 2^63 - 1"
    )
    crn: bool = _setting(True, "True or False")
    precision: Annotated[float, Field(gt=0, lt=1)] | None = _setting(
        None, "a share between 0 and 100%, such as 1%"
    )
    require: Sequence[str] = _setting((), "a list such as ['throughput>=0.8']")
    kpi: Sequence[str] = _setting((), "a list of KPI patterns")
    set: Mapping[str, Any] | None = _setting(None, "a mapping from paths to values")

    out: Path | None = _setting(None, "a file name")
    dataset: Path | None = _setting(None, "a file name")
    report: Path | None = _setting(None, "a file name")
    junit: Path | None = _setting(None, "a file name")
    trace: Path | None = _setting(None, "a file name")

    workers: Annotated[int, Field(ge=1, le=MAX_WORKERS)] | Literal["auto"] = _setting(
        "auto", f"a whole number from 1 to {MAX_WORKERS}, or 'auto'"
    )
    scheduler: str | None = _setting(None, "the address of a Dask scheduler")
    progress: Callable[[Progress], None] | None = _setting(None, "a function")
    command: Sequence[str] | None = _setting(None, "the words of a command line")

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """Check keywords, which may be text as typed, and report all that are wrong at once."""
        given = {name: _as_meant(name, value) for name, value in keywords.items()}
        expected = {setting.name: setting.metadata["expected"] for setting in fields(cls)}
        problems = [
            Problem("E_SETTING", name, "There is no such setting.", did_you_mean(name, expected))
            for name in given
            if name not in expected
        ]
        try:
            settings = TypeAdapter(cls).validate_python(given)
        except ValidationError as error:
            for name in dict.fromkeys(str(wrong["loc"][0]) for wrong in error.errors()):
                message = f"Expected {expected[name]}, not {keywords[name]!r}."
                problems.append(Problem("E_SETTING", flag(name), message))
        if problems:
            raise InputError(*problems)
        return settings

    @property
    def outputs(self) -> dict[str, Path]:
        """The files to write, by setting."""
        names = ("out", "dataset", "report", "junit", "trace")
        return {name: path for name in names if (path := getattr(self, name)) is not None}


def flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def _as_meant(name: str, value: Any) -> Any:
    if name in ("require", "kpi"):
        return [value] if isinstance(value, str) else value or ()
    if name == "precision" and isinstance(value, str) and value.endswith("%"):
        return value[:-1].strip() + "e-2"
    return value
