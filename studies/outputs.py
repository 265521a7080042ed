"""Writing the files that a study is asked for."""

from collections.abc import Mapping
from pathlib import Path

from engine.problems import NagaError, RunError
from studies.results import Result
from studies.results.files import write_table
from studies.results.saved import metadata
lazy from studies.report import write_report
lazy from studies.results.junit import write_junit
lazy from studies.results.trace import write_trace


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
        write_report(result, path)
    elif setting == "junit":
        write_junit(result, path)
    elif setting == "trace":
        write_trace(result, path)
    else:
        columns = result.summary_columns() if setting == "out" else result.dataset_columns()
        is_parquet = path.suffix.lower() == ".parquet"
        write_table(columns, path, metadata(result, setting) if is_parquet else {})
