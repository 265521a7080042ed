"""What the results of all studies have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, is_dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas as pd

from engine.problems import Problem, RunError
from studies.requirements import Verdict
from studies.results.provenance import Provenance
from studies.results.tables import Columns, dataset_columns, to_frame
from studies.samples import Sample


@dataclass(kw_only=True, eq=False, repr=False)
class Result(ABC):
    """`Study.finish` fills in the provenance and adds the study's problems."""

    samples: list[Sample] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)  # on `require`
    interrupted: bool = False  # by Ctrl-C, unless there is another `cause`
    cause: Problem | None = None
    differs: bool = False  # from the saved result that it was to repeat
    provenance: Provenance = field(init=False)

    @property
    @abstractmethod
    def answer(self) -> str:
        """The conclusion, in a sentence or two."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.answer}>"

    @abstractmethod
    def findings(self) -> dict[str, Any]:
        """The study's own part of `to_json`. It may hold dataclasses, NumPy numbers and NaN."""

    @abstractmethod
    def summary_columns(self) -> Columns:
        """The table that `out` writes."""

    def dataset_columns(self) -> Columns:
        """The table that `dataset` writes."""
        return dataset_columns(self.samples)

    @property
    def passed(self) -> bool:
        """False if the study's own check failed, or no point was feasible."""
        return True

    def test_cases(self) -> list[Verdict]:
        """What `junit` lists."""
        return self.verdicts

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The estimates, with their intervals."""
        return to_frame(self.summary_columns())

    @cached_property
    def dataset(self) -> pd.DataFrame:
        """One row for each replication."""
        return to_frame(self.dataset_columns())

    @property
    def exit_status(self) -> int:
        if self.interrupted and not self.cause:
            return 130
        if any(problem.severity == "error" for problem in self.problems):
            return 3
        met = all(verdict.passed for verdict in self.verdicts)
        return 0 if self.passed and met and not self.differs else 1

    def to_json(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        shared = {"requirements": self.verdicts, "problems": self.problems}
        data = {"study": self.provenance.study, **self.findings(), **shared}
        return {key: jsonable(value) for key, value in data.items()}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a study. `result` holds what it had finished."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


class Unfinished(RunError):
    """A study lost its cluster or its workers. `result` holds what it had finished."""

    def __init__(self, result: Result) -> None:
        super().__init__(*result.problems)
        self.result = result


def jsonable(value: Any) -> Any:
    """A value as JSON can hold it, with None for what is undefined."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return jsonable(value._asdict())
    if isinstance(value, list | tuple | range):
        return [jsonable(item) for item in value]
    if isinstance(value, Problem):
        return {"code": value.code, "severity": value.severity, **asdict(value)}
    if is_dataclass(value):
        return jsonable({name: getattr(value, name) for name in value.__dataclass_fields__})
    if isinstance(value, np.ndarray | np.generic):
        return jsonable(value.tolist())
    return str(value)
