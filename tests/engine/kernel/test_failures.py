"""Failures and shifts, and how they meet blocking."""

import pytest
from pytest import approx

from engine.kpis import STATES
from tests.engine.kernel.building import (
    Timeline,
    arrivals,
    buffer,
    done,
    failure,
    machine,
    run,
    saturated,
)


def saw(source, *failures, until=30, after=(), **fields):
    """A machine whose jobs take 4."""
    work = machine("saw", 4, **fields)
    return Timeline(source, work, *after, done(), failures=list(failures), until=until)


def on_shifts(source, points, *failures):
    return Timeline(
        *(source, machine("saw", 4, resource="blade"), done()),
        resources=[{"name": "blade", "schedule": "day"}],
        schedules=[{"name": "day", "points": points}],
        failures=list(failures),
        until=30,
    )


def test_working_time_passes_only_in_work_and_the_job_resumes():
    line = saw(arrivals(0, 10), failure("saw", 6, 3))
    assert line.spells("saw", "down") == [(12, 15)]
    assert line.spells("saw", "working") == [(0, 4), (10, 12), (15, 17)]


def test_one_job_can_be_interrupted_again_and_again():
    assert saw(arrivals(0), failure("saw", 1.5, 1)).spells("saw", "down") == [(1.5, 2.5), (4, 5)]


def test_a_blocked_machine_does_not_wear():
    line = saw(arrivals(0, 0, 0), failure("saw", 9, 3), after=[buffer(0), machine("slow", 10)])
    assert line.spells("saw", "blocked") == [(8, 14), (21, 24)]
    assert line.spells("saw", "down") == [(15, 18)]


def test_the_clock_strikes_an_idle_machine_and_starts_again_after_the_repair():
    line = saw(arrivals(7, 15), failure("saw", 6, 3, basis="clock"))
    assert line.spells("saw", "down") == [(6, 9), (15, 18), (24, 27)]
    assert line.spells("saw", "working") == [(9, 13), (18, 22)]


def test_a_finished_part_leaves_a_blocked_machine_during_its_repair():
    fault = failure("saw", 12, 5, basis="clock")
    line = saw(arrivals(0, 0, 0), fault, after=[buffer(0), machine("slow", 10)], until=28)
    assert line.spells("saw", "blocked") == [(8, 12), (21, 24)]
    assert line.spells("saw", "down") == [(12, 17)]
    assert line.spells("slow", "working") == [(4, 28)]
    assert line.kpis["buffer/saw/Blocked %"] == approx(100 * 7 / 28)


def test_a_count_strikes_when_that_many_parts_have_left():
    line = saw(saturated(), failure("saw", 2, 3, basis="count"))
    assert line.spells("saw", "down") == [(8, 11), (19, 22)]


def test_a_preempted_job_counts_only_once_it_is_finished():
    urgent = machine("urgent", 1, resource="blade", preempt=True)
    line = Timeline(
        *(arrivals(0), machine("saw", 4, resource="blade", priority=1), done()),
        *(arrivals(1, name="rush"), urgent, done("rushed")),
        resources=[{"name": "blade"}],
        failures=[failure("blade", 2, 3, basis="count")],
        until=20,
    )
    assert line.spells("saw", "down") == [(5, 8)]


def test_a_mean_time_may_end_in_a_comment():
    noted = saw(saturated(), mtbf="6 # hours", mttr="1 # hour")
    assert (
        noted.spells("saw", "down") == saw(saturated(), mtbf=6, mttr=1).spells("saw", "down") != []
    )


@pytest.mark.parametrize("basis", ["working", "clock"])
def test_with_finish_job_the_repair_waits_until_the_part_has_left(basis):
    fault = failure("saw", 6, 3, basis=basis, finish_job=True)
    line = saw(arrivals(0, 0, 0), fault, after=[buffer(0), machine("slow", 10)], until=20)
    assert line.spells("saw", "blocked") == [(8, 14)]
    assert line.spells("saw", "down") == [(14, 17)]


def test_each_unit_fails_by_itself():
    line = saw(arrivals(0, 1), failure("saw", 3, 5), machines=2)
    assert line.steps("saw", "down") == [(3, 1), (4, 2), (8, 1), (9, 0)]


def test_all_units_stop_together():
    fault = failure("saw", 3, 5, basis="clock", all_units=True)
    line = saw(arrivals(0, 1), fault, machines=3, until=10.5)
    assert line.steps("saw", "down") == [(3, 3), (8, 0)]
    assert line.steps("saw", "working") == [(0, 1), (1, 2), (3, 0), (8, 2), (9, 1), (10, 0)]


def test_with_both_options_the_repair_starts_when_the_last_job_has_left():
    fault = failure("saw", 3, 5, basis="clock", all_units=True, finish_job=True)
    line = saw(arrivals(0, 2, 3.5), fault, machines=3, until=13)
    assert line.steps("saw", "down") == [(3, 1), (4, 2), (6, 3), (11, 0)]
    assert line.spells("saw", "waiting") == [(3.5, 11)]


def test_a_machine_is_out_until_the_last_of_several_repairs_ends():
    service = failure("saw", 7, 5, name="service", basis="clock")
    line = saw(saturated(), failure("saw", 6, 3), service, until=18.5)
    assert line.spells("saw", "down") == [(6, 12), (18, 18.5)]
    assert line.kpis["system/Total Entities Completed"] == 3  # at 4, 14 and 18


def test_several_failures_by_working_time_each_keep_their_own_count():
    line = saw(saturated(), failure("saw", 3, 1), failure("saw", 5, 2, name="jam"), until=12)
    assert line.spells("saw", "down") == [(3, 4), (6, 8), (9, 10)]


def test_a_job_is_finished_past_the_end_of_the_shift():
    line = on_shifts(arrivals(0, 0, 0), [[6, 1], [6, 0], [1, 1]])
    assert line.spells("saw", "working") == [(0, 8), (12, 16)]
    assert line.spells("saw", "off_shift") == [(8, 12)]


def test_a_machine_under_repair_is_off_shift_rather_than_down():
    fault = failure("blade", 5, 20, basis="clock")
    line = on_shifts(arrivals(0), [[10, 1], [10, 0], [1, 1]], fault)
    assert line.spells("saw", "down") == [(5, 10), (20, 25)]
    assert line.spells("saw", "off_shift") == [(10, 20)]


@pytest.mark.parametrize("basis", ["working", "clock"])
@pytest.mark.parametrize("finish_job", [False, True])
def test_no_time_is_counted_twice(basis, finish_job):
    kpis = run(
        *(saturated(), machine("saw", "EXPO(1)", resource="blades"), buffer(1)),
        *(machine("slow", "EXPO(1)"), done()),
        resources=[{"name": "blades", "schedule": "day"}],
        schedules=[{"name": "day", "points": [[8, 2], [4, 1], [4, 0]], "repeat": True}],
        failures=[failure("blades", "EXPO(5)", "EXPO(2)", basis=basis, finish_job=finish_job)],
        until=500,
        warmup=21,
    )
    shares = [kpis[f"station/saw/{state}"] for state in STATES]
    assert sum(shares) == approx(100)
    # The shares are of the time booked, so that has to be the whole window of two units too.
    scheduled = 2 * (1 - kpis["station/saw/Off-shift %"] / 100)
    assert kpis["resource/blades/Scheduled Capacity Avg"] == approx(scheduled)
    assert kpis["station/saw/Blocked %"] > 0 < kpis["station/saw/Down %"]
    assert kpis["buffer/store/Max Content"] == 1
