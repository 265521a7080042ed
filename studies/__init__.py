"""Many runs of a model, turned into a decision. This is naga's Python API.

Names are imported on first use, so that a worker or a quick command loads only what it needs.
"""

lazy from engine.formats.json_schema import json_schema as json_schema
lazy from engine.problems import InputError as InputError
lazy from engine.problems import NagaError as NagaError
lazy from engine.problems import RunError as RunError
lazy from studies.catalogue import copy_example as copy_example
lazy from studies.catalogue import list_examples as list_examples
lazy from studies.doe import design_experiment as design_experiment
lazy from studies.inspection import inspect_model as inspect_model
lazy from studies.inspection import validate as validate
lazy from studies.models import load as load
lazy from studies.optimization import optimize as optimize
lazy from studies.repeat import rerun as rerun
lazy from studies.report import write_report as write_report
lazy from studies.results import Interrupted as Interrupted
lazy from studies.results import Unfinished as Unfinished
lazy from studies.scenarios import compare_scenarios as compare_scenarios
lazy from studies.single_run import run as run
lazy from studies.verification import verify as verify
