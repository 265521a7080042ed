"""Paths address a nagasim file as written, and the fields that it leaves at their defaults."""

from copy import deepcopy

import pytest

from engine.problems import InputError
from studies import load
from tests.cases.files import block, line

FILE = line(
    block("d", "DECIDE", probs=[0.5]),
    block("op 1.2", "DELAY", distribution="Uniform"),
    chains=["src d out", "d out"],
    network={"nodes": [{"name": "A"}, {"name": "B"}], "segments": [{"from": "A", "to": "B"}]},
    resources=[{"name": "M"}],
)
FILE["links"].append({"source": "op 1.2", "target": "out"})
del FILE["blocks"][-1]["params"]


@pytest.mark.parametrize(
    ("path", "value", "read", "expected"),
    [
        ("blocks.src.params.dist_params.value", 3, lambda m: m.blocks[0].interarrival, 3),
        ("blocks.out.params.dist_params.value", 3, lambda m: m.blocks[-1].duration, 3),
        ("blocks.d.params.probs.0", 0.25, lambda m: m.blocks[1].branches[0].chance, 0.25),
        (
            "blocks.op 1.2.params.dist_params.high",
            3,
            lambda m: m.blocks[2].duration,
            "UNIF(0.0, 3.0)",
        ),
        ("links.d->out#1.delay.dist_params.value", 3, lambda m: m.blocks[1].next.delay, 3),
        ("network.segments.A->B.length", 3, lambda m: m.network.segments[0].length, 3),
        ("resources.M.capacity", 3.0, lambda m: m.resources[0].capacity, 3),
        ("simulation.warmup", 3, lambda m: m.simulation.warmup, 3),
    ],
)
def test_override_reaches_an_unwritten_field_and_leaves_the_file_alone(path, value, read, expected):
    document = load(deepcopy(FILE))
    assert read(document.model({path: value})) == expected
    assert document.data == FILE
    assert document.model() == load(deepcopy(FILE)).model()


@pytest.mark.parametrize(
    "path", ["blocks.src.interarrival", "blocks.op 1.2.params.dist_params.value", "links.d->out#2"]
)
def test_path_that_the_file_cannot_have_is_quoted(path):
    with pytest.raises(InputError, match="E_PATH") as refusal:
        load(FILE).model({path: 1})
    assert path in refusal.value.problems[0].message


def test_scenario_applies_its_overrides_in_order_after_an_added_baseline():
    changes = [
        ("distribution", "Exponential"),
        ("dist_params", {}),
        ("dist_params.rate", 4),
    ]
    overrides = [{"path": f"blocks.src.params.{key}", "value": value} for key, value in changes]
    document = load(line(scenarios=[{"name": "Random", "overrides": overrides}]))
    assert list(document.scenarios) == ["Baseline", "Random"]
    assert document.model(document.scenarios["Random"]).blocks[0].interarrival == "EXPO(1 / 4.0)"
