"""`naga schema`: the JSON Schema of models."""

from json import dumps
from typing import Annotated

import typer

from engine.formats.json_schema import json_schema
from naga_cli.terminal import print_json, write


def command(
    json: Annotated[
        bool, typer.Option("--json", help="Wrap it in an object with `schema` and `problems`.")
    ] = False,
) -> None:
    """Print the JSON Schema of YAML and JSON models, with which editors complete and check them.

    Example: naga schema > naga.schema.json
    """
    if json:
        print_json({"schema": json_schema()})
    else:
        write(dumps(json_schema(), indent=2) + "\n")
