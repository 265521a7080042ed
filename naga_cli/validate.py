"""`naga validate`: every problem in a model, without simulating."""

import typer

from naga_cli.options import JsonFlag, ModelArgument, SetOption, overrides
from naga_cli.terminal import print_json, show, show_problems, text
from studies.inspection import validate
from studies.wording import count


def command(model: ModelArgument, set: SetOption = None, json: JsonFlag = False) -> None:
    """List every problem in a model and its scenarios, with its code, place and a hint.

    Errors give exit status 2; warnings do not.

    Example: naga validate robot_line --set blocks.buffer_2.capacity=0
    """
    problems = validate(model, overrides(set))
    errors = sum(problem.severity == "error" for problem in problems)
    show_problems(problems)
    if json:
        print_json({"valid": not errors}, problems)
    else:
        warnings = count(len(problems) - errors, "warning")
        if errors:
            show(text(f"{model} has {count(errors, 'error')} and {warnings}.", "bold red"))
        else:
            show(text(f"{model} is valid{f', with {warnings}' if problems else ''}.", "green"))
    raise typer.Exit(2 if errors else 0)
