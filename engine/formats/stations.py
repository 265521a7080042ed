"""A station table, one row a station, as a serial line in our own format."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.formats.document import Document, document_of
from engine.formats.layout import read_table
from engine.formats.markup import Positions
from engine.formats.sheets import Row
from engine.formats.station_columns import TIMES, is_heading, station_columns
from engine.formats.tables import Column, Table
from engine.formats.units import converted, unit_named
from engine.limits import MAX_BLOCKS
from engine.model.paths import Data
from engine.problems import InputError, Problem

_FIELDS = {"station": "name", "time": "duration", "buffer": "capacity"}  # the others are alike
_REMARK = re.compile(r"^\*|: |[a-z]{3}\.$")  # a footnote, "Source: ..." or a sentence
_SUMMARY = re.compile(
    r"(grand |line )?(totals?|sum|summe|gesamt|average|avg\.?|mean)( line| (cycle )?time)?:?",
    re.IGNORECASE,
)


def read_stations(path: Path) -> Document:
    table = read_table(path, is_heading)
    if 2 * len(table.rows) + 1 > MAX_BLOCKS:
        message = f"There are {len(table.rows):,} stations; the limit is {MAX_BLOCKS // 2 - 1:,}."
        raise InputError(Problem("E_LIMIT", str(path), message))
    line = _Line(table)
    blocks = list(line.blocks())
    if any(problem.severity == "error" for problem in line.problems):
        raise InputError(*line.problems)
    data = {"name": path.stem, "time_unit": line.unit, "blocks": [block for block, _ in blocks]}
    positions: Positions = {}
    for index, (_, number) in enumerate(blocks):
        positions["blocks", index] = (number, 1)
        for meaning, column in line.columns.items():
            positions["blocks", index, _FIELDS.get(meaning, meaning)] = (number, column.index + 1)
    return replace(document_of(data, path.stem, path, positions.copy), findings=line.problems)


class _Line:
    """Reads the rows of a table, and collects the problems of all of them."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns, warnings = station_columns(table)
        self.problems = [*table.warnings, *warnings]
        self.units: dict[str | None, Column] = {}  # each unit met, with a column that has it
        self.stations = [(row, self._station(row)) for row in self._station_rows()]
        self.unit = self._time_unit()

    def blocks(self) -> Iterator[tuple[Data, int]]:
        """Each block, with the number of the row that it comes from."""
        names = {station.get("station") for _, station in self.stations}
        header = self.table.header
        yield {"name": _free_name("source", names), "type": "CREATE", "saturated": True}, header
        for count, (row, station) in enumerate(self.stations, 1):
            yield self._process(station), row[0]
            places = station.get("buffer", 0)
            if count < len(self.stations):
                yield {"name": f"buffer_{count}", "type": "BUFFER", "capacity": places}, row[0]
            elif places:
                message = "The last station has a buffer, but no station follows it."
                hint = "`buffer` is the places after a station. Leave it empty on the last row."
                self._refuse(row, "buffer", message, hint)
        yield {"name": _free_name("done", names), "type": "DISPOSE"}, header

    def _process(self, station: dict[str, Any]) -> Data:
        block = {"name": station.get("station"), "type": "PROCESS"}
        for meaning in TIMES:
            if meaning in station:
                value, unit = station[meaning]
                value = converted(value, unit or self.unit, self.unit)
                block[_FIELDS.get(meaning, meaning)] = value
        if block.get("mtbf", 0) == block.get("mttr", 0) == 0:  # as people write "never fails"
            block.pop("mtbf", None)
            block.pop("mttr", None)
        if "machines" in station:
            block["machines"] = station["machines"]
        return block

    def _station_rows(self) -> list[Row]:
        """The rows, less any sums and remarks at the foot."""
        rows = list(self.table.rows)
        while len(rows) > 1:
            line, cells = rows[-1]
            first = next(str(cell) for cell in cells if cell != "")
            if not (_SUMMARY.fullmatch(first) or (len(cells) == 1 and _REMARK.search(first))):
                break
            message = f"The row '{first}' is not used."
            self.problems.append(Problem("W_ROW_UNUSED", f"{self.table.path}:{line}", message))
            rows.pop()
        return rows

    def _station(self, row: Row) -> dict[str, Any]:
        """A row's filled cells by meaning. A time comes with its unit."""
        station: dict[str, Any] = {}
        for meaning, column in self.columns.items():
            try:
                if (value := self._cell(row, meaning, column)) is not None:
                    station[meaning] = value
                elif meaning in ("station", "time"):
                    self._refuse(row, meaning, f"The row has no {meaning}.", "Every row needs one.")
            except InputError as error:
                self.problems += error.problems
        return station

    def _cell(self, row: Row, meaning: str, column: Column) -> Any:
        if meaning == "station":
            return self.table.text(row, column) or None
        value, unit = self.table.value(row, column)
        if meaning not in TIMES and unit:
            raise self.table.error(row, column, "The cell holds a time, but should hold a count.")
        if meaning == "machines" and value == 0:
            hint = "Write 1 or more, or remove the row."
            raise self.table.error(row, column, "The station has no machine.", hint)
        if meaning not in TIMES or value is None:
            return value
        if re.fullmatch(r"exp ?\([^()]*\)", str(value), re.IGNORECASE):
            hint = "Write an exponential time as EXPO(mean)."
            raise self.table.error(row, column, f"'{value}' may be a power of e, or random.", hint)
        unit = unit or unit_named(column.remark)
        if value != 0:
            self.units.setdefault(unit, column)
        return value, unit

    def _time_unit(self) -> str:
        """The unit of the cycle times, in which the model counts; minutes if none is named."""
        first = self.stations[0][1].get("time", (0, None))[1]
        unit: str = unit_named(self.columns["time"].remark) or first or "minutes"
        bare = self.units.get(None)
        if bare and len(self.units) > 1:
            where = self.table.where(self.table.header, bare)
            hint = f"Name its unit in the heading, as in '{bare.heading} (min)'."
            if self.units.keys() == {None, unit}:
                message = f"The column '{bare.heading}' has no unit, and is read in {unit}."
                self.problems.append(Problem("W_UNIT_ASSUMED", where, message, hint))
            else:
                others = " and ".join(filter(None, self.units))
                message = f"The column '{bare.heading}' has no unit, beside times in {others}."
                self.problems.append(Problem("E_UNIT", where, message, hint))
        return unit

    def _refuse(self, row: Row, meaning: str, message: str, hint: str) -> None:
        self.problems += self.table.error(row, self.columns[meaning], message, hint).problems


def _free_name(name: str, taken: set[Any]) -> str:
    return _free_name(f"{name}_", taken) if name in taken else name
