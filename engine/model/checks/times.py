"""Times that are negative, or that never let the clock move."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.model.checks.review import Review
from engine.model.distributions import DISTRIBUTIONS
from engine.model.expressions.analysis import expected
from engine.model.expressions.terms import Call, Term, walk

_TRIALS = 2000
_LIKELY = 0.01


class Signs(NamedTuple):
    """The shares of draws that are below and above 0."""

    negative: float
    positive: float


def check_time(review: Review, where: str, written: Term, term: Term, gap: bool) -> None:
    """`term` is `written`, folded. A `gap` parts events that recur without end."""
    if isinstance(term, float) and term > 0:
        return
    if gap and _is_never_positive(term):
        message = "The time is never above 0, so this would recur without end at one instant."
        review.report("E_ZERO_TIME", where, message, "Give a positive time.")
    elif isinstance(term, float) and term < 0:
        code = "E_NEGATIVE_TIME" if _is_plain(written) else "W_NEGATIVE_TIME"
        review.report(code, where, f"The time is {term:g}.", "Give 0 or more.")
    elif may_be_negative(term) and (signs := _signs(term)) and signs.negative >= _LIKELY:
        review.report(
            "W_NEGATIVE_TIME",
            where,
            f"About {signs.negative:.0%} of these times are negative and count as 0, which raises "
            "their mean.",
            "LOGN(mean, sd) and GAMMA(mean, cv) are never negative.",
        )


def _is_plain(written: Term) -> bool:
    """Whether it is just a number or a name, perhaps with a sign."""
    return not isinstance(written, Call) or (written.function == "-" and len(written.args) == 1)


def _is_never_positive(term: Term) -> bool:
    mean = expected(term)
    signs = _signs(term) if mean is not None and mean <= 0 else None
    return signs is not None and not signs.positive


def may_be_negative(term: Term) -> bool:
    return any(
        inner.function in ("-", "NORM", "JOHNSONSU")
        if isinstance(inner, Call)
        else isinstance(inner, float) and inner < 0
        for inner in walk(term)
    )


@lru_cache(maxsize=4096)
def _signs(term: Term) -> Signs | None:
    """From a fixed sample; None if the term depends on the run."""
    if isinstance(term, float):
        return Signs(term < 0, term > 0)
    with np.errstate(all="ignore"):
        draws = _sample(term, np.random.default_rng(0))
    return None if draws is None else Signs(float(np.mean(draws < 0)), float(np.mean(draws > 0)))


def _sample(term: Term, rng: "np.random.Generator") -> "np.ndarray | None":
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
