"""Writing to standard output and error. Text is always shown as text, never obeyed."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.text import Text

from engine.problems import Problem

PIPE_WIDTH = 100
_CONTROLS = [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_VISIBLE = {code: ascii(chr(code))[1:-1] for code in _CONTROLS}
_ASCII = str.maketrans(
    dict(zip("█▓▒░■·•×–—−─━│…●○◆★✓✗▲▼◀▶≈’‘“”", "##=.#.*x-----|~*o**+x^v<>~''\"\"", strict=True))
    | {"±": "+/-", "→": "->", "←": "<-", "≤": "<=", "≥": ">=", "²": "^2"}
)


def plain(value: object) -> str:
    """`value` with control characters spelled out, in signs that standard output can encode."""
    visible = str(value).translate(_VISIBLE)
    return visible if "utf" in (sys.stdout.encoding or "utf").lower() else visible.translate(_ASCII)


def text(value: object, style: str = "") -> Text:
    return Text(plain(value), style)


class _Console(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        return Text(plain(text), options.get("style") or "")


def console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    sized = stream.isatty() or "COLUMNS" in os.environ
    return _Console(file=stream, width=None if sized else PIPE_WIDTH)


def show(*renderables: RenderableType, stderr: bool = False) -> None:
    """Print each on lines of its own. Strings are never read as markup."""
    screen = console(stderr=stderr)
    segments: list[Segment] = []
    for renderable in renderables:
        for line in screen.render_lines(renderable, pad=False) or [[]]:
            while line and not line[-1].text.strip():
                line.pop()
            segments += (Segment(plain(piece.text), piece.style) for piece in line)
            segments.append(Segment.line())
    with screen.capture() as capture:
        screen.print(Segments(segments), crop=False)
    write(capture.get(), stderr=stderr)


def show_problems(problems: Iterable[Problem], *, stderr: bool = True) -> None:
    for problem in problems:
        colour = "red" if problem.severity == "error" else "yellow"
        line = Text.assemble(
            (problem.severity, f"bold {colour}"),
            (f" {problem.code}", colour),
            text(f" {problem.where}" if problem.where else "", "bold"),
            text(f": {problem.message}"),
        )
        hint = [text(f"  {problem.hint}", "dim")] if problem.hint else []
        screen = console(stderr=stderr)
        with screen.capture() as capture:  # unbroken lines, so that logs can be searched
            screen.print(line, *hint, sep="\n", soft_wrap=True)
        write(capture.get(), stderr=stderr)


def print_json(data: Mapping[str, Any], problems: Iterable[Problem] | None = None) -> None:
    """The one object of `--json`. Give `problems` unless `data` has them already."""
    if problems is not None:
        data = {**data, "problems": [{**vars(p), "severity": p.severity} for p in problems]}
    write(json.dumps(data, allow_nan=False) + "\n")


def write(content: str, *, stderr: bool = False) -> None:
    """Print as it is. A reader that has gone, such as `head`, changes nothing else that we do."""
    stream = sys.stderr if stderr else sys.stdout
    try:
        stream.write(content)
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
