import json
import zipfile
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from engine.limits import MAX_BLOCKS, MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from engine.problems import InputError
from studies.inspection import validate
from studies.models import bundled, load

LAUGHS = "a0: &a0 [x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
TOO_MUCH = {
    "aliases.yaml": LAUGHS,
    "long_aliases.yaml": f"a: &a {'x' * 10**6}\nb: [{'*a, ' * 100}]",
    "deep.yaml": "a: " + "[" * 100_000,
    "deep.json": "[" * 100_000,
    "fairly_deep.json": '{"a": ' + "[" * 60 + "]" * 60 + "}",
    "number.json": '{"a": ' + "9" * 5000 + "}",
    "blocks.json": json.dumps({"blocks": [{}] * (MAX_BLOCKS + 1)}),
    "stations.csv": "station,time\n" + "a,1\n" * MAX_BLOCKS,
    "cells.csv": "station,time\n" + "," * 2_000_000,
}


def codes(source):
    return [problem.code for problem in validate(source)]


@pytest.mark.parametrize("name", TOO_MUCH)
def test_past_a_limit(tmp_path, name):
    (tmp_path / name).write_text(TOO_MUCH[name])
    assert codes(tmp_path / name) == ["E_LIMIT"]


def test_a_large_file(tmp_path):
    with (tmp_path / "m.yaml").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert codes(tmp_path / "m.yaml") == ["E_LIMIT"]


def test_a_workbook_that_unpacks_to_too_much(tmp_path):
    with zipfile.ZipFile(tmp_path / "m.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("xl/sharedStrings.xml", bytes(MAX_UNPACKED_BYTES + 1))
    assert codes(tmp_path / "m.xlsx") == ["E_LIMIT"]


def test_a_workbook_with_cells_far_out(tmp_path):
    book = Workbook()
    for row in range(1, 100):
        book.active.cell(row, 16384, 1)
    book.save(tmp_path / "m.xlsx")
    assert codes(tmp_path / "m.xlsx") == ["E_LIMIT"]


def test_a_long_path():
    [problem] = validate("robot_line", {"blocks" + "." * 10**6: 1})
    assert problem.code == "E_LIMIT"


def test_data_that_holds_itself():
    data = {}
    data["blocks"] = [data]
    assert codes(data) == ["E_LIMIT"]


@pytest.mark.parametrize("name", ["m.yaml", "m.json", "m.csv", "m.xlsx", "m.xls"])
def test_a_picture_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    assert codes(tmp_path / name) == ["E_FILE"]


EXAMPLES = st.sampled_from(list(bundled()))
SCRAPS = st.sampled_from(
    [*'",;\n:[{}()\t\0²-.', "&a ", "*a", "<<: ", "? ", "---\n", "1e999", "9" * 400, "1:00:00", " h"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | SCRAPS,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["name", "type", "to"]), inner),
    max_leaves=3,
)
fuzz = settings(max_examples=80, derandomize=True, deadline=None, database=None)


def assert_verdicts_agree(source):
    """Nothing but `InputError` is raised, and whatever is refused has an error to show for it."""
    errors = [problem for problem in validate(source) if problem.severity == "error"]
    try:
        load(source).model()
    except InputError as refusal:
        assert errors
        assert all(problem.message for problem in refusal.problems)


@fuzz
@given(EXAMPLES, st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), SCRAPS), max_size=3))
def test_damaged_files(tmp_path_factory, name, edits):
    text = bundled()[name].read_text()
    for share, length, scrap in edits:
        at = int(share * len(text))
        text = text[:at] + scrap + text[at + length :]
    file = tmp_path_factory.getbasetemp() / bundled()[name].name
    file.write_text(text, encoding="utf-8")
    assert_verdicts_agree(file)


@fuzz
@given(EXAMPLES, st.lists(st.integers(0, 99), min_size=1, max_size=4), VALUES)
def test_any_value_in_any_place(name, picks, value):
    data = node = deepcopy(load(name).data)
    for pick in picks:
        if isinstance(node, dict | list) and node:
            keys = list(node) if isinstance(node, dict) else range(len(node))
            parent, key = node, keys[pick % len(keys)]
            node = parent[key]
    parent[key] = value
    assert_verdicts_agree(data)
