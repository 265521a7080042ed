"""From data to a checked model, with as many of its problems as can be found at once."""

from copy import deepcopy
from typing import Any

from pydantic import ValidationError

from engine.formats.faults import Fault, faults_in
from engine.formats.native import NativeFormat
from engine.formats.shapes import shape_at
from engine.limits import MAX_BLOCKS
from engine.model.checks import check
from engine.model.paths import Data, Route, Tree, value_at
from engine.model.schema import Model
from engine.problems import Problem

_REPAIR_ROUNDS = 3  # a mended type can show a mistyped field, and that a wrong value


def validate(data: Data, *, traps: bool) -> tuple[Model | None, list[Problem]]:
    """The model, if its fields are sound, and its problems. These name paths in our format."""
    blocks = data.get("blocks")
    if isinstance(blocks, list) and len(blocks) > MAX_BLOCKS:
        message = f"There are {len(blocks):,} blocks; the limit is {MAX_BLOCKS:,}."
        return None, [Problem("E_LIMIT", "blocks", message)]
    try:
        model = Model.model_validate(data)
    except ValidationError as error:
        faults = faults_in(data, error)
    else:
        return model, check(model, traps=traps)
    tree = Tree(data, NativeFormat())
    problems = [Problem(it.code, tree.path(at), it.message, it.hint) for at, it in faults.items()]
    return None, problems + _further_errors(data, faults)


def _further_errors(data: Data, faults: dict[Route, Fault]) -> list[Problem]:
    """The errors that checks find in a patched copy, but for those that the patches may cause."""
    data = deepcopy(data)
    patched: dict[Route, Fault] = {}
    for _ in range(_REPAIR_ROUNDS):
        for route, fault in faults.items():
            if not _correct(data, route, fault):
                if not _patch(data, route, fault):
                    return []
                patched[route] = fault
        try:
            problems = check(Model.model_validate(data), traps=False)
        except ValidationError as error:
            faults = faults_in(data, error)
        else:
            return _beyond_doubt(problems, Tree(data, NativeFormat()), patched)
    return []


def _beyond_doubt(
    problems: list[Problem], tree: Tree, patched: dict[Route, Fault]
) -> list[Problem]:
    doubtful = {*patched, *(route[:2] for route in patched)}
    # What was dropped may have been a link, and then nothing is known about whole blocks.
    lost = any(fault.code in ("E_BLOCK_TYPE", "E_UNKNOWN_FIELD") for fault in patched.values())
    errors = [(it, tree.nearest(it.where)) for it in problems if it.severity == "error"]
    return [
        problem
        for problem, route in errors
        if route not in doubtful and not (lost and route[2:] in ((), ("next",)))
    ]


def _correct(data: Data, route: Route, fault: Fault) -> bool:
    """Put the name that was meant in place of a mistyped one."""
    parent, key = value_at(data, route[:-1]), route[-1]
    if fault.meant and fault.code == "E_UNKNOWN_FIELD":
        parent[fault.meant] = parent.pop(key)
    elif fault.meant:
        parent[key] = fault.meant
    return fault.meant is not None


def _patch(data: Data, route: Route, fault: Fault) -> bool:
    """Put something harmless in place of a faulty field, if that is possible."""
    parent, key = value_at(data, route[:-1]), route[-1]
    shape = shape_at(data, route)
    if fault.code == "E_BLOCK_TYPE":
        name: Any = parent.get("name")
        parent.clear()
        parent.update(name=name, type="DELAY", duration=1)
    elif fault.code == "E_UNKNOWN_FIELD" and len(route) > 1:
        del parent[key]
    elif shape.choices:
        parent[key] = next(iter(shape.choices.values()))
    elif shape.kinds & {bool, int, float}:
        parent[key] = False if bool in shape.kinds else 1
    else:
        return False  # a name, a link or a section is lost, and errors would follow from that
    return True
