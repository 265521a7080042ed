"""Finds every expression in a model, from the `Formula` marks on the fields."""

from collections.abc import Iterator
from functools import cache
from typing import Any, get_args

from engine.model.fields import Formula, Named, Record

Found = tuple[str, float | str, Formula]


def formulas(record: Record, prefix: str = "") -> Iterator[Found]:
    """The path, source and kind of each expression that is written within a record."""
    written = record.model_fields_set
    for field, formula in _fields(type(record)):
        if field in written:
            yield from _within(getattr(record, field), prefix + field, formula)


def _within(value: object, where: str, formula: Formula | None) -> Iterator[Found]:
    if isinstance(value, float | str):
        if formula:
            yield where, value, formula
    elif isinstance(value, Record):
        yield from formulas(value, where + ".")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            label = item.name if isinstance(item, Named) else index
            yield from _within(item, f"{where}.{label}", formula)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _within(item, f"{where}.{key}", formula)


@cache
def _fields(kind: type[Record]) -> list[tuple[str, Formula | None]]:
    """The fields that hold expressions, and with None those that hold further records."""
    fields = []
    for name, info in kind.model_fields.items():
        marks = [*info.metadata, *_unwrapped(info.annotation)]
        formula = next((mark for mark in marks if isinstance(mark, Formula)), None)
        if formula or any(isinstance(mark, type) and issubclass(mark, Record) for mark in marks):
            fields.append((name, formula))
    return fields


def _unwrapped(annotation: Any) -> list[Any]:
    return [annotation, *(inner for arg in get_args(annotation) for inner in _unwrapped(arg))]
