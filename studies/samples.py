"""What a study asks the evaluator for, and what it gets back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.formats.document import Document
from engine.problems import Problem
from studies.window import Window

Matrix = NDArray[np.float64]
Status = Literal["ok", "deadlock", "failed", "interrupted"]

BASELINE = "Baseline"  # the name of the model as it is


@dataclass(frozen=True)
class Point:
    """A variant of the study's model: `values` maps paths to what they are set to."""

    name: str
    values: Mapping[str, Any] = field(default_factory=dict)
    document: Document | None = None  # another model than the study's
    window: Window | None = None  # another window than the study's
    # From `Study.check`. Pickled, a model is small, and far quicker to restore than to build again.
    packed_model: bytes = field(default=b"", repr=False, compare=False)
    overloaded: bool = False  # theory shows that its queue grows without end


@dataclass(frozen=True, eq=False)
class Sample:
    """The first replications of a point: a row for each, and a column for each KPI key.

    A point stops at its first failure, so the rows of a failed point are the lucky ones before
    it. They are no ground for an estimate.
    """

    point: Point
    seed: int
    keys: tuple[str, ...]
    matrix: Matrix  # NaN where a KPI is undefined
    status: Status = "ok"
    problem: Problem | None = None
    grows: bool = False  # its WIP has no steady state, as `sampling.replicate` found

    @property
    def n(self) -> int:
        return len(self.matrix)

    @property
    def failed(self) -> bool:
        return self.status in ("deadlock", "failed")

    def column(self, key: str) -> Matrix:
        """One KPI by replication; all NaN if this point does not have it."""
        index = _positions(self.keys).get(key)
        return np.full(self.n, np.nan) if index is None or not self.n else self.matrix[:, index]


@lru_cache(maxsize=64)
def _positions(keys: tuple[str, ...]) -> dict[str, int]:
    return {key: index for index, key in enumerate(keys)}
