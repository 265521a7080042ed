"""A study's points: picked by name or read from a table, and checked before any is run."""

import pickle
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

lazy import pandas as pd

from engine.formats.document import Document
from engine.formats.values import plain
from engine.model.paths import fold
from engine.problems import InputError, Problem, did_you_mean
from engine.theory.bounds import is_overloaded
from studies.evaluation.executors import Executor
from studies.samples import BASELINE, Point
from studies.wording import listing, shown
lazy from engine.formats.points import read_points

NamedPoints = Mapping[str, Mapping[str, Any]]  # a point's name: its values by path
type PointTable = Path | NamedPoints | pd.DataFrame

_LOT = 25  # points that a worker checks at a time
_SECONDS_A_BLOCK = 5e-5


def named_points(document: Document, table: PointTable) -> tuple[NamedPoints, list[Problem]]:
    """Plain data, and the warnings of a file's reader. A frame's index names its rows."""
    if isinstance(table, Path):
        return read_points(table, document)
    rows: Iterable[tuple[Any, Any]]
    if isinstance(table, Mapping):
        rows = table.items()
    else:
        rows = ((name, row.dropna().to_dict()) for name, row in table.astype(object).iterrows())
    points: dict[str, Mapping[str, Any]] = {}
    for label, values in rows:
        if (name := str(label)) in points:
            hint = "A frame's index names its rows; reset_index(drop=True) numbers them."
            raise InputError(
                Problem("E_DUPLICATE_NAME", "", f"Two rows are called '{name}'.", hint)
            )
        points[name] = plain(values, name)
    return points, []


def find_scenario(name: str, scenarios: Mapping[str, Mapping[str, Any]]) -> Point:
    known = {BASELINE: {}, **scenarios}
    alike = [other for other in known if other.casefold() == name.casefold()]
    if not alike:
        hint = did_you_mean(name, known) or f"There are: {', '.join(list(known)[:20])}."
        raise InputError(
            Problem("E_SCENARIO", "--scenario", f"No scenario is named '{name}'.", hint)
        )
    found = name if name in scenarios else alike[-1]  # the model's own 'baseline' before ours
    return Point(found, known[found])


def check_points(document: Document, points: Sequence[Point], executor: Executor) -> list[Point]:
    """The points with their models. Each problem is raised once, at the first point with it."""
    lots = [points[i : i + _LOT] for i in range(0, len(points), _LOT)]
    seconds = len(points) * len(document.model().blocks) * _SECONDS_A_BLOCK
    built = [*lot for lot in executor.map(partial(_build, document), lots, seconds)]
    problems: dict[Problem, Problem] = {}
    for point in (point for point in built if not point.packed_model):
        try:
            document.model(point.values)  # a worker's copy has no file positions
        except InputError as error:
            for problem in error.problems:
                problems.setdefault(problem, at_point(point, problem))
    if problems:
        raise InputError(*problems.values())
    return built


def ignored_settings(points: Sequence[Point]) -> list[Problem]:
    paths = {*point.values for point in points}
    message = "All points get the same replications, so that they can be compared."
    return [
        Problem("W_IGNORED", path, message, "Use --replications.")
        for path in sorted(paths)
        if fold(path) == "simulation.replications"
    ]


def at_point(point: Point, problem: Problem) -> Problem:
    """A point that has only a number is told by its values."""
    place = f"In '{point.name}'"
    if point.name.isdecimal():
        values = [f"{path} = {shown(value)}" for path, value in point.values.items()]
        place = f"At point {point.name} ({listing(values)})"
    return replace(problem, message=f"{place}: {problem.message}")


def with_model(document: Document, point: Point) -> Point:
    """The point with its model packed; as it is, if that is not valid."""
    try:
        model = document.model(point.values)
    except InputError:
        return point
    return replace(point, packed_model=pickle.dumps(model), overloaded=is_overloaded(model))


def _build(document: Document, points: Sequence[Point]) -> list[Point]:
    return [with_model(document, point) for point in points]
