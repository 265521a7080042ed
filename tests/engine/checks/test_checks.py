"""Each code with a small model that earns it, and near misses that must not."""

import re
from pathlib import Path

import pytest
import yaml

from engine.model import checks
from engine.model.checks import check, check_window
from engine.model.flow import Flow
from engine.model.schema import Model

HERE = Path(__file__).parent
CASES = yaml.safe_load((HERE / "problems.yaml").read_text())["cases"]

SOURCE = {"name": "in", "type": "CREATE", "interarrival": 1}
EXIT = {"name": "out", "type": "DISPOSE"}


def line(*blocks, source=SOURCE, **sections):
    return Model(blocks=[source, *blocks, EXIT], **sections)


def station(name, **fields):
    return {"name": name, "type": "PROCESS", "duration": 1, **fields}


def buffer(name, capacity=1):
    return {"name": name, "type": "BUFFER", "capacity": capacity}


@pytest.mark.parametrize("title", CASES)
def test_problems(title):
    case = dict(CASES[title])
    expected, words = case.pop("finds"), case.pop("says", "")
    model = line(*case.pop("line"), **case) if "line" in case else Model(**case)
    problems = check(model)
    assert sorted(f"{problem.code} {problem.where}" for problem in problems) == sorted(expected)
    assert words in " ".join(map(str, problems))
    assert all(
        problem.message and problem.hint for problem in problems if "EXPR" not in problem.code
    )


def test_every_code_is_tested():
    sources = "".join(path.read_text() for path in Path(checks.__file__).parent.glob("*.py"))
    codes = set(re.findall(r'"([EW]_[A-Z_]+)"', sources))
    tested = {found.split()[0] for case in CASES.values() for found in case["finds"]}
    assert codes - tested == {"E_ENDLESS", "E_WARMUP"}  # tested below


@pytest.mark.parametrize(
    ("run_length", "warmup", "codes"),
    [(25, 5, []), (25, 25, ["E_WARMUP"]), ("auto", 25, []), ("until_empty", 0, ["E_ENDLESS"])],
)
def test_window(run_length, warmup, codes):
    assert [problem.code for problem in check_window(line(), run_length, warmup)] == codes


@pytest.mark.parametrize(("basis", "ends"), [("working", True), ("clock", False)])
def test_only_failures_by_the_clock_keep_a_model_from_emptying(basis, ends):
    failure = {"name": "jam", "resources": ["m"], "uptime": 5, "downtime": 1, "basis": basis}
    model = line(station("m"), source={**SOURCE, "max_arrivals": 3}, failures=[failure])
    assert (check_window(model, "until_empty", 0) == []) == ends


def test_a_long_loop_is_found_without_recursion_and_named_briefly():
    blocks = [block for i in range(1500) for block in (station(f"m{i}"), buffer(f"b{i}", 0))]
    again = {"name": "again", "type": "DECIDE", "branches": [{"to": "b0", "chance": 0.1}]}
    (problem,) = check(line(*blocks, again))
    assert problem.code == "W_BLOCKING_LOOP"
    assert "b0 → m1 → b1" in problem.message
    assert len(problem.message) < 400


def test_holders_reach_a_space_through_transparent_blocks_only():
    mark = {"name": "mark", "type": "RECORD"}
    walk = {"name": "walk", "type": "DELAY", "duration": 1}
    flow = Flow(
        line(
            *(station("a"), mark, buffer("b1")),
            *(station("b"), walk, buffer("b2")),
            *(station("c", next={"delay": 1}), buffer("b3")),
        )
    )
    assert [block.name for block in flow.model.blocks if flow.is_blocking(block)] == ["a"]
    assert flow.feeders == {"a", "mark", "walk", "c"}


def test_the_units_of_all_resources_together_are_limited():
    stations = [station(f"m{index}", machines=100_000) for index in range(11)]
    assert check(line(*stations[:10])) == []
    assert [problem.code for problem in check(line(*stations))] == ["E_LIMIT"]
