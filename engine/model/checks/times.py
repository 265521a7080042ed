"""Times that are negative, or that never let the clock move."""

from engine.model.checks.review import Review
from engine.model.expressions.analysis import expected
from engine.model.expressions.terms import Call, Term, walk
lazy from engine.model.checks.signs import signs_of

_LIKELY = 0.01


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
    elif may_be_negative(term) and (signs := signs_of(term)) and signs.negative >= _LIKELY:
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
    signs = signs_of(term) if mean is not None and mean <= 0 else None
    return signs is not None and not signs.positive


def may_be_negative(term: Term) -> bool:
    return any(
        inner.function in ("-", "NORM", "JOHNSONSU")
        if isinstance(inner, Call)
        else isinstance(inner, float) and inner < 0
        for inner in walk(term)
    )
