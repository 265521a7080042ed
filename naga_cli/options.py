"""The argument and the flags that commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.formats.values import typed
from engine.problems import InputError, Problem

Command = Callable[..., None]
Shared = dict[str, Any]  # the shared flags that were given, by name

ModelArgument = Annotated[
    str,
    typer.Argument(
        metavar="MODEL",
        help="A YAML or JSON model, a station table, a nagasim file, or a bundled example's name.",
    ),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object instead.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Change the model first. Repeats."),
]

_RUNS, _OUTPUT, _CHECKS, _MACHINES = "Runs", "Output", "Checks", "Machines"
_Many = list[str]
# Values stay text here: studies.settings checks them, for the command and for Python alike.
_FLAGS: dict[str, tuple[Any, str | None, str, str]] = {
    "replications": (str, "N", _RUNS, "Independent runs of each variant."),
    "run_length": (str, "TIME", _RUNS, "Warm-up included; or auto, or until_empty."),
    "warmup": (str, "TIME", _RUNS, "Time left out of the statistics, or auto."),
    "precision": (str, "1%", _RUNS, "Replicate until the response is this precise."),
    "seed": (str, "N", _RUNS, "The same seed gives the same figures."),
    "set": (_Many, "PATH=VALUE", _RUNS, "Change the model first. Repeats."),
    "no_crn": (bool, None, _RUNS, "Give each variant random numbers of its own."),
    "kpi": (_Many, "PATTERN", _OUTPUT, "Show the KPIs that match. Repeats."),
    "out": (Path, "FILE", _OUTPUT, "Write the summary: .parquet, .csv or .xlsx."),
    "dataset": (Path, "FILE", _OUTPUT, "Write a row for each replication, likewise."),
    "report": (Path, "FILE.html", _OUTPUT, "Write a page that works offline."),
    "trace": (Path, "FILE", _OUTPUT, "Write the state changes of one replication."),
    "json": (bool, None, _OUTPUT, "Print one JSON object instead."),
    "require": (_Many, "'KPI>=VALUE'", _CHECKS, "Exit 1 unless the interval supports it. Repeats."),
    "junit": (Path, "FILE", _CHECKS, "Write the verdicts as JUnit XML."),
    "workers": (str, "N", _MACHINES, "Processes to use, or auto (the default)."),
    "scheduler": (str, "ADDRESS", _MACHINES, "Run on this Dask cluster."),
}
COMMON = tuple(name for name in _FLAGS if name not in ("precision", "no_crn", "trace"))


def shared_flags(*names: str) -> Callable[[Command], Command]:
    """Adds these flags to a command, which receives those given in its keyword `shared`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(*, context: typer.Context, **given: Any) -> None:
            shared = {name: value for name in names if (value := given.pop(name)) is not None}
            command(**given, shared=shared | {"command": ["naga", *context.obj]})

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "shared"]
        context = inspect.Parameter(
            "context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context
        )
        parameters = [*own, context, *(_parameter(name) for name in _FLAGS if name in names)]
        gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        gather.__annotations__ = {p.name: p.annotation for p in parameters}
        return gather

    return decorate


def overrides(assignments: list[str] | None) -> dict[str, Any]:
    """The values of `--set`, by path."""
    values = {}
    for written in assignments or ():
        path, equals, value = written.partition("=")
        if not (equals and path.strip()):
            hint = "'naga inspect MODEL' lists the paths."
            raise InputError(Problem("E_USAGE", f"--set {written}", "Expected PATH=VALUE.", hint))
        values[path.strip()] = typed(value)
    return values


def _parameter(name: str) -> inspect.Parameter:
    kind, metavar, panel, text = _FLAGS[name]
    flag = "--" + name.replace("_", "-")
    option = typer.Option(flag, metavar=metavar, help=text, rich_help_panel=panel)
    annotation: Any = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
