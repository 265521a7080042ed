"""The expressions of one model, with the variables, texts and random streams that they share."""

from collections.abc import Callable
from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.calendar import Calendar
from engine.kernel.expressions import state
from engine.kernel.expressions.builder import Builder
from engine.kernel.expressions.node import LARGEST, Expr
from engine.kernel.expressions.operators import Remembered
from engine.kernel.expressions.site import Site
from engine.kernel.expressions.state import CONTEXT_NAMES, State
from engine.kernel.expressions.texts import Texts
from engine.kernel.streams import Seeds, Stream
from engine.model.distributions import DISTRIBUTIONS
from engine.model.expressions.folding import Constants
from engine.model.expressions.syntax import GAUGES, parse
from engine.model.expressions.terms import (
    BUILT_IN_ATTRIBUTES,
    CLOCK,
    HORIZON,
    Attribute,
    Call,
    ExpressionError,
    Name,
    Term,
    show,
)
from engine.model.flow import locations
from engine.model.formulas import formulas
from engine.model.schema import Model
from engine.problems import did_you_mean


@final
class Scope(State):
    """Builds each expression once, however often it is asked for.

    `where` is the path of an expression. It names the expression in errors, and keys its streams.
    """

    def __init__(
        self, model: Model, calendar: Calendar, distance: Callable[[str, str], float]
    ) -> None:
        super().__init__(calendar)
        self.model = model
        self.distance = distance
        self.texts = Texts()
        self.seeds = Seeds()
        self.known = Constants(model.parameters, model.tables)
        self.slots: i64 = 0
        self.slot_of: dict[str, int] = {}
        self.index_of = {name: index for index, name in enumerate(model.variables)}
        self.initial = [self.literal(value) for value in model.variables.values()]
        self.variables = vec[float](self.initial)
        self.built: dict[tuple[str, float | str, float | None], Expr] = {}
        # A context name hides a parameter or variable only in the fields that offer it.
        self.contexts: dict[str, tuple[str, ...]] = {}
        if any(name in model.parameters or name in model.variables for name in CONTEXT_NAMES):
            self.contexts = {where: formula.context for where, _, formula in formulas(model)}

    def start(self, seed: int, replication: int, horizon: float) -> None:
        self.horizon = horizon
        for index, value in enumerate(self.initial):
            self.variables[index] = value
        self.texts.forget_passing()
        self.seeds.start(seed, replication)

    def expression(self, source: float | str, where: str) -> Expr:
        """An expression that may give a number or text."""
        return self._build(source, where, None)

    def number(self, source: float | str, where: str) -> Expr:
        """An expression for which text is an error."""
        return self._build(source, where, -LARGEST)

    def time(self, source: float | str, where: str) -> Expr:
        """A number that is 0 where it would be negative."""
        return self._build(source, where, 0.0)

    def uniform(self, where: str) -> Stream:
        return Stream(self.seeds, where, DISTRIBUTIONS["RAND"].sample, [])

    def slot(self, attribute: str) -> i64:
        """The index of an attribute in `Part.attributes`."""
        if attribute not in self.slot_of:
            self.slot_of[attribute] = self.slots
            self.slots += 1
        return self.slot_of[attribute]

    def variable(self, name: str) -> i64:
        return self.index_of[name]

    def text(self, text: str) -> float:
        return self.texts.code(text)

    def literal(self, value: float | str) -> float:
        return self.text(value) if isinstance(value, str) else value

    def spell(self, value: float) -> str:
        decoded = self.texts.decode(value)
        return decoded if isinstance(decoded, str) else show(decoded)

    def upper(self, value: float) -> float:
        return self.texts.upper(value)

    def same(self, a: float, b: float) -> bool:
        """Whether two values are equal, ignoring the case of text."""
        return a == b or self.upper(a) == self.upper(b)

    def _build(self, source: float | str, where: str, lowest: float | None) -> Expr:
        key = (where, source, lowest)
        node = self.built.get(key)
        if node is None:
            term = self.known.fold(parse(source), self.contexts.get(where, ()))
            builder = Builder(Site(where, self.texts), self.seeds, self.known, self._read_state)
            node = builder.build(term) if lowest is None else builder.number(term, lowest)
            self.built[key] = node
        return node

    def _read_state(self, term: Term, args: list[Expr], site: Site) -> Expr | None:
        """The node for a term that reads the part or the run; None for any other."""
        if isinstance(term, Name):
            return self._name(term, site.where)
        if isinstance(term, Attribute):
            if term.name in BUILT_IN_ATTRIBUTES:
                return state.BuiltInAttribute(term.name)
            return state.AssignedAttribute(site, term.name, self.slot(term.name))
        assert isinstance(term, Call)
        if term.function == "VAR":
            subject = term.args[0]
            if isinstance(subject, str) and subject in self.index_of:
                return state.Variable(self, self.variable(subject))
            return state.NamedVariable(site, self, self.index_of, args[0])
        if term.function in GAUGES:
            return state.Reading(site, self, term.function, args[0])
        if term.function == "DISTANCE":
            return Remembered(site, self._distance, args)
        return None

    def _name(self, term: Name, where: str) -> Expr:
        name = term.name
        if term == CLOCK:
            return state.Clock(self)
        if term == HORIZON:
            return state.Horizon(self)
        if name in self.index_of and name not in self.contexts.get(where, ()):
            return state.Variable(self, self.variable(name))
        return state.Context(self, name)

    def _distance(self, start: float | str, end: float | str) -> float:
        places = locations(self.model)
        for place in [start, end]:
            if place not in places:
                hint = did_you_mean(str(place), places)
                raise ExpressionError.because(f"There is no node or station {place!r}.", hint)
        length = self.distance(str(start), str(end))
        if length > LARGEST:
            raise ExpressionError.because(f"No path leads from {start!r} to {end!r}.")
        return length
