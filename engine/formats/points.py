"""Scenario and design tables: one row a point, and one column a path."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any

from engine.formats.document import Document
from engine.formats.layout import read_table
from engine.formats.native import NativeFormat
from engine.formats.shapes import shape_at
from engine.formats.sheets import Row
from engine.formats.tables import Column, Table
from engine.formats.units import COUNTED_IN, converted, unit_named
from engine.limits import MAX_POINTS
from engine.model.paths import Tree, fold
from engine.problems import InputError, Problem

Points = dict[str, dict[str, Any]]

_NAME_HEADINGS = ("scenario", "scenario_name", "point", "name", "run", "case", "variant", "label")


def read_points(path: str | Path, document: Document) -> tuple[Points, list[Problem]]:
    """Each row's overrides by the row's name, and warnings. An empty cell overrides nothing.

    Without a column of names, a row is called by its number, from 1.
    """
    starts = tuple({fold(path).split(".")[0] + "." for path in document.paths()})
    table = read_table(
        Path(path), lambda it: fold(it) in _NAME_HEADINGS or fold(it).startswith(starts)
    )
    if len(table.rows) > MAX_POINTS:
        message = f"There are {len(table.rows):,} rows; the limit is {MAX_POINTS:,}."
        raise InputError(Problem("E_LIMIT", str(path), message))
    named = (it for name in _NAME_HEADINGS for it in table.columns if fold(it.heading) == name)
    names = next(named, None)
    columns, problems = _path_columns(table, document, names)
    unit = _time_unit(document)
    points: Points = {}
    for count, row in enumerate(table.rows, 1):
        name = (table.text(row, names) if names else "") or str(count)
        if name in points:
            message = f"Two rows are called '{name}'."
            problems.append(Problem("E_DUPLICATE_NAME", f"{path}:{row[0]}", message))
        points[name] = {}
        for target, (column, stated) in columns.items():
            try:
                if (value := _value(table, row, column, stated, unit)) is not None:
                    points[name][target] = value
            except InputError as error:
                problems += error.problems
    if any(problem.severity == "error" for problem in problems):
        raise InputError(*problems)
    return points, problems


def _path_columns(
    table: Table, document: Document, names: Column | None
) -> tuple[dict[str, tuple[Column, str | None]], list[Problem]]:
    """The columns by the paths that they set, each with the unit in its heading."""
    columns: dict[str, tuple[Column, str | None]] = {}
    problems = list(table.warnings)
    for column in table.columns:
        where = table.where(table.header, column)
        if column is names:
            continue
        if "." not in column.heading.rstrip("."):
            problems.append(_stray(table, column, document, names))
            continue
        try:
            targets, unit = _targets(column, document)
        except InputError as error:
            problems += [Problem(it.code, where, it.message, it.hint) for it in error.problems]
            continue
        if twice := [target for target in targets if target in columns]:
            problems.append(table.refusal(column, f"Two columns set {twice[0]}."))
        columns.update(dict.fromkeys(targets, (column, unit)))
    if not columns and all(problem.severity == "warning" for problem in problems):
        hint = "Head each column with a path, such as those that `naga inspect` lists."
        problems.append(Problem("E_COLUMN", str(table.path), "No column is a path.", hint))
    return columns, problems


def _targets(column: Column, document: Document) -> tuple[list[str], str | None]:
    """A heading's paths and unit. It is tried whole first, as `parameters.weld_s` has no unit."""
    try:
        return document.expand(column.heading), None
    except InputError:
        if column.remark and column.remark.casefold() in COUNTED_IN:
            return document.expand(column.name), None
        if not (unit := unit_named(column.remark)):
            raise
    targets = document.expand(column.name)
    tree = Tree(document.data, document.format)
    if any(int in shape_at(document.data, tree.find(it)[0]).kinds for it in targets):
        raise InputError(Problem("E_UNIT", "", f"'{column.name}' is a count, not a time."))
    return targets, unit


def _stray(table: Table, column: Column, document: Document, names: Column | None) -> Problem:
    """A heading that is no path: refused if it may be meant for one, and otherwise named."""
    paths = document.paths(defaults=False)
    meant = {word: path for path in reversed(paths) for word in path.split(".")[1:]}
    meant |= {path.split(".")[-2]: path for path in document.buffer_paths() if "." in path}
    meant |= {path: path for path in paths} | ({} if names else {"scenario": "scenario"})
    by_folded = {fold(word): path for word, path in meant.items()}
    near = get_close_matches(fold(column.name), by_folded, n=1, cutoff=0.8)
    if not near:
        return table.unused(column)
    message = f"The column '{column.heading}' is not a path."
    hint = f"Did you mean '{by_folded[near[0]]}'? If not, remove it or give it another heading."
    return table.refusal(column, message, hint)


def _time_unit(document: Document) -> str | None:
    """The unit of all times in the model; other formats let each time have its own."""
    if not isinstance(document.format, NativeFormat):
        return None
    return unit_named(str(document.value("time_unit")))


def _value(table: Table, row: Row, column: Column, stated: str | None, unit: str | None) -> Any:
    value, own = table.value(row, column)
    if value is None or not (written := own or stated):
        return value
    if unit is None:
        hint = "Give the value without a unit, as it would stand in the model file."
        raise table.error(row, column, "Units cannot be converted for this model.", hint)
    return converted(value, written, unit)
