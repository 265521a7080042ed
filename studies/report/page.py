"""What a page is made of, and its rendering. All text in it is plain; escaping happens here."""

import html
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, ClassVar, NamedTuple

lazy from jinja2 import Environment, PackageLoader, StrictUndefined

from studies.states import STATES

Json = dict[str, Any]

MAX_ROWS = 1000


class Part:
    """Anything in a section. `template` draws it."""

    template: ClassVar[str]


@dataclass(frozen=True)
class Chart(Part):
    """A Plotly figure as plain data, which spares its slow import and validation."""

    traces: list[Json]
    layout: Json
    template = "chart.html"

    @property
    def figure(self) -> Any:
        return _for_plotly({"data": self.traces, "layout": self.layout})


@dataclass(frozen=True)
class Table(Part):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    summary: str = ""  # if given, the table is folded away behind these words
    text_columns: int = 1  # those after them hold figures
    marked: frozenset[int] = frozenset()  # rows to stress
    template = "table.html"


class Tile(NamedTuple):
    label: str
    value: str
    margin: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    caption: str
    parts: Sequence[Part] = ()
    half: bool = False  # shares its row with a neighbour
    panels: bool = False  # its parts stand side by side
    footnotes: Sequence[str] = ()


@dataclass(frozen=True)
class Body:
    """What differs between the pages of the studies."""

    tiles: Sequence[Tile] = ()
    sections: Sequence[Section] = ()


def render(answer: str, **context: Any) -> str:
    environment = Environment(
        loader=PackageLoader("studies.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    plotly = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    page = environment.get_template("page.html")
    pieces = re.split(r"([\d,.+-]{1,30} ± [\d,.]{1,30})", answer)  # no line may break an estimate
    constants = {"states": STATES, "max_rows": MAX_ROWS, "plotly": plotly}
    return page.render(answer=answer, pieces=pieces, **constants, **context)


def _for_plotly(value: Any) -> Any:
    """Plotly reads markup in every string, and JSON has no NaN."""
    match value:
        case str():
            return html.escape(value, quote=False).replace("\n", "<br>")
        case float():
            return float(f"{value:.8g}") if math.isfinite(value) else None
        case dict():
            return {key: _for_plotly(item) for key, item in value.items()}
        case list() | tuple():
            return [_for_plotly(item) for item in value]
    return value
