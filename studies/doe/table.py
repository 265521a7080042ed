"""A design that the user wrote: a row for each point, and a column for each path."""

from collections.abc import Sequence
from typing import Any

from engine.formats.document import Document
from engine.limits import MAX_POINTS
from engine.problems import InputError, Problem
from studies.doe.designs import Design
from studies.factors import Factor, Space, Total, Value, Values
from studies.factors.reading import bind_totals, path_groups, refuse_sweep_through_unlimited
from studies.points import NamedPoints

WHERE = "--design"


def table_design(
    document: Document, rows: NamedPoints, totals: Sequence[str | float]
) -> tuple[Design, list[Problem]]:
    """Each column is a factor. An empty cell keeps the model's value."""
    headings = list(dict.fromkeys(heading for row in rows.values() for heading in row))
    if not headings or len(rows) > MAX_POINTS:
        raise _refusal(f"A table needs a column of values, and from 1 to {MAX_POINTS:,} rows.")
    factors, columns = [], []
    for heading in headings:
        paths = tuple(path for group in path_groups(document, heading, WHERE) for path in group)
        present = document.value(paths[0])
        columns.append(
            [_cell(row.get(heading, present), name, heading) for name, row in rows.items()]
        )
        factors.append(_factor(paths, columns[-1]))
        refuse_sweep_through_unlimited(factors[-1], WHERE)
    space = bind_totals(document, factors, totals)
    if len(space.factors) > len(factors):
        raise _refusal("A total covers paths for which the table has no column.")

    names: dict[Values, str] = {}
    repeats = []
    for name, point in zip(rows, zip(*columns, strict=True), strict=True):
        for total in space.totals:
            _check_total(space, total, name, point)
        if names.setdefault(point, name) != name:
            message = f"Point '{name}' repeats '{names[point]}', and is simulated only once."
            repeats.append(Problem("W_DESIGN_REPEAT", WHERE, message, "Use --replications."))
    design = Design("table", "table of points", space, list(names), point_names=[*names.values()])
    return design, repeats


def _cell(value: Any, name: str, heading: str) -> Value:
    if not isinstance(value, int | float | str):
        raise _refusal(f"Point '{name}' needs a number or text for {heading}.")
    return value


def _factor(paths: tuple[str, ...], values: list[Value]) -> Factor:
    numbers = [v for v in values if isinstance(v, int | float) and not isinstance(v, bool)]
    if len(numbers) < len(values):
        return Factor(paths, "cat", choices=tuple(dict.fromkeys(values)))
    if all(number % 1 == 0 for number in numbers):
        return Factor(paths, "int", int(min(numbers)), int(max(numbers)), 1)
    return Factor(paths, "float", min(numbers), max(numbers))


def _check_total(space: Space, total: Total, name: str, point: Values) -> None:
    found = sum(float(point[i]) * len(space.factors[i].paths) for i in space.indices(total.factors))
    if abs(found - total.amount) > 1e-9 * abs(total.amount):
        raise _refusal(f"Point '{name}' adds up to {found:g}, but the total is {total.amount:g}.")


def _refusal(message: str) -> InputError:
    return InputError(Problem("E_DESIGN", WHERE, message, "Correct the table."))
