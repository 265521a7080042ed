"""The manual keeps up with the format."""

import re
from pathlib import Path

from engine import limits
from engine.formats.shapes import Shape, shapes_of
from engine.model.schema import Model

DOCS = Path(__file__).parents[3] / "docs"


def words_of(shape):
    yield from map(str, shape.choices.values())
    for record in shape.records.values():
        for name, inner in shapes_of(record).items():
            yield name
            yield from words_of(inner)
    for inner in filter(None, [shape.items, shape.keys, shape.entries]):
        yield from words_of(inner)


def test_every_field_and_choice_is_documented():
    page = re.sub(r"```.*?```", "", (DOCS / "model.md").read_text("utf-8"), flags=re.DOTALL)
    documented = {*re.findall(r"`([^`]+)`", page), *re.findall(r"\b[A-Z]+\b|\b1\b", page)}
    assert set(words_of(Shape(records={"": Model}))) - documented == set()


def test_every_limit_is_stated():
    page = (DOCS / "limits.md").read_text("utf-8")
    for name, limit in vars(limits).items():
        if name.startswith("MAX_"):
            stated = f"{limit // 10**6} MB" if name.endswith("BYTES") else f"{limit:,}"
            assert re.search(rf"\| {stated}(, | \|)", page), name
