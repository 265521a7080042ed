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
# In a large model a block leaves the cache before its turn. One stretch is fetched back at once.
_STRETCH: Final = 64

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
        self.ready: i64 = 0  # the draws before this one are scaled
        self.seeds = seeds
        self.name = name
        self.sample = sample
        self.parameters = parameters
        self.scale = scale
        self.lowest = lowest
        self.drawn: i64 = 0  # in this replication, used or not
        self.expected: i64 = 0  # as many as the last replication used
        self.seeded = False
        self.kept: Generator | None = None
        seeds.streams.append(self)

    def draw(self) -> float:
        if self.position == self.ready:
            self._prepare()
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
        self.expected = self.drawn - (len(self.block) - self.position)
        self.block = vec[float]()
        self.drawn = self.position = self.ready = 0
        self.seeded = False

    def _prepare(self) -> None:
        """Scale the next draws, up to any that is out of range."""
        if self.position == len(self.block):
            self._refill()
        block, scale, lowest = self.block, self.scale, self.lowest
        ready, end = self.position, min(self.position + _STRETCH, len(self.block))
        while ready < end and abs(block[ready] * scale) <= LARGEST:
            block[ready] = max(block[ready] * scale, lowest)
            ready += 1
        if ready == self.position:
            raise self._overflow()
        self.ready = ready

    def _refill(self) -> None:
        wanted = self.expected - self.drawn + self.expected // 16 if self.expected else 0
        if wanted <= 0:
            wanted = 3 * (self.drawn - self.expected)
        size = min(wanted + _SMALLEST_BLOCK, _LARGEST_BLOCK)
        draws = self.sample(self._generator(), size, *self.parameters)
        self.block = vec[float](np.asarray(draws, float))
        self.position = self.ready = 0
        self.drawn += len(self.block)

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
