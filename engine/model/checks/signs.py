"""How often an expression is negative or positive, by trying it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.model.distributions import DISTRIBUTIONS
from engine.model.expressions.terms import Call, Term

_TRIALS = 2000


class Signs(NamedTuple):
    """The shares of draws that are below and above 0."""

    negative: float
    positive: float


@lru_cache(maxsize=4096)
def signs_of(term: Term) -> Signs | None:
    """From a fixed sample; None if the term depends on the run."""
    with np.errstate(all="ignore"):
        draws = _sample(term, np.random.default_rng(0))
    return None if draws is None else Signs(float(np.mean(draws < 0)), float(np.mean(draws > 0)))


def _sample(term: Term, rng: np.random.Generator) -> np.ndarray | None:
    if not isinstance(term, Call):
        return np.full(_TRIALS, term) if isinstance(term, float) else None
    numbers = [arg for arg in term.args if isinstance(arg, float)]
    if family := DISTRIBUTIONS.get(term.function):
        if len(numbers) < len(term.args) or not family.valid(*numbers):
            return None
        draws = np.resize(family.sample(rng, _TRIALS, *numbers[family.scaled :]), _TRIALS)
        return draws * numbers[0] if family.scaled else draws
    combine = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}.get(term.function)
    if combine is None or len(term.args) != 2:
        return None
    left, right = (_sample(arg, rng) for arg in term.args)
    return None if left is None or right is None else np.asarray(combine(left, right))
