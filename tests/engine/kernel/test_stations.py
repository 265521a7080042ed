"""A station's own space, its workers, and parts that are turned away."""

import pytest
from pytest import approx

from tests.engine.kernel.building import (
    Timeline,
    arrivals,
    block,
    buffer,
    done,
    machine,
    run,
    run_error,
    saturated,
)

SLOW = machine("slow", 10)
NO_PLACE = [buffer(0), SLOW]
SHOP = {"resources": [{"name": "saw"}], "fleets": [{"name": "crew"}]}
TAKE = block("SEIZE", "take", resource="saw", worker_fleet="crew", duration=1)
FREE_SAW = block("RELEASE", "free saw", resource="saw")


def free_crew(rule):
    return block("RELEASE", "free crew", resource="crew", worker_when_blocked=rule)


def busy_times(*blocks, after=NO_PLACE):
    """Of the saw and the crew. Each of two parts takes 1; the second is accepted 9 late."""
    kpis = run(arrivals(0, 0), *blocks, *after, done(), **SHOP)
    usages = [kpis.get(f"resource/{name}/Usage % (snapshot)", 0) for name in ("saw", "crew")]
    return tuple(round(usage * kpis["system/Simulation Time"] / 100, 9) for usage in usages)


def worked(kind="PROCESS", **fields):
    time = {"duration": 1} if kind == "PROCESS" else {"segments": [{"kind": "dwell", "time": 1}]}
    return block(kind, "cut", **{"resource": "saw", "worker_fleet": "crew", **time, **fields})


@pytest.mark.parametrize("kind", ["PROCESS", "MOTION"])
@pytest.mark.parametrize("rule", [{}, {"worker_when_blocked": "leaves"}], ids=["default", "leaves"])
def test_a_worker_who_leaves_is_free_when_the_work_ends(kind, rule):
    assert busy_times(worked(kind, **rule)) == (11, 2)


@pytest.mark.parametrize("kind", ["PROCESS", "MOTION"])
def test_a_worker_who_stays_is_freed_with_the_machine(kind):
    assert busy_times(worked(kind, worker_when_blocked="stays")) == (11, 11)


def test_the_release_of_a_worker_who_leaves_never_blocks():
    assert busy_times(TAKE, FREE_SAW, free_crew("leaves")) == (2, 2)


def test_the_release_of_a_worker_who_stays_holds_until_the_part_is_accepted():
    assert busy_times(TAKE, FREE_SAW, free_crew("stays")) == (2, 11)


@pytest.mark.parametrize("rule", ["leaves", "stays"])
def test_only_the_last_release_blocks_and_that_of_a_machine_always_does(rule):
    assert busy_times(TAKE, free_crew(rule), FREE_SAW) == (11, 2)


@pytest.mark.parametrize(("rule", "busy"), [("leaves", 2), ("stays", 11)])
def test_a_worker_without_a_machine_blocks_only_by_staying(rule, busy):
    assert busy_times(worked(resource=None, machines=0, worker_when_blocked=rule)) == (0, busy)


@pytest.mark.parametrize("rule", ["leaves", "stays"])
def test_the_rule_makes_no_difference_where_nothing_ahead_is_finite(rule):
    assert busy_times(worked(worker_when_blocked=rule), after=[SLOW]) == (2, 2)
    assert busy_times(TAKE, FREE_SAW, free_crew(rule), after=[SLOW]) == (2, 2)


@pytest.mark.parametrize("rule", ["leaves", "stays"])
def test_seize_delay_keeps_its_worker_until_a_release(rule):
    cut = worked(action="Seize Delay", worker_when_blocked=rule)
    cool = block("DELAY", "cool", duration=3)
    assert busy_times(cut, FREE_SAW, cool, free_crew("leaves")) == (5, 8)


def test_station_capacity_counts_waiting_working_and_blocked_parts():
    middle = machine("middle", 2, station_capacity=2)
    line = Timeline(arrivals(*[0] * 4), machine("first", 1), middle, buffer(0), SLOW, done())
    # From 3 it has parts 2 and 3. Part 2 is finished at 5, and keeps its place until 13.
    assert line.spells("first", "blocked") == [(4, 13)]
    assert line.spells("middle", "blocked") == [(5, 13), (15, 23), (25, 33)]
    assert line.kpis["buffer/middle/Max Content"] == 2
    stays = (3 - 1) + (13 - 2) + (23 - 3) + (33 - 13)
    assert line.kpis["station/middle/Processed"] == 4
    assert line.kpis["station/middle/Avg Time in Station"] == stays / 4
    assert line.kpis["station/middle/Avg Parts"] == approx(stays / 43)


@pytest.mark.parametrize("places", [0, 3])
def test_station_capacity_is_a_buffer_and_the_machine(places):
    def throughput(*before, **fields):
        second = machine("second", "EXPO(1)", **fields)
        blocks = [machine("first", "EXPO(1)"), *before, second, buffer(0, "gap")]
        kpis = run(saturated(), *blocks, machine("third", "EXPO(1)"), done(), until=300)
        return kpis["system/Total Entities Completed"], kpis["system/Avg Throughput Time"]

    assert throughput(station_capacity=places + 1) == approx(throughput(buffer(places)))


def test_balking_makes_a_loss_system_of_a_blocking_one():
    def line(**fields):
        slow = SLOW | {"queue_capacity": 5, **fields}
        return Timeline(arrivals(*[0] * 8), machine("fast", 1), slow, done())

    losing, blocking = line(balk_if="queue_length >= 5", leave_to="done"), line()
    assert losing.spells("fast", "blocked") == []
    assert losing.kpis["queue/slow/Balked"] == losing.kpis["system/Total Entities Lost"] == 2
    assert losing.kpis["system/Total Entities Completed"] == 6
    assert blocking.spells("fast", "blocked") == [(7, 11), (12, 21)]
    assert blocking.kpis["system/Total Entities Completed"] == 8


def test_a_part_that_reneges_frees_its_place_at_once():
    slow = SLOW | {"queue_capacity": 1, "renege_after": 3, "leave_to": "done"}
    line = Timeline(arrivals(0, 0, 0), machine("fast", 1), slow, done())
    assert line.spells("fast", "blocked") == [(3, 5)]
    assert line.spells("slow", "waiting") == [(2, 8)]  # patience starts with the place
    assert line.kpis["queue/slow/Reneged"] == 2


def test_a_grant_beats_patience_that_ends_at_the_same_instant():
    slow = SLOW | {"renege_after": 10, "leave_to": "done", "setup": 4, "duration": 6}
    assert run(arrivals(0, 0), slow | {"initial_key": "x"}, done())["queue/slow/Reneged"] == 0


def test_a_part_that_is_served_elsewhere_is_not_lost():
    slow = SLOW | {"balk_if": "NR('slow') > 0", "leave_to": "spare", "next": "done"}
    kpis = run(arrivals(0, 1), slow, machine("spare", 1), done())
    assert (kpis["system/Total Entities Completed"], kpis["system/Total Entities Lost"]) == (2, 0)


def test_holding_until_there_is_space_blocks_before_the_work():
    fast = machine("fast", 1, hold_until_space=True)
    line = Timeline(arrivals(0, 0, 0), fast, buffer(1), SLOW, done())
    assert line.spells("fast", "blocked") == [(2, 11)]
    assert line.spells("fast", "working") == [(0, 2), (11, 12)]
    assert line.spells("store", "waiting") == [(0, 21)]  # a reservation counts as content


@pytest.mark.parametrize(("again", "end"), [("resume", 12), ("restart", 16)])
def test_a_preempted_job_resumes_or_restarts(again, end):
    line = Timeline(
        arrivals(0),
        machine("routine", 10, resource="saw", priority=1, on_preempt=again, next="done"),
        arrivals(4, name="alarm"),
        machine("urgent", 2, resource="saw", preempt=True),
        done(),
        resources=[{"name": "saw"}],
    )
    assert line.spells("routine", "waiting") == [(4, 6)]
    assert (line.end, line.kpis["resource/saw/Total Seizes"]) == (end, 2)


def test_members_of_a_batch_keep_what_they_hold():
    line = Timeline(
        arrivals(0, 1, 2, 3),
        block("SEIZE", "take", resource="pallet"),
        block("BATCH", "pack", size=2),
        SLOW,
        block("SEPARATE", "unpack"),
        block("RELEASE", "free", resource="pallet"),
        done(),
        resources=[{"name": "pallet", "capacity": 2}],
    )
    assert line.spells("take", "waiting") == [(2, 11)]
    assert (line.end, line.kpis["system/Total Entities Completed"]) == (21, 4)


def logic(pick):
    choose = block("LOGIC", "choose", outputs=["left", "right"], pick=pick)
    return arrivals(0, 1, 2), choose, machine("left", 1, next="done"), machine("right", 1), done()


@pytest.mark.parametrize(
    ("pick", "lefts"),
    [(0, 3), ("entity.id % 2", 1), ("'right'", 0), ("IF(TNOW < 2, 'left', 'right')", 2)],
)
def test_logic_picks_an_output_by_number_or_by_name(pick, lefts):
    kpis = run(*logic(pick))
    assert (kpis["station/left/Processed"], kpis["station/right/Processed"]) == (lefts, 3 - lefts)


@pytest.mark.parametrize(
    "pick", ["TNOW + 2", "TNOW - 1", "TNOW + 0.5", "IF(TNOW < 9, 'up', 'left')"]
)
def test_logic_stops_the_run_if_it_picks_no_output(pick):
    problem = run_error(*logic(pick))
    assert (problem.code, problem.where) == ("E_NO_BRANCH", "blocks.choose")


def test_a_part_on_a_member_of_a_set_may_queue_for_that_member():
    kpis = run(
        *(arrivals(0), machine("rough", 1, resource="any"), buffer(0)),
        *(machine("fine", 2, resource="mill"), done()),
        resources=[{"name": "mill", "capacity": 2}, {"name": "lathe"}],
        resource_sets=[{"name": "any", "members": ["mill", "lathe"]}],
    )
    assert kpis["system/Avg Throughput Time"] == 3


@pytest.mark.parametrize(("rerank", "order"), [(False, [1, 2, 3, 4, 5]), (True, [1, 3, 5, 4, 2])])
def test_ranks_are_worked_out_on_joining_or_else_before_each_grant(rerank, order):
    """Part n ranks first at time n. Grants are at 0, 3, 6, 9 and 12."""
    oven = {"name": "oven", "discipline": "lowest", "rank_by": "abs(entity.id - TNOW)"}
    kpis = run(
        *(arrivals(0, 0, 0, 0, 0), machine("bake", 3, resource="oven")),
        block("ASSIGN", "note", set={"digits": "10 * digits + entity.id"}),
        *(block("RECORD", "order", kind="tally", value="digits * (TNOW == 15) * 5"), done()),
        resources=[oven | {"rerank": rerank}],
        variables={"digits": 0},
    )
    assert [int(digit) for digit in str(round(kpis["user/order"]))] == order
