"""The cells of a CSV file or a workbook, before anything is known about their meaning."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import time, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any
from unicodedata import normalize

lazy from openpyxl import load_workbook
lazy from openpyxl.reader.excel import ExcelReader
lazy from openpyxl.utils import column_index_from_string

from engine.formats.files import read_bytes, read_text
from engine.formats.units import unit_named
from engine.limits import MAX_SHEETS, MAX_UNPACKED_BYTES, MAX_VALUES
from engine.problems import InputError, Problem

Row = tuple[int, list[Any]]  # its number, from 1, and its cells; an empty one is ""


@dataclass(frozen=True)
class Sheet:
    """One way to read a file: a sheet of a workbook, or a text split at one delimiter."""

    rows: Iterator[Row]  # without the empty ones
    title: str = ""
    delimiter: str = ""


@dataclass(frozen=True)
class Unreadable:
    """A cell whose value is not to be had. It is an error only if its column is used."""

    reason: str
    hint: str


@dataclass(frozen=True)
class Timed:
    """A number that its cell's format shows with a unit."""

    value: float
    unit: str


_MERGED = Unreadable("The cell is merged with the one above.", "Give each row its own value.")
_ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
_QUANTITY = int | float | Timed | time | timedelta


def sheets(path: Path) -> list[Sheet]:
    """The candidates, the likeliest first."""
    ending = path.suffix.lower()
    if ending in (".xlsx", ".xlsm"):
        return _workbook(path)
    if ending in (".xls", ".ods"):
        message = f"Workbooks that end in {ending} are not read."
        raise InputError(Problem("E_FILE", str(path), message, "Save it as .xlsx or .csv."))
    text = read_text(path)
    return [
        Sheet(_filled(_split(text, delimiter, path), path), delimiter=delimiter)
        for delimiter in ";\t,|"
        if delimiter in text or delimiter == ";"
    ]


def _filled(rows: Iterable[Row], path: Path) -> Iterator[Row]:
    count = 0
    for number, cells in rows:
        count += len(cells) or 1
        if count > MAX_VALUES:
            raise InputError(Problem("E_LIMIT", str(path), f"There are over {MAX_VALUES:,} cells."))
        cells = [_trimmed(cell) if isinstance(cell, str) else cell for cell in cells]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            yield number, cells


def _failed(error: str) -> Unreadable:
    return Unreadable(f"The cell shows the error {error}.", "Mend its formula.")


def _trimmed(text: str) -> str:
    return " ".join(normalize("NFC", text).split())


def _split(text: str, delimiter: str, path: Path) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            cells = _rejoined(cells, delimiter)
            yield reader.line_num, [_failed(it) if it in _ERRORS else it for it in cells]
    except csv.Error:
        message = f"A row has over {csv.field_size_limit():,} characters, or a quote never ends."
        raise InputError(Problem("E_LIMIT", f"{path}:{reader.line_num}", message)) from None


def _rejoined(cells: list[str], delimiter: str) -> list[str]:
    """Cells with an unquoted `TRIA(1,2,3)` in one piece again."""
    joined: list[str] = []
    start = depth = 0
    for end, cell in enumerate(cells, 1):
        depth += cell.count("(") - cell.count(")")
        if depth <= 0:
            joined.append(f"{delimiter} ".join(cells[start:end]))
            start, depth = end, 0
    return joined + cells[start:]


def _workbook(path: Path) -> list[Sheet]:
    warnings.filterwarnings("ignore", module="openpyxl")  # of styles and the like that it skips
    content = io.BytesIO(read_bytes(path))
    with _naming_damage(path), zipfile.ZipFile(content) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            message = f"The workbook unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB."
            raise InputError(Problem("E_LIMIT", str(path), message))
        # One reading gives the formulas, the other the results that were saved with them.
        reader = ExcelReader(content, read_only=True)
        reader.read()
        written, results = reader.wb, load_workbook(content, read_only=True, data_only=True)
        parts = {sheet.name: part.target for sheet, part in reader.parser.find_sheets()}
        shown = [sheet for sheet in written.worksheets if sheet.sheet_state == "visible"]
        shown.sort(key=lambda sheet: sheet is not written.active)
        found = []
        for sheet in shown[:MAX_SHEETS]:
            merged = _merged_downwards(archive.read(parts[sheet.title]))
            rows = _cells(sheet, results[sheet.title], merged, path)
            found.append(Sheet(_filled(rows, path), sheet.title))
        return found


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        message = f"This is not a readable .xlsx workbook: {error}."
        hint = "Save it again from the spreadsheet program, without a password."
        raise InputError(Problem("E_FILE", str(path), message, hint)) from None


def _cells(written: Any, results: Any, merged: dict[int, list[int]], path: Path) -> Iterator[Row]:
    written.reset_dimensions()  # many programs save wrong ones
    results.reset_dimensions()
    above: list[Any] = []
    with _naming_damage(path):
        for number, rows in enumerate(zip(written.rows, results.rows, strict=True), 1):
            cells = [_cell(*pair) for pair in zip(*rows, strict=True)]
            for index in merged.get(number - 1, ()):
                if index < len(above) and isinstance(above[index], _QUANTITY):
                    cells += [""] * (index + 1 - len(cells))
                    cells[index] = _MERGED
            above = cells
            yield number, cells


def _merged_downwards(xml: bytes) -> dict[int, list[int]]:
    """By row, the columns in which a merged range starts that would make later rows look empty.

    openpyxl tells of ranges only once it has built every cell in them, which may be billions.
    """
    starts: dict[int, list[int]] = {}
    for column, top, bottom in re.findall(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"', xml):
        if top != bottom:
            starts.setdefault(int(top), []).append(column_index_from_string(column.decode()) - 1)
    return starts


def _cell(written: Any, result: Any) -> Any:
    if result.data_type == "e":
        return _failed(result.value)
    if result.value is None and written.data_type == "f" and result.data_type != "str":
        hint = "Open the workbook in a spreadsheet program and save it, or type the value."
        return Unreadable("The cell has a formula whose result was not saved.", hint)
    if type(result.value) in (int, float) and (unit := _unit_shown(result.number_format)):
        return Timed(result.value, unit)
    return "" if result.value is None else result.value


@lru_cache
def _unit_shown(number_format: str) -> str | None:
    """The unit in a format such as `0.0 "min"`, or `0\\ \\s`."""
    literals = re.findall(r'"([^"]*)"|\\(.)', number_format.partition(";")[0])
    return unit_named("".join(quoted or escaped for quoted, escaped in literals))
