"""Finished replications on disk, so that a study that was stopped can carry on."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from pathlib import Path

import numpy as np

from engine.problems import InputError, Problem
from studies.evaluation.batches import Rows

# SQLite's lock is the operating system's: it ends with the process, however that ends.
_SETUP = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS headers (id INTEGER PRIMARY KEY, keys TEXT UNIQUE);
    CREATE TABLE IF NOT EXISTS batches (
        ledger TEXT, start INTEGER, count INTEGER, header INTEGER, matrix BLOB, problem TEXT,
        PRIMARY KEY (ledger, start)
    );
    COMMIT;
"""
_SAVE = "REPLACE INTO batches VALUES (?, ?, ?, (SELECT id FROM headers WHERE keys = ?), ?, ?)"
_LOAD = """
    SELECT start, count, keys, matrix, problem FROM batches JOIN headers ON header = id
    WHERE ledger = ? ORDER BY start
"""


class Checkpoint:
    """An SQLite file beside a study's output, held by one study at a time.

    Rows are filed under a digest of all that decides them, so those of another model, window,
    seed or version are never found.
    """

    def __init__(self, output: Path) -> None:
        self.path = Path(f"{output.resolve() if output.is_symlink() else output}.checkpoint")
        self.problem: Problem | None = None  # why the latest rows are not on disk
        self._unsaved: list[tuple[str, Rows]] = []
        try:
            self._database = self._open()
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                problem = Problem("E_OUTPUT_BUSY", str(output), "Another study is writing this.")
            else:
                problem = Problem("E_OUTPUT", str(self.path), f"Cannot be written: {error}.")
            raise InputError(problem) from None

    def _open(self) -> sqlite3.Connection:
        database = sqlite3.connect(self.path, timeout=0.2)
        try:
            database.executescript(_SETUP)
            if database.execute("PRAGMA quick_check").fetchone() == ("ok",):
                return database
        except sqlite3.Error as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                database.close()
                raise
        # A damaged checkpoint costs only time: its replications are run again.
        database.close()
        self.path.unlink()
        return self._open()

    def load(self, ledger: str) -> Iterator[Rows]:
        for start, count, header, data, problem in self._database.execute(_LOAD, (ledger,)):
            keys = tuple(json.loads(header))
            matrix = np.frombuffer(data, "<f8").reshape(count, len(keys))
            yield Rows(start, keys, matrix, Problem(*json.loads(problem)) if problem else None)

    def save(self, finished: Iterable[tuple[str, Rows]]) -> None:
        """On a full disk the study goes on, and the rows are saved once there is room."""
        self._unsaved += [(key, rows) for key, rows in finished if len(rows.matrix) or rows.problem]
        try:
            with self._database:
                headers = {rows.keys for _, rows in self._unsaved}
                texts = {keys: json.dumps(keys) for keys in headers}
                for text in texts.values():
                    self._database.execute("INSERT OR IGNORE INTO headers VALUES (NULL, ?)", [text])
                records = (_record(key, rows, texts[rows.keys]) for key, rows in self._unsaved)
                self._database.executemany(_SAVE, records)
        except sqlite3.Error as error:
            message = f"The latest replications could not be saved: {error}."
            self.problem = Problem("W_CHECKPOINT", str(self.path), message)
        else:
            self._unsaved, self.problem = [], None

    def is_empty(self) -> bool:
        return self._database.execute("SELECT 1 FROM batches LIMIT 1").fetchone() is None

    def close(self, keep: bool) -> None:
        keep = keep and not self.is_empty()
        self._database.close()
        if not keep:
            for ending in ("-wal", ""):
                self.path.with_name(self.path.name + ending).unlink(missing_ok=True)


def _record(ledger: str, rows: Rows, header: str) -> tuple[object, ...]:
    problem = json.dumps(astuple(rows.problem)) if rows.problem else None
    data = rows.matrix.astype("<f8", copy=False).tobytes()
    return ledger, rows.start, len(rows.matrix), header, data, problem
