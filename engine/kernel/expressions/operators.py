"""Operators and functions. Plain arithmetic is compiled; all else, errors too, is the model's."""

import math
from collections.abc import Callable
from functools import partial
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from engine.kernel.expressions.node import LARGEST, TEXT, Expr, is_text, is_true
from engine.kernel.expressions.site import Site
from engine.kernel.expressions.texts import Texts, text_number
from engine.kernel.part import Part
from engine.model.expressions.functions import compute
from engine.problems import RunError

_MAX_REMEMBERED: Final = 10_000
_RECENT: Final = 256

UNARY: Final = ("abs", "floor", "ceil", "int", "sqrt")
COMPARISONS: Final = ("==", "!=", "<", "<=", ">", ">=")


class Binary(Expr):
    """Two operands. Text, and results that are out of range, are left to the model's language."""

    def __init__(self, site: Site, symbol: str, left: Expr, right: Expr) -> None:
        self.left: Final = left
        self.right: Final = right
        self.site = site
        self.symbol = symbol

    def checked(self, a: float, b: float, result: float) -> float:
        if max(a, b) < TEXT and abs(result) <= LARGEST:
            return result
        return self.computed(a, b)

    def computed(self, a: float, b: float) -> float:
        return self.site.call(partial(compute, self.symbol), [a, b])


@final
class Sum(Binary):
    def value(self, part: Part) -> float:
        a, b = self.left.value(part), self.right.value(part)
        return self.checked(a, b, a + b)


@final
class Difference(Binary):
    def value(self, part: Part) -> float:
        a, b = self.left.value(part), self.right.value(part)
        return self.checked(a, b, a - b)


@final
class Product(Binary):
    def value(self, part: Part) -> float:
        a, b = self.left.value(part), self.right.value(part)
        return self.checked(a, b, a * b)


@final
class Quotient(Binary):
    def value(self, part: Part) -> float:
        a, b = self.left.value(part), self.right.value(part)
        return self.checked(a, b, a / b if b != 0 else math.nan)


@final
class WholeQuotient(Binary):
    def value(self, part: Part) -> float:
        a, b = self.left.value(part), self.right.value(part)
        return self.checked(a, b, a // b if b != 0 else math.nan)


@final
class Remainder(Binary):
    def value(self, part: Part) -> float:
        a, b = self.left.value(part), self.right.value(part)
        return self.checked(a, b, a % b if b != 0 else math.nan)


@final
class Lesser(Binary):
    def value(self, part: Part) -> float:
        a, b = self.left.value(part), self.right.value(part)
        return self.checked(a, b, min(a, b))


@final
class Greater(Binary):
    def value(self, part: Part) -> float:
        a, b = self.left.value(part), self.right.value(part)
        return self.checked(a, b, max(a, b))


ARITHMETIC: Final[dict[str, type[Binary]]] = {
    "+": Sum,
    "-": Difference,
    "*": Product,
    "/": Quotient,
    "//": WholeQuotient,
    "%": Remainder,
    "min": Lesser,
    "max": Greater,
}


@final
class Unary(Expr):
    def __init__(self, site: Site, name: str, inner: Expr) -> None:
        self.site = site
        self.name = name
        self.operation: i64 = UNARY.index(name)
        self.inner: Final = inner

    def value(self, part: Part) -> float:
        x = self.inner.value(part)
        operation = self.operation
        if is_text(x) or (operation == 4 and x < 0.0):
            return self.site.call(partial(compute, self.name), [x])
        if operation == 0:
            return abs(x)
        if operation == 4:
            return math.sqrt(x)
        rounds_down = operation == 1 or (operation == 3 and x >= 0.0)
        return float(math.floor(x) if rounds_down else math.ceil(x))


@final
class Test:
    """One comparison operator."""

    def __init__(self, site: Site, symbol: str) -> None:
        self.site = site
        self.symbol = symbol
        self.if_less = symbol in ("<", "<=", "!=")
        self.if_equal = symbol in ("<=", ">=", "==")
        self.if_greater = symbol in (">", ">=", "!=")

    def passes(self, a: float, b: float) -> bool:
        # Codes tell whether texts are equal, but not their order.
        if (is_text(a) or is_text(b)) and self.if_less != self.if_greater:
            return self.site.call(partial(compute, self.symbol), [a, b]) != 0.0
        if a < b:
            return self.if_less
        return self.if_equal if a == b else self.if_greater


@final
class Comparison(Expr):
    def __init__(self, test: Test, left: Expr, right: Expr) -> None:
        self.test: Final = test
        self.left: Final = left
        self.right: Final = right

    def value(self, part: Part) -> float:
        return 1.0 if self.holds(part) else 0.0

    def holds(self, part: Part) -> bool:
        return self.test.passes(self.left.value(part), self.right.value(part))


@final
class Chain(Expr):
    """`a < b <= c`, which evaluates each operand at most once."""

    def __init__(self, tests: list[Test], operands: list[Expr]) -> None:
        self.tests = tests
        self.operands: Final = vec[Expr](operands)

    def value(self, part: Part) -> float:
        left = self.operands[0].value(part)
        for index, test in enumerate(self.tests):
            right = self.operands[index + 1].value(part)
            if not test.passes(left, right):
                return 0.0
            left = right
        return 1.0


@final
class Member(Expr):
    def __init__(self, subject: Expr, options: list[Expr]) -> None:
        self.subject: Final = subject
        self.options: Final = vec[Expr](options)

    def value(self, part: Part) -> float:
        subject = self.subject.value(part)
        found = 0.0
        for option in self.options:
            if option.value(part) == subject:
                found = 1.0
        return found


@final
class Upper(Expr):
    def __init__(self, texts: Texts, inner: Expr) -> None:
        self.texts: Final = texts
        self.inner: Final = inner

    def value(self, part: Part) -> float:
        return self.texts.upper(self.inner.value(part))


@final
class Choice(Expr):
    def __init__(self, condition: Expr, then: Expr, otherwise: Expr) -> None:
        self.condition: Final = condition
        self.then: Final = then
        self.otherwise: Final = otherwise

    def value(self, part: Part) -> float:
        return (self.then if self.condition.holds(part) else self.otherwise).value(part)


@final
class ShortCircuit(Expr):
    """`or` gives the first true operand and `and` the first false one; else the last."""

    def __init__(self, stops_at: bool, operands: list[Expr]) -> None:
        self.stops_at = stops_at
        self.operands: Final = vec[Expr](operands)

    def value(self, part: Part) -> float:
        value = 0.0
        for operand in self.operands:
            value = operand.value(part)
            if is_true(value) == self.stops_at:
                break
        return value


@final
class Apply(Expr):
    def __init__(self, site: Site, function: Callable[..., float | str], args: list[Expr]) -> None:
        self.site = site
        self.function = function
        self.args = args

    def value(self, part: Part) -> float:
        return self.site.call(self.function, [arg.value(part) for arg in self.args])


@final
class Remembered(Expr):
    """A look-up by one or two keys. A model mostly asks for the same few again and again."""

    def __init__(self, site: Site, function: Callable[..., float | str], args: list[Expr]) -> None:
        self.site = site
        self.function = function
        self.first: Final = args[0]
        self.second: Final = args[1] if len(args) > 1 else None
        self.answers: dict[float, dict[float, float]] = {}
        self.count: i64 = 0
        self.recent: Final = vec[float]([math.nan] * (3 * _RECENT))  # both keys and the answer

    def value(self, part: Part) -> float:
        a = self.first.value(part)
        b = 0.0 if self.second is None else self.second.value(part)
        slot = 3 * (i64(_scattered(a) + 19 * _scattered(b)) & (_RECENT - 1))
        if self.recent[slot] == a and self.recent[slot + 1] == b:
            return self.recent[slot + 2]
        return self._look_up(a, b, slot)

    def _look_up(self, a: float, b: float, slot: i64) -> float:
        row = self.answers.get(b)
        known = None if row is None else row.get(a)
        if known is not None:
            self.recent[slot] = a
            self.recent[slot + 1] = b
            self.recent[slot + 2] = known
            return known
        answer = self.site.call(self.function, [a] if self.second is None else [a, b])
        texts = self.site.texts
        if self.count < _MAX_REMEMBERED and all(texts.lasts(x) for x in [a, b, answer]):
            self.answers.setdefault(b, {})[a] = answer
            self.count += 1
        return answer


def _scattered(key: float) -> float:
    """A small number that tells most keys apart."""
    return text_number(key) if is_text(key) else min(abs(key), 1e9)


@final
class Number(Expr):
    """Refuses text, and raises what is below `lowest` to it."""

    def __init__(self, site: Site, inner: Expr, lowest: float) -> None:
        self.site = site
        self.inner: Final = inner
        self.lowest = lowest

    def value(self, part: Part) -> float:
        value = self.inner.value(part)
        if is_text(value):
            raise self._no_number(value)
        return max(value, self.lowest)

    def _no_number(self, text: float) -> RunError:
        return self.site.error(f"A number is needed, not {self.site.texts.decode(text)!r}.")
