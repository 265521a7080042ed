"""A table whose headings are known, and every cell read as it was meant."""

import re
from dataclasses import dataclass
from datetime import date, time, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from engine.formats.markup import scalar
from engine.formats.sheets import Row, Timed, Unreadable
from engine.formats.spelling import decimal_mark, expression, has_two_readings, is_ambiguous, number
from engine.formats.units import unit_named
from engine.problems import InputError, Problem

_NOTHING = ("", "-", "--", "–", "—", "n/a", "na", "n.a.", "none", "null")
_CLOCK = re.compile(r"(\d{1,6}):([0-5]\d):([0-5]\d(?:[.,]\d{1,9})?)")
_WITH_UNIT = re.compile(r"(.*\)|[\d., ]*\d) ?([a-zA-Z.]+)")
_RANGE = re.compile(r"[\d.,]+ ?[-–] ?[\d.,]+")


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    name: str  # the heading without its remark
    remark: str  # what stands in brackets, or a unit at the end


@dataclass(frozen=True)
class Table:
    path: Path
    header: int  # the number of the row with the headings
    columns: list[Column]
    rows: list[Row]
    delimiter: str
    warnings: list[Problem]

    def text(self, row: Row, column: Column) -> str:
        """A cell that holds a name."""
        return str(self._cell(row, column))

    def value(self, row: Row, column: Column) -> tuple[Any, str | None]:
        """A cell's number, expression or word (None if it is empty), and its own unit of time."""
        cell = self._cell(row, column)
        if isinstance(cell, Timed):
            return cell.value, cell.unit
        if isinstance(cell, time):
            cell = cell.isoformat()
        if isinstance(cell, timedelta):
            return cell.total_seconds(), "seconds"
        if isinstance(cell, date):
            hint = "A spreadsheet may take 1.5 for the first of May. Format the cell as a number."
            raise self.error(row, column, f"The cell holds the date {cell:%Y-%m-%d}.", hint)
        if not isinstance(cell, str):
            return cell, None
        if clock := _CLOCK.fullmatch(cell.replace(",", ".")):
            return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]), "seconds"
        if (timed := _WITH_UNIT.fullmatch(cell)) and (unit := unit_named(timed[2])):
            return self._read(timed[1], row, column), unit
        return None if cell.casefold() in _NOTHING else self._read(cell, row, column), None

    def where(self, line: int, column: Column) -> str:
        return f"{self.path}:{line}:{column.index + 1}"

    def error(self, row: Row, column: Column, message: str, hint: str = "") -> InputError:
        where = f"{self.where(row[0], column)} {column.heading}"
        return InputError(Problem("E_CELL", where, message, hint))

    def refusal(self, column: Column, message: str, hint: str = "") -> Problem:
        return Problem("E_COLUMN", self.where(self.header, column), message, hint)

    def unused(self, column: Column) -> Problem:
        message = f"The column '{column.heading}' is not used."
        return Problem("W_COLUMN_UNUSED", self.where(self.header, column), message)

    def filled(self, column: Column) -> list[str]:
        """The text of a column's cells, for telling what kind of column it is."""
        cells = (*row[column.index : column.index + 1] for _, row in self.rows)
        return [str(cell) for cell in cells if cell != ""]

    def _cell(self, row: Row, column: Column) -> Any:
        cell = row[1][column.index] if column.index < len(row[1]) else ""
        if isinstance(cell, Unreadable):
            raise self.error(row, column, cell.reason, cell.hint)
        return cell

    @cached_property
    def _mark(self) -> str:
        """The decimal mark that the table's numbers show, or else its delimiter; "" in doubt."""
        texts = (cell for _, cells in self.rows for cell in cells if isinstance(cell, str))
        marks = set(map(decimal_mark, texts)) - {""}
        if not marks:
            return "," if self.delimiter == ";" else "."
        return marks.pop() if len(marks) == 1 else ""

    def _read(self, text: str, row: Row, column: Column) -> Any:
        if (value := number(text, self._mark)) is not None:
            return value
        if is_ambiguous(text):
            whole = re.sub("[.,]", "", text)
            message = f"'{text}' may be {float(text.replace(',', '.'))} or {whole}."
            hint = f"Write {whole} without a separator, or {text}0 for the fraction."
            raise self.error(row, column, message, hint)
        if re.fullmatch(r"\d+:\d\d", text):
            message = f"'{text}' may be hours and minutes, or minutes and seconds."
            raise self.error(row, column, message, "Write h:mm:ss, or a number.")
        if _RANGE.fullmatch(text):
            hint = "Write one number, or UNIF(low, high) for a time that varies."
            raise self.error(row, column, f"'{text}' may be a range, or a difference.", hint)
        if self._mark != "." and has_two_readings(text):
            message = f"'{text}' may have decimal commas, or commas between its arguments."
            raise self.error(row, column, message, "Put semicolons between the arguments.")
        return scalar(expression(text, self._mark))
