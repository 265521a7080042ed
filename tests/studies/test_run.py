import numpy as np
import pytest

import studies
from engine.kpis import CREATED, LEAD_TIME, THROUGHPUT, WIP, WIP_GROWTH
from engine.theory.bounds import capacity_bound
from studies import steady
from studies.samples import Point, Sample
from studies.window import Window
from tests.studies.small_models import codes, line, pair, queue

QUICK = {"run_length": 1000, "warmup": 100, "workers": 1}


@pytest.mark.parametrize("replications", [1, 2, 20])
@pytest.mark.parametrize("warmup", [0, 500, "auto"])
def test_an_overloaded_system_has_a_throughput_but_no_lead_time_or_wip(replications, warmup):
    result = studies.run(queue(1, 2), run_length=1000, warmup=warmup, replications=replications)
    assert result.mean(THROUGHPUT) == pytest.approx(0.5, abs=1 / 500)  # one part in the window
    assert codes(result) == ["W_NO_STEADY_STATE"]
    assert {LEAD_TIME, WIP} <= set(result.flagged)
    assert THROUGHPUT not in result.flagged


@pytest.mark.parametrize(
    "model",
    [
        queue("EXPO(1)", "EXPO(1)"),
        line("EXPO(1)", "EXPO(1)", source={"interarrival": "EXPO(1.2)"}),
        line(1, 1, source={"interarrival": 1.05}, mtbf=50, mttr=10),
        {"blocks": [b for b in line(1, 1.1)["blocks"] if b["type"] != "BUFFER"]},
    ],
    ids=[
        "full load",
        "overloaded only by blocking",
        "backlog at the source",
        "unlimited queue inside",
    ],
)
def test_any_growing_queue_is_noticed(model):
    assert WIP in studies.run(model, **QUICK).flagged


@pytest.mark.parametrize(
    "model",
    [
        queue("EXPO(1)", "EXPO(0.85)"),
        queue(1, 1),
        line(1, 1, 1, places=10, mtbf=50, mttr=10),
        queue(1, 2, max_arrivals=900),
    ],
    ids=["busy queue", "full load without variation", "saturated line", "terminating"],
)
def test_no_false_alarm_about_a_steady_state(model):
    results = [studies.run(model, seed=seed, replications=5, **QUICK) for seed in range(5)]
    assert not any(result.flagged for result in results)


def test_a_slight_overload_that_no_bound_shows_is_noticed():
    # Blocking holds two such stations to 2/3 of a part a minute.
    model = line("EXPO(1)", "EXPO(1)", places=0, source={"interarrival": "EXPO(1.49)"})
    settings = QUICK | {"run_length": 3000, "replications": 10}
    results = [studies.run(model, seed=seed, **settings) for seed in range(8)]
    assert all(WIP in result.flagged for result in results)
    assert {result.kpis[WIP].n for result in results} == {10}


def test_theory_flags_a_scenario_whose_queue_grows_too_slowly_to_see():
    result = studies.compare_scenarios(
        queue(1, 1), {"Slow": {"blocks.s0.duration": 1.0001}}, **QUICK
    )
    assert [WIP in point.flagged for point in result.points] == [False, True]


@pytest.mark.parametrize(("created", "trend"), [(800, "unclear"), (20, "grows")])
def test_a_rise_that_is_slight_beside_the_arrivals_needs_stronger_proof(created, trend):
    rises = np.array([1.0, 1.2, 1.3, 1.4, 1.6])  # significant at 0.1%, as luck may have it
    matrix = np.array([(9, rise / 5000, created) for rise in rises])
    sample = Sample(Point("p"), 0, (WIP, WIP_GROWTH, CREATED), matrix)
    assert steady.trend(sample, Window(20_000, 10_000)) == trend


def test_littles_law_is_checked_from_two_measurements():
    stable, overloaded = studies.run(pair(), **QUICK), studies.run(queue(1, 2), **QUICK)
    assert stable.little.holds
    assert stable.little.wip != stable.little.rate_times_stay
    assert not overloaded.little.holds


def test_the_bottleneck_is_the_slow_station_and_not_the_one_behind_the_backlog():
    result = studies.run(line(1, 3, 1, source={"interarrival": 1}), **QUICK)
    assert result.bottlenecks == ["s1"]


def test_equal_stations_share_the_bottleneck():
    assert set(studies.run(pair(), **QUICK).bottlenecks) == {"s0", "s1"}


def test_the_buffer_summary_has_buffers_and_stations():
    frame = studies.run(line(1, 2, places=3), **QUICK).buffer_summary
    assert list(frame.index) == ["s0", "b1", "s1"]
    assert frame.loc["b1", ["Capacity", "Avg Content", "Time Full %"]].tolist() == [3, 3, 100]
    assert frame.loc["s0", ["Blocked %", "Starved %"]].tolist() == [50, 0]


def failing(basis, uptime):
    failure = {"name": "f", "resources": ["s0"], "basis": basis, "uptime": uptime, "downtime": 5}
    return line(2) | {"failures": [failure]}


@pytest.mark.parametrize(
    ("model", "bound"),
    [
        (line(1, 3, machines=2, places=2), (2 / 3, "s1")),
        (line(2, mtbf="40", mttr=10), (0.4, "s0")),
        (failing("clock", 20), (0.4, "s0")),
        (failing("count", 10), (0.4, "s0")),
        (
            line(1, 2, resource="arm") | {"resources": [{"name": "arm", "capacity": 2}]},
            (2 / 3, "arm"),
        ),
    ],
)
def test_the_capacity_bound(model, bound):
    found = capacity_bound(studies.load(model).model())
    assert (found.throughput, found.station) == (pytest.approx(bound[0]), bound[1])


def test_a_line_with_branches_has_no_capacity_bound():
    assert capacity_bound(studies.load("rework_loop").model()) is None


def test_a_precision_out_of_reach_ends_at_once_with_a_warning():
    result = studies.run(pair(), precision=1e-6, **QUICK)
    assert (codes(result), result.kpis[THROUGHPUT].n) == (["W_PRECISION"], 20)


def test_precision_applies_to_the_response():
    found = studies.run(queue("EXPO(2)", "EXPO(1)"), precision="5%", responses="wip", **QUICK).kpis
    assert found[WIP].n > 20
    assert found[WIP].half_width <= 0.05 * found[WIP].mean


def test_set_wins_over_the_scenario_also_in_a_rerun(tmp_path):
    model = line(1) | {"scenarios": {"Slow": {"blocks.s0.duration": 4}}}
    assert studies.run(model, scenario="slow", **QUICK).mean(THROUGHPUT) == 0.25
    out = tmp_path / "out.parquet"
    result = studies.run(model, scenario="Slow", set={"blocks.s0.duration": 2}, out=out, **QUICK)
    assert result.mean(THROUGHPUT) == 0.5
    assert set(result.summary["Scenario"]) == {"Slow"}
    assert studies.rerun(out).summary.equals(result.summary)
