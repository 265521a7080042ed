"""The bundled examples: what they show, and copies to start from."""

from dataclasses import dataclass
from os.path import expanduser
from pathlib import Path

from engine.formats.reading import read_document
from engine.problems import InputError, Problem, did_you_mean
from studies.models import bundled

_OF_A_TABLE = "A station table, with units in its headings, as a spreadsheet would save it."


@dataclass(frozen=True)
class Example:
    name: str
    file: str
    description: str
    scenarios: list[str]


def list_examples() -> list[Example]:
    """The bundled models. Every study takes their names in place of a file."""
    documents = {file: read_document(file) for file in bundled().values()}
    return [
        Example(file.stem, file.name, it.data.get("description", _OF_A_TABLE), [*it.scenarios])
        for file, it in documents.items()
    ]


def copy_example(name: str, to: str | Path = ".") -> Path:
    """Copy a bundled model into a folder, or to a file name. No file is ever overwritten."""
    examples = bundled()
    source = examples.get(Path(name).stem)
    if source is None:
        hint = did_you_mean(name, examples) or "`naga examples` lists them."
        raise InputError(Problem("E_FILE", name, "There is no such example.", hint))
    target = Path(expanduser(to))
    if target.is_dir() or not target.suffix:
        target /= source.name
    elif target.suffix.lower().replace(".yml", ".yaml") != source.suffix:
        message = f"This example is a {source.suffix} file, and its copy must end alike."
        raise InputError(Problem("E_FILE", str(target), message))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.write(source.read_bytes())
    except OSError as error:
        message = f"The copy cannot be written: {error.strerror}."
        raise InputError(Problem("E_FILE", str(target), message, "Name another place.")) from None
    return target
