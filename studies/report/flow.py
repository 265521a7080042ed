"""The drawing of a model's flow: a shape for each block, and the links between them."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine.model.blocks import Block, Buffer, Create, Dispose, Queueing
from engine.model.flow import ANY_STEP, Flow
from engine.model.schema import Model
from studies.report.charts import short
from studies.report.layers import arrange
from studies.report.page import Part
from studies.report.ribbon import Ribbon, Spot
from studies.states import state_shares
from studies.wording import count, number

MAX_BLOCKS = 250
WIDTHS = {"station": 92, "buffer": 54, "junction": 22, "end": 68, "step": 84}
LETTERS = {"station": 13, "buffer": 12, "junction": 11, "end": 10, "step": 13}  # in a line


class Shape(NamedTuple):
    name: str
    kind: str
    spot: Spot
    width: int
    lines: list[str]
    tooltip: str
    note: str = ""
    shares: Sequence[float] = ()  # of a station's states, adding up to 1
    places: int = 0
    fill: float = 0  # the share of a buffer's places that are taken
    tag: str = ""


class Link(NamedTuple):
    path: str
    tip: Spot
    back: bool


@dataclass(frozen=True)
class Drawing(Part):
    shapes: list[Shape]
    links: list[Link]
    width: int
    height: int
    heading: str = ""
    solid: str = "parts waiting"  # what a buffer's fill stands for; without it, no legend
    template = "drawing.html"

    def names(self, kind: str) -> list[str]:
        return [shape.name for shape in self.shapes if shape.kind == kind]


def draw(model: Model, means: Mapping[str, float], bottlenecks: Sequence[str]) -> Drawing:
    """Of a model with more than `MAX_BLOCKS`, only the blocks listed around the bottleneck."""
    graph = _graph(model, next(iter(bottlenecks), None))
    kinds = {name: _kind(model.by_name.get(name)) for name in graph}
    grid = arrange(graph)
    ribbon = Ribbon(grid, {name: WIDTHS[kind] for name, kind in kinds.items()})
    tags = {name: "close behind" if i else "bottleneck" for i, name in enumerate(bottlenecks)}
    shapes = []
    for name, kind in kinds.items():
        block = model.by_name.get(name)
        label = name if block else "next step"
        tooltip = f"{name} ({block.type})" if block else "The next station of the part's sequence"
        shape = Shape(name, kind, ribbon.spot(name), WIDTHS[kind], _lines(label, kind), tooltip)
        shapes.append(_with_figures(shape, block, means)._replace(tag=tags.get(name, "")))
    links = [Link(ribbon.path(wire), ribbon.tip(wire.target), wire.back) for wire in grid.wires]
    return Drawing(shapes, links, ribbon.width, ribbon.height)


def _graph(model: Model, centre: str | None) -> dict[str, list[str]]:
    flow = Flow(model)
    names = [name for name in model.by_name if name in flow.reached] or list(model.by_name)
    middle = names.index(centre) if centre in names else 0
    start = max(0, min(middle - MAX_BLOCKS // 2, len(names) - MAX_BLOCKS))
    shown = dict.fromkeys(names[start : start + MAX_BLOCKS])
    if flow.moves[ANY_STEP] and any(ANY_STEP in flow.moves[name] for name in shown):
        shown[ANY_STEP] = None
    return {name: [target for target in flow.moves[name] if target in shown] for name in shown}


def _kind(block: Block | None) -> str:
    if block is None or block.transparent:
        return "junction"
    if isinstance(block, Queueing) and block.seizes:
        return "station"
    if isinstance(block, Buffer):
        return "buffer"
    return "end" if isinstance(block, Create | Dispose) else "step"


def _lines(name: str, kind: str) -> list[str]:
    """A name on one line or two. The tooltip has all of it."""
    letters = LETTERS[kind]
    if len(name) <= letters:
        return [name]
    lines = textwrap.wrap(name.replace("_", " "), letters) or [name]
    rest = [short(" ".join(lines[1:]), letters)] if lines[1:] else []
    return [lines[0], *rest]


def _with_figures(shape: Shape, block: Block | None, means: Mapping[str, float]) -> Shape:
    content = means.get(f"buffer/{shape.name}/Avg Content")
    places = (block.places or 0) if block else 0
    taken = f"{number(round(content, 1))} of {places:,}" if content is not None else ""
    if shape.kind == "buffer":
        fill = (content or 0) / places if places else 0
        note = taken if taken and places else count(places, "place")
        return shape._replace(places=places, fill=fill, note=note)
    if shape.kind == "station":
        shares = state_shares(means, shape.name)
        lines = (f"\n{state.name} {share:.1f}%" for state, share in shares.items() if share)
        return shape._replace(
            shares=[share / 100 for share in shares.values()],
            tooltip=shape.tooltip + "".join(lines),
            note=f"{taken} places" if taken and places else "",
        )
    return shape._replace(note=block.type.lower()) if block and shape.kind == "step" else shape
