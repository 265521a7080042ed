"""From a file of any kind to a document."""

from functools import partial
from pathlib import Path

from engine.formats.document import Document, document_of
from engine.formats.files import read_text
from engine.formats.markup import json_positions, parse_json
lazy from engine.formats.stations import read_stations
lazy from engine.formats.yaml_events import parse_yaml

TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")


def read_document(path: Path) -> Document:
    ending = path.suffix.lower()
    if ending in TABLE_ENDINGS:
        return read_stations(path)
    text = read_text(path)
    if ending == ".json":
        data = parse_json(text, str(path))
        return document_of(data, path.stem, path, partial(json_positions, text))
    data, positions = parse_yaml(text, str(path))
    return document_of(data, path.stem, path, positions.copy)
