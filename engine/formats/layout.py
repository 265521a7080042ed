"""Finds the table among the titles, units and remarks that people save with it."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from engine.formats.sheets import Row, Sheet, sheets
from engine.formats.tables import Column, Table
from engine.formats.units import COUNTED_IN, split_heading, unit_named
from engine.problems import InputError, Problem

Knows = Callable[[str], bool]  # whether a heading is one that the table may have

_TITLE_ROWS = 50  # at most, above the headings


class _Candidate(NamedTuple):
    """A sheet, split at its likeliest header."""

    sheet: Sheet
    known: int  # headings
    above: list[Row]
    top: list[Row]  # the header and the first rows; the sheet still has the rest

    @property
    def score(self) -> tuple[int, int]:
        return self.known, len(self.top[0][1])


def read_table(path: Path, knows: Knows) -> Table:
    """The table in a CSV or XLSX file. Its header is the row with most headings that are known."""
    found, warnings = _likeliest(path, knows)
    (line, cells), *rows = [*found.top, *found.sheet.rows]
    headings = [normalize("NFKC", str(cell)) for cell in cells]
    rows = [row for row in rows if row[1] != cells and not _is_comment(row)]
    if found.above and _is_units(found.above[-1]):
        _add_units(headings, found.above[-1])
    if rows and _is_units(rows[0]):
        _add_units(headings, rows.pop(0))
    if not rows:
        raise InputError(Problem("E_LAYOUT", f"{path}:{line}", "No row follows the headings."))
    columns = [Column(at, text, *split_heading(text)) for at, text in enumerate(headings) if text]
    table = Table(path, line, columns, rows, found.sheet.delimiter, warnings)
    warnings.extend(_headless(table))
    return table


def _likeliest(path: Path, knows: Knows) -> tuple[_Candidate, list[Problem]]:
    """The sheet or the delimiter that shows most known headings, and warnings of its rivals."""
    candidates = list(filter(None, (_candidate(sheet, knows) for sheet in sheets(path))))
    if not candidates:
        raise InputError(Problem("E_LAYOUT", str(path), "The table is empty."))
    best = max(candidates, key=lambda it: it.score)
    if not (best.sheet.title and best.known):
        return best, []
    best, *rivals = (it for it in candidates if it.known == best.known)
    message = "Sheet '{}' is read, and sheet '{}' is not."
    hint = "Of sheets with the same headings, the one that was open on saving is read."
    return best, [
        Problem("W_SHEET_UNUSED", str(path), message.format(best.sheet.title, it.sheet.title), hint)
        for it in rivals
    ]


def _candidate(sheet: Sheet, knows: Knows) -> _Candidate | None:
    top = list(islice(sheet.rows, _TITLE_ROWS))
    if not top:
        return None
    known = [sum(knows(split_heading(str(cell))[0]) for cell in cells) for _, cells in top]
    if any(known):
        at = known.index(max(known))
    else:
        at = next((at for at, (_, cells) in enumerate(top) if len(cells) > 1), 0)
    return _Candidate(sheet, known[at], top[:at], top[at:])


def _add_units(headings: list[str], units: Row) -> None:
    for index, unit in enumerate(map(str, units[1][: len(headings)])):
        if unit_named(unit) not in (None, unit_named(split_heading(headings[index])[1])):
            headings[index] += f" ({unit.strip('()[]')})"


def _is_comment(row: Row) -> bool:
    return str(row[1][0]).startswith(("# ", "```"))


def _is_units(row: Row) -> bool:
    """Whether a row next to the headings holds their units, as in `, s, h, h, pcs`."""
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
