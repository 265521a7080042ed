"""Expressions that read the part, the clock, variables and tables."""

import pytest

from engine.kernel.expressions.node import LARGEST, TEXT, Constant
from engine.kernel.streams import Stream
from engine.model.expressions import terms
from engine.model.schema import Model
from engine.problems import RunError
from engine.simulator import Simulator

TABLES = [
    {"name": "ramp", "keys": [10, 0, 5], "values": [40, 10, 20], "key_mode": "linear"},
    {"name": "band", "keys": [0, 5], "values": ["low", "high"], "key_mode": "step"},
    {"name": "kind", "keys": ["Nut", 2], "values": [6, 7], "default": 0.5},
    {"name": "trip", "keys": ["A", "B"], "columns": ["A", "B"], "values": [[0, 1], [2, 0]]},
    {
        "name": "plane",
        "keys": [0, 1],
        "columns": [0, 10],
        "values": [[0, 10], [100, 110]],
        "key_mode": "linear",
        "column_mode": "linear",
    },
]


def test_numbers_end_below_the_codes_of_text():
    assert terms.LARGEST == LARGEST < TEXT


@pytest.mark.parametrize(
    ("source", "x", "result"),
    [
        ("TABLE('ramp', x)", 2.5, 15),
        ("TABLE('ramp', x)", 99, 40),
        ("TABLE('ramp', x)", -1, 10),
        ("TABLE_EXTRAPOLATE('ramp', x)", 11, 44),
        ("TABLE_EXTRAPOLATE('ramp', x)", -1, 8),
        ("TABLE('band', x)", 4.9, "low"),
        ("TABLE('band', x)", 5, "high"),
        ("TABLE('band', x)", -1, "low"),
        ("TABLE('kind', x)", "nUT", 6),
        ("TABLE('kind', x)", 2, 7),
        ("TABLE('kind', x)", "bolt", 0.5),
        ("TABLE('trip', x, 'a')", "b", 2),
        ("TABLE('plane', x, 5)", 0.25, 30),
        ("TABLE(x, 5)", "ramp", 20),
    ],
)
def test_tables(bench, source, x, result):
    running = bench(tables=TABLES, variables={"x": x})
    assert running.value(source) == running.value(source) == result
    assert bench(tables=TABLES, parameters={"x": x}).value(source) == result


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("TABLE('trip', 'A', x)", "nothing for 'C'"),
        ("TABLE('ramp', x)", "needs a number"),
        ("TABLE(x, 1)", "no table 'C'"),
        ("VAR(x)", "no variable 'C'"),
        ("NQ(x)", "no resource or store 'C'"),
        ("DISTANCE('A', x)", "no node or station 'C'"),
        ("DISTANCE('A', 'B')", "No path"),
        ("entity.due", "entity.due is read, but it is not set"),
    ],
)
def test_what_is_not_there_stops_the_run(bench, source, words):
    network = {"nodes": [{"name": "A"}, {"name": "B"}]}
    with pytest.raises(RunError, match=words):
        bench(tables=TABLES, variables={"x": "C"}, network=network).value(source)


def test_attributes_and_the_type_ignoring_case(bench):
    running = bench()
    part = running.part
    part.id, part.creation_time, part.cost = 4, 30.0, 200.0
    part.e_type = running.scope.text("NUT")
    running.set("colour", "Red")
    running.set("wanted", "nut")
    assert running.value("entity.id + entity.creation_time + entity.cost") == 234
    assert running.value("entity.e_type == 'nut' and entity.e_type in ('a', entity.wanted)") == 1
    assert running.value("entity.colour == 'red'") == 0


@pytest.mark.parametrize(
    ("now", "step", "pulse", "ramp"), [(1, 0, 0, 0), (2, 5, 5, 0), (3, 5, 5, 2), (5, 5, 0, 4)]
)
def test_functions_of_the_clock(bench, now, step, pulse, ramp):
    running = bench()
    running.calendar.now = float(now)
    assert running.value("HORIZON - TNOW - now") == 100 - 2 * now
    assert running.value("STEP(5, 2)") == step
    assert running.value("PULSE(5, 2, 3)") == pulse
    assert running.value("RAMP(2, 2, 4)") == ramp


def test_variables_start_afresh_in_each_replication(bench):
    running = bench(variables={"a/n": 2, "which": "a/n"})
    running.scope.variables[running.scope.variable("a/n")] = 9.0
    assert running.value("VAR('a/n') + VAR(which)") == 18
    running.start(replication=1)
    assert running.value("VAR('a/n') + VAR(which)") == 4


def test_a_context_name_hides_a_parameter_only_in_its_own_field(bench):
    block = {"name": "m", "type": "PROCESS", "duration": "queue_length", "balk_if": "queue_length"}
    running = bench(parameters={"queue_length": 5}, blocks=[block])
    running.scope.queue_length = 2.0
    assert running.value("queue_length", "blocks.m.balk_if") == 2
    assert running.value("queue_length", "blocks.m.duration") == 5


def test_times_are_never_negative_and_never_text(bench):
    running = bench(variables={"v": -2, "word": "x"})
    scope, part = running.scope, running.part
    assert scope.time("v", "a").value(part) == scope.time("1 - 2", "b").value(part) == 0
    assert scope.number("v", "a").value(part) == -2
    normal = scope.time("NORM(0, 1)", "c")
    assert min(normal.value(part) for _ in range(20)) == 0
    with pytest.raises(RunError, match="d: A number is needed, not 'x'"):
        scope.time("word", "d").value(part)


def test_common_times_are_single_nodes(bench):
    scope = bench(parameters={"p": 2}).scope
    assert isinstance(scope.time("60 * p", "a"), Constant)
    assert isinstance(scope.time("60 * TRIA(1, p, 3) / 7", "b"), Stream)


def test_text_cannot_grow_without_end_and_is_forgotten(bench):
    running = bench(variables={"s": "ab"})
    scope = running.scope
    doubled = scope.expression("s + s", "here")
    before = len(scope.texts.spellings)
    with pytest.raises(RunError, match="Joined text exceeds"):
        for _ in range(20):
            scope.variables[0] = doubled.value(running.part)
    running.start(replication=1)
    assert len(scope.texts.spellings) == before
    assert running.value("s + s") == "abab"


def test_state_functions_follow_each_replication():
    readings = {
        "NQ('mill')": 3,
        "NR('mill')": 2,
        "MR('mill') + AVAILABLE('crew')": 5,
        "IDLE('crew')": 3,
        "NS('bay')": 3,
        "DISTANCE('a', 'Dock')": 5,
    }
    probes = [{"name": source, "type": "RECORD", "value": source} for source in readings]
    model = Model(
        blocks=[
            {"name": "five", "type": "CREATE", "times": [0], "parts_per_arrival": 5},
            {"name": "bay", "type": "BUFFER", "capacity": 9},
            {"name": "mill", "type": "PROCESS", "duration": 10, "machines": 2, "next": "out"},
            {"name": "probe", "type": "CREATE", "times": [1]},
            {"name": "dock", "type": "STATION", "alias": "Dock", "node": "b"},
            *probes,
            {"name": "out", "type": "DISPOSE"},
        ],
        fleets=[{"name": "crew", "count": 3, "speed": 1}],
        network={
            "nodes": [{"name": "a"}, {"name": "b", "x": 3, "y": 4}],
            "segments": [{"from": "a", "to": "b"}],
        },
    )
    simulator = Simulator(model, 5.0, 0.0)
    for replication in range(2):
        kpis = simulator.run(0, replication)
        assert {source: kpis[f"user/{source}"] for source in readings} == readings
