"""Units of time, as people write them in headings and cells."""

import re

from engine.model.expressions import ExpressionError, parse
from engine.model.fields import SECONDS

_SHORT = {
    "milliseconds": "ms msec",
    "seconds": "s sec secs sek",
    "minutes": "min mins mn",
    "hours": "h hr hrs std",
    "days": "d",
    "weeks": "wk wks",
    "months": "",
    "years": "yr yrs",
}
_UNITS = {
    word: unit for unit, short in _SHORT.items() for word in [unit, unit[:-1], *short.split()]
}
COUNTED_IN = ("", "n", "no", "pc", "pcs", "pieces", "parts", "places", "slots", "units", "count")
_BRACKETED = re.compile(r"([^(\[]*)[(\[]([^)\]]*)[)\]]")


def unit_named(text: str) -> str | None:
    """The unit in `h`, `Min.`, `[s]`, `in hours` or `s/part`."""
    word = text.strip("()[] ").casefold().removeprefix("in ")
    word = re.sub(r"(/| per ) ?(part|piece|pc|pcs|unit|job|cycle)$", "", word)
    return _UNITS.get(word.strip(". "))


def split_heading(heading: str) -> tuple[str, str]:
    """A heading's name and remark: `MTBF (h)`, `time_s` and `MTTR in minutes` have units."""
    if match := _BRACKETED.fullmatch(heading):
        return match[1].strip(), match[2].strip()
    name, _, last = re.sub(r"[_/,\s]", " ", heading).rpartition(" ")
    if name and unit_named(last):
        return heading[: len(name.removesuffix(" in").rstrip())], last
    return heading, ""


def converted(value: float | str, unit: str, to: str) -> float | str:
    """A time, or an expression for one, in another unit."""
    if unit == to:
        return value
    if isinstance(value, str):
        try:
            parse(value)
        except ExpressionError:
            return value  # so that the checks quote it as it was written
        return f"({value}) * {SECONDS[unit] / SECONDS[to]!r}"
    return float(f"{value * SECONDS[unit] / SECONDS[to]:.15g}")  # 0.7 h is 42 min, exactly
