"""Finding the model that a study is about: a file, a bundled example or plain data."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine.formats.document import Document, document_of
from engine.formats.reading import read_document
from engine.problems import InputError, Problem, did_you_mean

ModelSource = str | Path | Mapping[str, Any] | Document


def load(source: ModelSource) -> Document:
    """Read a model file, a station table, a bundled example or a dict in a model's format.

    A file wins over a bundled example of the same name. The model is not checked yet.
    """
    if isinstance(source, Document):
        return source
    if not isinstance(source, str | os.PathLike):
        return document_of(source, "model")
    path = Path(os.path.expanduser(source))
    if str(source) in (examples := bundled()) and not os.path.isfile(path):
        return read_document(examples[str(source)])
    if not os.path.exists(path):
        hint = did_you_mean(str(source), [*examples, *map(str, _neighbours(path))])
        message = "There is no such file or bundled example."
        raise InputError(
            Problem("E_FILE", str(source), message, hint or "`naga examples` lists the examples.")
        )
    return read_document(path)


def bundled() -> dict[str, Path]:
    """The files of the bundled examples, by name."""
    files = sorted((Path(__file__).parent / "examples").iterdir())
    return {file.stem: file for file in files if file.suffix in (".yaml", ".csv")}


def _neighbours(path: Path) -> list[Path]:
    try:
        return list(path.parent.iterdir())
    except OSError, ValueError:
        return []
