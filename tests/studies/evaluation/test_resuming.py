from functools import partial

import pytest

import studies
from engine.problems import InputError
from studies.evaluation import plan
from studies.results import Interrupted
from studies.study import Study
from tests.studies.evaluation.models import line, rework_loop

FACTORS = ["blocks.buffer_*.capacity=int:0:3"]
STUDIES = {
    "run": partial(studies.run, replications=30),
    "scenarios": partial(studies.compare_scenarios, replications=10),
    "doe": partial(studies.design_experiment, factors=FACTORS, replications=8),
    "optimize": partial(studies.optimize, total=6, responses="lead_time", budget=90),
    "optuna": partial(
        studies.optimize, factors=FACTORS, responses="lead_time", method="tpe", budget=90
    ),
}


@pytest.fixture
def stop_after(monkeypatch):
    """Runs a study, and presses Ctrl-C after some replications."""
    monkeypatch.setattr(plan, "BATCH_SECONDS", 0)  # one replication a batch

    def stop(count, study, *args, **settings):
        def progress(now):
            if now.done >= count:
                raise KeyboardInterrupt

        with pytest.raises(Interrupted) as caught:
            study(*args, progress=progress, workers=1, **settings)
        return caught.value.result

    return stop


@pytest.mark.parametrize("kind", STUDIES)
def test_a_resumed_study_ends_as_an_unbroken_one(kind, tmp_path, stop_after, simulated):
    study, output = STUDIES[kind], tmp_path / "runs.csv"
    unbroken = study(line(), workers=1)
    needed = len(simulated)
    simulated.clear()
    for count in (5, 15):
        assert stop_after(count, study, line(), dataset=output).exit_status == 130
        assert [path.name for path in tmp_path.iterdir()] == ["runs.csv.checkpoint"]
    resumed = study(line(), dataset=output, workers=1)
    assert len(simulated) == needed
    assert resumed.dataset.equals(unbroken.dataset)
    assert resumed.summary.equals(unbroken.summary)
    assert resumed.to_json() == unbroken.to_json()
    assert list(tmp_path.iterdir()) == [output]


@pytest.mark.parametrize("kind", STUDIES)
@pytest.mark.parametrize("count", [0, 1, 12])
def test_an_interrupted_study_has_its_finished_rows(kind, count, stop_after):
    result = stop_after(count, STUDIES[kind], line())
    assert "W_UNFINISHED" in [problem["code"] for problem in result.to_json()["problems"]]
    assert len(result.summary.columns) > 0
    assert len(result.dataset) == count or kind in ("optimize", "optuna")


@pytest.mark.parametrize(
    "change",
    [{"set": {"blocks.a.duration": 2}}, {"seed": 1}, {"run_length": 90}, {"warmup": 1}],
    ids=str,
)
def test_nothing_of_another_study_is_reused(change, tmp_path, stop_after, simulated):
    output = tmp_path / "out.csv"
    stop_after(5, studies.run, line(), replications=8, out=output)
    simulated.clear()
    studies.run(line(), replications=8, out=output, workers=1, **change)
    assert len(simulated) == 8


def test_nothing_of_another_version_is_reused(tmp_path, stop_after, simulated, monkeypatch):
    output = tmp_path / "out.csv"
    stop_after(5, studies.run, line(), replications=8, out=output)
    simulated.clear()
    monkeypatch.setattr("studies.evaluator.__version__", "99")
    studies.run(line(), replications=8, out=output, workers=1)
    assert len(simulated) == 8


def test_more_replications_and_files_still_use_the_checkpoint(tmp_path, stop_after, simulated):
    stop_after(5, studies.run, line(), replications=8, dataset=tmp_path / "runs.csv")
    studies.run(
        line(), replications=9, out=tmp_path / "out.csv", dataset=tmp_path / "runs.csv", workers=1
    )
    assert len(simulated) == 9


def test_a_failure_is_remembered(tmp_path, stop_after):
    study = partial(
        studies.design_experiment, factors=["parameters.rework=float:0:1"], replications=6
    )
    stop_after(9, study, rework_loop(), out=tmp_path / "out.csv")
    resumed = study(rework_loop(), out=tmp_path / "out.csv")
    assert resumed.dataset.equals(study(rework_loop()).dataset)
    assert resumed.exit_status == 3


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"junk" * 500,
        lambda data: data[:5000],
        lambda d: d[:4096] + d[:4095:-1],
    ],
    ids=["replaced", "cut", "scrambled"],
)
def test_a_damaged_checkpoint_is_given_up(damage, tmp_path, stop_after):
    output, checkpoint = tmp_path / "out.csv", tmp_path / "out.csv.checkpoint"
    stop_after(5, studies.run, line(), replications=8, out=output)
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    resumed = studies.run(line(), replications=8, out=output)
    assert resumed.dataset.equals(studies.run(line(), replications=8).dataset)


def test_a_second_writer_is_refused_until_the_first_has_ended(tmp_path):
    output = tmp_path / "out.csv"
    with Study("run", line(), {"out": output}), pytest.raises(InputError, match="E_OUTPUT_BUSY"):
        studies.run(line(), out=tmp_path / "other.csv", dataset=output)
    assert studies.run(line(), out=output).exit_status == 0
