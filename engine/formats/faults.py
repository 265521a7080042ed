"""Pydantic's errors in plain words, each at its route in the data."""

from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from engine.formats.shapes import Shape, shape_at, shapes_of
from engine.formats.spelling import is_ambiguous
from engine.model.blocks import Link
from engine.model.paths import Data, Route, fold, value_at
from engine.problems import nearest_name

_MAX_FAULTS = 2000  # nobody reads more
_BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}
_KINDS = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "date": "a date such as 2030-01-31",
    "datetime": "a date and time such as 2030-01-31T06:00",
}
# What other tools call our fields, where spelling alone would suggest none or a wrong one.
_ALSO_CALLED = {
    "run_length": ("time_limit", "horizon", "until", "duration"),
    "station_capacity": ("buffercapacity", "buffer_capacity"),
    "duration": ("time", "cycle_time", "service_time", "process_time"),
    "machines": ("servers",),
    "part_type": ("e_type", "entity_type", "batched_entity_type"),
    "size": ("batch_size", "number_to_match"),
    "copies": ("number_of_duplicates",),
    "set": ("assignments",),
    "value": ("expr", "expression"),
    "chance": ("p", "prob", "probability"),
    "when": ("condition", "if"),
    "to": ("target", "next"),
    "rank_by": ("ranking_expr",),
}
_ELSEWHERE = {
    "failures": "List failures at the top of the model, each with the `resources` that it stops.",
    "links": "A block flows into the next one listed, or into the one that its `next` names.",
    "time_unit": "`time_unit` stands at the top of the model, and holds for every time in it.",
}


@dataclass(frozen=True)
class Fault:
    code: str
    message: str
    hint: str
    meant: str | None = None  # the name that a mistyped key or word is nearest to


def faults_in(data: Data, error: ValidationError) -> dict[Route, Fault]:
    errors: dict[Route, ErrorDetails] = {}
    for details in error.errors(include_url=False)[:_MAX_FAULTS]:
        errors.setdefault(_route(data, details), details)
    # Where one member of a union fails deep inside, the others' complaints are noise.
    above = {route[:length] for route in errors for length in range(len(route))}
    faults = {route: _fault(data, route, it) for route, it in errors.items() if route not in above}
    for route, fault in list(faults.items()):
        if fault.code == "E_UNKNOWN_FIELD" and fault.meant:
            faults.pop((*route[:-1], fault.meant), None)  # one typo is not also a missing field
    return faults


def _route(data: Data, details: ErrorDetails) -> Route:
    """Pydantic's location, less the names that it gives to the members of a union."""
    route: Route = ()
    node: Any = data
    for key in details["loc"]:
        in_list = isinstance(node, list) and isinstance(key, int) and key < len(node)
        if in_list or (isinstance(node, dict) and key in node):
            route, node = (*route, key), node[key]
    if isinstance(node, dict) and details["type"] == "missing":
        return (*route, details["loc"][-1])
    return (*route, "type") if details["type"].startswith("union_tag") else route


def _fault(data: Data, route: Route, details: ErrorDetails) -> Fault:
    key, parent = route[-1], value_at(data, route[:-1])
    around = shape_at(data, route[:-1])
    if details["type"] == "extra_forbidden":
        return _unknown_field(str(key), parent, around)
    if details["type"].startswith("union_tag"):
        types = [tag.upper() for tag in around.records]
        return _wrong_word("E_BLOCK_TYPE", "A block's `type`", parent.get("type"), types)
    if details["loc"][-1] == "[key]" and around.keys:
        return _wrong_word("E_UNKNOWN_FIELD", "A key here", key, [*around.keys.choices])
    shape = around.child(parent, key)
    if isinstance(parent, dict) and key not in parent:
        return Fault("E_MISSING_FIELD", f"`{key}` is missing.", f"It is {_wanted(shape)}.")
    return _wrong_value(key, parent[key], shape, details)


def _unknown_field(key: str, record: Data, shape: Shape) -> Fault:
    kind = shape.record(record)
    free = [name for name in (shapes_of(kind) if kind else ()) if name not in record]
    owner = f"A {record['type']} block has" if len(shape.records) > 1 else "There is"
    meant = next((it for it in free if fold(key) in _ALSO_CALLED.get(it, ())), None)
    meant = meant or nearest_name(key, free)
    if meant:
        hint = f"Did you mean '{meant}'?"
    elif fold(key) in _ELSEWHERE:
        hint = _ELSEWHERE[fold(key)]
    elif key.isdigit() and record[key] is None:
        hint = "Between { }, a comma ends a value. Write decimals with a point."
    else:
        hint = f"Fields that may be added here: {', '.join(free) or 'none'}."
    return Fault("E_UNKNOWN_FIELD", f"{owner} no field '{key}'.", hint, meant)


def _wrong_word(code: str, subject: str, word: Any, choices: list[str]) -> Fault:
    meant = nearest_name(str(word), choices)
    hint = f"Did you mean '{meant}'?" if meant else f"Choose from {', '.join(choices)}."
    return Fault(code, f"{subject} cannot be {_shown(word)}.", hint, meant)


def _wrong_value(key: str | int, value: Any, shape: Shape, details: ErrorDetails) -> Fault:
    subject = f"`{key}`" if isinstance(key, str) else f"Item {key + 1}"
    code = "E_WORKER_WHEN_BLOCKED" if key == "worker_when_blocked" else "E_VALUE"
    if shape.choices and not shape.kinds:
        return _wrong_word(code, subject, value, [*map(str, shape.choices.values())])
    context = details.get("ctx", {})
    bounds = [f"{words} {context[name]:,.0f}" for name, words in _BOUNDS.items() if name in context]
    if bounds:
        wanted = bounds[0]
    elif details["type"] == "string_pattern_mismatch":
        wanted = "a time of day such as 06:30"
    elif details["type"] in ("missing", "too_long"):
        is_shift = shape.items and str in shape.items.kinds
        wanted = "[from, to, value]" if is_shift else "[duration, value]"
    elif details["type"].endswith("too_short"):
        return Fault(code, f"{subject} cannot be empty.", "Fill it in.")
    else:
        wanted = _wanted(shape)
    return Fault(code, f"{subject} must be {wanted}, not {_shown(value)}.", _remedy(value, shape))


def _remedy(value: Any, shape: Shape) -> str:
    if isinstance(value, str) and is_ambiguous(value):
        return "Write a number with a decimal point, and without a separator of thousands."
    if isinstance(value, str) and shape.kinds & {int, float} and not shape.is_expression:
        return "Write a plain number: this field takes no unit, parameter or expression."
    if shape.items and not isinstance(value, list):
        return "Write the items between [ ], or each on a line that starts with '- '."
    if shape.entries and not isinstance(value, dict):
        return "Write each as 'name: value', without a '-' in front."
    return "Correct the value."


def _wanted(shape: Shape) -> str:
    if shape.is_expression:
        return "a number or an expression"
    kinds = {kind.__name__ for kind in shape.kinds}
    options = [words for name, words in _KINDS.items() if name in kinds]
    options += [f"'{choice}'" for choice in shape.choices.values()]
    options += ["a block's name"] if Link in shape.records.values() else []
    options += ["a list"] if shape.items else []
    options += ["a set of fields"] if shape.records or shape.entries else []
    return " or ".join(options)


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a set of fields" if isinstance(value, dict) else f"a list of {len(value)}"
    text = "empty" if value is None else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
