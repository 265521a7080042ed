"""From data to a checked model, with every problem on the way in plain words."""

from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from engine.formats.native import NativeFormat
from engine.limits import MAX_BLOCKS
from engine.model.paths import Data, Route, Tree
from engine.model.schema import Model
from engine.problems import Problem


def validate(data: Data) -> tuple[Model | None, list[Problem]]:
    """The model, if its fields are sound, and its problems. These name paths in our format."""
    blocks = data.get("blocks")
    if isinstance(blocks, list) and len(blocks) > MAX_BLOCKS:
        message = f"There are {len(blocks):,} blocks; the limit is {MAX_BLOCKS:,}."
        return None, [Problem("E_LIMIT", "blocks", message)]
    try:
        model = Model.model_validate(data)
    except ValidationError as error:
        return None, list(_field_problems(data, error).values())
    return model, []


def _field_problems(data: Data, error: ValidationError) -> dict[Route, Problem]:
    tree = Tree(data, NativeFormat())
    problems: dict[Route, Problem] = {}
    for details in error.errors(include_url=False):
        route = _route(data, details)
        if route not in problems:
            code, message, hint = _explain(data, route, details)
            problems[route] = Problem(code, tree.path(route), message, hint)
    return problems


def _route(data: Data, details: ErrorDetails) -> Route:
    """Pydantic's location, less the names that it gives to the members of a union."""
    route: Route = ()
    node: Any = data
    for key in details["loc"]:
        in_list = isinstance(node, list) and isinstance(key, int) and key < len(node)
        if in_list or (isinstance(node, dict) and key in node):
            route, node = (*route, key), node[key]
    if details["type"] == "missing" and isinstance(node, dict):
        return (*route, details["loc"][-1])
    return (*route, "type") if details["type"].startswith("union_tag") else route


def _explain(data: Data, route: Route, details: ErrorDetails) -> tuple[str, str, str]:
    return "E_VALUE", details["msg"], ""
