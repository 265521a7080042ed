"""Looks values up in a model's tables."""

from bisect import bisect_right

from engine.model.expressions.syntax import literal
from engine.model.expressions.terms import ExpressionError, Value, show
from engine.model.schema import Lookup, Table
from engine.problems import did_you_mean


def matched_by(key: Value) -> Value:
    """What a key is matched by: text ignores case."""
    return key.upper() if isinstance(key, str) else key


class _Axis:
    """The keys or the columns of a table."""

    def __init__(self, table: str, labels: list[Value], mode: Lookup) -> None:
        self.table = table
        self.mode = mode
        self.labels = labels
        self.index = {matched_by(label): i for i, label in enumerate(labels)}
        self.ordered = sorted(label for label in labels if not isinstance(label, str))

    def weights(self, key: Value, extrapolate: bool) -> list[tuple[int, float]]:
        """The positions that `key` falls on or between, each with its share; none for a miss."""
        if (position := self.index.get(matched_by(key))) is not None:
            return [(position, 1)]
        if self.mode == "exact":
            return []
        if isinstance(key, str):
            raise ExpressionError.because(f"Table '{self.table}' needs a number, not {key!r}.")
        ordered = self.ordered
        below = max(bisect_right(ordered, key) - 1, 0)
        inside = ordered[0] < key < ordered[-1]
        if self.mode == "step" or len(ordered) == 1 or not (inside or extrapolate):
            return [(self.index[ordered[below]], 1)]
        below = min(below, len(ordered) - 2)
        low, high = ordered[below : below + 2]
        share = (key - low) / (high - low)
        return [(self.index[low], 1 - share), (self.index[high], share)]

    def miss(self, key: Value) -> ExpressionError:
        return ExpressionError.because(
            f"Table '{self.table}' has nothing for {show(key)}.",
            did_you_mean(str(key), map(str, self.labels)) or "Add it, or give the table a default.",
        )


class Grid:
    """A table that is ready for look-ups."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.keys = _Axis(table.name, table.keys, table.key_mode)
        self.columns = _Axis(table.name, table.columns, table.column_mode)
        self.rows = [row if isinstance(row, list) else [row] for row in table.values]

    def check_arguments(self, count: int) -> None:
        if count != (2 if self.table.columns else 1):
            wanted = "a key and a column" if self.table.columns else "a key and no column"
            raise ExpressionError.because(f"Table '{self.table.name}' takes {wanted}.")

    def look_up(self, extrapolate: bool, *keys: Value) -> Value:
        self.check_arguments(len(keys))
        rows = self.keys.weights(keys[0], extrapolate)
        columns = self.columns.weights(keys[1], extrapolate) if keys[1:] else [(0, 1)]
        cells = [(self.rows[i][j], a * b) for i, a in rows for j, b in columns]
        if len(cells) == 1:
            return literal(cells[0][0])
        if cells:
            return literal(sum(float(cell) * share for cell, share in cells))
        if self.table.default is None:
            raise self.columns.miss(keys[1]) if rows else self.keys.miss(keys[0])
        return literal(self.table.default)
