"""Where an expression stands in the model, and the way from compiled nodes to Python's values."""

from collections.abc import Callable
from typing import final

from engine.kernel.expressions.texts import Texts
from engine.model.expressions.terms import ExpressionError
from engine.problems import Problem, RunError


@final
class Site:
    def __init__(self, where: str, texts: Texts) -> None:
        self.where = where
        self.texts = texts

    def error(self, message: str, hint: str = "") -> RunError:
        return RunError(Problem("E_EXPRESSION", self.where, message, hint))

    def call(self, function: Callable[..., float | str], values: list[float]) -> float:
        """Calls a function of the model's language, which takes and gives text as text."""
        try:
            result = function(*[self.texts.decode(value) for value in values])
            return self.texts.passing(result) if isinstance(result, str) else result
        except ExpressionError as error:
            raise RunError(error.at(self.where)) from None
