"""One factor: the paths that it sets, and the values that it can take."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

from engine.formats.markup import scalar
from engine.problems import InputError, Problem

Value = int | float | str
Values = tuple[Value, ...]  # one for each factor of a study

FORMS = "Write PATH=int:LOW:HIGH[:STEP], PATH=float:LOW:HIGH[:STEP] or PATH=cat:a|b|c."
LARGEST = 10**15  # whole numbers up to here are exact as floats


def exact(number: float) -> Fraction:
    """The number as it was written, so that three steps of 0.1 reach 0.3."""
    return Fraction(str(number))


@dataclass(frozen=True)
class Factor:
    paths: tuple[str, ...]  # all take the same value
    kind: Literal["int", "float", "cat"]
    low: float = 0
    high: float = 0
    step: float | None = None  # None: any number in the range
    choices: Values = ()

    @property
    def name(self) -> str:
        return ",".join(self.paths)

    @property
    def label(self) -> str:
        """A shorter name, for people. A buffer's name alone stands for its capacity."""
        first = re.sub(r"^blocks\.(.*?)(\.params)?\.capacity$", r"\1", self.paths[0])
        first = re.sub(r"^(blocks|parameters)\.|(?<=\.)params\.(arguments\.)?", "", first)
        return first if len(self.paths) == 1 else f"{first} (+{len(self.paths) - 1})"

    @cached_property
    def count(self) -> int | None:
        """How many values it has; None if it is continuous."""
        if self.kind == "cat":
            return len(self.choices)
        if self.step is None:
            return 1 if self.low == self.high else None
        return (exact(self.high) - exact(self.low)) // exact(self.step) + 1

    def number(self, value: float | Fraction) -> int | float:
        """A value in the factor's own type, without the noise of binary fractions."""
        return round(value) if self.kind == "int" else float(f"{float(value):.12g}")

    def level(self, index: int) -> Value:
        """Its value number `index`, from 0 to `count` - 1."""
        if self.kind == "cat":
            return self.choices[index]
        return self.number(self.low + index * (self.step or 0))

    def at(self, position: float) -> Value:
        """The value nearest to a position from 0 (the lowest) to 1 (the highest)."""
        if (count := self.count) is None or (self.kind == "int" and self.step == 1):
            return self.number(self.low + position * (self.high - self.low))
        return self.level(round(position * (count - 1)))

    def quantile(self, share: float) -> Value:
        """Like `at`, but every value gets an equal part of the range from 0 to 1."""
        if (count := self.count) is None:
            return self.at(share)
        return self.level(min(int(share * count), count - 1))

    def levels(self, wanted: int) -> list[Value]:
        """Up to `wanted` evenly spread values, both ends included; all those of a category."""
        if self.kind == "cat":
            return list(self.choices)
        count = min(wanted, self.count or wanted)
        return [self.at(i / max(count - 1, 1)) for i in range(count)]


def parse_range(paths: tuple[str, ...], text: str, where: str) -> Factor:
    """Read what follows the `=` of a factor."""
    kind, _, rest = text.partition(":")
    kind = kind.strip().lower()
    if kind == "cat":
        choices = [choice.strip() for choice in rest.split("|")]
        if not all(choices):
            raise refusal(where, "A choice is empty.")
        return Factor(paths, "cat", choices=tuple(dict.fromkeys(map(scalar, choices))))
    if kind not in ("int", "float") or rest.count(":") not in (1, 2):
        raise refusal(where, f"'{text}' is not a range.")
    low, high, *steps = (parse_number(part, where) for part in rest.split(":"))
    if low > high:
        raise refusal(where, f"The range starts at {low:g}, above its end, {high:g}.")
    if steps and steps[0] <= 0:
        raise refusal(where, "The step must be above 0.")
    if kind == "float":
        return Factor(paths, "float", low, high, steps[0] if steps else None)
    if any(number % 1 for number in (low, high, *steps)):
        raise refusal(where, "An int factor takes whole numbers.", "Use float: for fractions.")
    return Factor(paths, "int", int(low), int(high), int(steps[0]) if steps else 1)


def parse_number(text: str, where: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) <= LARGEST:
        raise refusal(where, f"'{text.strip()}' is not a number within ±{LARGEST:.0e}.", "")
    return number


def refusal(where: str, message: str, hint: str = FORMS) -> InputError:
    return InputError(Problem("E_FACTOR", where, message, hint))
