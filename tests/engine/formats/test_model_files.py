import json
import subprocess
import sys

import pytest

from studies.inspection import validate
from studies.models import load

LINE = """\
name: Schweißlinie
time_unit: seconds
parameters: {weld: 9.5}
blocks:
  - {name: in, type: CREATE, interarrival: EXPO(12), when_full: lose}
  - {name: infeed, type: BUFFER, capacity: 5}
  - name: weld
    type: PROCESS
    duration: TRIA(0.5, weld, 11.5)
    mtbf: 600.5
    mttr: 40
  - {name: done, type: DISPOSE}
"""


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(text, name="m.yaml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return name

    return save


def found(file):
    return [(problem.code, problem.where) for problem in validate(file)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_encodings(saved, encoding):
    expected = load(saved(LINE))
    as_json = json.dumps(expected.data, ensure_ascii=False, indent="\t")
    assert expected.name == "Schweißlinie"
    assert load(saved(LINE.replace("\n", "\r\n"), "m.YML", encoding)).data == expected.data
    assert load(saved(as_json, "m.json", encoding)).data == expected.data


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("time_unit: seconds", "Time Unit: Sec"),
        ("type: PROCESS", "TYPE: process"),
        ("when_full: lose", "When-Full: LOSE"),
        ("EXPO(12)", "expo(12)"),
        ("600.5", "600,5"),
        ("TRIA(0.5, weld, 11.5)", "TRIA(0,5; weld; 11,5)"),
        ("TRIA(0.5, weld, 11.5)", "TRIA(0,5, weld, 11,5)"),
        ("9.5", '"9,5"'),
        ("9.5", '"9.5"'),
        ("capacity: 5", "capacity: 5.0"),
        ("mttr: 40", "<<: {mttr: 40, mtbf: 1}"),
        ("blocks:", "$schema: naga.schema.json\nresources:\nblocks:"),
    ],
)
def test_other_spellings_mean_the_same(saved, old, new):
    assert load(saved(LINE)).model() == load(saved(LINE.replace(old, new))).model()


@pytest.mark.parametrize(
    ("old", "new", "code", "place", "words"),
    [
        ("capacity", "capcity", "E_UNKNOWN_FIELD", "6:34 blocks.infeed.capcity", "'capacity'?"),
        ("BUFFER", "BUFER", "E_BLOCK_TYPE", "6:20 blocks.infeed.type", "'BUFFER'?"),
        ("lose", "loose", "E_VALUE", "5:54 blocks.in.when_full", "'lose'?"),
        (", capacity: 5", "", "E_MISSING_FIELD", "6:5 blocks.infeed.capacity", "whole number"),
        ("capacity: 5", "capacity: -5", "E_VALUE", "6:34 blocks.infeed.capacity", "at least 0"),
        ("y: 5", 'y: "1,200"', "E_VALUE", "6:34 blocks.infeed.capacity", "thousands"),
        ("y: 5", "y: 1,5", "E_UNKNOWN_FIELD", "6:46 blocks.infeed.5", "comma ends a value"),
        ("600.5", "1,200", "E_EXPRESSION", "10:5 blocks.weld.mtbf", "with a point"),
        ("600.5", "EXPO(1,200)", "E_EXPRESSION", "10:5 blocks.weld.mtbf", "1 argument"),
        ("600.5", "1e999", "E_VALUE", "10:5 blocks.weld.mtbf", "not inf"),
        ("9.5", "1e999", "E_VALUE", "3:14 parameters.weld", "not inf"),
        ("weld, 11", "wedl, 11", "E_EXPRESSION", "9:5 blocks.weld.duration", "'weld'?"),
        ("EXPO(12)", "UNIF(9, 15)", "E_SYNTAX", "5:44", "in quotes"),
        ("mttr: 40", "mtbf: 40", "E_DUPLICATE_KEY", "11:5", "given twice"),
        ("    mttr", "\tmttr", "E_SYNTAX", "11:1", "tab"),
        ("blocks:", "---\nblocks:", "E_SYNTAX", "5:1", "second document"),
        ("mttr: 40", "mttr: *repair", "E_SYNTAX", "11:11", "repair"),
    ],
)
def test_a_fault_is_one_problem_at_its_place(saved, old, new, code, place, words):
    [problem] = validate(saved(LINE.replace(old, new)))
    assert (problem.code, problem.where) == (code, f"m.yaml:{place}")
    assert words in str(problem)


@pytest.mark.parametrize("text", ["UNIF(1,2)", "TRIA(1,2,3)", "max(1,5, 2)", "'1,5;' == 'expo('"])
def test_commas_that_make_sense_stay(text):
    line = load("robot_line").with_overrides({"blocks.Weld.duration": text})
    assert line.value("blocks.Weld.duration") == text


def test_faults_of_fields_do_not_hide_those_of_meaning(saved):
    text = LINE.replace("BUFFER", "BUFER").replace("lose", "7").replace("weld, 11", "wedl, 11")
    text += "  - {name: spare, type: DELAY, duration: 1, next: done}\n"
    codes = {code for code, _ in found(saved(text))}
    assert codes == {"E_BLOCK_TYPE", "E_VALUE", "E_EXPRESSION", "E_UNREACHABLE"}


def test_scenarios_are_checked(saved):
    text = LINE + "scenarios:\n  A: {blocks.infed.capacity: 1}\n  B: {blocks.infeed.capacity: -1}\n"
    assert found(saved(text)) == [
        ("E_PATH", "m.yaml:14:7 scenarios.A.blocks.infed.capacity"),
        ("E_VALUE", "m.yaml:15:7 scenarios.B.blocks.infeed.capacity"),
    ]


def test_an_override_is_not_blamed_on_the_file(saved):
    [problem] = validate(saved(LINE), {"blocks.infeed.capacity": -1})
    assert problem.where == "blocks.infeed.capacity"


def test_json_has_positions_too(saved):
    text = '{"blocks": [\n\t{"name": "a", "type": "BUFFER",\n\t "capacity": -1}]}'
    assert found(saved(text, "m.json"))[0] == ("E_VALUE", "m.json:3:3 blocks.a.capacity")
    assert found(saved('{"a": 1,\n "a": 2}', "m.json")) == [("E_DUPLICATE_KEY", "m.json:2:2")]
    assert found(saved('{"a": 1,\n oops}', "m.json")) == [("E_SYNTAX", "m.json:2:2")]


@pytest.mark.parametrize("text", ["", "- a", "just words"])
def test_other_files_are_not_models(saved, text):
    assert found(saved(text)) == [("E_NOT_A_MODEL", "m.yaml")]


def test_a_tag_runs_nothing(saved, tmp_path):
    text = LINE.replace("Schweißlinie", "!!python/object/apply:os.mkdir [made]")
    assert found(saved(text)) == [("E_VALUE", "m.yaml:1:1 name")]
    assert not (tmp_path / "made").exists()


def test_a_wrong_word_for_a_required_choice():
    tending = {"blocks.press_outlet.tending.pick.0.kind": "²"}
    assert [problem.code for problem in validate("cobot_assembly", tending)] == ["E_VALUE"]


@pytest.mark.parametrize(
    ("field", "words"),
    [("bufferCapacity", "Did you mean 'station_capacity'?"), ("failures", "top of the model")],
)
def test_a_field_known_from_other_tools_leads_to_ours(saved, field, words):
    [problem] = validate(saved(LINE.replace("mttr: 40", f"mttr: 40\n    {field}: 3")))
    assert words in problem.hint


def test_the_run_settings_of_a_scenario_are_checked(saved):
    short = "scenarios:\n  Short: {simulation.warmup: 50, simulation.run_length: 10}\n"
    assert found(saved(LINE + short)) == [
        ("E_WARMUP", "m.yaml:14:11 scenarios.Short.simulation.warmup")
    ]


def test_a_distribution_written_out_leads_to_its_short_name(saved):
    [problem] = validate(saved(LINE.replace("EXPO", "Exponential")))
    assert problem.hint == "Did you mean 'EXPO'? It is EXPO(mean)."


@pytest.mark.parametrize(
    ("name", "text"), [("m.json", json.dumps({"blocks": []})), ("m.csv", "station,time\nSaw,1\n")]
)
def test_only_yaml_files_load_the_yaml_parser(saved, name, text):
    code = "import sys, studies; studies.load(sys.argv[1]); sys.exit('yaml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, saved(text, name)]).returncode == 0


def test_validating_loads_neither_numpy_nor_the_kernel():
    code = "import sys, studies; studies.validate('line_with_buffers'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "engine.model.checks" in loaded
    assert not {"numpy", "engine.kernel"} & set(loaded)
