"""Evaluates as much of an expression as is known before the run."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from engine.model.expressions.functions import PURE, compute
from engine.model.expressions.syntax import TABLES, literal, parse
from engine.model.expressions.tables import Grid
from engine.model.expressions.terms import (
    Attribute,
    Call,
    ExpressionError,
    Name,
    Term,
    Value,
    constants,
    walk,
)
from engine.model.schema import Table
from engine.problems import did_you_mean


class Constants:
    """The names and tables whose values are known."""

    def __init__(self, names: Mapping[str, Value], tables: Iterable[Table] = ()) -> None:
        self.names = names
        self.tables = {table.name: table for table in tables}
        self._grids: dict[Value, Grid] = {}

    def grid(self, name: Value) -> Grid:
        if name not in self._grids:
            if name not in self.tables:
                hint = did_you_mean(str(name), self.tables)
                raise ExpressionError.because(f"There is no table {name!r}.", hint)
            self._grids[name] = Grid(self.tables[str(name)])
        return self._grids[name]

    def apply(self, function: str, *values: Value) -> Value:
        """The result of an operator, a pure function or a table look-up."""
        if function in TABLES:
            return self.grid(values[0]).look_up(function != "TABLE", *values[1:])
        return compute(function, *values)

    def fold(self, term: Term, hidden: tuple[str, ...] = ()) -> Term:
        """Replaces what is constant by its value, leaving the `hidden` names alone.

        A call that fails stays as it is, since it may sit in a branch that is never taken.
        """
        if isinstance(term, Name) and term.name in self.names and term.name not in hidden:
            with suppress(ExpressionError):
                return literal(self.names[term.name])
        if not isinstance(term, Call):
            return term
        function = term.function
        args = tuple([self.fold(arg, hidden) for arg in term.args])
        if function == "IF" and isinstance(args[0], float | str):
            return args[1] if args[0] else args[2]
        if function in ("and", "or"):
            return _shortened(function, args)
        try:
            return self._evaluated(Call(function, args))
        except ExpressionError:
            return Call(function, args)

    def raise_certain_fault(self, folded: Term) -> None:
        """Raises the error that every evaluation of a folded term would meet, if there is one."""
        for term in walk(folded, certain=True):
            if isinstance(term, Name) and term.name in self.names:
                literal(self.names[term.name])
            elif isinstance(term, Call):
                self._evaluated(term)

    def _evaluated(self, call: Call) -> Term:
        function = call.function
        if function == "chain":
            return _shortened_chain(call.args)
        values = constants(call.args) if function in PURE or function in TABLES else None
        return call if values is None else self.apply(function, *values)


def _shortened(function: str, args: tuple[Term, ...]) -> Term:
    for position, arg in enumerate(args[:-1]):
        if not isinstance(arg, float | str):
            return Call(function, args[position:])
        if bool(arg) == (function == "or"):
            return arg
    return args[-1]


def _shortened_chain(args: tuple[Term, ...]) -> Term:
    for position in range(0, len(args) - 1, 2):
        link = constants(args[position : position + 3])
        if link is None:
            return Call("chain", args[position:])
        if not compute(str(link[1]), link[0], link[2]):
            return 0.0
    return 1.0


def constant(source: float | str, names: Mapping[str, Value]) -> Value:
    """The value of an expression over `names` alone; `ExpressionError` if it has none."""
    known = Constants(names)
    result = known.fold(parse(source))
    if isinstance(result, float | str):
        return result
    for term in walk(result):
        if isinstance(term, Name) and term.name not in names:
            hint = did_you_mean(term.name, names)
            raise ExpressionError.because(f"The name '{term.name}' is not known here.", hint)
        if isinstance(term, Attribute):
            raise ExpressionError.because(f"There is no part here to have '{term.name}'.")
    known.raise_certain_fault(result)
    raise ExpressionError.because(
        "The expression must have a fixed value here.", "Leave out random and state functions."
    )
