"""Distributions whose parameters change from draw to draw.

The common families transform a standard draw, as NumPy does, so they give the same numbers as
with constant parameters. Wherever parameters look wrong, the family's own rule words the error.
"""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64
from numpy.random import Generator

from engine.kernel.expressions.node import LARGEST, TEXT, Expr
from engine.kernel.expressions.site import Site
from engine.kernel.part import Part
from engine.kernel.streams import Stream
from engine.model.distributions import DISTRIBUTIONS
from engine.model.expressions.functions import check_parameters
from engine.model.expressions.terms import ExpressionError
from engine.problems import RunError


class Varying(Expr):
    """Any family, through one call of NumPy for each draw."""

    def __init__(self, site: Site, name: str, args: list[Expr], stream: Stream) -> None:
        self.site = site
        self.name = name
        self.args: Final = vec[Expr](args)
        self.stream: Final = stream
        self.scaled = DISTRIBUTIONS[name].scaled

    def value(self, part: Part) -> float:
        values = [arg.value(part) for arg in self.args]
        self.check(values)
        if self.scaled:
            return self.in_range(values[0] * self.stream.draw_with(values[1:]))
        return self.stream.draw_with(values)

    def check(self, values: list[float]) -> None:
        try:
            check_parameters(self.name, *[self.site.texts.decode(value) for value in values])
        except ExpressionError as error:
            raise RunError(error.at(self.site.where)) from None

    def in_range(self, value: float) -> float:
        if not abs(value) <= LARGEST:
            raise self._overflow()
        return value

    def _overflow(self) -> RunError:
        return self.site.error(f"A draw of {self.name} is too large.")


@final
class Scaled(Varying):
    """A scaled family of which only the scale varies."""

    def __init__(self, site: Site, name: str, args: list[Expr], stream: Stream) -> None:
        super().__init__(site, name, args, stream)
        self._scale: Final = args[0]

    def value(self, part: Part) -> float:
        scale = self._scale.value(part)
        if not 0.0 <= scale < TEXT:
            self._refuse(scale, part)
        return self.in_range(scale * self.stream.draw())

    def _refuse(self, scale: float, part: Part) -> None:
        self.check([scale] + [arg.value(part) for arg in self.args[1:]])


@final
class Uniform(Varying):
    def value(self, part: Part) -> float:
        low, high = self.args[0].value(part), self.args[1].value(part)
        if not low <= high < TEXT:
            self.check([low, high])
        return low + (high - low) * self.stream.draw()


@final
class Normal(Varying):
    def value(self, part: Part) -> float:
        mean, sd = self.args[0].value(part), self.args[1].value(part)
        if not (mean < TEXT and 0.0 <= sd < TEXT):
            self.check([mean, sd])
        return self.in_range(mean + sd * self.stream.draw())


@final
class Lognormal(Varying):
    def value(self, part: Part) -> float:
        mean, sd = self.args[0].value(part), self.args[1].value(part)
        if not (0.0 < mean < TEXT and 0.0 <= sd < TEXT):
            self.check([mean, sd])
        variance = math.log1p((sd / mean) * (sd / mean))
        exponent = math.sqrt(variance) * self.stream.draw() - variance / 2
        return self.in_range(mean * math.exp(exponent))


@final
class Triangular(Varying):
    def value(self, part: Part) -> float:
        low, mode = self.args[0].value(part), self.args[1].value(part)
        high = self.args[2].value(part)
        if not low <= mode <= high < TEXT:
            self.check([low, mode, high])
        return self.in_range(_in_triangle(self.stream.draw(), low, mode, high))


def triangular(generator: Generator, size: i64, low: float, mode: float, high: float) -> vec[float]:
    """A block of draws, in half the time that NumPy's own method takes."""
    block = vec[float](generator.random(size))
    for index in range(size):
        block[index] = _in_triangle(block[index], low, mode, high)
    return block


def _in_triangle(share: float, low: float, mode: float, high: float) -> float:
    """The point with that share of the area to its left. A branch would be guessed wrong."""
    width = high - low
    left = float(i64(share * width <= mode - low))
    right = 1 - left
    area = left * share * (mode - low) + right * (1 - share) * (high - mode)
    return left * low + right * high + (left - right) * math.sqrt(area * width)


@final
class Discrete(Varying):
    """DISC with constant chances: the stream draws which value is evaluated."""

    def value(self, part: Part) -> float:
        return self.args[2 * int(self.stream.draw())].value(part)


@final
class VaryingDiscrete(Varying):
    def value(self, part: Part) -> float:
        values = [arg.value(part) for arg in self.args]
        self.check(values)
        left = self.stream.draw() * sum(values[1::2])
        chosen = 0.0
        for index in range(0, len(values), 2):
            if left >= 0.0 and values[index + 1] > 0.0:
                chosen = values[index]
                left -= values[index + 1]
        return chosen
