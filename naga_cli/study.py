"""The one way in which a command carries out a study and finishes it."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

import typer
from rich.console import RenderableType

from engine.kernel import is_compiled
from engine.problems import Problem
from naga_cli.options import Shared, overrides
from naga_cli.progress import progress
from naga_cli.render import heading, table
from naga_cli.terminal import print_json, show, show_problems, text
from studies.requirements import Verdict
from studies.results import Interrupted, Result, Unfinished
from studies.window import Window
from studies.wording import count, number, plus_minus

MAX_VERDICTS = 20
_SLOW = Problem(
    "W_INTERPRETED",
    "",
    "The kernel is not compiled, so simulating is many times slower.",
    "Install a C compiler, then install naga again.",
)


def perform[SomeResult: Result](
    study: Callable[..., SomeResult],
    view: Callable[[SomeResult], Iterable[RenderableType]],
    shared: Shared,
) -> NoReturn:
    """Call `study` with the shared settings, print what `view` makes of its result, and exit."""
    slow = [] if is_compiled() else [_SLOW]
    show_problems(slow)
    try:
        with progress() as listener:
            result = study(**_settings(shared), progress=listener)
    except (Interrupted, Unfinished) as stop:
        result = stop.result  # type: ignore[assignment]
    if shared.get("json"):
        print_json(result.to_json(), [*slow, *result.problems])
    else:
        show(*view(result), *_verdicts(result.verdicts))
    show_problems(result.problems)
    raise typer.Exit(result.exit_status)


def study_heading(title: str, replications: int, window: Window, unit: str) -> RenderableType:
    length = f"of {number(window.run_length, 6)} {unit}" if window.run_length else "until empty"
    warmup = f"warm-up {number(window.warmup, 6)}" if window.warmup else "no warm-up"
    return heading(title, f"{count(replications, 'replication')} {length}, {warmup}")


def _settings(shared: Shared) -> dict[str, Any]:
    settings = {name: value for name, value in shared.items() if name != "json"}
    if settings.pop("no_crn", False):
        settings["crn"] = False
    if "set" in settings:
        settings["set"] = overrides(settings["set"])
    return settings


def _verdicts(verdicts: list[Verdict]) -> Iterable[RenderableType]:
    if not verdicts:
        return
    rows = table(["Verdict", "Requirement", "For", ">Estimate", ">Runs"])
    for verdict in sorted(verdicts, key=lambda verdict: verdict.passed)[:MAX_VERDICTS]:
        rows.add_row(
            text(verdict.outcome, "bold green" if verdict.passed else "bold red"),
            verdict.requirement,
            verdict.point,
            plus_minus(verdict.estimate),
            f"{verdict.estimate.n:,}",
        )
    yield from ("", rows)
    yield text("A verdict's interval is wider than 95%, as close calls are looked at again.", "dim")
    if len(verdicts) > MAX_VERDICTS:
        passed = sum(verdict.passed for verdict in verdicts)
        yield f"{passed:,} of {count(len(verdicts), 'check')} passed; --junit lists them all."
