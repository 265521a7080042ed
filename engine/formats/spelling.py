"""Numbers and expressions as they are written in countries with a decimal comma, or a point."""

import re
from unicodedata import normalize

from engine.formats.markup import scalar
from engine.model.distributions import DISTRIBUTIONS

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

    `mark`, the decimal mark of the file ("" if it is not known), decides what `1.200` means.
    Since a decimal point is our own habit, it proves nothing about `1,200`.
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


def expression(text: str) -> str:
    """An expression in our spelling: `tria(0,7; 1; 1,3)` is `TRIA(0.7, 1, 1.3)`."""
    text = text.strip()
    if ";" in text:
        text = re.sub(rf"{_QUOTED}|;", lambda found: found[1] or ",", with_points(text))
    return _CALL.sub(_upper_if_random, text)


def _upper_if_random(call: re.Match[str]) -> str:
    return call[0].upper() if call[0].upper() in DISTRIBUTIONS else call[0]


def with_points(text: str) -> str:
    """An expression with each lone comma between digits read as a decimal mark."""
    return _DECIMAL_COMMA.sub(lambda found: found[1] or f"{found[2]}.{found[3]}", text)
