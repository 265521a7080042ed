import json

import pandas as pd

from tests.studies.evaluation.models import THROUGHPUT, line, rework_loop


def test_a_deadlocked_point_is_marked_and_the_others_are_reported(naga, tmp_path):
    model, rows = tmp_path / "loop.json", tmp_path / "runs.csv"
    model.write_text(json.dumps(rework_loop()))
    factor = "parameters.rework=float:0:1"
    done = naga("doe", model, "--factor", factor, "--seed", 41, "--dataset", rows, "--json")
    sound, stuck = done.json["points"]
    assert (done.status, sound["status"], stuck["status"]) == (3, "ok", "deadlock")
    assert sound["kpis"][THROUGHPUT]["mean"] > 0
    (problem,) = (str(p) for p in done.json["problems"] if p["code"] == "E_DEADLOCK")
    assert all(word in problem for word in (stuck["name"], "infeed", "mill", "seed 41"))
    assert set(pd.read_csv(rows)["Status"]) == {"ok", "deadlock"}
    assert sorted(tmp_path.iterdir()) == [model, rows]


def test_a_run_that_fails_at_once_still_has_a_column_for_each_kpi(naga, tmp_path):
    model, rows = tmp_path / "loop.json", tmp_path / "runs.csv"
    model.write_text(json.dumps(rework_loop()))
    assert naga("run", model, "--set", "parameters.rework=1", "--dataset", rows).status == 3
    assert pd.read_csv(rows)[THROUGHPUT].isna().tolist() == [True]


def test_a_run_error_names_its_place_in_the_file(naga, tmp_path):
    model = line()
    model["blocks"][1]["duration"] = "1 / (RAND() < 0.5)"
    (tmp_path / "line.json").write_text(json.dumps(model, indent=1))
    done = naga("run", tmp_path / "line.json", "--json")
    assert done.status == 3
    assert done.json["problems"][-1]["where"].endswith("line.json:15:4 blocks.a.duration")


def test_one_invalid_point_among_many_is_refused_before_any_run(naga, tmp_path):
    (tmp_path / "line.json").write_text(json.dumps(line()))
    capacities = [*range(400), -1]
    design = tmp_path / "points.csv"
    design.write_text("\n".join(map(str, ["blocks.buffer_1.capacity", *capacities])))
    done = naga("doe", tmp_path / "line.json", "--design", design, "--workers", 2, "--json")
    assert done.status == 2
    assert "point 401 (blocks.buffer_1.capacity = -1)" in done.json["problems"][-1]["message"]
