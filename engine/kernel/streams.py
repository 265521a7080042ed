"""Random numbers: one NumPy generator for each seed, replication and name."""

import struct
from collections.abc import Callable
from hashlib import blake2b
from typing import Any, Final, final

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64
from numpy.random import SFC64, Generator, SeedSequence

from engine.kernel.expressions.node import LARGEST, Expr
from engine.kernel.part import Part
from engine.problems import Problem, RunError

# A call of NumPy costs as much as some 300 draws.
_SMALLEST_BLOCK: Final = 32
_LARGEST_BLOCK: Final = 1024

_PLACEHOLDER: Final = SeedSequence(0)
_STATE: Final = struct.Struct("<4Q")


@final
class Seeds:
    """The seed and replication in force, and the streams that follow them."""

    def __init__(self) -> None:
        self.prefix = "0/0/"
        self.streams: list[Stream] = []

    def start(self, seed: int, replication: int) -> None:
        self.prefix = f"{seed}/{replication}/"
        for stream in self.streams:
            stream.rewind()


@final
class Stream(Expr):
    """Draws of one distribution, made in blocks. It is seeded when a replication first uses it."""

    def __init__(
        self,
        seeds: Seeds,
        name: str,
        sample: Callable[..., Any],
        parameters: list[float],
        scale: float = 1.0,
        lowest: float = -LARGEST,
    ) -> None:
        self.block = vec[float]()
        self.position: i64 = 0
        self.end: i64 = 0
        self.seeds = seeds
        self.name = name
        self.sample = sample
        self.parameters = parameters
        self.scale = scale
        self.lowest = lowest
        self.drawn: i64 = 0  # in this replication, used or not
        self.expected: i64 = 0  # as many as the last replication used
        self.overflowed = False  # the block ends early, at a draw that is out of range
        self.seeded = False
        self.kept: Generator | None = None
        seeds.streams.append(self)

    def draw(self) -> float:
        if self.position == self.end:
            self._refill()
        position = self.position
        self.position = position + 1
        return self.block[position]

    def value(self, part: Part) -> float:
        return self.draw()

    def draw_with(self, parameters: list[float]) -> float:
        """One draw with parameters of its own, for a stream that makes no blocks."""
        value = float(self.sample(self._generator(), 1, *parameters)[0])
        if not -LARGEST <= value <= LARGEST:
            raise self._overflow()
        return value

    def rewind(self) -> None:
        self.expected = self.drawn - (self.end - self.position)
        self.drawn = self.position = self.end = 0
        self.seeded = self.overflowed = False

    def _refill(self) -> None:
        if self.overflowed:
            raise self._overflow()
        wanted = self.expected - self.drawn + self.expected // 16 if self.expected else 0
        if wanted <= 0:
            wanted = 3 * (self.drawn - self.expected)
        size = min(wanted + _SMALLEST_BLOCK, _LARGEST_BLOCK)
        draws = self.sample(self._generator(), size, *self.parameters)
        block = vec[float](np.asarray(draws, float))
        scale, lowest = self.scale, self.lowest
        end: i64 = 0
        while end < len(block):
            value = block[end] * scale
            if not -LARGEST <= value <= LARGEST:
                self.overflowed = True
                break
            block[end] = value if value > lowest else lowest
            end += 1
        if end == 0:
            raise self._overflow()
        self.block = block
        self.position = 0
        self.end = end
        self.drawn += end

    def _generator(self) -> Generator:
        if self.kept is None:
            self.kept = Generator(SFC64(_PLACEHOLDER))
        if not self.seeded:
            self.seeded = True
            # A hash is as well mixed as a SeedSequence's output, and ten times as quick.
            key = (self.seeds.prefix + self.name).encode(errors="surrogatepass")
            self.kept.bit_generator.state = {
                "bit_generator": "SFC64",
                "state": {"state": _STATE.unpack(blake2b(key, digest_size=32).digest())},
                "has_uint32": 0,
                "uinteger": 0,
            }
        return self.kept

    def _overflow(self) -> RunError:
        hint = "Check the distribution's parameters."
        return RunError(Problem("E_EXPRESSION", self.name, "A random draw is too large.", hint))
