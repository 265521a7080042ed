import pandas as pd
import pytest

QUICK = ["--run-length", 3000, "--warmup", 200, "--workers", 1]
BUFFERS = [f"blocks.buffer_{i}.capacity" for i in (1, 2, 3)]


def test_the_models_own_places_are_moved(naga):
    done = naga("optimize", "line_with_buffers", *QUICK)
    assert done.status == 0
    for expected in ("more than today", "serial-line recurrence", "buffer_2", "station_3", "→"):
        assert expected in done.stdout


def test_json_and_tables_have_their_names(naga, tmp_path):
    files = ["--out", tmp_path / "out.csv", "--dataset", tmp_path / "rows.csv"]
    found = naga("optimize", "line_with_buffers", "--total", 3, "--json", *files, *QUICK).json
    for point in (found["best"], found["baseline"], *found["ties"]):
        assert list(point["values"]) == BUFFERS
        assert set(point["kpis"][found["response"]]) == {"mean", "lb", "ub", "se", "n"}
    assert "station/station_1/Blocked %" in found["best"]["kpis"]
    out, rows = (pd.read_csv(path) for path in files[1::2])
    figures = ["Response", "Mean", "LB", "UB", "N", "Feasibility", "Selected"]
    assert list(out) == ["Point", *BUFFERS, *figures]
    assert out[out.Selected][BUFFERS].to_dict("records") == [found["best"]["values"]]
    assert list(rows)[:7] == ["Point", *BUFFERS, "Seed", "Replication", "Status"]
    assert set(rows.Point) == set(out.Point)


@pytest.mark.parametrize(
    ("flags", "status", "expected"),
    [
        (["--target", 0.7, "--indifference", "1%"], 0, "Feasible: "),
        (["--target", 2], 1, "Infeasible: the target is 2, and the ceiling"),
        (["--total", 3], 0, "less than today's 12 places"),
        (["--frontier", "0:2"], 0, "Gain per place"),
        (["--total", 2, "--objective", "throughput:max", "--objective", "wip:min"], 0, "Pareto"),
        (["--total", 1, "--constraint", "throughput>=2"], 1, "The nearest miss"),
        (["--total", 1, "--require", "throughput>=0.9"], 1, "failed"),
        (["--total", 1, "--kpi", "station_3/Down"], 0, "station/station_3/Down %"),
    ],
)
def test_each_question_has_its_answer_and_status(naga, flags, status, expected):
    done = naga("optimize", "line_with_buffers", *flags, *QUICK)
    assert done.status == status
    assert expected in done.stdout


def test_a_saved_search_is_repeated_to_the_same_figures(naga, tmp_path):
    saved = tmp_path / "saved.parquet"
    naga("optimize", "line_with_buffers", "--total", 2, "--out", saved, *QUICK)
    assert naga("rerun", saved).status == 0


def test_a_kpi_that_the_budget_left_unmeasured_does_not_cost_the_answer(naga):
    front = ["--total", 3, "--objective", "throughput:max", "--objective", "places:min"]
    done = naga("optimize", "line_with_buffers", *front, "--kpi", "blocked", "--budget", 10, *QUICK)
    assert done.status == 0
    assert "Pareto" in done.stdout
