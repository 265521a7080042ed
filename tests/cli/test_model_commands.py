"""The commands that look at models without simulating: validate, inspect, examples and schema."""

import pytest
from jsonschema import Draft202012Validator

from engine.formats.yaml_events import parse_yaml
from studies.models import bundled, load


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_validate_passes_warnings_and_refuses_errors(naga, tmp_path):
    (tmp_path / "a.csv").write_text("station,time,Notes\nA,1,new")
    outcome = naga("validate", "a.csv")
    assert (outcome.status, outcome.stdout) == (0, "a.csv is valid, with 1 warning.\n")
    assert "W_COLUMN_UNUSED a.csv:1:3" in outcome.stderr
    outcome = naga("validate", "a.csv", "--set", "blocks.A.machines=1.5", "--json")
    assert (outcome.status, outcome.json["valid"]) == (2, False)
    assert outcome.codes == ["W_COLUMN_UNUSED", "E_VALUE"]


def test_validate_checks_the_window(naga):
    outcome = naga("validate", "robot_line", "--set", "simulation.warmup=1e9", "--json")
    assert outcome.codes == ["E_WARMUP"]


def test_a_missing_model_is_named_with_the_nearest(naga, tmp_path):
    (tmp_path / "plant.yaml").touch()
    assert "'plant.yaml'?" in naga("validate", "plant.yml").stderr
    assert "'robot_line'?" in naga("inspect", "robotline").stderr


def test_inspect_lists_the_keys_that_a_run_gives(naga):
    found = naga("inspect", "line_with_buffers", "--json").json
    run = naga("run", "line_with_buffers", "--run-length", 1100, "--replications", 2, "--json")
    assert found["kpis"] == list(run.json["kpis"])
    assert [found["paths"][path] for path in found["buffers"]] == [4, 4, 4]
    assert found["blocks"][1]["to"] == ["buffer_1"]


def test_inspect_shows_defaults_on_request(naga):
    assert "blocks.Weld.duration" in naga("inspect", "robot_line").stdout
    assert "blocks.Weld.machines" not in naga("inspect", "robot_line").stdout
    assert "blocks.Weld.machines" in naga("inspect", "robot_line", "--all").stdout


def test_examples_are_listed(naga):
    assert [it["name"] for it in naga("examples", "--json").json["examples"]] == list(bundled())
    assert "line_with_buffers" in naga("examples").stdout


def test_a_copy_never_overwrites(naga, tmp_path):
    assert naga("examples", "robot_line", "models").status == 0
    copy = tmp_path / "models" / "robot_line.yaml"
    assert load(copy).model() == load("robot_line").model()
    copy.write_text("mine")
    assert naga("examples", "robot_line", copy).status == 2
    assert copy.read_text() == "mine"


@pytest.mark.parametrize("name", bundled())
def test_an_example_is_clean_and_makes_parts(naga, name):
    assert naga("validate", name, "--json").codes == []
    assert load(name).buffer_paths()
    run = naga("run", name, "--run-length", 3000, "--warmup", 0, "--replications", 2, "--json")
    assert run.json["kpis"]["system/Total Entities Completed"]["mean"] > 10


def test_the_scenarios_of_line_with_buffers_only_move_places():
    line = load("line_with_buffers")
    variants = map(line.with_overrides, line.scenarios.values())
    assert {sum(map(variant.value, line.buffer_paths())) for variant in variants} == {12}


def test_the_schema_accepts_models_as_written(naga):
    schema = naga("schema").json
    assert naga("schema", "--json").json == {"schema": schema, "problems": []}
    editor = Draft202012Validator(schema)
    for file in bundled().values():
        if file.suffix == ".yaml":
            editor.validate(parse_yaml(file.read_text(), file.name)[0])
    buffer = {"name": 10, "type": "buffer", "next": 20}
    assert editor.is_valid({"blocks": [buffer | {"capacity": 1}], "scenarios": {"Same": None}})
    assert not editor.is_valid({"blocks": [buffer | {"capcity": 1}]})
    assert not editor.is_valid({"blocks": [buffer | {"capacity": -1}]})
