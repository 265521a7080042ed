"""What paths can reach in a file beyond what is written: every field of every record."""

from collections.abc import Mapping
from typing import Any

from engine.formats.nagasim.blocks import BLOCK, PARAMS
from engine.formats.nagasim.durations import DISTRIBUTIONS
from engine.formats.nagasim.fields import labelled, labels
from engine.formats.nagasim.reading import Field, Layout
from engine.formats.nagasim.sections import DEFINITION, FILE
from engine.model.paths import Addressing, Data, Route

_DISTRIBUTIONS = {name.lower(): distribution for name, distribution in DISTRIBUTIONS.items()}


class NagasimAddressing(Addressing):
    def defaults(self, data: Data, route: Route, record: Data) -> Mapping[str, Any]:
        if route[-1:] == ("dist_params",):
            return _parameters(_at(data, route[:-1]))
        if route[-2:] == ("params", "arguments"):
            return _arguments(data, _at(data, route[:-1]))
        layout = _layout(data, route)
        if layout is None:
            return {}
        found = {key: spec.default for key, spec in layout.fields.items() if spec.settable}
        if "dist_params" in found and _parameters(record).keys() != {"value"}:
            found["dist_params"] = {}  # the default's `value` belongs to Constant
        return found

    def labels(self, route: Route, items: list[Any]) -> list[str]:
        return labels(items)

    def opened(self, data: Data, route: Route, value: Any) -> Any:
        if value is not None or not route:
            return value
        layout = _layout(data, route[:-1])
        spec = layout.fields.get(str(route[-1])) if layout else None
        if spec is None or not (spec.layout or isinstance(spec.default, dict)):
            return None
        return {} if spec.default is None else spec.default


def _at(data: Data, route: Route) -> Data:
    """The record written at a route, or an empty one."""
    node: Any = data
    try:
        for key in route:
            node = node[key]
    except LookupError, TypeError:
        return {}
    return node if isinstance(node, dict) else {}


def _layout(data: Data, route: Route) -> Layout | None:
    layout: Layout | None = FILE
    start = 0
    if route[:1] == ("submodels",) and len(route) > 1:
        layout, start = DEFINITION, 2
    for depth, key in enumerate(route[start:], start):
        if layout is None or isinstance(key, int):
            continue
        if layout is BLOCK and key == "params":
            layout = PARAMS.get(str(_at(data, route[:depth]).get("type")).upper())
        elif key == "blocks":
            layout = BLOCK
        else:
            spec: Field | None = layout.fields.get(key)
            layout = spec.layout if spec else None
    return layout


def _parameters(duration: Data) -> Mapping[str, Any]:
    distribution = _DISTRIBUTIONS.get(str(duration.get("distribution") or "Constant").lower())
    return distribution.defaults if distribution else {}


def _arguments(data: Data, call: Data) -> Data:
    definition = _at(data, ("submodels", str(call.get("definition"))))
    parameters = (item for _, item in labelled(definition.get("parameters"), ""))
    return {str(p.get("name")): p.get("default") for p in parameters if isinstance(p, dict)}
