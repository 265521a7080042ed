"""`naga rerun`: a saved study again, shown as its own command would show it."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer
from rich.console import RenderableType

from naga_cli.options import Shared, shared_flags
from naga_cli.study import perform
from naga_cli.terminal import text
from studies.repeat import rerun
from studies.results import Result


@shared_flags("out", "dataset", "report", "json", "junit", "workers", "scheduler")
def command(
    results: Annotated[
        Path, typer.Argument(metavar="FILE.parquet", help="A file that --out or --dataset wrote.")
    ],
    *,
    shared: Shared,
) -> None:
    """Repeat a saved study from the file alone, and exit with 1 if the figures differ.

    Example: naga rerun results.parquet --out again.csv
    """
    perform(partial(rerun, results), view, shared)


def view(result: Result) -> Iterator[RenderableType]:
    yield from import_module(f"naga_cli.{result.provenance.study}").view(result)
    if not (result.differs or result.interrupted):
        yield from ("", text("The figures are the same as those in the file.", "bold green"))
