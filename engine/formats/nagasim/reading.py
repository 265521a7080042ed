"""Reads a record of the file against a table of its fields."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from engine.model.paths import Data
from engine.problems import Problem, did_you_mean


class Unreadable(Exception):
    """Raised by a field's reader, which does not know where in the file it is."""

    def __init__(self, message: str, hint: str = "", code: str = "E_VALUE") -> None:
        super().__init__(message, hint, code)
        self.message, self.hint, self.code = message, hint, code


def unsupported(feature: str) -> Unreadable:
    hint = "It would change the results, so it is not left out silently."
    return Unreadable(f"{feature} is not supported.", hint, "E_UNSUPPORTED")


@dataclass
class Reading:
    """What one translation has found so far."""

    time_unit: str = "minutes"
    problems: list[Problem] = field(default_factory=list)
    origins: dict[str, str] = field(default_factory=dict)

    def report(self, where: str, fault: Unreadable) -> None:
        self.problems.append(Problem(fault.code, where, fault.message, fault.hint))


@dataclass(frozen=True)
class Written:
    """A record of the file, or a submodel instance's copy of one."""

    data: Any
    where: str
    parameters: Mapping[str, Any] = field(default_factory=dict)  # what its expressions may read
    arguments: Collection[str] = ()  # the fields that an `$arg` filled


@dataclass(frozen=True)
class Field:
    default: Any
    read: Callable[[Any, Entry, str], Any]  # checks a value, and gives ours or None
    ours: str | None = ""  # our name: "" if it is the same, None if we have no such field
    required: bool = False
    layout: Layout | None = None  # of the record, or the records, that it holds
    settable: bool = True  # paths reach it even where it is not written

    def to(self, ours: str | None) -> Self:
        return replace(self, ours=ours)

    @property
    def needed(self) -> Self:
        return replace(self, required=True)

    @property
    def aside(self) -> Self:
        """The field is checked, but only other fields or the layout's `finish` use it."""
        return self.to(None)


@dataclass(frozen=True)
class Layout:
    """A kind of record: its fields, and the rules that involve several of them."""

    fields: Mapping[str, Field]
    finish: Callable[[Entry], None] | None = None


class Entry:
    """One record, read. `values` has its fields under the file's names, `ours` under ours."""

    def __init__(
        self,
        reading: Reading,
        layout: Layout,
        written: Written,
        target: str | None = None,  # the record's path in our model
        parent: Entry | None = None,
    ) -> None:
        self.reading, self.layout, self.written = reading, layout, written
        self.target, self.parent = target, parent
        self.data: Data = written.data if isinstance(written.data, dict) else {}
        self.values: Data = {}
        self.ours: Data = {}
        if target:
            reading.origins.setdefault(target, written.where)
        if not isinstance(written.data, dict):
            reading.report(written.where, mismatch(written.data, "a record of fields"))
            return
        for key in self.data:
            if key not in layout.fields:
                hint = did_you_mean(str(key), layout.fields) or "Remove it."
                self.report(key, Unreadable(f"There is no field '{key}'.", hint, "E_UNKNOWN_FIELD"))
        for key, spec in layout.fields.items():
            if key in self.data or spec.default or spec.required:
                self._read(key, spec)
            elif spec.ours:
                self.trace(spec.ours, key)
        if layout.finish:
            layout.finish(self)

    def raw(self, key: str) -> Any:
        """A field as written, or its default."""
        value = self.data.get(key)
        return self.layout.fields[key].default if value is None else value

    def where(self, key: str) -> str:
        return f"{self.written.where}.{key}".lstrip(".")

    def report(self, key: str, fault: Unreadable) -> None:
        if fault.code == "E_TYPE" and key in self.written.arguments:
            fault.code = "E_SUBMODEL_ARG_TYPE"
        self.reading.report(self.where(key), fault)

    def drop(self, keys: Iterable[str], reason: str) -> None:
        """Leave out, with a warning, those of the fields that are set though they do nothing."""
        for key in keys:
            spec = self.layout.fields[key]
            if self.ours.pop(spec.ours or key, spec.default) not in (spec.default, None):
                message = f"'{key}' has no effect {reason}."
                self.report(key, Unreadable(message, "Remove it.", "W_NO_EFFECT"))

    def trace(self, ours: str, key: str) -> None:
        """Note that later findings about our field belong to `key` in the file."""
        if self.target is not None:
            self.reading.origins[f"{self.target}.{ours}".lstrip(".")] = self.where(key)

    def child(self, layout: Layout, value: Any, key: str, ours: str | None = None) -> Entry:
        written = Written(value, self.where(key), self.written.parameters)
        target = None if self.target is None else f"{self.target}.{ours or key}".lstrip(".")
        return Entry(self.reading, layout, written, target, self)

    def _read(self, key: str, spec: Field) -> None:
        value = self.data.get(key)
        if spec.ours or (value is not None and spec.ours is not None):
            self.trace(spec.ours or key, key)
        if value is None or (value == "" and (spec.default or spec.required)):
            if spec.required:
                self.report(key, Unreadable(f"'{key}' is required.", "Add it.", "E_MISSING_FIELD"))
            value = spec.default
        if not value and value == spec.default:
            return  # an empty default means in our model what it means here
        try:
            value = spec.read(value, self, key)
        except Unreadable as fault:
            self.report(key, fault)
            return
        if value is not None:
            self.values[key] = value
            if spec.ours is not None:
                self.ours[spec.ours or key] = value


def mismatch(value: Any, expected: str) -> Unreadable:
    return Unreadable(f"Expected {expected}, not {value!r:.60}.", f"Write {expected}.", "E_TYPE")
