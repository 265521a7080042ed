"""The search for the best allocation, or the best values of any factors."""

from studies.optimization.api import optimize
from studies.optimization.result import OptimizeResult

__all__ = ["OptimizeResult", "optimize"]
