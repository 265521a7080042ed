"""Finds the command, and turns every failure into problems and an exit status."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from engine import __version__
from engine.problems import InputError, NagaError, Problem
from naga_cli.terminal import print_json, show_problems, write
lazy from engine.kernel import is_compiled

# Each is the function `command` of the module of that name.
COMMANDS = {
    "run": "Simulate one model: throughput, lead time, WIP and the bottleneck.",
    "scenarios": "Compare a model's scenarios with its baseline.",
    "doe": "Find the factors that matter, by a designed experiment.",
    "optimize": "Find the best buffer allocation, or other settings.",
    "validate": "List every problem in a model.",
    "inspect": "Show a model's flow, settable paths and KPI keys.",
    "verify": "Check the engine against queueing theory.",
    "examples": "List the bundled models, or copy one out.",
    "schema": "Print the JSON Schema of models, for editors.",
    "report": "Make an HTML report from saved results.",
    "rerun": "Repeat a saved study and compare the figures.",
}
BAD_INPUT, FAILED, INTERRUPTED = 2, 3, 130


class LazyGroup(TyperGroup):
    """Lists commands by their summaries, and imports only the one that is called."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = {name: TyperCommand(name, help=text) for name, text in COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        if name is None:
            return None, None, rest
        single = typer.Typer(add_completion=False)
        single.command(name)(import_module(f"naga_cli.{name}").command)
        return name, typer.main.get_command(single), rest

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            raise typer.Abort from None  # typer itself would exit without our JSON answer


app = typer.Typer(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})


def _show_version(wanted: bool) -> None:
    if wanted:
        kernel = "compiled kernel" if is_compiled() else "interpreted kernel: slow"
        write(f"naga {__version__} ({kernel})\n")
        raise typer.Exit


@app.callback()
def _naga(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_show_version,
            is_eager=True,
            help="Show the version, and whether the kernel is compiled.",
        ),
    ] = False,
) -> None:
    """Experiments on production lines with finite buffers.

    Example: naga optimize line_with_buffers
    """


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, by default that of this process, and return its exit status."""
    args = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    try:
        if argv is None:
            _import_without_gc(args[0])
        status = typer.main.get_command(app).main(args, "naga", standalone_mode=False, obj=args)
    except (Exception, KeyboardInterrupt) as error:
        status, problems = _explain(error, args)
        show_problems(problems)
        if "--json" in args:
            with suppress(OSError):  # the status and standard error have said it already
                print_json({}, problems)
    return int(status or 0)


def _import_without_gc(command: str) -> None:
    """What imports make lasts, so neither this process nor its workers need look through it."""
    gc.disable()
    if command in COMMANDS:
        import_module(f"naga_cli.{command}")
    gc.freeze()
    gc.enable()


def _explain(error: BaseException, args: list[str]) -> tuple[int, list[Problem]]:
    match error:
        case KeyboardInterrupt() | typer.Abort():
            return INTERRUPTED, [Problem("E_INTERRUPTED", "", "Interrupted.")]
        case NagaError():
            return BAD_INPUT if isinstance(error, InputError) else FAILED, error.problems
        case typer.TyperException():
            command = f"naga {args[0]}" if args[0] in COMMANDS else "naga"
            return BAD_INPUT, [
                Problem("E_USAGE", "", error.format_message(), f"See '{command} --help'.")
            ]
        case OSError():
            return FAILED, [
                Problem("E_SYSTEM", str(error.filename or ""), f"{error.strerror or error}.")
            ]
        case MemoryError():
            return FAILED, [Problem("E_MEMORY", "", "There is not enough memory for this study.")]
    if os.environ.get("NAGA_TRACEBACK"):
        raise error
    hint = "This is a fault in naga. NAGA_TRACEBACK=1 shows where."
    return FAILED, [Problem("E_INTERNAL", "", f"{type(error).__name__}: {error}", hint)]
