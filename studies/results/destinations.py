"""Checking the files that a study is to write, before it starts."""

import os
import stat
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from engine.problems import InputError, Problem
from studies.results.files import TABLE_ENDINGS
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
        except (OSError, ValueError) as error:  # the second for a null byte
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
    with suppress(FileNotFoundError, NotADirectoryError):  # `exists` would hide every other error
        if not stat.S_ISREG(path.stat().st_mode):
            return "This is a folder or a device, not a file."
        if not os.access(path, os.W_OK):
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
