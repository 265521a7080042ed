"""What may stand at each place in our own format, read from the typed model's annotations."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from engine.model.fields import Formula, Record
from engine.model.paths import Data, Key, Route, fold
from engine.model.schema import Model


@dataclass(eq=False)
class Shape:
    """The alternatives of one annotation, side by side."""

    records: dict[str, type[Record]] = field(default_factory=dict)  # blocks go by folded `type`
    items: Shape | None = None  # of a list
    keys: Shape | None = None  # of a mapping whose keys the user chooses
    entries: Shape | None = None
    choices: dict[str, Any] = field(default_factory=dict)  # by folded spelling
    kinds: set[Any] = field(default_factory=set)  # plain types
    is_expression: bool = False

    def record(self, value: Any) -> type[Record] | None:
        """The class that a value here is meant to be."""
        if len(self.records) == 1:
            return next(iter(self.records.values()))
        if self.records and isinstance(value, dict):
            tags = (tag for key, tag in value.items() if fold(key) == "type")
            return self.records.get(fold(str(value.get("type") or next(tags, ""))))
        return None

    def child(self, value: Any, key: Key) -> Shape:
        if isinstance(key, int):
            return self.items or Shape()
        return self.at_key(self.record(value), key)

    def at_key(self, record: type[Record] | None, key: str) -> Shape:
        return (shapes_of(record).get(key) if record else self.entries) or Shape()


def shape_at(data: Data, route: Route) -> Shape:
    shape = _MODEL
    node: Any = data
    for key in route:
        shape = shape.child(node, key)
        if isinstance(node, list) and isinstance(key, int):
            node = node[key]
        else:
            node = node.get(key) if isinstance(node, dict) else None
    return shape


@cache
def shapes_of(record: type[Record]) -> Mapping[str, Shape]:
    """A record's fields, by the names that files use."""
    return {name: _add(Shape(), it.rebuild_annotation()) for name, it in _fields(record).items()}


@cache
def defaults_of(record: type[Record]) -> Mapping[str, Any]:
    """A record's fields as if unwritten; None where there is no default."""
    defaults = {
        name: None if it.is_required() else it.get_default(call_default_factory=True)
        for name, it in _fields(record).items()
    }
    return {name: {} if isinstance(it, Record) else it for name, it in defaults.items()}


def _fields(record: type[Record]) -> dict[str, FieldInfo]:
    return {it.alias or name: it for name, it in record.model_fields.items()}


def _add(shape: Shape, annotation: Any) -> Shape:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        shape.is_expression |= any(isinstance(mark, Formula) for mark in arguments)
        _add(shape, arguments[0])
    elif origin in (Union, UnionType):
        for option in arguments:
            _add(shape, option)
    elif origin is Literal:
        shape.choices.update({fold(str(choice)): choice for choice in arguments})
    elif origin in (list, tuple):
        for item in arguments:
            shape.items = _add(shape.items or Shape(), item)
    elif origin is dict:
        shape.keys, shape.entries = _add(Shape(), arguments[0]), _add(Shape(), arguments[1])
    elif isinstance(annotation, type) and issubclass(annotation, Record):
        tag = annotation.model_fields.get("type")
        shape.records[fold(get_args(tag.annotation)[0]) if tag else ""] = annotation
    else:
        shape.kinds.add(annotation)
    return shape


_MODEL = Shape(records={"": Model})
