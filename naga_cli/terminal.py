"""Writing to standard output and error. Text is always shown as text, never obeyed."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.text import Text

from engine.problems import Problem

PIPE_WIDTH = 100
# Stands for the spaces around ± until lines are broken. Rich breaks even at a no-break space.
_GLUE = "\N{BRAILLE PATTERN BLANK}"
_CONTROLS = [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_VISIBLE = {code: ascii(chr(code))[1:-1] for code in _CONTROLS}
_ASCII = str.maketrans(
    dict(zip("█▓▒░■·•×–—−─━│…●○◆★✓✗▲▼◀▶≈’‘“”", "##=.#.*x-----|~*o**+x^v<>~''\"\"", strict=True))
    | {"±": "+/-", "→": "->", "←": "<-", "≤": "<=", "≥": ">=", "²": "^2"}
)


def printable(value: object) -> str:
    """`value` with control characters spelled out, in signs that standard output can encode."""
    visible = str(value).translate(_VISIBLE)
    return visible if "utf" in (sys.stdout.encoding or "utf").lower() else visible.translate(_ASCII)


def text(value: object, style: str = "") -> Text:
    return Text.assemble((_glued(value), style))  # the style must not spread to what is added


def _glued(value: object) -> str:
    return printable(str(value).replace(" ± ", f"{_GLUE}±{_GLUE}"))


class _Console(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        return Text(_glued(text), options.get("style") or "")


def console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    sized = stream.isatty() or "COLUMNS" in os.environ
    return _Console(file=stream, width=None if sized else PIPE_WIDTH)


def show(*renderables: RenderableType, stderr: bool = False) -> None:
    """Print each on lines of its own. Strings are never read as markup."""
    screen = console(stderr=stderr)
    with screen.capture() as capture:
        for renderable in renderables:
            screen.print(Segments(_segments(screen, renderable)), crop=False)
    write(capture.get(), stderr=stderr)


def _segments(screen: Console, renderable: RenderableType) -> Iterator[Segment]:
    # Off a terminal a sentence stays on one line, so that a log can be searched for it.
    unbroken = isinstance(renderable, str | Text) and not screen.is_terminal
    options = screen.options.update(no_wrap=True, overflow="ignore") if unbroken else None
    for line in Segment.split_lines(screen.render(renderable, options)):
        while line and not line[-1].text.strip():
            line.pop()
        for piece in line:
            content = piece.text.rstrip() if piece is line[-1] else piece.text
            yield Segment(printable(content).replace(_GLUE, " "), piece.style)
        yield Segment.line()


def show_problems(problems: Iterable[Problem]) -> None:
    lines = []
    for problem in problems:
        colour = "red" if problem.severity == "error" else "yellow"
        place = text(f" {problem.where}" if problem.where else "", "bold")
        kind = Text.assemble((problem.severity, f"bold {colour}"), (f" {problem.code}", colour))
        lines.append(kind + place + text(f": {problem.message}"))
        if problem.hint:
            lines.append(text(f"  {problem.hint}", "dim"))
    show(*lines, stderr=True)


def print_json(data: Mapping[str, Any], problems: Iterable[Problem] = ()) -> None:
    """The one object of `--json`."""
    listed = [{**vars(problem), "severity": problem.severity} for problem in problems]
    write(json.dumps({**data, "problems": listed}, allow_nan=False) + "\n")


def write(content: str, *, stderr: bool = False) -> None:
    """Print as it is. A reader that has gone, such as `head`, changes nothing else that we do."""
    stream = sys.stderr if stderr else sys.stdout
    try:
        stream.write(content)
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or the exit would fail too
        if not (stderr or isinstance(error, BrokenPipeError)):
            raise
