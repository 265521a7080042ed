import pytest

import studies
from engine.kpis import THROUGHPUT
from studies.window import choose
from tests.studies.small_models import line, queue

SHIFTS = {
    "schedules": [{"name": "day", "points": [[70, 1], [140, 0]], "repeat": True}],
    "resources": [{"name": "press", "schedule": "day"}],
}


def window(data, *settings):
    return choose(studies.load(data).model(), *settings)


@pytest.mark.parametrize(
    ("model", "measured"),
    [
        (line(0.002, 0.003), 30),
        (line(60, 90, machines=3), 300_000),
        (queue("EXPO(5)", 1), 50_000),
        (line(1, mtbf=900, mttr=100), 200_000),
        (line(1, mtbf=4500, mttr=500), 340_000),
        (line(1, mtbf=45_000, mttr=5000), 1_000_000),
    ],
)
def test_the_run_length_suits_the_cycle_and_failure_times(model, measured):
    chosen = window(model, "auto", 7)
    assert chosen.run_length == pytest.approx(7 + measured)
    assert chosen.notes[0].startswith("Run length")


@pytest.mark.parametrize("time", [0.002, 600])
def test_the_run_length_suits_times_that_depend_on_the_part(time):
    model = line("entity.work")
    model["blocks"].insert(1, {"name": "tag", "type": "ASSIGN", "set": {"entity.work": time}})
    assert window(model, "auto", 0).run_length == pytest.approx(10_000 * time, rel=0.1)


def test_a_slow_station_that_few_parts_visit_does_not_set_the_cycle():
    model = line(1)
    sorter = {"name": "sort", "type": "DECIDE", "branches": [{"chance": 0.001, "to": "fix"}]}
    model["blocks"].insert(2, sorter)
    model["blocks"].append({"name": "fix", "type": "PROCESS", "duration": 50, "next": "out"})
    assert window(model, "auto", 0).run_length == pytest.approx(10_000, rel=0.1)


def test_failures_too_rare_to_afford_are_named():
    chosen = window(line(1, mtbf=1e8, mttr=1e7), "auto", 0)
    assert chosen.run_length < 1e7
    assert [problem.code for problem in chosen.problems] == ["W_RARE_FAILURES"]


def test_the_warm_up_outlasts_a_buffer_that_fills_long_after_the_first_pilots():
    filled = 150 / (1 / 0.98 - 1)
    assert filled < window(line(0.98, 1, places=150)).warmup < 3 * filled


def test_one_window_suits_every_variant():
    document = studies.load(line(0.5, 1))
    model, roomy = document.model(), document.model({"blocks.b1.capacity": 300})
    assert choose(model, 2000).warmup < 300 < choose(model, 2000, variants=[roomy]).warmup <= 1000


def test_an_automatic_window_covers_whole_shifts():
    chosen = window(line(1, resource="press") | SHIFTS)
    assert chosen.warmup % 210 == chosen.run_length % 210 == 0


@pytest.mark.parametrize(
    ("model", "run_length", "expected"),
    [
        (queue(1, 2, max_arrivals=50), "auto", None),
        (queue(1, 2, max_arrivals=50), 80, 80),
        (line(1, resource="press") | SHIFTS, 210, 210),
    ],
)
def test_a_run_with_an_end_of_its_own_has_no_warm_up(model, run_length, expected):
    chosen = window(model, run_length)
    assert (chosen.run_length, chosen.warmup, chosen.terminating) == (expected, 0, True)


def test_the_warm_up_boundary():
    result = studies.run(line(10), warmup=5, run_length=25)
    assert result.mean("system/Total Entities Completed") == 2
    assert result.mean(THROUGHPUT) == 0.1
    assert result.mean("resource/s0/Usage % (snapshot)") == 100


@pytest.mark.parametrize(
    ("run_length", "warmup", "code"),
    [(25, 25, "E_WARMUP"), (25, 26, "E_WARMUP"), ("until_empty", 0, "E_ENDLESS")],
)
def test_a_window_that_is_empty_or_endless_is_refused(run_length, warmup, code):
    with pytest.raises(studies.InputError, match=code):
        studies.run(line(10), warmup=warmup, run_length=run_length)
