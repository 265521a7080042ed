"""Whole commands and their Python functions, beside the import of the libraries they start with."""

import json
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import studies
from benchmarks.flows import line
from benchmarks.timing import NAGA, call, command, in_turns

IMPORTS = "import typer, rich, pydantic, numpy"
FACTOR = "blocks.buffer_?.capacity=int:1:6"


def main() -> None:
    with TemporaryDirectory() as folder:
        large = Path(folder, "fifty_stations.json")
        scenarios = {f"More after {i}": {f"blocks.buffer_{i}.capacity": 9} for i in (10, 25, 40)}
        large.write_text(json.dumps({**line(50, mtbf=200, mttr=8), "scenarios": scenarios}))
        imports, help_, validate = in_turns(
            100,
            [
                command(sys.executable, "-c", IMPORTS),
                command(NAGA, "--help"),
                command(NAGA, "validate", "line_with_buffers"),
            ],
        )
        print(f"Importing typer, rich, pydantic and NumPy: {imports:.3f} s")
        print(f"naga --help: {help_:.3f} s, {help_ / imports:.2f}x")
        print(f"naga validate: {validate:.3f} s, {validate / imports:.2f}x\n")
        print(f"{'Seconds, default settings':32}{'command':>9}{'x imports':>11}{'function':>10}")
        for model in ("line_with_buffers", large):
            _studies(model, imports)
        _row("verify", ["verify"], studies.verify, imports)


def _studies(model: str | Path, imports: float) -> None:
    factors = [FACTOR.replace("?", str(i)) for i in (1, 2, 3)]
    flags = [word for factor in factors for word in ("--factor", factor)]
    for name, extra, function in [
        ("run", [], studies.run),
        ("scenarios", [], studies.compare_scenarios),
        ("doe", flags, partial(studies.design_experiment, factors=factors)),
        ("optimize", [], studies.optimize),
    ]:
        _row(f"{name} {Path(model).stem}", [name, model, *extra], partial(function, model), imports)


def _row(label: str, words: list[object], function: partial[object], imports: float) -> None:
    function()  # the first call imports
    whole, inside = in_turns(2, [command(NAGA, *words), call(function)])
    print(f"{label:32}{whole:9.2f}{whole / imports:11.1f}{inside:10.2f}", flush=True)
