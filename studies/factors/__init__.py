"""What a study may vary: factors, and the totals that some of them must keep."""

from studies.factors.factor import Factor, Value, Values
from studies.factors.reading import read_space
from studies.factors.space import Space
from studies.factors.totals import Total

__all__ = ["Factor", "Space", "Total", "Value", "Values", "read_space"]
