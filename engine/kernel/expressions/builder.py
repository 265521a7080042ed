"""Turns the folded tree of one expression into kernel objects."""

from collections.abc import Callable
from functools import partial
from typing import Final, final

from engine.kernel.expressions import draws, operators
from engine.kernel.expressions.node import LARGEST, Constant, Expr
from engine.kernel.expressions.operators import ARITHMETIC, COMPARISONS, UNARY
from engine.kernel.expressions.site import Site
from engine.kernel.streams import Seeds, Stream
from engine.model.distributions import DISTRIBUTIONS
from engine.model.expressions.folding import Constants
from engine.model.expressions.syntax import TABLES
from engine.model.expressions.terms import Call, Term

# The families with a compiled transform, and the standard draw that each starts from.
_TRANSFORMS: Final[dict[str, tuple[type[draws.Varying], str, list[float]]]] = {
    "UNIF": (draws.Uniform, "RAND", []),
    "TRIA": (draws.Triangular, "RAND", []),
    "DISC": (draws.VaryingDiscrete, "RAND", []),
    "NORM": (draws.Normal, "NORM", [0.0, 1.0]),
    "LOGN": (draws.Lognormal, "NORM", [0.0, 1.0]),
}


@final
class Builder:
    def __init__(
        self,
        site: Site,
        seeds: Seeds,
        known: Constants,
        read_state: Callable[[Term, list[Expr], Site], Expr | None],
    ) -> None:
        self.site = site
        self.seeds = seeds
        self.known = known
        self.read_state = read_state
        self.streams = 0

    def number(self, term: Term, lowest: float) -> Expr:
        """A node that gives no text and nothing below `lowest`; a single one where possible."""
        if isinstance(term, float):
            return Constant(max(term, lowest))
        if stream := self._fixed_draw(term, 1.0, lowest):
            return stream
        node = self.build(term)
        is_in_range = isinstance(node, draws.Scaled) and lowest <= 0  # it is never negative
        return node if is_in_range else operators.Number(self.site, node, lowest)

    def build(self, term: Term) -> Expr:
        if isinstance(term, float):
            return Constant(term)
        if isinstance(term, str):
            return Constant(self.site.texts.code(term))
        if stream := self._fixed_draw(term, 1.0, -LARGEST):
            return stream
        args = [self.build(arg) for arg in term.args] if isinstance(term, Call) else []
        if reader := self.read_state(term, args, self.site):
            return reader
        assert isinstance(term, Call)
        if term.function in DISTRIBUTIONS:
            return self._varying_draw(term, args)
        return self._logic(term, args) or self._function(term, args)

    def _logic(self, call: Call, args: list[Expr]) -> Expr | None:
        function = call.function
        if function == "IF":
            return operators.Choice(args[0], args[1], args[2])
        if function in ("and", "or"):
            return operators.ShortCircuit(function == "or", args)
        if function in COMPARISONS:
            return operators.Comparison(operators.Test(self.site, function), args[0], args[1])
        if function == "chain":
            tests = [operators.Test(self.site, str(symbol)) for symbol in call.args[1::2]]
            return operators.Chain(tests, args[::2])
        if function == "in":
            return operators.Member(args[0], args[1:])
        return None

    def _function(self, call: Call, args: list[Expr]) -> Expr:
        function = call.function
        if function == "upper":
            return operators.Upper(self.site.texts, args[0])
        if function == "-" and len(args) == 1:
            return operators.Product(self.site, "*", Constant(-1.0), args[0])
        if function in UNARY:
            return operators.Unary(self.site, function, args[0])
        if function in ARITHMETIC and len(args) == 2:
            return ARITHMETIC[function](self.site, function, args[0], args[1])
        if function in TABLES and isinstance(call.args[0], str):
            look_up = partial(self.known.apply, function, call.args[0])
            return operators.Remembered(self.site, look_up, args[1:])
        return operators.Apply(self.site, partial(self.known.apply, function), args)

    def _fixed_draw(self, term: Term, scale: float, lowest: float) -> Stream | None:
        """The stream for a distribution with valid, constant parameters, or a multiple of one."""
        if not isinstance(term, Call):
            return None
        numbers = _numbers(term.args)
        if term.function == "*" and len(numbers) == 1:
            other = term.args[1] if isinstance(term.args[0], float) else term.args[0]
            return self._fixed_draw(other, scale * numbers[0], lowest)
        if term.function == "/" and isinstance(term.args[1], float) and term.args[1] != 0:
            return self._fixed_draw(term.args[0], scale / numbers[-1], lowest)
        family = DISTRIBUTIONS.get(term.function)
        if family is None or len(numbers) < len(term.args) or not family.valid(*numbers):
            return None
        if family.scaled:
            return self._stream(term.function, numbers[1:], scale * numbers[0], lowest)
        return self._stream(term.function, numbers, scale, lowest)

    def _varying_draw(self, call: Call, args: list[Expr]) -> Expr:
        name = call.function
        family = DISTRIBUTIONS[name]
        shape = _numbers(call.args[1:])
        if family.scaled and len(shape) == len(args) - 1 and family.valid(1.0, *shape):
            return draws.Scaled(self.site, name, args, self._stream(name, shape))
        if name == "DISC":
            chances = _numbers(call.args[1::2])
            pairs = [x for index, chance in enumerate(chances) for x in [float(index), chance]]
            if len(pairs) == len(args) and family.valid(*pairs):
                return draws.Discrete(self.site, name, args, self._stream(name, pairs))
        node, standard, parameters = _TRANSFORMS.get(name, (draws.Varying, name, []))
        return node(self.site, name, args, self._stream(standard, parameters))

    def _stream(
        self, family: str, parameters: list[float], scale: float = 1.0, lowest: float = -LARGEST
    ) -> Stream:
        """Each random function of an expression has a stream of its own."""
        self.streams += 1
        name = self.site.where if self.streams == 1 else f"{self.site.where} (draw {self.streams})"
        sample = draws.triangular if family == "TRIA" else DISTRIBUTIONS[family].sample
        return Stream(self.seeds, name, sample, parameters, scale, lowest)


def _numbers(terms: tuple[Term, ...]) -> list[float]:
    return [term for term in terms if isinstance(term, float)]
