"""`naga examples`: list the bundled models, or copy one out."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from naga_cli.options import JsonFlag
from naga_cli.render import table
from naga_cli.terminal import print_json, show, text
from studies.catalogue import copy_example, list_examples


def command(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The example to copy.")] = None,
    to: Annotated[Path, typer.Argument(metavar="TO", help="A folder or a file name.")] = Path(),
    json: JsonFlag = False,
) -> None:
    """List the bundled models, or copy one out to edit. No file is overwritten.

    Example: naga examples robot_line my_line.yaml
    """
    if name is None:
        _list(json)
    elif json:
        print_json({"file": str(copy_example(name, to))})
    else:
        show(f"Wrote {copy_example(name, to)}")


def _list(json: bool) -> None:
    examples = list_examples()
    if json:
        print_json({"examples": list(map(asdict, examples))})
        return
    grid = table(["", ""], ([text(it.name, "bold"), it.description] for it in examples))
    grid.columns[0].no_wrap = True
    show(grid, "", text("Run one with `naga run NAME`; copy it with `naga examples NAME`.", "dim"))
