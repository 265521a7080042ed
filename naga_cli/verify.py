"""`naga verify`: theory beside the simulation."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import RenderableType

from naga_cli.options import Shared, shared_flags
from naga_cli.render import table
from naga_cli.study import perform
from naga_cli.terminal import text
from studies.verification import VerifyResult, verify
from studies.wording import number, plus_minus, theory_figure


@shared_flags("seed", "out", "report", "json", "junit", "workers", "scheduler")
def command(*, shared: Shared) -> None:
    """Check the engine against queueing theory. Exits 1 on a mismatch.

    Example: naga verify --report verify.html
    """
    perform(verify, view, shared)


def view(result: VerifyResult) -> Iterator[RenderableType]:
    yield text(result.answer, "bold green" if result.passed else "bold red")
    rows = table(["", ">Theory", ">Simulated", ">Tolerance", ""])
    for group, checks in groupby(result.checks, key=lambda check: check.group):
        rows.add_row(text(group, "bold"))
        for check in checks:
            rows.add_row(
                f"  {check.name}",
                theory_figure(check.theory, check.kind),
                plus_minus(check.estimate),
                text(number(check.tolerance, 2), "dim"),
                text("✓", "green") if check.passed else text("✗", "bold red"),
            )
    yield from ("", rows, "")
    yield from (text(note, "dim") for note in result.notes)
