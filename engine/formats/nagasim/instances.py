"""One use of a submodel: its parameter values, and the names that it makes its own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from engine.formats.nagasim.reading import Reading, Unreadable, unsupported
from engine.limits import MAX_EXPRESSION_LENGTH, MAX_NESTING, MAX_VALUES
from engine.model.expressions import ExpressionError, constant
from engine.model.paths import Data
from engine.problems import InputError, Problem, did_you_mean

QUOTED_OWN_NAME = re.compile(r"""(["'])\$([^"']+)\1""")


@dataclass
class Budget:
    """Bounds the expansion: submodels that each use another twice grow exponentially."""

    left: int = MAX_VALUES

    def spend(self, amount: int, where: str) -> None:
        self.left -= amount
        if self.left < 0:
            message = f"The submodels expand to more than {MAX_VALUES:,} values."
            raise InputError(Problem("E_LIMIT", where, message, "Use fewer instances."))


@dataclass
class Instance:
    """The file's top level is an instance too, without a prefix."""

    reading: Reading
    budget: Budget
    prefix: str = ""
    definitions: tuple[str, ...] = ()  # that it lies within, its own last
    parameters: Data = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)  # the path that sets each parameter
    own_names: dict[str, None] = field(default_factory=dict)  # written as `$Name`, in order

    def fill(self, value: Any, where: str, depth: int = 0) -> Any:
        """A copy of a value with every `$arg` and `$Name` replaced."""
        if not self.prefix:
            return value
        self.budget.spend(1 + (len(value) // 100 if isinstance(value, str) else 0), where)
        if depth > MAX_NESTING:
            raise InputError(Problem("E_LIMIT", where, "Arguments are nested too deeply."))
        if isinstance(value, str):
            if value.startswith("$") and len(value) > 1:
                return self._own(value[1:])
            return QUOTED_OWN_NAME.sub(lambda found: repr(self._own(found[2])), value)
        if isinstance(value, list):
            return [self.fill(item, where, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        if "$repeat" in value:
            self.reading.report(where, unsupported("'$repeat'"))
            return None
        if (name := argument_in(value)) is not None:
            return self.fill(self._parameter(name, where), where, depth + 1)
        return {key: self.fill(item, f"{where}.{key}", depth + 1) for key, item in value.items()}

    def evaluate(self, source: str, where: str) -> float | str:
        """The value of an expression over the parameters."""
        names = {
            name: value if isinstance(value, str) else float(value)
            for name, value in self.parameters.items()
            if isinstance(value, int | float | str)
        }
        try:
            value = constant(source, names)
            if isinstance(value, str) and len(value) > MAX_EXPRESSION_LENGTH:
                raise ExpressionError.because("The text is too long.")
        except ExpressionError as error:
            self.reading.problems.append(error.at(where))
            return 1.0  # any value lets the other checks go on
        return value

    def source_of(self, written: Any, where: str) -> str | None:
        """The path that sets a value, through any parameters; None if it is computed."""
        name = written if isinstance(written, str) else argument_in(written)
        return where if name is None else self.sources.get(name)

    def _own(self, name: str) -> str:
        self.own_names[name] = None
        return self.prefix + name

    def _parameter(self, name: str, where: str) -> Any:
        if name not in self.parameters:
            message = f"The submodel '{self.definitions[-1]}' has no parameter '{name}'."
            hint = did_you_mean(name, self.parameters)
            self.reading.report(where, Unreadable(message, hint, "E_SUBMODEL_ARG"))
        return self.parameters.get(name)


def argument_in(value: Any) -> str | None:
    """The parameter that `{"$arg": name}` stands for."""
    return str(value["$arg"]) if isinstance(value, Mapping) and set(value) == {"$arg"} else None
