"""Our own format: the typed model itself, in whatever letter case it was typed."""

from collections.abc import Mapping
from typing import Any

from engine.formats.base import Format, Translation
from engine.formats.shapes import Shape, defaults_of, shape_at, shapes_of
from engine.formats.spelling import expression, number
from engine.formats.units import unit_named
from engine.model.blocks import Link
from engine.model.paths import Data, Route, fold
from engine.model.schema import Model

_CONSTANTS = [shapes_of(Model)[section].entries for section in ("parameters", "variables")]


class NativeFormat(Format):
    def defaults(self, data: Data, route: Route, record: Data) -> Mapping[str, Any]:
        shape = shape_at(data, route)
        if kind := shape.record(record):
            return defaults_of(kind)
        return {day: [] for day in shape.keys.choices} if shape.keys else {}

    def opened(self, data: Data, route: Route, value: Any) -> Any:
        kind = None if isinstance(value, dict | list) else shape_at(data, route).record(value)
        if kind and value is None:
            return {}
        return {"to": value} if kind and issubclass(kind, Link) else value

    def tidy(self, data: Data, route: Route, value: Any) -> Any:
        if type(value) in (int, float):  # as most factors are
            return value
        if not route:
            value = {key: item for key, item in value.items() if key != "$schema"}
        return _tidy(shape_at(data, route), value)

    def translate(self, data: Data) -> Translation:
        return Translation(data)

    def scenarios(self, data: Data) -> dict[str, dict[str, Any]]:
        written = data.get("scenarios")
        if not isinstance(written, dict):
            return {}
        return {name: values for name, values in written.items() if isinstance(values, dict)}

    def buffer_paths(self, data: Data) -> list[str]:
        blocks = data.get("blocks")
        return [
            f"blocks.{block.get('name')}.capacity"
            for block in (blocks if isinstance(blocks, list) else [])
            if isinstance(block, dict) and block.get("type") == "BUFFER"
        ]


def _tidy(shape: Shape, value: Any) -> Any:
    """Respell what has one plain meaning, and leave the rest for validation to refuse."""
    if isinstance(value, dict):
        return _tidy_fields(shape, value)
    if isinstance(value, list):
        return [_tidy(shape.items, item) for item in value] if shape.items else value
    if isinstance(value, str):
        return _tidy_text(shape, value)
    if value is None and type(None) not in shape.kinds:  # a heading with nothing under it
        return [] if shape.items else {} if shape.entries or shape.records else None
    if isinstance(value, bool) and shape.kinds & {int, str} and not shape.is_expression:
        return value if float in shape.kinds else str(value).lower()  # true is no count
    return value


def _tidy_fields(shape: Shape, fields: Data) -> Data:
    record = shape.record(fields)
    if record:
        known: Mapping[str, Any] = shapes_of(record)
    elif shape.records:  # a block of no known type
        known = dict.fromkeys(["name", "type"])
    else:
        known = shape.keys.choices if shape.keys else {}
    tidied: Data = {}
    for key, value in fields.items():
        if key not in known and fold(key) in known.keys() - fields.keys() - tidied.keys():
            key = fold(key)
        tidied[key] = _tidy(shape.at_key(record, key), value)
    return tidied


def _tidy_text(shape: Shape, text: str) -> Any:
    if (choice := shape.choices.get(fold(text))) is not None:
        return choice
    if "minutes" in shape.choices:
        return unit_named(text) or text
    # A table's key "20" may have to match text, but a parameter "20" is a number.
    is_literal = str in shape.kinds and not shape.is_expression and shape not in _CONSTANTS
    may_be_number = shape.kinds & {int, float} and ("," in text or not is_literal)
    if may_be_number and (value := number(text)) is not None:
        return value
    return expression(text) if shape.is_expression else text.strip()
