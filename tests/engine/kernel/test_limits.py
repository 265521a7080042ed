"""Long lines, long runs, and runs that cannot go on."""

import gc
import tracemalloc

import pytest

from engine.kernel import is_compiled
from engine.kernel.plan import Plan
from engine.kernel.replication import Replication
from engine.kernel.wiring import wire
from tests.engine.kernel.building import (
    arrivals,
    block,
    buffer,
    document,
    done,
    every,
    failure,
    machine,
    run,
    run_error,
    saturated,
    simulator,
)

SHOP = {"resources": [{"name": "saw"}]}
TAKE = block("SEIZE", "take", resource="saw")
FREE = block("RELEASE", "free", resource="saw")
SKIP = block("DECIDE", "skip", branches=[{"when": "TNOW == 0", "to": "free"}])
FUSSY = block("DECIDE", "fussy", branches=[{"when": "TNOW > 5", "to": "done"}], exhaustive=True)
RUN_ERRORS = {
    ("E_RELEASE_NOT_HELD", "free"): [SKIP, TAKE, FREE],
    ("E_SEIZE_HELD", "cut"): [TAKE, machine("cut", 1, resource="saw")],
    ("E_NO_BRANCH", "fussy"): [FUSSY],
    ("E_NOT_A_BATCH", "free"): [SKIP, block("BATCH", "pack"), block("SEPARATE", "free")],
    ("E_EXPRESSION", "cut"): [machine("cut", "1 / TNOW")],
}


@pytest.mark.parametrize(("code", "name"), RUN_ERRORS)
def test_a_run_error_names_its_block_and_its_time(code, name):
    problem = run_error(arrivals(0), *RUN_ERRORS[code, name], done(), **SHOP)
    assert problem.code == code
    assert problem.where.startswith(f"blocks.{name}")
    assert "time 0" in problem.message


def test_a_model_that_empties_in_the_warmup_has_no_figures():
    assert run_error(arrivals(1), done(), warmup=5, until=10).code == "E_EMPTY_WINDOW"


def test_an_error_in_the_pulse_stops_a_long_replication():
    def pulse():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulator(every(1), done(), until=1e15).run(0, 0, pulse)


def test_a_thousand_stations_without_buffers_unblock_in_one_cascade():
    # The first part takes long at the last station, so that all the others fill up behind it.
    stations = [[machine(f"m{i}", 0), buffer(0, f"b{i}")] for i in range(999)]
    last = machine("last", "IF(entity.id == 1, 10, 1)")
    count = 1000 if is_compiled() else 30
    blocks = [saturated(max_arrivals=count), *(each for pair in stations for each in pair), last]
    kpis = run(*blocks, done(), until=20)
    assert kpis["system/Total Entities Completed"] == 11
    assert kpis[f"station/m{1000 - count}/Blocked %"] == 50


NO_TIME = "IF(TNOW < 0, 1, 0)"  # which validation cannot see through
AGAIN = block("DECIDE", "again", branches=[{"when": "TNOW == 0", "to": "loop"}])
ENDLESS = {
    "transparent blocks": [arrivals(0), block("RECORD", "loop"), AGAIN],
    "delay": [arrivals(0), block("DELAY", "loop", duration=NO_TIME), AGAIN],
    "station": [arrivals(0), machine("loop", NO_TIME), AGAIN],
    "buffer": [arrivals(0), buffer(2, "loop"), machine("work", NO_TIME), AGAIN],
    "seize": [arrivals(0), TAKE | {"name": "loop"}, FREE, AGAIN],
    "batch": [arrivals(0), block("BATCH", "loop", size=1), block("SEPARATE", "unpack"), AGAIN],
    "hold": [arrivals(0), block("HOLD", "loop", until="true"), AGAIN],
    "timed source": [every(NO_TIME)],
    "saturated source": [saturated(), machine("work", NO_TIME)],
}


@pytest.fixture
def few_events(monkeypatch):
    """Five million steps are too many for the interpreted kernel; the compiled one ignores this."""
    if not is_compiled():
        monkeypatch.setattr("engine.kernel.replication.MAX_EVENTS_AT_ONCE", 1000)
        monkeypatch.setattr("engine.kernel.replication.SLICE", 100)
        monkeypatch.setattr("engine.kernel.blocks.base.MAX_EVENTS_AT_ONCE", 1000)


@pytest.mark.parametrize("kind", ENDLESS)
def test_an_endless_loop_that_takes_no_time_is_an_error(kind, few_events):
    assert run_error(*ENDLESS[kind], done(), **SHOP, until=10).code == "E_ZERO_TIME_LOOP"


def test_endless_failures_that_take_no_time_are_an_error(few_events):
    faults = [failure("work", NO_TIME, NO_TIME, basis="clock")]
    problem = run_error(arrivals(0), machine("work", 1), done(), failures=faults, until=10)
    assert problem.code == "E_ZERO_TIME_LOOP"


def test_memory_does_not_grow_with_the_run_length():
    patient = {"queue_capacity": 3, "renege_after": 1e9, "leave_to": "done"}
    model = document(
        every("EXPO(1)", when_full="lose"),
        machine("first", "EXPO(0.9)", mtbf=20, mttr=2, **patient),
        block("CONVEYOR", "belt", speed=2, spacing=1, length=3),
        buffer(2),
        block("RECORD", "note", kind="tally", value="TNOW"),
        machine("second", "EXPO(0.9)"),
        block("BATCH", "pack", size=2, max_wait=1e9),
        done(),
    ).model()
    replication = Replication(wire(Plan(model)), 0, 0, None, lambda: None)

    def allocated_by(time):
        replication.advance(time)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        short, long = allocated_by(1500), allocated_by(15000)
    finally:
        tracemalloc.stop()
    # Blocks of random numbers may have grown, but one number kept for each part would show.
    assert long - short < 8 * 13500
