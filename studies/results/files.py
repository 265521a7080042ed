"""Writing a table as Parquet, CSV or XLSX, so that the file appears whole or not at all."""

import csv
import io
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

lazy import pyarrow as pa
lazy import pyarrow.parquet as pq
lazy from openpyxl import Workbook
lazy from openpyxl.cell import WriteOnlyCell
lazy from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from engine.problems import Problem, RunError
from studies.results.tables import Columns, to_arrow

TABLE_ENDINGS = (".parquet", ".csv", ".xlsx")
SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384

# What a spreadsheet would take for a formula on opening a CSV file. A signed number is none.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")


@contextmanager
def atomic(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is complete and on the disk."""
    target = path.resolve()  # writes through a link instead of replacing it
    partial = target.with_name(f".{target.name}.part")
    try:
        partial.unlink(missing_ok=True)  # left by a study that was killed
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        message = f"Could not be written: {error.strerror or error}."
        raise RunError(Problem("E_WRITE", str(path), message)) from None
    finally:
        with suppress(OSError):
            partial.unlink()


def too_large(path: Path, rows: int, columns: int) -> Problem | None:
    if path.suffix.lower() != ".xlsx" or (rows < SHEET_ROWS and columns <= SHEET_COLUMNS):
        return None
    message = f"{rows:,} rows of {columns:,} columns do not fit a sheet."
    return Problem("E_OUTPUT", str(path), message, "Write Parquet or CSV.")


def write_table(columns: Columns, path: Path, metadata: Mapping[str, str] = {}) -> None:
    """The ending of `path` picks the format. Only Parquet keeps the metadata."""
    table = to_arrow(columns)
    ending = path.suffix.lower()
    if problem := too_large(path, table.num_rows, table.num_columns):
        raise RunError(problem)
    with atomic(path) as file:
        if ending == ".parquet":
            _write_parquet(table, file, metadata)
        elif ending == ".csv":
            _write_csv(table, file)
        else:
            _write_xlsx(table, file)


def _write_parquet(table: pa.Table, file: IO[bytes], metadata: Mapping[str, str]) -> None:
    # Arrow's own schema would hold a second copy of the metadata.
    with pq.ParquetWriter(file, table.schema, compression="zstd", store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(dict(metadata))


def _write_csv(table: pa.Table, file: IO[bytes]) -> None:
    def guarded(text: str) -> str:
        return "'" + text if _FORMULA.match(text) else text

    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    csv.writer(text).writerows(_rows(table, guarded))
    text.detach()


def _write_xlsx(table: pa.Table, file: IO[bytes]) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Results")
    sheet.freeze_panes = "A2"

    def guarded(text: str) -> object:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", text))
        cell.data_type = "s"  # even if it looks like a formula
        return cell

    for row in _rows(table, guarded):
        sheet.append(row)
    book.save(file)


def _rows(table: pa.Table, guarded: Callable[[str], object]) -> Iterator[tuple[Any, ...]]:
    """The heading and the rows, with all text passed through `guarded`."""

    def cells(column: pa.Array) -> Iterable[Any]:
        values: list[Any] = column.to_pylist()
        return (text and guarded(text) for text in values) if column.type == "string" else values

    yield tuple(map(guarded, table.column_names))
    for batch in table.to_batches(2000):
        yield from zip(*map(cells, batch.columns), strict=True)
