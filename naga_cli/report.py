"""`naga report`: the page of a saved study."""

from pathlib import Path
from typing import Annotated

import typer

from naga_cli.terminal import show
lazy from studies.report import write_report


def command(
    results: Annotated[
        Path, typer.Argument(metavar="RESULTS", help="A .parquet file from --out or --dataset.")
    ],
    report: Annotated[
        Path | None,
        typer.Option(
            "--report",
            "--out",
            metavar="FILE.html",
            help="The page to write; by default RESULTS with the ending .html.",
        ),
    ] = None,
) -> None:
    """Make an HTML report from saved results.

    Example: naga report results.parquet --out results.html
    """
    show(f"Wrote {write_report(results, report or results.parent / f'{results.stem}.html')}")
