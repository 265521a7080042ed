"""Values as they come from a command line, a cell or a Python caller."""

from collections.abc import Mapping
from datetime import date
from typing import Any
from unicodedata import normalize

from engine.formats.markup import TOO_DEEP, scalar
from engine.limits import MAX_FILE_BYTES, MAX_NESTING, MAX_VALUES
from engine.problems import InputError, Problem
lazy from engine.formats.yaml_events import parse_yaml


def typed(text: str) -> Any:
    """The value in `--set PATH=VALUE`: a number, true, false, null, [a list], {fields} or text."""
    text = text.strip()
    if text.startswith(("[", "{")):
        return plain(parse_yaml(text, text)[0], text)
    return scalar(text) if text else text


def plain(value: Any, source: str) -> Any:
    """A copy made of JSON's types alone, with YAML aliases expanded, if it is within the limits."""
    values = characters = 0

    def refuse(message: str, code: str = "E_LIMIT") -> InputError:
        return InputError(Problem(code, source, message))

    def copied(node: Any, depth: int) -> Any:
        nonlocal values, characters
        values += 1
        if values > MAX_VALUES or characters > MAX_FILE_BYTES:
            limit = f"{MAX_VALUES:,} keys and values or {MAX_FILE_BYTES // 10**6} MB of text"
            raise refuse(f"With any aliases expanded, the model is over the limit of {limit}.")
        if isinstance(node, str):
            characters += len(node)
            if node.isascii():
                return node
            # JSON may hold half a surrogate pair, and macOS keeps accents apart from their letters.
            return normalize("NFC", node.encode(errors="replace").decode())
        if hasattr(node, "tolist"):  # NumPy's numbers and arrays
            node = node.tolist()
        if isinstance(node, int) and node.bit_length() > 1000:
            raise refuse("A number has over 300 digits.")
        if node is None or isinstance(node, int | float):
            return node
        if isinstance(node, date):
            return node.isoformat()
        if depth >= MAX_NESTING:
            raise refuse(TOO_DEEP)
        if isinstance(node, list | tuple):
            return [copied(item, depth + 1) for item in node]
        if isinstance(node, Mapping):
            return {copied(str(key), depth): copied(item, depth + 1) for key, item in node.items()}
        raise refuse(f"A model cannot hold a {type(node).__name__}.", "E_VALUE")

    return copied(value, 0)
