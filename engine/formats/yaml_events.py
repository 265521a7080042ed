"""Puts data together from the events of libyaml's parser.

That gives YAML 1.2 values (`no` and `08:00` are text), refuses repeated keys, and can stop at a
limit before the rest is parsed.
"""

from dataclasses import dataclass
from typing import Any

import yaml

from engine.formats.markup import TOO_DEEP, Positions, scalar
from engine.limits import MAX_NESTING, MAX_VALUES
from engine.model.paths import Key, Route, fold
from engine.problems import InputError, Problem

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NO_KEY = sentinel("_NO_KEY")


def parse_yaml(text: str, source: str) -> tuple[Any, Positions]:
    builder = _Builder(source)
    try:
        for event in yaml.parse(text, Loader=_LOADER):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        if "nesting" in str(error.problem):  # libyaml looks ahead, and meets its own limit first
            raise InputError(Problem("E_LIMIT", source, TOO_DEEP)) from None
        message = f"This is not valid YAML: {error.problem}."
        hint = "Check the indentation (no tabs), and put quotes around text with : # * [ or {."
        where = _place(source, error.problem_mark)
        raise InputError(Problem("E_SYNTAX", where, message, hint)) from None
    except yaml.YAMLError, UnicodeError:
        raise InputError(Problem("E_SYNTAX", source, "The text has a control character.")) from None
    return builder.documents[0] if builder.documents else None, builder.positions


def _place(source: str, mark: Any) -> str:
    return f"{source}:{mark.line + 1}:{mark.column + 1}"


@dataclass
class _Open:
    """A list or a record whose end has not come yet."""

    value: Any
    route: Route
    start: yaml.CollectionStartEvent
    key: Any = _NO_KEY


class _Builder:
    def __init__(self, source: str) -> None:
        self.source = source
        self.documents: list[Any] = []
        self.positions: Positions = {}
        self.anchors: dict[str | None, Any] = {}
        self.stack: list[_Open] = []
        self.count = 0

    def take(self, event: yaml.Event) -> None:
        if isinstance(event, yaml.CollectionEndEvent):
            closed = self.stack.pop()
            self._put(self._merged(closed), closed.start.anchor)
        elif isinstance(event, yaml.NodeEvent):
            self._spend(1, event)
            top = self.stack[-1] if self.stack else None
            if top and isinstance(top.value, dict) and top.key is _NO_KEY:
                self._take_key(top, event)
            else:
                self._take_value(top, event)

    def _take_key(self, top: _Open, event: yaml.NodeEvent) -> None:
        if not isinstance(event, yaml.ScalarEvent):
            raise self._error("E_SYNTAX", event, "A key must be plain text.")
        if event.value in top.value:
            raise self._error("E_DUPLICATE_KEY", event, f"'{event.value}' is given twice.")
        top.key = event.value
        self._mark(top, fold(event.value), event)

    def _take_value(self, top: _Open | None, event: yaml.NodeEvent) -> None:
        route: Route = ()
        if top is None:
            if any(document is not None for document in self.documents):
                raise self._error("E_SYNTAX", event, "A second document starts here.")
            self.documents.clear()
        elif isinstance(top.value, list):
            route = self._mark(top, len(top.value), event)
        else:
            route = (*top.route, fold(top.key))

        if isinstance(event, yaml.ScalarEvent):
            self._put(self._scalar(top, event), event.anchor)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self.stack) >= MAX_NESTING:
                raise self._error("E_LIMIT", event, TOO_DEEP)
            empty: Any = {} if isinstance(event, yaml.MappingStartEvent) else []
            self.stack.append(_Open(empty, route, event))
        elif event.anchor in self.anchors:
            self._put(self.anchors[event.anchor], None)
        else:
            raise self._error("E_SYNTAX", event, f"No anchor '{event.anchor}' ends before here.")

    def _scalar(self, top: _Open | None, event: yaml.ScalarEvent) -> Any:
        text = event.value
        if event.style or event.tag == "tag:yaml.org,2002:str":
            return text
        if top and top.start.flow_style and text.count("(") > text.count(")"):
            message = f"'{text}' is cut short: between {{ }} or [ ], a comma ends a value."
            hint = 'Put the expression in quotes, as in "ERLANG(8, 4)".'
            raise self._error("E_SYNTAX", event, message, hint)
        return scalar(text)

    def _put(self, value: Any, anchor: str | None) -> None:
        self.anchors[anchor] = value
        if not self.stack:
            self.documents.append(value)
        elif isinstance((top := self.stack[-1]).value, list):
            top.value.append(value)
        else:
            top.value[top.key] = value
            top.key = _NO_KEY

    def _merged(self, closed: _Open) -> Any:
        """A record with the fields that its `<<` key brings."""
        record = closed.value
        if not isinstance(record, dict) or "<<" not in record:
            return record
        bases = record.pop("<<")
        for base in bases if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise self._error("E_SYNTAX", closed.start, "`<<` must lead to a set of fields.")
            self._spend(1 + len(base), closed.start)
            record.update({key: value for key, value in base.items() if key not in record})
        return record

    def _mark(self, top: _Open, key: Key, event: Any) -> Route:
        route = (*top.route, key)
        self.positions[route] = (event.start_mark.line + 1, event.start_mark.column + 1)
        return route

    def _spend(self, values: int, event: yaml.Event) -> None:
        self.count += values
        if self.count > MAX_VALUES:
            raise self._error("E_LIMIT", event, f"There are over {MAX_VALUES:,} keys and values.")

    def _error(self, code: str, event: yaml.Event, message: str, hint: str = "") -> InputError:
        return InputError(Problem(code, _place(self.source, event.start_mark), message, hint))
