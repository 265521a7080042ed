"""The expression language: its syntax, and what it means apart from a running model."""

from engine.model.expressions.analysis import Reads, mean, reads
from engine.model.expressions.folding import Constants, constant
from engine.model.expressions.syntax import parse
from engine.model.expressions.terms import ExpressionError

__all__ = ["Constants", "ExpressionError", "Reads", "constant", "mean", "parse", "reads"]
