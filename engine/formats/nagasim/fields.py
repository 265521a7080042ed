"""The kinds of field that the format's tables are made of."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from engine.formats.nagasim.reading import Entry, Field, Layout, Unreadable, mismatch, unsupported
from engine.model.fields import SECONDS
from engine.problems import did_you_mean

Scale = Callable[[Entry], float]  # the factor from a field's unit to ours

METRES = {"base": 1, "millimeters": 0.001, "centimeters": 0.01, "meters": 1, "kilometers": 1000}
SHORT_LENGTHS = {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1000}
SHORT_TIMES = dict(
    zip(("ms", "s", "min", "h", "day", "week", "month", "year"), SECONDS.values(), strict=True)
)
METRES_PER_SECOND = {
    f"{length}/{time}": metres / seconds
    for length, metres in SHORT_LENGTHS.items()
    for time, seconds in SHORT_TIMES.items()
}
BUILT_IN_NAMES = ("TNOW", "now", "HORIZON")
# Quoted text, or a name that is neither an attribute nor a function.
WORD = re.compile(r""""[^"]*"|'[^']*'|(?<![\w.])[^\W\d]\w*\b(?!\s*[(.])""")
FOREIGN = re.compile(
    r"(?<![\w.])(?:(?:TS|LEVEL|FLOW|FLOWSUM|CONV|FRACTION|AUX|DELAY|POWER)(?=\s*\()"
    r"|self(?=\.)|entity\.agent\b)"
)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300


def as_number(value: Any) -> float:
    if not is_number(value):
        raise mismatch(value, "a number")
    return float(value)


def as_list(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise mismatch(value, "a list")
    return value


def as_mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise mismatch(value, "a record")
    return value


def as_text(value: Any) -> str:
    if not isinstance(value, str):
        raise mismatch(value, "text")
    return value


def as_expression(value: Any, entry: Entry, context: tuple[str, ...] = ()) -> float | str:
    """A number or an expression, with the values of its submodel's parameters written in."""
    if is_number(value) or isinstance(value, bool):
        return float(value)
    if not isinstance(value, str):
        raise mismatch(value, "a number or an expression")
    if FOREIGN.search(value) and (found := FOREIGN.search(WORD.sub("0", value))):
        raise unsupported(f"'{found[0]}' in an expression")
    parameters = entry.written.parameters

    def inline(word: re.Match[str]) -> str:
        name = word[0]
        hidden = name in BUILT_IN_NAMES or name in context
        return name if hidden or name not in parameters else f"({parameters[name]!r})"

    return WORD.sub(inline, value) if parameters else value


def scaled(source: float | str, factor: float) -> float | str:
    if math.isclose(factor, 1):
        return source
    return f"{factor!r} * ({source})" if isinstance(source, str) else source * factor


def time_in(unit: str) -> Scale:
    def scale(entry: Entry) -> float:
        base = SECONDS[entry.reading.time_unit]
        return SECONDS.get(str(entry.raw(unit)).lower(), base) / base

    return scale


def rate_per(unit: str) -> Scale:
    time = time_in(unit)
    return lambda entry: 1 / time(entry)


def length_in(unit: str) -> Scale:
    return lambda entry: METRES.get(str(entry.raw(unit)).lower(), 1)


def speed_in(unit: str) -> Scale:
    def scale(entry: Entry) -> float:
        base = SECONDS[entry.reading.time_unit]
        written = str(entry.raw(unit)).lower()
        return METRES_PER_SECOND[written] * base if written in METRES_PER_SECOND else 1

    return scale


def converted(default: Any, convert: Callable[[Any], Any]) -> Field:
    return Field(default, lambda value, entry, key: convert(value))


def verbatim(default: Any = None) -> Field:
    """Passed on as it is, for the typed model to check."""
    return converted(default, lambda value: value)


def text(default: str = "") -> Field:
    return converted(default, as_text)


def part_type(default: str = "") -> Field:
    return converted(default, lambda value: as_text(value).upper())


def flag(default: bool = False) -> Field:
    def check(value: Any) -> bool:
        if not isinstance(value, bool):
            raise mismatch(value, "true or false")
        return value

    return converted(default, check)


def whole(default: int = 0) -> Field:
    def check(value: Any) -> int:
        if not is_number(value) or value != int(value):
            raise mismatch(value, "a whole number")
        return int(value)

    return converted(default, check)


def number(default: float | None = 0.0, scale: Scale = lambda entry: 1) -> Field:
    return Field(default, lambda value, entry, key: as_number(value) * scale(entry))


def formula(
    default: str = "", scale: Scale = lambda entry: 1, context: tuple[str, ...] = ()
) -> Field:
    def read(value: Any, entry: Entry, key: str) -> float | str | None:
        if value == 0 and not default:
            return None  # the number 0 switches an optional feature off
        return scaled(as_expression(value, entry, context), scale(entry))

    return Field(default, read)


def choice(
    options: Mapping[str, Any] | Iterable[str],
    default: str | None = None,  # None: the first option
    refused: Iterable[str] = (),
    code: str = "E_VALUE",
) -> Field:
    """One of some words, in any letter case; a mapping gives our value for each."""
    ours = options if isinstance(options, Mapping) else {word: word for word in options}
    folded = {word.lower(): value for word, value in ours.items()}
    foreign = {word.lower() for word in refused}

    def read(value: Any, entry: Entry, key: str) -> Any:
        word = as_text(value).lower()
        if word in foreign:
            raise unsupported(f"The {key} '{value}'")
        if word not in folded:
            hint = did_you_mean(value, ours) or f"Use one of: {', '.join(ours)}."
            raise Unreadable(f"There is no {key} '{value}'.", hint, code)
        return folded[word]

    return Field(default or next(iter(ours)), read)


def time_unit(default: str = "base") -> Field:
    return choice(["base", *SECONDS], default).aside


def speed_unit(default: str = "base") -> Field:
    return choice(["base", *METRES_PER_SECOND], default).aside


def refused(default: Any = None) -> Field:
    """A feature that we lack. Saved files spell defaults out, so only other values are refused."""

    def read(value: Any, entry: Entry, key: str) -> None:
        if value != default and (value or default):
            raise unsupported(f"'{key}'")

    return Field(default, read, None, settable=False)


def ignored(*names: str) -> dict[str, Field]:
    """Fields that have no bearing on the results."""
    return dict.fromkeys(names, Field(None, lambda *_: None, None, settable=False))


def record(layout: Layout) -> Field:
    def read(value: Any, entry: Entry, key: str) -> Any:
        return entry.child(layout, value, key).ours if value != {} else None

    return Field(None, read, layout=layout)


def records(layout: Layout) -> Field:
    def read(value: Any, entry: Entry, key: str) -> list[Any]:
        ours = entry.layout.fields[key].ours or key
        return [
            entry.child(layout, item, f"{key}{label}", f"{ours}{label}").ours
            for label, item in labelled(as_list(value), "")
        ]

    return Field([], read, layout=layout)


def read_later(layout: Layout | None = None) -> Field:
    """A list whose records are read one by one, as submodels are expanded."""
    return Field([], lambda value, entry, key: as_list(value), None, layout=layout)


def mapping() -> Field:
    return converted({}, as_mapping)


def labelled(items: Any, where: str) -> list[tuple[str, Any]]:
    """The items of the list at `where`, each with its path; none if it is no list."""
    if not isinstance(items, list):
        return []
    return [(f"{where}.{label}", item) for label, item in zip(labels(items), items, strict=True)]


def labels(items: list[Any]) -> list[str]:
    """What paths call the items of a list: a name, `a->b` or the index. Repeats add `#1`, ..."""
    found, seen = [], dict[str, int]()
    for index, item in enumerate(items):
        data = item if isinstance(item, dict) else {}
        ends = [data[end] for end in ("source", "target", "from", "to") if end in data]
        label = f"{ends[0]}->{ends[1]}" if len(ends) == 2 else str(data.get("name", index))
        repeats = seen[label] = seen.get(label, -1) + 1
        found.append(f"{label}#{repeats}" if repeats else label)
    return found


LENGTH_UNIT = choice(METRES).aside
NAMED = {"name": text().needed, **ignored("description")}
