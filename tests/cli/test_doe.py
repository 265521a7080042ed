import json
import re

import pandas as pd
import pytest

import studies
from engine.kpis import LEAD_TIME, THROUGHPUT
from naga_cli.doe import view
from tests.studies.small_models import queue

QUICK = ("--replications", 4, "--run-length", 2000, "--warmup", 100, "--workers", 1)
BUFFERS = ("--factor", "blocks.buffer_*.capacity=int:0:8")
B1, B2, B3 = (f"blocks.buffer_{i}.capacity" for i in (1, 2, 3))


@pytest.fixture
def doe(naga):
    return lambda *args: naga("doe", "line_with_buffers", *QUICK, *args)


def test_the_default_is_a_two_level_factorial_on_throughput(doe, tmp_path):
    out, dataset = tmp_path / "out.csv", tmp_path / "rows.parquet"
    result = doe(*BUFFERS, "--json", "--out", out, "--dataset", dataset).json
    assert len(result["points"]) == 8
    assert result["points"][1]["values"] == {B1: 0, B2: 0, B3: 8}
    assert result["points"][1]["kpis"][THROUGHPUT]["n"] == 4
    sizes = [abs(effect["estimate"]["mean"]) for effect in result["effects"]]
    assert len(sizes) == 6
    assert sizes == sorted(sizes, reverse=True)
    assert list(pd.read_csv(out)) == ["Point", B1, B2, B3, "Response", "Mean", "LB", "UB", "N"]
    assert list(pd.read_parquet(dataset))[:7] == [
        "Point",
        B1,
        B2,
        B3,
        "Seed",
        "Replication",
        "Status",
    ]


@pytest.mark.parametrize(
    "options",
    [
        (*BUFFERS, "--response", "throughput", "--response", "lead_time"),
        (*BUFFERS, "--design", "lhs:2", "--surrogate", "quadratic"),
        (*BUFFERS, "--design", "oat", "--replications", 1),
        (*BUFFERS, "--factor", "blocks.station_*.mttr=float:5:15", "--design", "fractional:3"),
        ("--total", 4, "--factor", "blocks.station_3.duration=cat:1|EXPO(1)|0.5"),
        ("--total", 0),
    ],
)
def test_the_screen_fits_and_never_shows_nan(doe, monkeypatch, options):
    monkeypatch.setenv("COLUMNS", "80")
    done = doe(*options)
    assert done.status == 0
    rows = [line for line in done.stdout.splitlines() if not line.endswith(".")]
    assert max(map(len, rows)) <= 80  # off a terminal, sentences are not wrapped
    assert not re.search(r"\bnan\b|…", done.stdout, re.IGNORECASE)


def test_effects_are_drawn_as_bars(doe):
    shown = doe("--factor", "blocks.station_3.mttr=float:2:30", "--factor", f"{B2}=int:0:40").stdout
    assert re.search(r"station_3.mttr +2 → 30 +-[\d.]+ ± [\d.]+ +█+│", shown)
    assert re.search(r"buffer_2 +0 → 40 +\+[\d.]+ ± [\d.]+ +│█+", shown)


def test_too_few_points_are_said_not_to_separate_the_effects(doe):
    result = doe(*BUFFERS, "--design", "lhs:2", "--json").json
    assert not any(effect["separable"] for effect in result["effects"])
    assert {effect["estimate"]["mean"] for effect in result["effects"]} == {None}
    assert "cannot separate" in result["answer"]


def test_a_table_of_points_is_run_and_can_be_run_again_without_its_file(doe, tmp_path):
    table, out = tmp_path / "points.csv", tmp_path / "out.parquet"
    table.write_text(f"Point,{B1},{B2}\nnone,0,0\nfirst,8,\nsecond,0,8\ntwin,0,8\n")
    done = doe("--design", table, "--json", "--out", out)
    assert [point["name"] for point in done.json["points"]] == ["none", "first", "second"]
    assert done.json["points"][1]["values"] == {B1: 8, B2: 4}
    assert done.codes == ["W_DESIGN_REPEAT"]
    assert "adds up to 0" in doe("--design", table, "--total", 8).stderr
    table.unlink()
    assert studies.rerun(out).to_json()["effects"] == done.json["effects"]


def test_a_frame_is_a_design_too():
    frame = pd.DataFrame({B1: [0, 4, 8, 0], "blocks.station_3.mttr": [2.5, 5, 2.5, 5]})
    result = studies.design_experiment(
        "line_with_buffers", design=frame, responses=["wip"], surrogate="linear", run_length=2000
    )
    assert list(result.summary[B1]) == [0, 4, 8, 0]
    low, high = (result.predict({B1: places, "blocks.station_3.mttr": 4}) for places in (0, 8))
    assert high > low


LOOP = {
    "blocks": [
        {"name": "source", "type": "CREATE", "interarrival": "EXPO(4)"},
        {"name": "infeed", "type": "BUFFER", "capacity": 50},
        {"name": "make", "type": "PROCESS", "duration": "EXPO(1)"},
        {"name": "check", "type": "DECIDE", "branches": [{"to": "infeed", "chance": 0.3}]},
        {"name": "done", "type": "DISPOSE"},
    ]
}


def test_a_point_that_deadlocks_is_marked_and_the_rest_are_reported(naga, tmp_path):
    model = tmp_path / "loop.json"
    model.write_text(json.dumps(LOOP))
    factor = "blocks.infeed.capacity=cat:1|50|60"
    done = naga("doe", model, *QUICK, "--factor", factor, "--response", "lead_time", "--json")
    assert done.status == 3
    assert [point["status"] for point in done.json["points"]] == ["deadlock", "ok", "ok"]
    assert done.json["points"][0]["kpis"][LEAD_TIME]["mean"] is None
    assert done.json["effects"][0]["change"] == "50 → 60"
    (deadlock,) = [problem for problem in done.json["problems"] if problem["code"] == "E_DEADLOCK"]
    assert all(word in str(deadlock) for word in ("make", "infeed", "seed"))


@pytest.mark.parametrize(
    ("after", "points", "replications"), [(0, 0, 0), (5, 5, 1), (20, 8, 2), (31, 7, 4)]
)
def test_an_interrupted_design_reports_what_it_has(monkeypatch, after, points, replications):
    def stop(progress):
        if progress.done >= after:
            raise KeyboardInterrupt

    # As with long replications, the points take turns.
    monkeypatch.setattr("studies.evaluation.plan.BATCH_SECONDS", 0)
    with pytest.raises(studies.Interrupted) as stopped:
        studies.design_experiment(
            "line_with_buffers", BUFFERS[1], run_length=2000, workers=1, progress=stop
        )
    result = stopped.value.result
    (analysis,) = result.analyses
    assert (len(analysis.used), analysis.replications) == (points, replications)
    assert {point["status"] for point in result.to_json()["points"]} == {"interrupted"}
    assert any("did not finish" in str(line) for line in view(result)) == (points < 8)


def test_a_large_design_says_its_size_and_time_first(doe, monkeypatch):
    monkeypatch.setattr("studies.doe.study.LARGE", 8)
    assert re.match(r"8 points × 4 replications: expect about \d+ second", doe(*BUFFERS).stderr)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ((), "nothing to vary"),
        ((*BUFFERS, "--response", "thruput"), "hroughput"),
        ((*BUFFERS, "--surrogate", "cubic"), "quadratic"),
        (("--factor", f"{B1}=int:-1:3"), B1),
        (("--design", "missing.csv"), "missing.csv"),
    ],
)
def test_bad_input_is_refused(doe, options, words):
    done = doe(*options)
    assert done.status == 2
    assert words in done.stderr


def test_a_point_without_a_steady_state_is_neither_quoted_nor_best(naga, tmp_path):
    # In a run this short, the overloaded point has the lower lead time.
    model = tmp_path / "queue.json"
    model.write_text(json.dumps(queue(1, 1.001)))
    points = tmp_path / "points.csv"
    points.write_text("blocks.in.interarrival,blocks.s0.duration\n1,1.001\n10,5\n")
    words = ["doe", model, "--design", points, "--response", "lead_time", *QUICK]
    shown, found = naga(*words).stdout, naga(*words, "--json").json
    assert "Lead time has no steady state at 1 of 2 points" in found["answer"]
    assert [LEAD_TIME in point["flagged"] for point in found["points"]] == [True, False]
    assert found["best"] == {LEAD_TIME: found["points"][1]["name"]}
    assert re.search(r"1\.001 +no steady state\n", shown)


def test_points_are_shown_as_ranked_when_a_requirement_replicates_some_further(doe):
    def listed(*flags):
        shown = doe(*BUFFERS, *flags, "--replications", 10).stdout
        return shown.partition("Points by")[2].partition("\n\n")[0]

    plain = listed()
    best = re.search(r"([.\d]+) ± [.\d]+  best", plain)[1]
    assert listed("--require", f"throughput>={best}") == plain
