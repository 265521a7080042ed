"""The tree that an expression is parsed into. A constant is a plain number or text."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.problems import InputError, Problem

Value = float | str

# The kernel keeps the floats above this one as codes for text.
LARGEST = 1e300


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Attribute:
    name: str


@dataclass(frozen=True)
class Call:
    """A function or an operator with its arguments."""

    function: str
    args: tuple[Term, ...]


Term = Value | Name | Attribute | Call

CLOCK = Name("TNOW")
HORIZON = Name("HORIZON")
BUILT_IN_ATTRIBUTES = ("e_type", "id", "creation_time", "cost")

# How many arguments these always evaluate; the others only if they need them.
# A "chain" is `a < b <= c`, with the operators as text between the operands.
_LAZY = {"IF": 1, "and": 1, "or": 1, "chain": 3}


class ExpressionError(InputError):
    """An expression cannot be read or evaluated. Whoever catches it knows the place."""

    @classmethod
    def because(cls, message: str, hint: str = "") -> ExpressionError:
        return cls(Problem("E_EXPRESSION", "", message, hint))

    def at(self, where: str) -> Problem:
        problem = self.problems[0]
        hint = problem.hint or "Correct the expression, or the values that it reads."
        return Problem(problem.code, where, problem.message, hint)


def walk(term: Term, certain: bool = False) -> Iterator[Term]:
    """A term and all within it or, with `certain`, only those that are always evaluated."""
    pending = [term]
    while pending:
        term = pending.pop()
        yield term
        if isinstance(term, Call):
            pending += reversed(term.args[: _LAZY.get(term.function)] if certain else term.args)


def constants(terms: tuple[Term, ...]) -> list[Value] | None:
    """The terms' values, if every one is a constant."""
    values = [term for term in terms if isinstance(term, float | str)]
    return values if len(values) == len(terms) else None


def show(value: Value) -> str:
    return repr(value) if isinstance(value, str) else f"{value:.12g}"


def show_call(function: str, values: list[Value]) -> str:
    """A call as it could be written, for messages."""
    shown = [show(value) for value in values[:8]] + ["..."] * (len(values) > 8)
    if function.isidentifier():
        return f"{function}({', '.join(shown)})"
    return f" {function} ".join(shown) if len(shown) > 1 else function + shown[0]
