"""The shape and the keys of look-up tables."""

from engine.model.checks.review import Review
from engine.model.expressions.tables import matched_by
from engine.model.fields import Cell
from engine.model.schema import Lookup, Table


def check_tables(review: Review) -> list[Table]:
    """Gives the tables in which nothing is wrong."""
    sound = []
    for table in review.model.tables:
        found = len(review.problems)
        _check_table(review, table, f"tables.{table.name}")
        if len(review.problems) == found:
            sound.append(table)
    return sound


def _check_table(review: Review, table: Table, where: str) -> None:
    _check_axis(review, f"{where}.keys", table.keys, table.key_mode)
    _check_axis(review, f"{where}.columns", table.columns, table.column_mode)
    widths = [len(row) if isinstance(row, list) else 0 for row in table.values]
    if widths != [len(table.columns)] * len(table.keys):
        each = f"a row of {len(table.columns)} values" if table.columns else "one value"
        message = f"The table needs {each} for each of its {len(table.keys)} keys."
        review.report("E_TABLE", f"{where}.values", message, "List them in the order of the keys.")
    cells = [cell for row in table.values for cell in (row if isinstance(row, list) else [row])]
    interpolates = table.key_mode == "linear" or (table.columns and table.column_mode == "linear")
    if interpolates and str in map(type, cells):
        message = "A table cannot interpolate between texts."
        review.report("E_TABLE", f"{where}.values", message, "Use numbers, or the mode 'step'.")


def _check_axis(review: Review, where: str, labels: list[Cell], mode: Lookup) -> None:
    review.unique(where, map(matched_by, labels), "key")
    if mode != "exact" and str in map(type, labels):
        message = f"The mode '{mode}' needs numbers as keys."
        review.report("E_TABLE", where, message, "Use the mode 'exact' for text.")
