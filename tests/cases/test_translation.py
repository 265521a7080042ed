"""What the fields of a nagasim file become in our model."""

import math

import pytest

from engine.model.expressions import constant, mean
from engine.simulator import Simulator
from studies import load
from tests.cases.files import block, line, model_of

NETWORK = {"nodes": [{"name": "A"}, {"name": "B", "x": 3}], "segments": [{"from": "A", "to": "B"}]}


def test_run_settings_default_to_one_replication_without_warmup_until_empty():
    data = line(simulation={})
    data["blocks"][0]["params"]["max_arrivals"] = 3
    simulation = model_of(data).simulation
    assert (simulation.run_length, simulation.warmup) == ("until_empty", 0)
    assert simulation.replications == 1


def test_calendar_end_counts_real_time_across_a_clock_change():
    calendar = {"start": "2025-03-30T00:00", "end": "2025-03-30T06:00", "timezone": "Europe/Berlin"}
    assert model_of(line(simulation={"calendar": calendar})).simulation.run_length == 5 * 60


@pytest.mark.parametrize(
    ("distribution", "parameters", "expected"),
    [
        ("Constant", {}, 1),
        ("Exponential", {"rate": "2 + 2"}, 0.25),
        ("Exponential", {"rate": "1 / 4 + 1"}, 0.8),
        ("Erlang", {"k": 3, "rate": 2}, 1.5),
        ("Gamma", {"alpha": 3, "beta": 2}, 6),
        ("Lognormal", {"mu": 1, "sigma": 0.5}, math.exp(1.125)),
        ("Triangular", {"high": 10}, 5),
        ("BoundedNormal", {"mean": 0}, math.sqrt(2 / math.pi)),
        ("EmpiricalDiscrete", {"values": [0.5, 2.5], "probs": [3, 1]}, 1),
        ("EmpiricalDiscrete", {"values": [1, 3]}, 2),
        ("EmpiricalContinuous", {"values": [0, 2, 4], "probs": [1, 3]}, 2.5),
        ("EmpiricalContinuous", {"values": [0, 4], "probs": [1, 3]}, 3),
    ],
)
def test_distribution_keeps_its_mean_in_another_unit(distribution, parameters, expected):
    wait = block("d", "DELAY", distribution=distribution, dist_params=parameters, time_unit="hours")
    model = model_of(line(wait))
    assert mean(model.by_name["d"].duration, model) == pytest.approx(60 * expected)


def test_a_lognormal_whose_mean_overflows_is_translated_all_the_same():
    wait = block("d", "DELAY", distribution="Lognormal", dist_params={"sigma": 1e200})
    assert model_of(line(wait)).by_name["d"].duration == "exp(NORM(0.0, 1e+200))"


def test_fixed_schedule_gives_sorted_arrival_times():
    data = line()
    data["blocks"][0]["params"] = {
        "distribution": "FixedSchedule",
        "dist_params": {"schedule": [90, 30]},
        "time_unit": "seconds",
    }
    assert model_of(data).blocks[0].times == pytest.approx([0.5, 1.5])


def test_outputs_follow_the_order_of_links_not_of_blocks():
    blocks = [block("d", "DECIDE", probs=[0.25]), block("a", "DELAY"), block("b", "DELAY")]
    model = model_of(line(*blocks, chains=["src d b out", "d a out"]))
    assert model.targets["d"] == ["b", "a"]
    assert model.by_name["d"].branches[0].chance == 0.25


def test_conditions_without_a_further_link_are_exhaustive():
    decide = block("d", "DECIDE", mode="Condition", conditions=["now > 1"])
    assert model_of(line(decide)).by_name["d"].exhaustive


def test_failures_run_on_the_clock_and_stop_all_units_after_their_jobs():
    time = {"distribution": "Constant", "dist_params": {"value": 2}, "time_unit": "hours"}
    data = line(
        block("p", "PROCESS", resource_name="M"),
        resources=[{"name": "M", "cost_busy": 30}],
        failures=[{"name": "jam", "resources": ["M"], "uptime": time, "downtime": time}],
    )
    model = model_of(data)
    (jam,) = model.failures
    assert (jam.basis, jam.finish_job, jam.all_units, jam.uptime) == ("clock", True, True, 120)
    assert model.resources[0].cost_busy == 0.5


def test_schedule_unit_scales_arrival_rates_but_not_capacities():
    schedules = [
        {"name": "demand", "time_unit": "hours", "points": [[2, 30]]},
        {"name": "shift", "kind": "capacity", "time_unit": "hours", "points": [[2, 3]]},
    ]
    data = line(
        block("p", "PROCESS", resource_name="M"),
        resources=[{"name": "M", "capacity_schedule": "shift"}],
        schedules=schedules,
    )
    model = model_of(data)
    assert [schedule.points for schedule in model.schedules] == [[(120, 0.5)], [(120, 3)]]
    assert model.units(model.resources[0]) == 3


def test_worker_alone_is_a_station_without_machines():
    fleet = {"name": "Crew", "kind": "worker", "speed": 3.6, "speed_unit": "km/h"}
    work = block("p", "PROCESS", worker_fleet="Crew", node="A")
    model = model_of(line(work, fleets=[fleet], network=NETWORK))
    assert model.by_name["p"].machine is None
    assert model.fleets[0].speed == pytest.approx(60)


def test_motion_times_are_seconds_unless_said_otherwise():
    segments = [{"kind": "pick", "time": 30}, {"kind": "dwell", "time": "2 * 3"}]
    motion = block("m", "MOTION", resource_name="M", segments=segments)
    model = model_of(line(motion, resources=[{"name": "M"}]))
    times = [constant(segment.time, {}) for segment in model.by_name["m"].segments]
    assert times == pytest.approx([0.5, 0.1])


def test_patience_of_zero_is_switched_off():
    work = block("p", "PROCESS", resource_name="M", renege_after=0)
    assert model_of(line(work, resources=[{"name": "M"}])).by_name["p"].renege_after is None


@pytest.mark.parametrize(
    ("blocks", "chains", "code"),
    [
        ([block("x", "DELAY", -1)], [], "W_NEGATIVE_TIME"),
        ([block("x", "PROCESS", action="Delay", queue_capacity=2)], [], "W_NO_EFFECT"),
        ([block("x", "DELAY")], ["src out", "x out"], "W_UNREACHABLE"),
    ],
)
def test_what_the_format_tolerates_is_only_a_warning(blocks, chains, code):
    assert [problem.code for problem in load(line(*blocks, chains=chains)).problems()] == [code]


def test_drawing_fields_and_spelled_out_defaults_change_nothing():
    plain = line(block("b", "BUFFER", capacity=2), block("lot", "BATCH"))
    saved = line(
        block("b", "BUFFER", capacity=2, level="stock") | {"position": [1, 2], "locals": {}},
        block("lot", "BATCH", carrier_type="", member_time="", max_wait=""),
        levels=[{"name": "stock", "unit": "parts"}],
        orders=[],
        view={"tab": "process"},
    )
    assert model_of(saved) == model_of(plain)


@pytest.mark.parametrize(
    "extra", [{"schema_version": 12}, {"network": {"nodes": [], "segments": []}}]
)
def test_an_older_file_and_an_empty_network_change_nothing(extra):
    assert model_of(line(**extra)) == model_of(line())


@pytest.mark.parametrize(
    ("data", "where"),
    [
        (line(block("x", "PROCESS", action="Delay", worker_skill="weld")), "worker_skill"),
        (
            line(
                block("x", "PROCESS", worker_fleet="Crew", node="A", quantity=2),
                network={"nodes": [{"name": "A"}]},
                fleets=[{"name": "Crew", "kind": "worker", "speed": 1}],
            ),
            "quantity",
        ),
        (line(schedules=[{"name": "S", "points": [[5, 1]], "off_value": 1}]), "S.off_value"),
        (
            line(
                schedules=[
                    {"name": "S", "points": [[5, 1]], "weekly": {"mon": [["06:00", "14:00", 1]]}}
                ],
                simulation={"time_limit": 9, "calendar": {"start": "2025-01-06T00:00"}},
            ),
            "S.points",
        ),
        (
            line(
                block("x", "DECIDE", mode="Condition", conditions=["false"]),
                chains=["src x out", "x out", "x out"],
            ),
            "x->out#1",
        ),
    ],
)
def test_what_does_nothing_in_nagasim_is_named_but_not_refused(data, where):
    (problem,) = load(data).problems()
    assert problem.code == "W_NO_EFFECT"
    assert problem.where.endswith(where)


@pytest.mark.parametrize("time", [-2, "-2", "1 - 3"])
def test_a_negative_time_is_a_warning_and_counts_as_zero(time):
    data = line(block("x", "DELAY", time))
    assert [problem.code for problem in load(data).problems()] == ["W_NEGATIVE_TIME"]
    assert Simulator(model_of(data), 10, 0).run(0, 0)["system/Avg Throughput Time"] == 0


def test_a_decide_without_conditions_takes_its_last_link():
    blocks = block("x", "DECIDE", mode="Condition"), block("y", "DELAY")
    assert model_of(line(*blocks, chains=["src x y out", "x out"])).targets["x"] == ["out"]


def test_time_between_does_not_evaluate_its_expression():
    gaps = block("x", "RECORD", stat_name="gap", expr="entity.e_type")
    gaps["params"]["kind"] = "time_between"
    assert Simulator(model_of(line(gaps)), 10, 0).run(0, 0)["user/gap"] == 1


def test_a_link_with_a_delay_of_zero_takes_the_part_off_its_machine():
    delayed = {"source": "a", "target": "none", "delay": {"dist_params": {"value": 0}}}
    data = line(
        block("a", "PROCESS", 1, resource_name="A"),
        block("none", "BUFFER", capacity=0),
        block("b", "PROCESS", 2, resource_name="B"),
        chains=["src a", delayed, "none b out"],
        resources=[{"name": "A"}, {"name": "B"}],
    )
    assert Simulator(model_of(data), 100, 0).run(0, 0)["station/a/Blocked %"] == 0


def test_a_shift_calls_up_no_more_units_than_the_fleet_has():
    data = line(
        block("x", "PROCESS", 4, worker_fleet="Crew", node="A"),
        network=NETWORK,
        fleets=[{"name": "Crew", "kind": "worker", "speed": 1, "capacity_schedule": "S"}],
        schedules=[{"name": "S", "kind": "capacity", "points": [[10, 2], [10, 0], [10, 2]]}],
    )
    assert [problem.code for problem in load(data).problems()] == ["W_FLEET_TOO_SMALL"]
    kpis = Simulator(model_of(data), 100, 0).run(0, 0)
    # The job that starts at 8 keeps its worker until 12, and 20 more jobs fit in from 20 on.
    assert kpis["system/Total Entities Completed"] == 3 + 20
    assert kpis["resource/Crew/Scheduled Capacity Avg"] == pytest.approx(0.92)


@pytest.mark.parametrize(
    ("rate", "expected"),
    [
        ("1.0 / entity.id", "EXPO(entity.id)"),
        ("1 / entity.id / 2", "EXPO(1 / (1 / entity.id / 2))"),
    ],
)
def test_a_rate_that_is_the_inverse_of_a_mean_becomes_that_mean(rate, expected):
    data = line()
    data["blocks"][1]["params"] |= {"distribution": "Exponential", "dist_params": {"rate": rate}}
    assert model_of(data).blocks[1].duration == expected
