"""The pieces that commands draw with: headings, tables and state bars."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from naga_cli.terminal import console, printable, text
from studies.states import STATES, State

NO_STEADY_STATE = text("no steady state", "yellow")
_NARROWEST_TEXT = 8  # cells, for a table's column of text


class _WholeTable(Table):
    """Runs past a narrow terminal, where Rich would drop its text and cut digits off figures."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        least = 2 * (len(self.columns) - 1)  # between the columns
        for column in self.columns:
            widest = max(cell_len(printable(cell)) for cell in (column.header, *column.cells))
            least += widest if column.no_wrap else min(widest, _NARROWEST_TEXT)
        wide_enough = options.update_width(max(options.max_width, least))
        return super().__rich_console__(console, wide_enough)


def heading(title: str, detail: str = "") -> Text:
    return Text.assemble(text(title, "bold"), text(f"  {detail}" if detail else "", "dim"))


def table(headers: Sequence[str], rows: Iterable[Sequence[RenderableType]] = ()) -> Table:
    """A table without rules. A header that starts with `>` aligns its column to the right."""
    grid = _WholeTable(
        box=None, pad_edge=False, header_style="dim", show_header=any(h.strip(">") for h in headers)
    )
    for header in headers:
        figures = header.startswith(">")
        grid.add_column(
            header.removeprefix(">"),
            justify="right" if figures else "left",
            no_wrap=figures,
            overflow="fold",
        )
    for row in rows:
        grid.add_row(*row)
    return grid


def state_bar(shares: Mapping[State, float], width: int) -> Text:
    """Rounds the edges between states, not their lengths, so that all bars are equally long."""
    edges = accumulate((share if share > 0 else 0 for share in shares.values()), initial=0.0)
    cells = [round(edge * width / 100) for edge in edges]
    return Text.assemble(
        *(
            _cells(state, end - start)
            for state, (start, end) in zip(shares, pairwise(cells), strict=True)
        )
    )


def state_legend(states: Iterable[State] = STATES) -> Text:
    return Text("  ").join(
        Text.assemble(_cells(state, 1), text(f" {state.name}", "dim")) for state in states
    )


def _cells(state: State, count: int) -> Text:
    # The dark colours fill their cells, as thin strokes of them vanish on a dark terminal.
    colour = f"white on {state.colour}" if state.name in ("down", "off-shift") else state.colour
    return text(state.glyph * count, f"not dim {colour}")


def width() -> int:
    return console().width
