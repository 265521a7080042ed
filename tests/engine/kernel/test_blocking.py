"""Blocking after service, on timelines that can be followed by hand.

Most models here send three parts at time 0 through `fast` (1 a part) to `slow` (10 a part).
"""

import pytest
from pytest import approx

import studies
from engine.problems import InputError
from tests.engine.kernel.building import (
    Timeline,
    arrivals,
    block,
    buffer,
    document,
    done,
    every,
    failure,
    machine,
    run,
    saturated,
)

THREE = arrivals(0, 0, 0)
FAST = machine("fast", 1)
SLOW = machine("slow", 10)


def test_a_queue_is_unlimited_unless_it_is_given_places():
    for slow in (SLOW, SLOW | {"queue_capacity": 0}):
        line = Timeline(arrivals(*[0] * 9), FAST, slow, done())
        assert line.spells("fast", "blocked") == []
        assert line.kpis["resource/slow/Queue Length Max"] == 8
        assert line.kpis["system/Buffer Places"] == 0


def test_a_machine_holds_its_finished_part_and_starts_no_other():
    line = Timeline(arrivals(0, 0, 0, 0), FAST, buffer(1), SLOW, done())
    assert line.spells("fast", "working") == [(0, 3), (11, 12)]
    assert line.spells("fast", "blocked") == [(3, 11), (12, 21)]


def test_a_place_is_kept_from_arrival_until_work_starts():
    line = Timeline(THREE, FAST, buffer(2), SLOW, done())
    assert line.steps("store", "waiting") == [(2, 1), (3, 2), (11, 1), (21, 0)]


@pytest.mark.parametrize("kind", ["PROCESS", "SEIZE"])
def test_a_buffer_and_a_queue_capacity_give_the_same_run(kind):
    def figures(space, *before, **fields):
        slow = block(kind, "slow", resource="press", duration="EXPO(1.2)", **fields)
        after = [block("RELEASE", "free", resource="press")] if kind == "SEIZE" else []
        blocks = [saturated(), machine("fast", "EXPO(1)"), *before, slow, *after, done()]
        kpis = run(*blocks, resources=[{"name": "press"}], until=300)
        keys = [f"buffer/{space}/{each}" for each in ("Avg Content", "Time Full %", "Entered")]
        return [kpis[key] for key in [*keys, "buffer/fast/Blocked %", "system/Avg WIP"]]

    assert figures("store", buffer(2)) == approx(figures("slow", queue_capacity=2))


def test_without_a_place_the_part_stays_until_the_next_station_starts_it():
    line = Timeline(THREE, FAST, buffer(0), SLOW, done())
    assert line.spells("fast", "blocked") == [(2, 11), (12, 21)]
    assert line.kpis["buffer/store/Max Content"] == line.kpis["buffer/store/Entered"] == 0
    assert line.kpis["buffer/store/Time Full %"] == 100


def test_there_is_no_unlimited_buffer():
    with pytest.raises(InputError, match="capacity"):
        run(THREE, FAST, block("BUFFER", "store"), SLOW, done())


def test_spaces_in_a_row_add_up():
    blocks = [FAST, buffer(1), buffer(2, "more"), SLOW | {"queue_capacity": 1}, done()]
    line = Timeline(arrivals(*[0] * 6), *blocks)
    assert line.spells("fast", "blocked") == [(6, 11)]
    assert line.kpis["system/Buffer Places"] == 4


@pytest.mark.parametrize(
    "between",
    [
        block("ASSIGN", "between", set={"entity.x": 1}),
        block("RECORD", "between"),
        block("DECIDE", "between", branches=[{"when": "true", "to": "store"}]),
        block("STATION", "between"),
        block("LOGIC", "between", outputs=["store"]),
    ],
    ids=lambda each: each["type"],
)
def test_a_part_crosses_a_transparent_block_on_its_machine(between):
    line = Timeline(THREE, FAST, between, buffer(1), SLOW, done())
    assert line.spells("fast", "blocked") == [(3, 11)]


def test_a_transparent_block_runs_once_when_the_work_ends():
    note = block("RECORD", "ends", value="TNOW")
    assert run(THREE, FAST, note, buffer(1), SLOW, done())["user/ends"] == 1 + 2 + 3


WAY = {"sequences": [{"name": "way", "steps": [{"station": "there"}]}]}
THERE = block("STATION", "there")
TAKERS = {
    "DELAY": ([block("DELAY", "taker", duration=0)], {}),
    "BATCH": ([block("BATCH", "taker", size=1)], {}),
    "MATCH": ([block("MATCH", "taker", size=1)], {}),
    "HOLD": ([block("HOLD", "taker", until="true")], {}),
    "DUPLICATE": ([block("DUPLICATE", "taker")], {}),
    "SIGNAL": ([block("SIGNAL", "taker", signal="go")], {}),
    "ROUTE": (
        [block("ASSIGN", "plan", set={"entity.sequence": "'way'"}), block("ROUTE", "taker"), THERE],
        WAY,
    ),
    "TRANSPORT": (
        [
            block("STATION", "here"),
            block("TRANSPORT", "taker", fleet="cart", destination="there"),
            THERE,
        ],
        {"fleets": [{"name": "cart", "kind": "vehicle", "load_time": 4}]},
    ),
}


@pytest.mark.parametrize("kind", TAKERS)
def test_any_other_block_takes_the_part_on_arrival(kind):
    blocks, sections = TAKERS[kind]
    line = Timeline(THREE, FAST, *blocks, buffer(0), SLOW, done(), **sections)
    assert line.spells("fast", "working") == [(0, 3)]
    assert line.spells("fast", "blocked") == []


def test_a_separate_takes_the_batch_on_arrival():
    pack, unpack = block("BATCH", "pack", size=1), block("SEPARATE", "unpack")
    line = Timeline(THREE, pack, FAST, unpack, buffer(0), SLOW, done())
    assert line.spells("fast", "blocked") == []


def test_a_link_with_a_delay_takes_the_part_on_arrival():
    line = Timeline(THREE, FAST | {"next": {"delay": 1}}, buffer(0), SLOW, done())
    assert line.spells("fast", "blocked") == []
    assert line.kpis["buffer/fast/Blocked %"] == 0


def test_a_dispose_takes_the_part_on_arrival():
    line = Timeline(THREE, FAST, buffer(0), done(duration=10))
    assert line.spells("fast", "blocked") == []
    assert line.end == 13


def test_a_conveyor_has_its_own_capacity_and_its_own_blocking():
    belt = block("CONVEYOR", "belt", speed=1, spacing=1, length=1)
    line = Timeline(THREE, FAST, belt, buffer(0), SLOW, done())
    # The second part reaches the end at 3 and waits there until 12; the third from 13 to 22.
    assert line.spells("fast", "blocked") == [(3, 12)]
    assert line.kpis["conveyor/belt/Blocked %"] == approx(100 * 18 / 32)


def test_a_buffer_before_a_holding_area_makes_its_space_matter():
    gate = block("HOLD", "gate", until="TNOW >= 10")
    assert Timeline(THREE, FAST, gate, done()).spells("fast", "blocked") == []
    assert Timeline(THREE, FAST, buffer(2), gate, done()).spells("fast", "blocked") == [(3, 10)]


def test_space_is_needed_only_on_the_branch_taken():
    fork = block("DECIDE", "fork", branches=[{"when": "entity.id == 2", "to": "done"}])
    line = Timeline(THREE, FAST, fork, buffer(0), SLOW, done())
    assert line.spells("fast", "blocked") == [(3, 11)]


def test_a_branch_once_chosen_is_final():
    fork = block("DECIDE", "fork", branches=[{"when": "TNOW > 2", "to": "done"}])
    line = Timeline(arrivals(0, 0), FAST, fork, buffer(0), SLOW, done())
    assert line.kpis["station/slow/Processed"] == 2


@pytest.mark.parametrize(("arm", "blocked"), [({"arm": "arm"}, [(1, 7)]), ({}, [])])
def test_a_tended_machine_is_blocked_until_the_cobot_has_picked(arm, blocked):
    line = Timeline(
        arrivals(0),
        block("STATION", "here", node="b", tending={"pick": [{"kind": "pick", "time": 4}]}),
        FAST,
        block("TRANSPORT", "move", fleet="cobot", destination="there"),
        THERE | {"node": "a"},
        done(),
        network={
            "nodes": [{"name": "a"}, {"name": "b", "x": 2}],
            "segments": [{"from": "a", "to": "b"}],
        },
        fleets=[{"name": "cobot", "kind": "vehicle", "speed": 1, **arm}],
        motion_profiles=[{"name": "arm", "speed": 1, "accel": 1}],
    )
    assert line.spells("fast", "blocked") == blocked


@pytest.mark.parametrize("places", [0, 1])
def test_first_blocked_is_first_in(places):
    feeders = []
    for name, duration in (("a", 3), ("b", 1), ("c", 2)):
        feeders += [arrivals(0, name=f"to {name}"), machine(name, duration, next="store")]
    filler = arrivals(*[0] * (places + 1), next="store")
    line = Timeline(filler, *feeders, buffer(places), SLOW, done())
    assert [line.spells(name, "blocked") for name in "bca"] == [[(1, 10)], [(2, 20)], [(3, 30)]]


def test_parallel_machines_block_one_by_one():
    line = Timeline(THREE, FAST | {"machines": 3}, buffer(0), SLOW, done())
    assert line.steps("fast", "blocked") == [(1, 2), (11, 1), (21, 0)]


def test_parts_in_a_buffer_are_picked_by_the_discipline_of_the_next_resource():
    slow = machine("slow", "entity.id", resource="press")
    newest_first = [{"name": "press", "discipline": "lifo"}]
    line = Timeline(THREE, buffer(2), slow, done(), resources=newest_first)
    assert line.steps("store", "waiting") == [(0, 2), (1, 1), (4, 0)]


def test_buffers_and_stations_that_block_report_their_space_and_their_shares():
    kpis = run(THREE, FAST, buffer(1), SLOW, done())
    row = {key.split("/")[2]: kpis[key] for key in kpis if key.startswith("buffer/store/")}
    assert row == approx(
        {
            "Capacity": 1,
            "Avg Content": 19 / 31,
            "Max Content": 1,
            "Entered": 3,
            "Time Full %": 100 * 19 / 31,
        }
    )
    assert kpis["buffer/fast/Blocked %"] == approx(100 * 8 / 31)
    assert kpis["buffer/fast/Starved %"] == approx(100 * 20 / 31)
    assert kpis["buffer/slow/Starved %"] == approx(100 * 1 / 31)


def test_blocked_time_is_usage_and_is_charged_as_busy():
    saw = [{"name": "saw", "cost_busy": 5, "cost_idle": 1}]
    kpis = run(THREE, FAST | {"resource": "saw"}, buffer(1), SLOW, done(), resources=saw)
    assert kpis["resource/saw/Usage % (snapshot)"] == approx(100 * (3 + 8) / 31)
    assert kpis["resource/saw/Busy Cost"] == kpis["entity/PART/Total Cost"] == 5 * (3 + 8)
    assert kpis["resource/saw/Idle Cost"] == 20


def test_five_states_are_the_whole_of_a_stations_time():
    kpis = run(
        *(THREE, FAST | {"resource": "saw"}, buffer(1), SLOW, done()),
        resources=[{"name": "saw", "schedule": "day"}],
        schedules=[{"name": "day", "points": [[25, 1], [1, 0]]}],
        failures=[failure("saw", 15, 4, basis="clock")],
        until=50,
    )
    shares = {"Working": 3, "Blocked": 8, "Starved": 10, "Down": 4, "Off-shift": 25}
    assert {state: kpis[f"station/fast/{state} %"] / 2 for state in shares} == approx(shares)
    assert kpis["buffer/fast/Blocked %"] == approx(100 * 8 / 25)  # of scheduled time


def test_studies_can_trade_places_off_by_these_keys():
    model = {
        "blocks": [THREE, FAST, buffer(1), SLOW, done()],
        "simulation": {"run_length": "until_empty", "warmup": 0},
        "scenarios": {"Wider": {"blocks.store.capacity": 2}},
    }
    points = studies.compare_scenarios(model, replications=2, workers=1).to_json()["points"]
    blocked = [point["kpis"]["buffer/fast/Blocked %"]["mean"] for point in points]
    assert blocked == approx([100 * 8 / 31, 0])


def test_a_blocked_part_may_not_be_preempted():
    urgent = machine("urgent", 1, resource="saw", preempt=True, priority=-1)
    blocks = [every(1), urgent, FAST | {"resource": "saw"}, buffer(1), SLOW, done()]
    problems = document(*blocks, resources=[{"name": "saw"}]).problems()
    assert "E_PREEMPT_BLOCKING" in [problem.code for problem in problems]


def test_the_worked_example_moves_twelve_places_without_adding_any():
    example = studies.load("line_with_buffers")
    paths = example.buffer_paths()
    assert len(paths) == 3
    assert sum(block.type == "PROCESS" for block in example.model().blocks) == 4
    for overrides in [{}, *example.scenarios.values()]:
        assert sum(example.with_overrides(overrides).value(path) for path in paths) == 12
