"""Reading a user's file, within the size limit."""

from pathlib import Path

lazy from charset_normalizer import from_bytes

from engine.limits import MAX_FILE_BYTES
from engine.problems import InputError, Problem


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        message = f"The file cannot be read: {error.strerror}."
        raise InputError(Problem("E_FILE", str(path), message)) from None
    if len(content) > MAX_FILE_BYTES:
        message = f"The file is larger than the limit of {MAX_FILE_BYTES // 10**6} MB."
        raise InputError(Problem("E_LIMIT", str(path), message))
    return content


def read_text(path: Path) -> str:
    # Short files tell too little about rarer code pages, so only the usual ones compete.
    text = from_bytes(read_bytes(path), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    best = text.best()
    if best is None or "\0" in str(best):
        hint = "Save it as UTF-8 text or as an .xlsx workbook."
        raise InputError(Problem("E_FILE", str(path), "This is not a text file.", hint))
    return str(best)
