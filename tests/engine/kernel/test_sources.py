"""Saturated, losing and waiting sources."""

import pytest

from tests.engine.kernel.building import (
    Timeline,
    arrivals,
    block,
    buffer,
    done,
    every,
    machine,
    run,
    saturated,
)

WORK = machine("work", 3)
TENDED = [
    block("STATION", "here", tending={"pick": [{"kind": "pick", "time": 3}]}),
    block("TRANSPORT", "move", fleet="cobot", destination="there"),
    block("STATION", "there"),
]
COBOT = {
    "fleets": [{"name": "cobot", "kind": "vehicle", "arm": "arm"}],
    "motion_profiles": [{"name": "arm", "speed": 1, "accel": 1}],
}
FIRST_BLOCKS = {
    "no place": [buffer(0), WORK],
    "buffer": [buffer(2), WORK],
    "queue": [WORK | {"queue_capacity": 2}],
    "station": [WORK | {"station_capacity": 1}],
    "transparent": [block("RECORD", "note"), buffer(0), WORK],
    "conveyor": [block("CONVEYOR", "belt", speed=1, spacing=1, length=2), buffer(0), WORK],
    "hold": [buffer(0), block("HOLD", "gate", until="IDLE('work') > 0"), WORK],
    "cobot": TENDED,
}


def counts(kpis):
    return [kpis[f"system/Total Entities {fate}"] for fate in ("Created", "Completed", "Lost")]


def test_a_saturated_source_makes_a_part_only_when_the_line_can_take_it():
    kpis = run(saturated(), WORK, done(), until=30)
    assert counts(kpis) == [11, 10, 0]
    assert (kpis["system/Avg WIP"], kpis["system/Avg Throughput Time"]) == (1, 3)
    assert kpis["station/work/Starved %"] == 0
    assert kpis["resource/work/Queue Length Max"] == kpis["resource/work/Time in Queue Max"] == 0


def test_a_saturated_source_keeps_a_buffer_and_all_machines_full():
    kpis = run(saturated(), buffer(4), WORK | {"machines": 2}, done(), until=30)
    assert (kpis["system/Avg WIP"], kpis["buffer/store/Time Full %"]) == (6, 100)


@pytest.mark.parametrize("kind", FIRST_BLOCKS)
def test_a_saturated_source_feeds_any_limit_at_its_pace(kind):
    kpis = run(saturated(), *FIRST_BLOCKS[kind], done(), until=40, warmup=10, **COBOT)
    assert counts(kpis) == [10, 10, 0]


@pytest.mark.parametrize("kind", FIRST_BLOCKS)
def test_a_losing_source_accounts_for_every_part_before_any_limit(kind):
    source = every(1, when_full="lose", max_arrivals=30)
    created, completed, lost = counts(run(source, *FIRST_BLOCKS[kind], done(), **COBOT))
    assert created == completed + lost == 30
    assert completed >= 10
    assert lost > 0 or kind == "cobot"


def test_a_losing_source_turns_away_what_finds_no_place():
    line = Timeline(arrivals(0, 1, 2, 4, 5, when_full="lose"), buffer(1), WORK, done())
    assert counts(line.kpis) == [5, 3, 2]
    assert line.spells("store", "waiting") == [(1, 3), (4, 6)]
    assert line.kpis["system/Avg Throughput Time"] == (3 + 5 + 5) / 3


def test_parts_of_one_arrival_find_their_places_one_at_a_time():
    source = arrivals(0, when_full="lose", parts_per_arrival=5)
    assert counts(run(source, buffer(2), WORK, done())) == [5, 3, 2]


@pytest.mark.parametrize(
    "source", [every(3, max_arrivals=4), arrivals(0, 3, 6, 9)], ids=["gap", "times"]
)
def test_a_place_that_frees_at_the_instant_of_an_arrival_is_found_free(source):
    work = machine("work", 2, setup=1, setup_key="entity.id", initial_key=0)
    assert counts(run(source | {"when_full": "lose"}, buffer(0), work, done())) == [4, 4, 0]


def test_rounding_loses_no_parts():
    source = every(0.1, when_full="lose", max_arrivals=3000)
    assert counts(run(source, buffer(0), machine("work", 0.3), done())) == [3000, 1000, 2000]


def test_a_waiting_source_keeps_its_backlog_outside_the_space():
    kpis = run(arrivals(0, 0, 0, 0), buffer(1), WORK, done())
    assert kpis["system/Avg WIP"] == (4 + 3 + 2 + 1) / 4
    assert kpis["buffer/store/Max Content"] == kpis["resource/work/Queue Length Max"] == 1
