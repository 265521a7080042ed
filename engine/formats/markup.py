"""YAML and JSON text as plain data, with the position of every key and item."""

import json
import re
from typing import Any

from engine.limits import MAX_NESTING
from engine.model.paths import Route, fold
from engine.problems import InputError, Problem
lazy from engine.formats.yaml_events import parse_yaml

Positions = dict[Route, tuple[int, int]]  # line and column, by the route with its keys folded

TOO_DEEP = f"The nesting is over {MAX_NESTING} deep."

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|(0|[1-9][0-9]*)(\.[0-9]*)?)([eE][-+]?[0-9]+)?")


def scalar(text: str) -> Any:
    """What unquoted text means: nothing, a truth value, a number, or itself."""
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    return _WORDS.get(text.lower(), text)


def folded(route: Route) -> Route:
    return tuple(fold(key) if isinstance(key, str) else key for key in route)


def parse_json(text: str, source: str) -> Any:
    def record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            parse_yaml(text, source)  # which can tell where
            raise InputError(Problem("E_DUPLICATE_KEY", source, "A key is given twice."))
        return found

    try:
        return json.loads(text, object_pairs_hook=record, strict=False)
    except json.JSONDecodeError as error:
        where = f"{source}:{error.lineno}:{error.colno}"
        hint = "JSON has double quotes and decimal points, and no comments or trailing commas."
        problem = Problem("E_SYNTAX", where, f"This is not valid JSON: {error.msg}.", hint)
    except RecursionError, ValueError:
        problem = Problem("E_LIMIT", source, "The nesting is too deep, or a number too long.")
    raise InputError(problem)


def json_positions(text: str) -> Positions:
    """JSON is YAML, but for a few escapes; a file with those goes without positions."""
    try:
        return parse_yaml(text.expandtabs(1), "")[1]
    except InputError:
        return {}
