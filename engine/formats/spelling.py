"""Numbers and expressions as they are written in countries with a decimal comma, or a point."""

import re
from unicodedata import normalize

from engine.formats.markup import scalar
from engine.model.distributions import DISTRIBUTIONS
from engine.model.expressions import ExpressionError, parse

_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,200 is 1.2 or 1200
_WITH_MARK = {
    mark: re.compile(
        rf"[-+]?(\d*|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?", re.ASCII
    )
    for mark, other in (".,", ",.")
}
_QUOTED = r"""("[^"]*"|'[^']*')"""
_CALL = re.compile(rf"{_QUOTED}|\b\w+(?= ?\()")
_DECIMAL_COMMA = re.compile(rf"{_QUOTED}|(?<![\w.])(?<!\d,)(\d+),(\d+)(?![\d.]|,\d)")


def number(text: str, mark: str = ".") -> float | None:
    """The number in a text, if there is just one way to read it.

    `mark`, the decimal mark of the file ("" if it is not known), decides what `1.200` means
    only if it is the mark in the text: a separator of thousands is never assumed.
    """
    text = " ".join(normalize("NFKC", text).replace("−", "-").split())
    marks = ".,"
    if _EITHER_WAY.fullmatch(text):
        marks = mark if mark and mark in text else ""
    for candidate in marks:
        if _WITH_MARK[candidate].fullmatch(text):
            digits = re.sub(rf"[^-+\deE{candidate}]", "", text).replace(",", ".")
            value = scalar(re.sub(r"^([-+]?)0+(?=\d)", r"\1", digits))
            return value if isinstance(value, int | float) else None
    return None


def is_ambiguous(text: str) -> bool:
    return bool(_EITHER_WAY.fullmatch(text))


def decimal_mark(text: str) -> str:
    """The decimal mark that a number shows beyond doubt, or ""."""
    marks = [mark for mark in ".," if mark in text and _WITH_MARK[mark].fullmatch(text)]
    return marks[0] if marks and not is_ambiguous(text) and number(text) is not None else ""


def expression(text: str, mark: str = ".") -> str:
    """An expression in our spelling: `tria(0,7; 1; 1,3)` is `TRIA(0.7, 1, 1.3)`.

    Without semicolons, a comma is a decimal mark only if the text makes no sense otherwise.
    Even then `1,200` may be 1200, unless the comma is the file's `mark`.
    """
    text = _CALL.sub(_upper_if_random, text.strip())
    pointed = _with_points(text)
    if ";" in text:
        return re.sub(rf"{_QUOTED}|;", lambda found: found[1] or ",", pointed)
    if pointed == text or (mark != "," and any(map(is_ambiguous, re.findall(r"\b\d+,\d+", text)))):
        return text
    return pointed if not _parses(text) and _parses(pointed) else text


def has_two_readings(text: str) -> bool:
    """Whether an expression makes sense with decimal commas too, as `max(1,5, 2)` does."""
    return _with_points(text) != text and _parses(text) and _parses(_with_points(text))


def _parses(text: str) -> bool:
    try:
        parse(text)
    except ExpressionError:
        return False
    return True


def _upper_if_random(call: re.Match[str]) -> str:
    return call[0].upper() if call[0].upper() in DISTRIBUTIONS else call[0]


def _with_points(text: str) -> str:
    """An expression with each lone comma between digits read as a decimal mark."""
    return _DECIMAL_COMMA.sub(lambda found: found[1] or f"{found[2]}.{found[3]}", text)
