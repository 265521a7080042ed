"""Replications share one world, in which none may leave a mark."""

import gc
import sys
from contextlib import suppress

import pytest

from engine.kernel import is_compiled
from engine.kernel.part import Part
from engine.kernel.wiring import BLOCKS
from engine.problems import RunError
from engine.simulator import Simulator
from tests.engine.kernel.building import (
    arrivals,
    block,
    buffer,
    document,
    done,
    every,
    machine,
    simulator,
)
from tests.engine.kernel.random_models import LINE, plain_lines, random_models

JOINED = "DISC('a', 0.5, 'b', 0.5) + '1'"  # its text has another code in each replication

# What the random models lack.
OTHERS = {
    "arrivals by a list": document(arrivals(1, 2, 90), machine("work", "EXPO(1)"), done()),
    "arrivals by a schedule": document(
        block("CREATE", "source", schedule="day"),
        machine("work", "EXPO(0.4)"),
        done(),
        schedules=[{"name": "day", "kind": "arrival", "points": [[7, 2], [4, 0]], "repeat": True}],
    ),
    "many timers": document(every(0.1), block("DELAY", "cure", duration="EXPO(9)"), done()),
    "joined names": document(
        every(1),
        block("ASSIGN", "name", set={"entity.which": JOINED, "entity.e_type": "entity.which"}),
        machine("first", "EXPO(1) + NQ(entity.which)", resource="a1", setup=1, initial_key="A1"),
        machine("second", "EXPO(1)", resource="b1"),
        done(),
        resources=[{"name": "a1"}, {"name": "b1"}],
        part_types=[{"name": "A1", "holding_cost": 1}, {"name": "B1", "holding_cost": 9}],
    ),
}


@pytest.fixture(scope="module")
def models():
    drawn = [*random_models(range(120)), *plain_lines(range(120, 140))]
    return dict(drawn) | {name: each.model() for name, each in OTHERS.items()}


def outcome(simulation, replication):
    try:
        return repr(simulation.run(0, replication))
    except RunError as error:
        return error.problems


def test_the_models_have_every_kind_of_block(models):
    assert {each.type for model in models.values() for each in model.blocks} == set(BLOCKS)


def test_a_replication_does_not_depend_on_those_run_before_it(models):
    for name, model in models.items():
        used = Simulator(model, 30, 3)
        for replication in range(3):
            fresh = Simulator(model, 30, 3)
            assert outcome(used, replication) == outcome(fresh, replication), name
            used.trace(1, replication, until=8)  # which is left in mid-run


@pytest.mark.skipif(is_compiled(), reason="compiled code is interrupted only between slices")
def test_nor_on_where_the_one_before_was_interrupted():
    belt = block("CONVEYOR", "belt", speed=1, spacing=1, length=3)
    used = simulator(every(0.4), belt, done(), until=9)
    expected, lines_left = outcome(used, 0), 0

    def interrupt(frame, event, argument):
        nonlocal lines_left
        lines_left -= frame.f_code.co_qualname == "Agenda.add"
        if lines_left == 0:
            raise KeyboardInterrupt
        return interrupt

    for lines in range(1, 80):
        lines_left = lines
        sys.settrace(interrupt)  # until it raises
        with pytest.raises(KeyboardInterrupt):
            used.run(0, 0)
        assert outcome(used, 0) == expected, lines


def test_another_replication_has_other_figures_under_the_same_keys():
    for seed, model in random_models(range(10), LINE):
        used = Simulator(model, 50, 5)
        other = used.run(0, 1)
        assert repr(used.run(0, 0)) != repr(other), seed
        assert used.keys() == list(other), seed


@pytest.mark.parametrize(
    "keeper",
    [
        [machine("work", 1e6)],
        [machine("work", 1e6, resource="sorted")],
        [buffer(1), machine("work", 1e6)],
        [block("DELAY", "cure", duration=1e6)],
        [block("DELAY", "cure", duration=2.5), machine("work", 1e6)],
        [block("HOLD", "gate", until="TNOW < 0")],
        [block("MATCH", "pair")],
        [block("CONVEYOR", "belt", speed=1e-6, spacing=1, length=1)],
        [machine("work", "IF(TNOW < 500, 100, 1 / (TNOW - TNOW))")],
    ],
)
def test_a_backlog_is_freed_when_its_replication_ends_or_fails(keeper):
    def parts():
        return sum(isinstance(each, Part) for each in gc.get_objects())

    resources = [{"name": "sorted", "discipline": "lifo"}]
    simulation = simulator(every(1), *keeper, done(), until=1000, resources=resources)
    gc.collect()
    before = parts()
    with suppress(RunError):
        simulation.run(0, 0)
    assert parts() - before < 5  # a machine still knows its last part
