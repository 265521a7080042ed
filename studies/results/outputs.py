"""The files that a study is asked for: checked before it starts, and written when it ends."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from engine.problems import InputError, NagaError, Problem, RunError
from studies.results.files import TABLE_ENDINGS, write_table
from studies.results.result import Result
from studies.results.saved import metadata
from studies.settings import flag

_ENDINGS = {
    "out": TABLE_ENDINGS,
    "dataset": TABLE_ENDINGS,
    "trace": TABLE_ENDINGS,
    "report": (".html", ".htm"),
}


def check_outputs(outputs: Mapping[str, Path], inputs: Iterable[Path] = ()) -> None:
    """Refuse files that could not or should not be written, and make the folders of the rest."""
    taken = dict.fromkeys(inputs, "an input of this study")
    problems = []
    for setting, path in outputs.items():
        try:
            objection = _objection(setting, path, taken)
        except (OSError, ValueError, RuntimeError) as error:  # also a null byte, or a link loop
            objection = f"Cannot be written: {getattr(error, 'strerror', error)}."
        if objection:
            problems.append(Problem("E_OUTPUT", f"{flag(setting)} {path}", objection))
        taken[path] = f"also given to {flag(setting)}"
    if problems:
        raise InputError(*problems)


def _objection(setting: str, path: Path, taken: Mapping[Path, str]) -> str:
    for other, use in taken.items():
        if _same_file(path, other):
            return f"This file is {use}."
    if setting in _ENDINGS and path.suffix.lower() not in _ENDINGS[setting]:
        return f"The name must end in {' or '.join(_ENDINGS[setting])}."
    if path.exists() and not path.is_file():
        return "This is a folder or a device, not a file."
    if path.exists() and not os.access(path, os.W_OK):
        return "This file is read-only."
    folder = path.resolve().parent
    if file := next((p for p in (folder, *folder.parents) if p.is_file()), None):
        return f"Its folder cannot be made, as {file} is a file."
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder):
        return ""


def _same_file(one: Path, other: Path) -> bool:
    both_exist = one.exists() and other.exists()
    return one.samefile(other) if both_exist else one.resolve() == other.resolve()


def write_outputs(result: Result, outputs: Mapping[str, Path]) -> None:
    """Write every file that can be written, then raise the problems of the others."""
    problems = []
    for setting, path in outputs.items():
        try:
            _write(result, setting, path)
        except NagaError as error:
            problems += error.problems
    if problems:
        raise RunError(*problems)


def _write(result: Result, setting: str, path: Path) -> None:
    if setting == "report":
        from studies.report import write_report

        write_report(result, path)
    elif setting == "junit":
        from studies.junit import write_junit

        write_junit(result, path)
    elif setting == "trace":
        from studies.report import write_trace

        write_trace(result, path)
    else:
        columns = result.summary_columns() if setting == "out" else result.dataset_columns()
        is_parquet = path.suffix.lower() == ".parquet"
        write_table(columns, path, metadata(result, setting) if is_parquet else {})
