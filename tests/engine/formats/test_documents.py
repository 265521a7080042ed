import json
import pickle
from copy import deepcopy

import numpy as np
import pytest

from engine.formats.document import Document
from engine.formats.values import typed
from engine.problems import InputError
from studies.inspection import validate
from studies.models import load

LINE = {
    "parameters": {"weld_time": 9},
    "blocks": [
        {"name": "in", "type": "CREATE", "saturated": True},
        {"name": "op 1", "type": "PROCESS", "duration": "EXPO(weld_time)", "next": "op 1.b"},
        {"name": "op 1.b", "type": "BUFFER", "capacity": 3},
        {"name": "op", "type": "PROCESS", "duration": 2},
        {"name": "op.next", "type": "BUFFER", "capacity": 4},
        {"name": "last", "type": "PROCESS", "duration": 2},
        {"name": "out", "type": "DISPOSE"},
    ],
    "scenarios": {"Fast": {"parameters.weld_time": 8}, "As it is": None},
}


@pytest.fixture
def line():
    return load(LINE)


def test_names_may_hold_dots_and_spaces(line):
    model = line.model({"blocks.op 1.b.capacity": 7, "blocks.op 1.duration": 5})
    assert (model.by_name["op 1.b"].capacity, model.by_name["op 1"].duration) == (7, 5)


def test_a_shorter_name_is_tried_when_the_longest_leads_nowhere(line):
    model = line.model({"blocks.op.next.capacity": 1, "blocks.op.next.delay": 0.5})
    assert (model.by_name["op.next"].capacity, model.by_name["op"].next.delay) == (1, 0.5)


def test_unwritten_fields_and_shorthand_can_be_reached(line):
    model = line.model({"simulation.seed": 3, "blocks.op 1.next.delay": 2})
    assert model.simulation.seed == 3
    assert model.by_name["op 1"].next.model_dump() == {"to": "op 1.b", "delay": 2}
    assert line.value("blocks.op.machines") == 1
    assert "blocks.op.machines" in line.paths().keys() - line.paths(defaults=False).keys()


def test_overrides_change_neither_the_document_nor_their_values(line):
    overrides = {"blocks.last.next": {"to": "out"}, "blocks.last.next.delay": 1}
    before = deepcopy([line.data, overrides])
    assert line.model(overrides).by_name["last"].next.delay == 1
    assert [line.data, overrides] == before


def test_every_listed_path_takes_its_own_value(line):
    assert line.model(line.paths()) == line.model()


def test_patterns_match_in_the_order_of_the_model(line):
    buffers = ["blocks.op 1.b.capacity", "blocks.op.next.capacity"]
    assert line.expand("blocks.*.capacity") == line.buffer_paths() == buffers
    assert line.with_overrides({"blocks.*.capacity": np.int64(0)}).value(buffers[1]) == 0
    assert line.expand("Blocks.LAST.Duration") == ["blocks.last.duration"]


def test_a_pattern_skips_blocks_of_a_type_that_never_writes_the_field(line):
    for field in ("duration", "machines"):
        expected = [f"blocks.{name}.{field}" for name in ("op 1", "op", "last")]
        assert line.expand(f"blocks.*.{field}") == expected
    assert line.expand("blocks.out*.duration") == ["blocks.out.duration"]


@pytest.mark.parametrize(
    ("path", "meant"),
    [
        ("blocks.lats.duration", "blocks.last.duration"),
        ("blocks.last.duraton", "blocks.last.duration"),
        ("block.last.duration", "blocks.last.duration"),
        ("parameters.weldtime", "parameters.weld_time"),
        ("blocks.l*.duraton", "blocks.l*.duration"),
    ],
)
def test_a_wrong_path_is_refused_with_the_nearest(line, path, meant):
    with pytest.raises(InputError) as refusal:
        line.model({path: 1})
    [problem] = refusal.value.problems
    assert (problem.code, problem.hint) == ("E_PATH", f"Did you mean '{meant}'?")


@pytest.mark.parametrize("value", [-1, 2.5, True, float("nan"), float("inf"), "many", None, [1]])
def test_a_capacity_must_be_a_count(line, value):
    [problem] = validate(line, {"blocks.op.next.capacity": value})
    assert (problem.code, problem.where) == ("E_VALUE", "blocks.op.next.capacity")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3", 3),
        (" 1e3 ", 1000.0),
        ("TRUE", True),
        ("null", None),
        ("no", "no"),
        ("08:00", "08:00"),
        ("TRIA(1, 2, 3)", "TRIA(1, 2, 3)"),
        ("'A' if x else '#: B'", "'A' if x else '#: B'"),
        ("[[480, 1], [60, 0]]", [[480, 1], [60, 0]]),
        ("{to: out}", {"to": "out"}),
    ],
)
def test_values_from_a_command_line(text, value):
    assert typed(text) == value
    assert type(typed(text)) is type(value)


def test_a_document_survives_json_and_pickle(line):
    changed = line.with_overrides(line.scenarios["Fast"])
    saved = Document.from_json(json.loads(json.dumps(changed.to_json())))
    assert saved.model() == pickle.loads(pickle.dumps(changed)).model() == changed.model()
    assert saved.scenarios == {"Fast": {"parameters.weld_time": 8}, "As it is": {}}
