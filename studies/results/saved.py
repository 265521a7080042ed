"""The metadata of a Parquet result: its provenance, and the result itself for reports."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

from engine.problems import InputError, Problem
from studies.results.provenance import Provenance
from studies.results.result import Result

FORMAT_VERSION = 1
MAX_RESULT_BYTES = 50_000_000  # at twice this, pyarrow and so pandas refuse to open the file


@dataclass(frozen=True)
class Saved:
    table: str  # "out" or "dataset"
    provenance: Provenance
    result: dict[str, Any]  # as `Result.to_json` gave it


def metadata(result: Result, table: str) -> dict[str, str]:
    return {
        "naga.format_version": str(FORMAT_VERSION),
        "naga.table": table,
        "naga.provenance": json.dumps(asdict(result.provenance)),
        "naga.result": _fitting(result.to_json()),
    }


def _fitting(data: dict[str, Any]) -> str:
    """The result as JSON; if that is too long, without its lists of points and the like."""
    text = json.dumps(data, separators=(",", ":"))
    if len(text) <= MAX_RESULT_BYTES:
        return text
    return json.dumps({key: value for key, value in data.items() if not isinstance(value, list)})


def read_saved(path: str | Path) -> Saved:
    """What a Parquet file written by `out` or `dataset` says about its study."""

    def refusal(message: str, hint: str = "") -> InputError:
        return InputError(Problem("E_RESULTS_FILE", str(path), message, hint))

    try:
        with open(path, "rb") as file:  # pyarrow would take a URL for a remote file
            found = pq.read_metadata(file).metadata or {}
        if (version := int(found[b"naga.format_version"])) > FORMAT_VERSION:
            raise refusal(f"These results have the newer format {version}.", "Upgrade naga.")
        saved = TypeAdapter(Saved).validate_python(
            {
                "table": found[b"naga.table"],
                "provenance": json.loads(found[b"naga.provenance"]),
                "result": json.loads(found[b"naga.result"]),
            }
        )
        _ = saved.provenance.document
    except OSError as error:
        raise refusal(f"Cannot be read: {error.strerror or error}.") from None
    except KeyError, TypeError, ValueError, RecursionError, pa.ArrowException:
        hint = "Give a .parquet file that --out or --dataset wrote."
        raise refusal("This is not a Parquet file with naga's results.", hint) from None
    return saved
