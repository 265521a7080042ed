"""Tables of a study's points: their factors' values, and their estimates."""

from collections.abc import Mapping, Sequence

from studies.report.charts import short
from studies.report.findings import quoted
from studies.report.page import Json, Table
from studies.wording import shown, title

MAX_COLUMNS = 6  # more factors share one cell


def value_headings(labels: Mapping[str, str]) -> list[str]:
    """`labels` maps each factor's path to its name for people."""
    names = [short(name) for name in labels.values()]
    return names if len(names) <= MAX_COLUMNS else [f"{names[0]} … {names[-1]}"]


def value_cells(point: Json, labels: Mapping[str, str]) -> list[str]:
    values = [shown(point["values"].get(path, "")) for path in labels]
    return values if len(values) <= MAX_COLUMNS else [", ".join(values)]


def point_tables(
    points: Sequence[Json], labels: Mapping[str, str], keys: Sequence[str]
) -> list[Table]:
    """The first ten points, and all of them folded away."""
    factors = value_headings(labels)
    headings = ["Point", *factors, *map(title, keys)]
    rows = [
        [point_name(point), *value_cells(point, labels), *(quoted(point, key) for key in keys)]
        for point in points
    ]
    tables = [Table(headings, rows[:10], text_columns=1 + len(factors))]
    if rows[10:]:
        tables.append(Table(headings, rows, f"All {len(rows):,} points", 1 + len(factors)))
    return tables


def point_name(point: Json) -> str:
    status = point.get("status", "ok")
    return str(point["name"]) if status == "ok" else f"{point['name']} ({status})"
