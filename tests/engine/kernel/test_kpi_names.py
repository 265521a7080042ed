"""Short names, patterns and directions of KPIs, and their page in the manual."""

import re
from pathlib import Path

import pytest

from engine.kpis import LEAD_TIME, THROUGHPUT, WIP, direction, matching, resolve
from engine.problems import InputError
from engine.simulator import Simulator
from studies.models import bundled, load
from tests.engine.kernel.building import buffer, done, machine, saturated, simulator
from tests.engine.kernel.random_models import random_models

ROOT = Path(__file__).parents[3]
KEYS = simulator(saturated(), machine("weld", 1), buffer(1), machine("re_weld", 1), done()).keys()


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("throughput", THROUGHPUT),
        ("Lead_Time", LEAD_TIME),
        ("lead time", LEAD_TIME),
        ("WIP", WIP),
        ("buffer/weld/Blocked %", "buffer/weld/Blocked %"),
        ("SYSTEM/avg wip", WIP),
        ("avg wip", WIP),
        ("weld/Processed", "station/weld/Processed"),
        ("re_weld/bottle", "station/re_weld/Bottleneck %"),
        ("p95", "entity/PART/P95 Time"),
    ],
)
def test_a_name_may_be_any_unambiguous_part_of_a_key(name, key):
    assert resolve(name, KEYS) == key


@pytest.mark.parametrize(
    ("name", "code", "hint"),
    [
        ("blocked", "E_KPI_AMBIGUOUS", "buffer/weld/Blocked %"),
        ("througput", "E_KPI_UNKNOWN", "throughput"),
        ("zzz", "E_KPI_UNKNOWN", "naga inspect"),
    ],
)
def test_any_other_name_is_refused_with_a_way_on(name, code, hint):
    with pytest.raises(InputError) as caught:
        resolve(name, KEYS)
    assert caught.value.problems[0].code == code
    assert hint in caught.value.problems[0].hint


def test_a_pattern_gives_all_keys_that_contain_it():
    assert matching("station/*/down", KEYS) == ["station/weld/Down %", "station/re_weld/Down %"]
    assert matching("*", KEYS) == KEYS
    assert matching("wip", KEYS) == [WIP]
    with pytest.raises(InputError):
        matching("down*station", KEYS)


@pytest.mark.parametrize("key", ["user/Total Cost", "station/Wait Cost/Working %"])
def test_names_that_users_choose_give_no_direction(key):
    assert direction(key) is None


def last_part(key):
    return key.rpartition("/")[2]


@pytest.fixture(scope="module")
def produced():
    """A key for each family and figure that the examples, the cases and random models give."""
    cases = (ROOT / "tests" / "cases").glob("*/*.json")
    files = [*bundled().values(), *(case for case in cases if ".expected" not in case.name)]
    models = [model for _, model in random_models(range(40))]
    for file in files:
        try:
            models.append(load(file).model())
        except InputError:
            continue  # a case of a refusal
    assert len(models) > 100
    keys = {key for model in models for key in Simulator(model, 1, 0).keys()}  # noqa: SIM118
    return {(key.partition("/")[0], last_part(key)): key for key in keys}


@pytest.fixture(scope="module")
def documented():
    """The direction of each family and figure in the page's tables."""
    found, family = {}, None
    for line in (ROOT / "docs" / "kpis.md").read_text(encoding="utf-8").splitlines():
        if header := re.match(r"\| `(\w+)/.*\| Best \|", line):
            family = header[1]
        elif family and line.startswith("| `"):
            names, best = (cell.strip() for cell in line.split("|")[1:3])
            for name in re.findall("`(.+?)`", names):
                found[family, last_part(name)] = best or None
    return found


def test_the_manual_lists_exactly_the_figures_that_exist_with_their_directions(
    produced, documented
):
    assert documented == {
        figure: direction(key) for figure, key in produced.items() if figure[0] != "user"
    }
