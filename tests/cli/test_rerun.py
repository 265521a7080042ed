import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import studies
from engine import __version__
from engine.problems import InputError
from studies.results.saved import read_saved
from tests.studies.evaluation.models import THROUGHPUT, line

VERSION_1 = Path(__file__).with_name("results_version_1.parquet")
BUFFERS = "blocks.buffer_*.capacity=int:0:3"
STUDIES = {
    "run": "run --scenario Front --set blocks.a.duration=0.5 --seed 3 --require wip<=9",
    "automatic": "run --warmup auto --precision 20%",
    "scenarios": "scenarios --no-crn --scenario Back",
    "doe": f"doe --factor {BUFFERS} --design lhs:5 --response wip --surrogate linear",
    "own design": "doe --design points.csv",
    "optimize": "optimize --total 3 --budget 40",
    "optuna": f"optimize --factor {BUFFERS} --method optuna --constraint wip<=5 --budget 40",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def saved():
    studies.run(line(), replications=2, dataset="saved.parquet")
    return Path("saved.parquet")


def edit(path, key, change):
    table = pq.read_table(path)
    metadata = pq.read_metadata(path).metadata
    metadata[key] = json.dumps(change(json.loads(metadata[key])))
    pq.write_table(table.replace_schema_metadata(metadata), path)


@pytest.mark.parametrize("words", STUDIES.values(), ids=STUDIES)
def test_a_study_is_repeated_from_its_file_alone(naga, words):
    inputs = {"line.json": json.dumps(line()), "points.csv": "blocks.buffer_1.capacity\n0\n2\n"}
    for name, text in inputs.items():
        Path(name).write_text(text)
    first = naga(*words.split(), "line.json", "--out", "out.parquet", "--dataset", "runs.parquet")
    assert first.status == 0, first.stderr
    for name in inputs:
        Path(name).unlink()
    again = naga("rerun", "out.parquet", "--dataset", "again.parquet")
    assert (again.status, "the same" in again.stdout) == (0, True), again.stderr
    assert pd.read_parquet("again.parquet").equals(pd.read_parquet("runs.parquet"))


def test_a_verification_is_repeated(naga, monkeypatch):
    from studies.verification import study

    first, *_ = study.experiments()
    monkeypatch.setattr(study, "experiments", lambda: [first])
    monkeypatch.setattr(study, "REPLICATIONS", 2)
    before = naga("verify", "--out", "out.parquet", "--json")
    assert naga("rerun", "out.parquet", "--json").json == before.json


def test_the_provenance_is_recorded(naga):
    words = ["run", "line_with_buffers", "--run-length", "90", "--seed", "4", "--out", "a.parquet"]
    naga(*words, "--warmup", "10")
    source = read_saved("a.parquet").provenance
    assert source.command == ["naga", *words, "--warmup", "10"]
    assert (source.study, source.seed, source.run_length, source.warmup) == ("run", 4, 90, 10)
    assert (source.versions["naga"], source.versions["numpy"]) == (__version__, np.__version__)
    assert source.document.model() == studies.load("line_with_buffers").model()


def test_format_1_still_opens_and_reruns():
    saved, rows = read_saved(VERSION_1), pd.read_parquet(VERSION_1)
    assert saved.result["kpis"][THROUGHPUT]["mean"] == pytest.approx(rows[THROUGHPUT].mean())
    assert list(studies.rerun(VERSION_1).dataset[THROUGHPUT]) == list(rows[THROUGHPUT])


def test_a_result_too_long_for_the_metadata_leaves_a_file_that_opens_and_reruns(monkeypatch):
    monkeypatch.setattr("studies.results.saved.MAX_RESULT_BYTES", 2000)
    result = studies.compare_scenarios(line(), replications=2, out="out.parquet")
    assert len(pq.read_metadata("out.parquet").metadata[b"naga.result"]) < 2000
    assert pd.read_parquet("out.parquet").equals(result.summary)
    assert not studies.rerun("out.parquet").differs


@pytest.mark.parametrize(("error", "differs"), [(1e-14, False), (1e-8, True)])
def test_rounding_makes_no_other_result(saved, error, differs):
    def nudged(result):
        result["kpis"][THROUGHPUT]["mean"] *= 1 + error
        return result

    edit(saved, b"naga.result", nudged)
    assert studies.rerun(saved).differs == differs


def test_other_figures_are_noticed(naga, saved):
    edit(saved, b"naga.provenance", lambda p: p | {"settings": p["settings"] | {"seed": 1}})
    again = naga("rerun", saved, "--json")
    assert (again.status, again.codes[-1]) == (1, "W_RERUN_DIFFERS")


@pytest.mark.parametrize(
    "change",
    [
        {"study": "load"},
        {"options": {"out": "stray.csv"}},
        {"settings": {"junit": "stray.xml"}},
        {"study": "optimize", "options": {"storage": "sqlite:///stray.db"}},
        {"options": {"unknown": 1}},
        {"options": []},
        {"options": {"responses": 7}},
        {"options": {"label": {}}},
        {"study": "scenarios", "options": {"scenarios": {"A": 7}}},
        {"study": "doe", "options": {"design": [7]}},
        {"model": "stray.yaml"},
        {"model": {"name": "x", "data": "stray.yaml"}},
    ],
    ids=str,
)
def test_a_file_can_ask_for_nothing_but_a_study(naga, saved, change):
    edit(saved, b"naga.provenance", lambda provenance: provenance | change)
    assert naga("rerun", saved).status == 2
    assert list(Path().iterdir()) == [saved]


def test_a_rerun_neither_replaces_its_file_nor_changes_its_settings(naga, saved):
    assert "E_OUTPUT" in naga("rerun", saved, "--out", saved, "--json").codes
    with pytest.raises(InputError, match="--seed"):
        studies.rerun(saved, seed=1)


def test_other_files_are_refused(naga, saved):
    Path("text.parquet").write_text("station,time")
    pd.DataFrame({"x": [1]}).to_parquet("foreign.parquet")
    edit(saved, b"naga.format_version", lambda version: version + 1)
    causes = {
        "missing.parquet": "Cannot be read",
        "text.parquet": "not a Parquet file with",
        "foreign.parquet": "not a Parquet file with",
        saved: "newer format",
    }
    for name, cause in causes.items():
        refused = naga("rerun", name, "--json")
        assert (refused.status, cause in refused.json["problems"][-1]["message"]) == (2, True)
