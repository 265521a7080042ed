"""What is wrong with a nagasim file is said in its own words, at its own places."""

import json
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.problems import InputError
from studies import load
from tests.cases.files import block, errors_of, line

NETWORK = {"nodes": [{"name": "A"}]}
CREW = [{"name": "Crew", "kind": "worker", "speed": 1}]


@pytest.mark.parametrize(
    ("data", "feature"),
    [
        (line(block("x", "TRANSFER", level="tank")), "TRANSFER"),
        (line(block("x", "LOGIC", logic_class="os.system")), "os.system"),
        (line(block("x", "DECIDE", mode="Policy"), chains=["src x out", "x out"]), "Policy"),
        (line(block("x", "DELAY", distribution="Cauchy")), "Cauchy"),
        (line(block("x", "DELAY", "LEVEL('tank')")), "LEVEL"),
        (line(block("x", "DELAY", "entity.agent.age")), "entity.agent"),
        (line(block("x", "BATCH", carrier_type="PALLET")), "carrier_type"),
        (line(block("x", "SEPARATE", mode="Take all representative values")), "Take all"),
        (line(block("x", "CONVEYOR", length=3, speed=1, spacing=1, stops=[{}])), "stops"),
        (line(block("x", "DELAY") | {"locals": {"a": 1}}), "locals"),
        (line(orders=[{"id": 1}]), "orders"),
        (line(levels=[{"name": "tank"}]), "levels"),
        (line(schema_version=30), "schema_version"),
        (line(resources=[{"name": "M", "discipline": "Plan"}]), "Plan"),
        (line(simulation={"time_limit": 9, "deterministic": True}), "deterministic"),
        (line(simulation={"time_limit": 9, "length_unit": "kilometers"}), "length_unit"),
        (line(network=NETWORK, fleets=[CREW[0] | {"loads": 2}]), "loads"),
        (
            line(
                resources=[{"name": "M", "power": {"busy": 2}}],
                simulation={"time_limit": 9, "energy_price": 0.3},
            ),
            "power",
        ),
        (
            line(
                block("x", "PROCESS", worker_fleet="Crew", node="A", balk_if="true"),
                chains=["src x out", "x out"],
                network=NETWORK,
                fleets=CREW,
            ),
            "balk_if",
        ),
    ],
)
def test_unsupported_feature_is_refused_by_name_and_once(data, feature):
    (error,) = (problem for problem in load(data).problems() if problem.severity == "error")
    assert error.code == "E_UNSUPPORTED"
    assert feature in error.message


@pytest.mark.parametrize(
    ("data", "code", "where"),
    [
        (line(block("x", "DELAY", colour=1)), "E_UNKNOWN_FIELD", "blocks.x.params.colour"),
        (line(block("x", "BUFFER")), "E_MISSING_FIELD", "blocks.x.params.capacity"),
        (line(block("x", "BUFFER", capacity=1.5)), "E_TYPE", "blocks.x.params.capacity"),
        (line(block("x", "PROCESS")), "E_MISSING", "blocks.x.params.resource_name"),
        (
            line(block("x", "DELAY", 1, distribution="Exponential")),
            "E_DIST_PARAM_UNKNOWN",
            "blocks.x.params.dist_params.value",
        ),
        (
            line(block("x", "DELAY", distribution="Exponential", dist_params={"rate": 0})),
            "E_VALUE",
            "blocks.x.params.dist_params.rate",
        ),
        (line(block("x", "DECIDE", probs=[0.5])), "E_LINKS", "blocks.x.params.probs"),
        (line(chains=["src out", "src out"]), "E_LINKS", "links.src->out#1"),
        (line(chains=["src oot"]), "E_UNKNOWN_NAME", "links.src->oot.target"),
        (line(block("x", "DELAY"), chains=["src x"]), "E_DEAD_END", "blocks.x"),
        (line(variables=[{"name": "n"}, {"name": "n"}]), "E_DUPLICATE_NAME", "variables.n#1.name"),
        (line(fleets=CREW), "E_MISSING", "fleets"),
    ],
)
def test_fault_is_reported_once_at_its_path(data, code, where):
    assert errors_of(data) == [(code, where)]


def test_problems_of_the_reader_and_of_later_checks_come_together_with_lines(tmp_path):
    data = line(block("p", "PROCESS", "1 +", resource_name="Lathe", prioritty=1))
    file = tmp_path / "line.json"
    file.write_text(json.dumps(data, indent=1))
    lines = file.read_text().splitlines()

    problems = load(file).problems()

    found = {}
    for problem in problems:
        position, path = problem.where.split()
        found[path] = lines[int(position.split(":")[-2]) - 1].split('"')[1]
    fields = ("prioritty", "resource_name", "dist_params")
    assert found == {f"blocks.p.params.{field}": field for field in fields}


def test_checks_that_we_do_not_run_are_named_in_a_warning():
    problems = load(line(assertions=[{"name": "wip"}])).problems()
    assert [(p.code, p.where) for p in problems] == [("W_NOT_CHECKED", "assertions")]


def _slots(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from _slots(value)


FILES = [
    json.loads(next(Path(__file__).parent.glob(f"*/{name}.json")).read_text())
    for name in ("submodel_scoping", "override_paths", "cobot_place_stay", "shift_weekly")
]
JUNK = [None, "", "x", "$x", -1, 1e299, 10**400, True, [], [[]], [{}], {}, {"$arg": "t"}, {"a": []}]


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(FILES), st.integers(0, 10**6), st.sampled_from(JUNK))
def test_a_wrong_value_anywhere_gives_a_model_or_a_refusal(file, place, junk):
    data = deepcopy(file)
    slots = list(_slots(data))
    parent, key = slots[place % len(slots)]
    parent[key] = junk
    try:
        document = load(data)
        assert document.paths() and document.model().blocks
    except InputError as error:
        assert error.problems
