"""Tables as people save them: the headings found, and every cell read as it was meant."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from engine.formats.markup import scalar
from engine.formats.sheets import Row, Sheet, Unreadable, sheets
from engine.formats.spelling import decimal_mark, expression, has_two_readings, is_ambiguous, number
from engine.formats.units import COUNTED_IN, split_heading, unit_named
from engine.problems import InputError, Problem

_TITLE_ROWS = 50  # at most, above the headings
_NOTHING = ("", "-", "--", "–", "—", "n/a", "na", "n.a.", "none", "null")
_CLOCK = re.compile(r"(\d{1,6}):([0-5]\d):([0-5]\d(?:[.,]\d{1,9})?)")
_WITH_UNIT = re.compile(r"(.*\)|[\d., ]*\d) ?([a-zA-Z.]+)")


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

    def unused(self, column: Column) -> Problem:
        message = f"The column '{column.heading}' is not used."
        return Problem("W_COLUMN_UNUSED", self.where(self.header, column), message)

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
        if self._mark != "." and has_two_readings(text):
            message = f"'{text}' may have decimal commas, or commas between its arguments."
            raise self.error(row, column, message, "Put semicolons between the arguments.")
        return scalar(expression(text, self._mark))


def read_table(path: Path, knows: Callable[[str], bool]) -> Table:
    """The table in a CSV or XLSX file. Its header is the row with most headings that are known."""
    sheet, (header, *rows), warnings = _likeliest(path, knows)
    line, headings = header[0], [normalize("NFKC", str(cell)) for cell in header[1]]
    rows = [row for row in rows if row[1] != header[1] and not _is_comment(row)]
    if rows and _is_units(rows[0]):
        for index, unit in enumerate(map(str, rows.pop(0)[1][: len(headings)])):
            if unit_named(unit) not in (None, unit_named(split_heading(headings[index])[1])):
                headings[index] += f" ({unit.strip('()[]')})"
    if not rows:
        raise InputError(Problem("E_LAYOUT", f"{path}:{line}", "No row follows the headings."))
    if len(rows) > 1 and _is_sums(rows[-1]):
        warnings.append(unused_row(path, rows.pop()))
    columns = [Column(at, text, *split_heading(text)) for at, text in enumerate(headings) if text]
    table = Table(path, line, columns, rows, sheet.delimiter, warnings)
    warnings.extend(_headless(table))
    return table


def unused_row(path: Path, row: Row) -> Problem:
    return Problem("W_ROW_UNUSED", f"{path}:{row[0]}", f"The row '{_first(row)}' is not used.")


def _likeliest(path: Path, knows: Callable[[str], bool]) -> tuple[Sheet, list[Row], list[Problem]]:
    """The sheet or the delimiter that shows most known headings, and its rows from those on."""
    found = [_header(sheet, knows) for sheet in sheets(path)]
    best = max((score for score, _, _ in found), default=(0, 0))
    if not best[1]:
        raise InputError(Problem("E_LAYOUT", str(path), "The table is empty."))
    (sheet, top), *rivals = [
        (sheet, top)
        for score, sheet, top in found
        if score == best or (sheet.title and score[0] == best[0] > 0)
    ]
    message = "Sheet '{}' is read, and sheet '{}' is not."
    hint = "Of sheets with the same headings, the one that was open on saving is read."
    warnings = [
        Problem("W_SHEET_UNUSED", str(path), message.format(sheet.title, rival.title), hint)
        for rival, _ in rivals
        if rival.title
    ]
    return sheet, [*top, *sheet.rows], warnings


def _header(sheet: Sheet, knows: Callable[[str], bool]) -> tuple[tuple[int, int], Sheet, list[Row]]:
    """The score of the likeliest header, and the first rows from it on."""
    top = list(islice(sheet.rows, _TITLE_ROWS))
    known = [sum(knows(split_heading(str(cell))[0]) for cell in cells) for _, cells in top]
    if not top:
        return (0, 0), sheet, []
    if any(known):
        at = known.index(max(known))
    else:
        at = next((at for at, (_, cells) in enumerate(top) if len(cells) > 1), 0)
    return (known[at], len(top[at][1])), sheet, top[at:]


def _first(row: Row) -> str:
    return next(str(cell) for cell in row[1] if cell != "")


def _is_comment(row: Row) -> bool:
    return str(row[1][0]).startswith(("# ", "```"))


def _is_sums(row: Row) -> bool:
    return _first(row).casefold().rstrip(":") in ("total", "totals", "grand total", "sum", "summe")


def _is_units(row: Row) -> bool:
    """Whether a row under the headings holds their units, as in `, s, h, h, pcs`."""
    words = [str(cell).casefold().strip("-()[]") for cell in row[1]]
    if not any(words[1:]) and words[0]:  # a scenario may be called "H" and set nothing
        return False
    return all(word in ("unit", *COUNTED_IN) or unit_named(word) for word in words)


def _headless(table: Table) -> Iterator[Problem]:
    """Cells under no heading. Past the last one, they mean that a row was split wrongly."""
    seen = {column.index for column in table.columns}
    for line, cells in table.rows:
        for index, cell in enumerate(cells):
            if index in seen or cell == "":
                continue
            where = f"{table.path}:{line}:{index + 1}"
            if table.delimiter and index > table.columns[-1].index:
                message = "The row has more cells than there are headings."
                hint = f"Put quotes around a value that holds '{table.delimiter}'."
                raise InputError(Problem("E_LAYOUT", where, message, hint))
            seen.add(index)
            yield Problem("W_COLUMN_UNUSED", where, "This column has no heading, and is not used.")
