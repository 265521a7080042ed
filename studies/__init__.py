"""Many runs of a model, turned into a decision. This is naga's Python API.

Names are imported on first use, so that a worker or a quick command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine.formats.json_schema import json_schema as json_schema
    from engine.problems import InputError as InputError
    from engine.problems import NagaError as NagaError
    from engine.problems import RunError as RunError
    from studies.catalogue import copy_example as copy_example
    from studies.catalogue import list_examples as list_examples
    from studies.doe import design_experiment as design_experiment
    from studies.inspection import inspect_model as inspect_model
    from studies.inspection import validate as validate
    from studies.models import load as load
    from studies.optimization import optimize as optimize
    from studies.repeat import rerun as rerun
    from studies.report import write_report as write_report
    from studies.results import Interrupted as Interrupted
    from studies.results import Unfinished as Unfinished
    from studies.scenarios import compare_scenarios as compare_scenarios
    from studies.single_run import run as run
    from studies.verification import verify as verify

_MODULES = {
    "load": "studies.models",
    "validate": "studies.inspection",
    "inspect_model": "studies.inspection",
    "list_examples": "studies.catalogue",
    "copy_example": "studies.catalogue",
    "json_schema": "engine.formats.json_schema",
    "run": "studies.single_run",
    "compare_scenarios": "studies.scenarios",
    "design_experiment": "studies.doe",
    "optimize": "studies.optimization",
    "verify": "studies.verification",
    "rerun": "studies.repeat",
    "write_report": "studies.report",
    "Interrupted": "studies.results",
    "Unfinished": "studies.results",
    "NagaError": "engine.problems",
    "InputError": "engine.problems",
    "RunError": "engine.problems",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'studies' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return list(_MODULES)
