"""Designed experiments: which factors matter, and how much."""

from studies.doe.result import DoeResult
from studies.doe.study import design_experiment

__all__ = ["DoeResult", "design_experiment"]
