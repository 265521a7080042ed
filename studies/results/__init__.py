"""What a study returns, and the files that it is saved in."""

from studies.results.result import Interrupted, Result, Unfinished

__all__ = ["Interrupted", "Result", "Unfinished"]
