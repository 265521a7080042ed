"""One factor: the paths that it sets, and the values that it can take."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

Value = int | float | str
Values = tuple[Value, ...]  # one for each factor of a study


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
