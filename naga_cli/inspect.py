"""`naga inspect`: a model's flow, settable paths and KPI keys."""

from collections.abc import Iterable, Iterator
from json import dumps
from typing import Annotated, Any

import typer
from rich.console import RenderableType

from naga_cli.options import JsonFlag, ModelArgument, SetOption, overrides
from naga_cli.render import heading, table
from naga_cli.terminal import print_json, show, show_problems, text
from studies.inspection import Inspection, inspect_model
from studies.wording import count


def command(
    model: ModelArgument,
    set: SetOption = None,
    everything: Annotated[
        bool, typer.Option("--all", help="List the paths that are left at their defaults too.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """Show a model's flow, the paths that --set and --factor take, and its KPI keys.

    Example: naga inspect robot_line
    """
    found = inspect_model(model, overrides(set))
    if json:
        print_json(vars(found), found.problems)
    else:
        show(*_view(found, everything))
    show_problems(found.problems)


def _view(found: Inspection, everything: bool) -> Iterator[RenderableType]:
    yield heading(found.name, f"{count(len(found.blocks), 'block')}, times in {found.time_unit}")
    if found.description:
        yield found.description
    rows = ([block["name"], block["type"], ", ".join(block["to"])] for block in found.blocks)
    yield from ("", table(["Block", "Type", "Leads to"], rows))
    if found.scenarios:
        rows = ([name, _assignments(values)] for name, values in found.scenarios.items())
        yield from ("", table(["Scenario", "Sets"], rows))

    paths = found.paths if everything else {path: found.paths[path] for path in found.written}
    yield from ("", table(["Path", "Value"], ([path, _spelled(paths[path])] for path in paths)))
    if hidden := len(found.paths) - len(paths):
        yield text(f"--all lists {hidden:,} more, which are at their defaults.", "dim")
    yield from ("", table(["KPI keys that start with", "end with"], _grouped(found.kpis)))


def _assignments(values: dict[str, Any]) -> str:
    return ", ".join(f"{path}={_spelled(value)}" for path, value in values.items())


def _spelled(value: Any) -> str:
    return value if isinstance(value, str) else dumps(value, ensure_ascii=False)


def _grouped(keys: list[str]) -> Iterable[list[str]]:
    groups: dict[str, list[str]] = {}
    for key in keys:
        start, _, end = key.rpartition("/")
        groups.setdefault(f"{start}/", []).append(end)
    return ([start, ", ".join(ends)] for start, ends in groups.items())
