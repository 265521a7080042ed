"""Loops that close, and loops that can still drain."""

import pytest

from tests.engine.kernel.building import (
    arrivals,
    block,
    buffer,
    document,
    done,
    every,
    machine,
    run,
    run_error,
    saturated,
)

BYSTANDER = [every(1, "other"), machine("busy", 0.5), done("other done")]


def rework(source, places=1, **fields):
    """Part 1 comes back to the buffer once, at time 5."""
    return [
        source,
        block("ASSIGN", "new", set={"entity.passes": 0}),
        buffer(places),
        machine("weld", 5, **fields),
        block("ASSIGN", "count", set={"entity.passes": "entity.passes + 1"}),
        block(
            "DECIDE",
            "inspect",
            branches=[{"when": "entity.id == 1 and entity.passes == 1", "to": "store"}],
        ),
        done(),
    ]


def test_validation_warns_of_the_loop_and_names_it():
    problems = document(*rework(arrivals(0))).problems()
    warning = next(problem for problem in problems if problem.code == "W_BLOCKING_LOOP")
    assert "store" in warning.message and "weld" in warning.message


@pytest.mark.parametrize("source", [arrivals(0, 1), every(1), saturated()])
@pytest.mark.parametrize("beside", [[], BYSTANDER], ids=["alone", "while other parts move"])
def test_a_loop_that_closes_stops_the_run_and_names_the_chain(source, beside):
    problem = run_error(*rework(source), *beside, until=100)
    assert problem.code == "E_DEADLOCK"
    assert "at time 5 (seed 0, replication 0)" in problem.message
    assert "a part in weld waits for a place in store" in problem.message
    assert "a part in store waits for weld" in problem.message


def test_a_long_run_stops_soon_after_the_loop_has_closed():
    assert run_error(*rework(saturated()), *BYSTANDER, until=1e12).code == "E_DEADLOCK"


def test_a_part_that_gets_a_place_may_queue_for_its_machine_again():
    assert run(*rework(arrivals(0, 1), places=2))["system/Total Entities Completed"] == 2


@pytest.mark.parametrize("until", [5.5, 100])
def test_a_loop_in_which_a_machine_still_works_is_no_deadlock(until):
    kpis = run(*rework(arrivals(0, 1, 2), machines=2), until=until)
    assert kpis["station/weld/Blocked %"] > 0
    assert kpis["system/Total Entities Completed"] == (3 if until == 100 else 0)


def test_a_loop_that_a_part_will_leave_by_reneging_is_no_deadlock():
    blocks = rework(arrivals(0, 1), renege_after=20, leave_to="done")
    assert run(*blocks, until=10)["station/weld/Blocked %"] == 50
    assert run(*blocks)["system/Total Entities Completed"] == 1


def test_a_machine_shared_by_two_stations_can_deadlock():
    blocks = [machine("rough", 1, resource="mill"), buffer(1), machine("fine", 1, resource="mill")]
    problem = run_error(every(0.1), *blocks, done(), resources=[{"name": "mill"}], until=50)
    assert problem.code == "E_DEADLOCK"
    assert "mill at fine" in problem.message


def test_serving_the_later_station_first_cures_that():
    fine = machine("fine", 1, resource="mill", priority=-1)
    blocks = [machine("rough", 1, resource="mill"), buffer(1), fine, done()]
    kpis = run(every(0.1), *blocks, resources=[{"name": "mill"}], until=50)
    assert kpis["system/Total Entities Completed"] == 25


def test_a_worker_who_stays_deadlocks_if_the_next_station_needs_one():
    def line(rule):
        first = machine("first", 1, worker_fleet="crew", worker_when_blocked=rule)
        second = machine("second", 1, worker_fleet="crew", machines=0)
        return every(0.1), first, buffer(0), second, done()

    crew = {"fleets": [{"name": "crew"}], "until": 50}
    assert run(*line("leaves"), **crew)["system/Total Entities Completed"] == 25
    assert run_error(*line("stays"), **crew).code == "E_DEADLOCK"


def test_running_out_of_events_while_blocked_is_a_deadlock():
    problem = run_error(arrivals(0, 0), machine("weld", 1), buffer(1), block("HOLD", "end"), done())
    assert problem.code == "E_DEADLOCK"
    assert "weld is blocked by store" in problem.message


def test_a_belt_that_waits_for_its_exit_resource_can_close_a_loop():
    problem = run_error(
        every(0.1),
        machine("load", 1, resource="robot"),
        block("CONVEYOR", "belt", speed=1, spacing=1, length=1, exit_resource="robot"),
        machine("unload", 1, resource="robot", action="Delay Release"),
        done(),
        resources=[{"name": "robot"}],
        until=50,
    )
    assert problem.code == "E_DEADLOCK"


@pytest.mark.parametrize("between", [[], [block("STATION", "shelf")]], ids=["tended", "untended"])
@pytest.mark.parametrize("cobot", ["leave", "stay"])
def test_a_part_that_a_cobot_is_still_placing_may_be_called_for_again(between, cobot):
    tending = {"place": [{"kind": "place", "time": 4}], "cobot": cobot}
    blocks = [
        arrivals(0),
        block("STATION", "start"),
        block("TRANSPORT", "bring", fleet="cobot", destination="table"),
        block("STATION", "table", tending=tending),
        *between,
        block("TRANSPORT", "fetch", fleet="cobot", destination="end"),
        block("STATION", "end"),
        done(),
    ]
    sections = {
        "fleets": [{"name": "cobot", "kind": "vehicle", "arm": "arm"}],
        "motion_profiles": [{"name": "arm", "speed": 1, "accel": 1}],
    }
    assert run(*blocks, **sections, until=2)["system/Total Entities Completed"] == 0
    assert run(*blocks, **sections)["system/Avg Throughput Time"] == 4
