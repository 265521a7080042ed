"""A study's progress on standard error: a bar on a terminal, a few plain lines off one."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

lazy from rich import progress as bars

from naga_cli.terminal import console, write
from studies.settings import Progress

Listener = Callable[[Progress], None]


@contextmanager
def progress() -> Iterator[Listener]:
    if not (sys.stderr.isatty() and console(stderr=True).is_interactive):
        yield _lines()
        return
    columns = (
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        "replications",
        bars.TimeRemainingColumn(),
    )
    # No thread refreshes the bar, as workers are forked only from a process with one thread.
    with bars.Progress(
        *columns, console=console(stderr=True), auto_refresh=False, transient=True
    ) as bar:
        task = bar.add_task("", total=None, visible=False)
        due = monotonic() + 0.2

        def draw(now: Progress) -> None:
            nonlocal due
            if monotonic() >= due:
                bar.update(task, completed=now.done, total=now.total, visible=True, refresh=True)
                due = monotonic() + 0.1

        yield draw


def _lines() -> Listener:
    """Each wait is twice the last, up to five minutes, so that a quick study prints nothing."""
    began, due = monotonic(), 2.0

    def note(now: Progress) -> None:
        nonlocal due
        if (elapsed := monotonic() - began) >= due:
            resumed = f" ({now.resumed:,} from a checkpoint)" if now.resumed else ""
            line = f"{now.done:,} of {now.total:,} replications{resumed} after {elapsed:.0f} s\n"
            write(line, stderr=True)
            due = elapsed + min(elapsed, 300)

    return note
