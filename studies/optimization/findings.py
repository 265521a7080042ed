"""What the stages of a search have found, as values of the factors."""

from dataclasses import dataclass, field

from studies.factors import Values
from studies.optimization.scores import Feasibility


@dataclass
class Row:
    """The best point for one total."""

    total: int
    values: Values
    verdict: Feasibility | None = None  # on the target


@dataclass
class Findings:
    """Filled in as the work goes on, so that an interrupted search has something to show."""

    winner: Values | None = None
    ties: list[Values] = field(default_factory=list)
    nearest_miss: Values | None = None
    front: list[Values] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    verdict: Feasibility | None = None
    ceiling: Values | None = None  # the point with the most places
