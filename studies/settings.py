"""The settings that every study takes, as keywords in Python and as flags of the command."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from os.path import expanduser
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from engine.problems import InputError, Problem, did_you_mean

MAX_REPLICATIONS = 10_000_000
MAX_WORKERS = 1024

# The settings that decide the figures. Result files record them; the rest may differ freely.
RECORDED = ("replications", "run_length", "warmup", "seed", "crn", "precision", "require", "kpi")

_OUTPUTS = ("out", "dataset", "report", "junit", "trace")
_Time = Annotated[float, Field(ge=0, lt=math.inf)]
_EXPECTED = {
    "replications": f"a whole number from 1 to {MAX_REPLICATIONS:,}",
    "run_length": "a time above 0, 'auto' or 'until_empty'",
    "warmup": "a time of 0 or more, or 'auto'",
    "seed": "a whole number from 0 to 2^63 - 1",
    "precision": "a share between 0 and 100%, such as 1%",
    "workers": f"a whole number from 1 to {MAX_WORKERS}, or 'auto'",
}


class Progress(NamedTuple):
    """Replications of a study so far. `total` grows whenever the study asks for more."""

    done: int
    total: int
    resumed: int  # of `done`, those that came from a checkpoint


@dataclass(frozen=True)
class Settings:
    """How to run a study. None leaves the choice to the model, and then to the study."""

    replications: Annotated[int, Field(ge=1, le=MAX_REPLICATIONS)] | None = None
    run_length: Annotated[_Time, Field(gt=0)] | Literal["auto", "until_empty"] | None = None
    warmup: _Time | Literal["auto"] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    crn: bool = True
    precision: Annotated[float, Field(gt=0, lt=1)] | None = None
    require: Sequence[str] = ()
    kpi: Sequence[str] = ()
    set: Mapping[str, Any] | None = None

    out: Path | None = None
    dataset: Path | None = None
    report: Path | None = None
    junit: Path | None = None
    trace: Path | None = None

    workers: Annotated[int, Field(ge=1, le=MAX_WORKERS)] | Literal["auto"] = "auto"
    scheduler: str | None = None
    progress: Callable[[Progress], None] | None = None
    command: Sequence[str] | None = None  # as typed, for the record

    @staticmethod
    def of(keywords: Mapping[str, Any], others: Iterable[str] = ()) -> Settings:
        """Check keywords, which may be text as typed, and report all that are wrong at once.

        `others` are the study's own keywords, which a mistyped one may have meant.
        """
        given = {name: _as_meant(name, value) for name, value in keywords.items()}
        known = [*(setting.name for setting in fields(Settings)), *others]
        problems = [
            Problem("E_SETTING", name, "There is no such setting.", did_you_mean(name, known))
            for name in given
            if name not in known
        ]
        try:
            settings = _SETTINGS.validate_python(given)
        except ValidationError as error:
            for name, wrong in {str(e["loc"][0]): e["msg"] for e in error.errors()}.items():
                reason = f"Expected {_EXPECTED[name]}" if name in _EXPECTED else wrong
                message = f"{reason}, not {keywords[name]!r}."
                problems.append(Problem("E_SETTING", flag(name), message))
        if problems:
            raise InputError(*problems)
        return settings

    @property
    def outputs(self) -> dict[str, Path]:
        """The files to write, by setting."""
        paths = {name: getattr(self, name) for name in _OUTPUTS}
        return {name: Path(expanduser(path)) for name, path in paths.items() if path is not None}


_SETTINGS = TypeAdapter(Settings)


def flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def listed(given: Any) -> list[Any]:
    """The values of a keyword that takes one, several or None."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def _as_meant(name: str, value: Any) -> Any:
    if name in ("require", "kpi"):
        return listed(value)
    if name == "precision" and isinstance(value, str) and value.endswith("%"):
        return value[:-1].strip() + "e-2"
    return value
