"""Writing a table as Parquet, CSV or XLSX, so that the file appears whole or not at all."""

import csv
import io
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from engine.problems import Problem, RunError
from studies.results.tables import Columns, to_arrow

if TYPE_CHECKING:
    import pyarrow as pa

TABLE_ENDINGS = (".parquet", ".csv", ".xlsx")
SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384

# What a spreadsheet would take for a formula on opening a CSV file. A signed number is none.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")


@contextmanager
def atomic(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is complete and on the disk."""
    target = path.resolve()  # writes through a link instead of replacing it
    partial = target.with_name(f".{target.name[:100]}.{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        message = f"Could not be written: {error.strerror or error}."
        raise RunError(Problem("E_WRITE", str(path), message)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_table(columns: Columns, path: Path, metadata: Mapping[str, str] = {}) -> None:
    """The ending of `path` picks the format. Only Parquet keeps the metadata."""
    table = to_arrow(columns)
    ending = path.suffix.lower()
    if ending == ".xlsx" and (table.num_rows >= SHEET_ROWS or table.num_columns > SHEET_COLUMNS):
        message = f"{table.num_rows:,} rows of {table.num_columns:,} columns do not fit a sheet."
        raise RunError(Problem("E_WRITE", str(path), message, "Write Parquet or CSV."))
    with atomic(path) as file:
        if ending == ".parquet":
            _write_parquet(table, file, metadata)
        elif ending == ".csv":
            _write_csv(table, file)
        else:
            _write_xlsx(table, file)


def _write_parquet(table: "pa.Table", file: IO[bytes], metadata: Mapping[str, str]) -> None:
    import pyarrow.parquet as pq

    # Arrow's own schema would hold a second copy of the metadata.
    with pq.ParquetWriter(file, table.schema, compression="zstd", store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(dict(metadata))


def _write_csv(table: "pa.Table", file: IO[bytes]) -> None:
    def cell(value: Any) -> Any:
        return "'" + value if isinstance(value, str) and _FORMULA.match(value) else value

    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    csv.writer(text).writerows(map(cell, row) for row in _rows(table))
    text.detach()


def _write_xlsx(table: "pa.Table", file: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Results")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if value is None or isinstance(value, int | float):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value)))
        text.data_type = "s"  # even if it looks like a formula
        return text

    for row in _rows(table):
        sheet.append([cell(value) for value in row])
    book.save(file)


def _rows(table: "pa.Table") -> Iterator[tuple[Any, ...]]:
    yield tuple(table.column_names)
    for batch in table.to_batches(2000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
