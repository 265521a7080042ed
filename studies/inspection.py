"""Looking at a model without simulating it: its problems, flow, paths and KPI keys."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engine.model.flow import Flow
from engine.problems import InputError, Problem
from studies.models import ModelSource, load
lazy from engine.simulator import Simulator


@dataclass(frozen=True)
class Inspection:
    name: str
    description: str
    time_unit: str
    blocks: list[dict[str, Any]]  # name, type, `to` (block names) and the `settings` written
    scenarios: dict[str, dict[str, Any]]
    paths: dict[str, Any]  # what overrides and factors may set, with present values
    written: list[str]  # the paths that are not left at their defaults
    buffers: list[str]  # the paths among which `optimize` shares places
    kpis: list[str]
    problems: list[Problem]  # warnings


def validate(model: ModelSource, set: Mapping[str, Any] | None = None) -> list[Problem]:
    """Every error and warning in a model and its scenarios. Nothing is raised."""
    try:
        return load(model).with_overrides(set or {}).all_problems()
    except InputError as error:
        return error.problems


def inspect_model(model: ModelSource, set: Mapping[str, Any] | None = None) -> Inspection:
    """What a model holds, what can be set in it, and what it reports. It must have no errors."""
    document = load(model).with_overrides(set or {})
    problems = document.problems()
    if any(problem.severity == "error" for problem in problems):
        raise InputError(*problems)
    built = document.model()
    moves = Flow(built).moves
    apart = {"name", "type", "description", "next"}
    blocks = [
        {
            "name": block.name,
            "type": block.type,
            "to": [name or "the next station of its sequence" for name in moves[block.name]],
            "settings": block.model_dump(mode="json", exclude_defaults=True, exclude=apart),
        }
        for block in built.blocks
    ]
    return Inspection(
        name=document.name,
        description=built.description,
        time_unit=built.time_unit,
        blocks=blocks,
        scenarios=document.scenarios,
        paths=document.paths(),
        written=list(document.paths(defaults=False)),
        buffers=document.buffer_paths(),
        kpis=Simulator(built, None, 0.0).keys(),
        problems=problems,
    )
