"""What must hold for every model, tried on random ones."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

from engine.kernel import is_compiled
from engine.kernel.plan import Plan
from engine.kernel.replication import Replication
from engine.kernel.wiring import wire
from engine.kpis import STATES
from engine.problems import RunError
from engine.simulator import Simulator
from tests.engine.kernel.building import done, every, machine
from tests.engine.kernel.random_models import (
    ALL,
    LINE,
    WAITING,
    figures,
    plain_lines,
    random_models,
)

FATES = ("Completed", "Lost", "Scrapped")
FAMILIES = {"lines": LINE, "all blocks": ALL}


@pytest.fixture(scope="module", params=FAMILIES)
def runs(request):
    """Each model that does not deadlock, with its figures."""
    models = random_models(range(80), FAMILIES[request.param])
    found = [(seed, model, figures(model)) for seed, model in models]
    finished = [(seed, model, kpis) for seed, model, kpis in found if kpis != "E_DEADLOCK"]
    assert len(finished) > 60
    return finished


def rows(kpis, last_part):
    return [key.removesuffix(last_part) for key in kpis if key.endswith("/" + last_part)]


def start(model):
    return Replication(wire(Plan(model)), 0, 0, None, lambda: None)


def test_no_space_is_ever_over_capacity(runs):
    for seed, _, kpis in runs:
        for figure in ("Max Content", "Max Occupancy"):
            for row in rows(kpis, figure):
                assert kpis[row + figure] <= kpis[row + "Capacity"], (seed, row)


def test_every_unit_is_in_exactly_one_state_at_all_times(runs):
    for seed, model, kpis in runs:
        units = {each.name: model.units(each) for each in [*model.resources, *model.fleets]}
        for row in rows(kpis, "Working %"):
            assert sum(kpis[row + state] for state in STATES) == approx(100), (seed, row)
            station = model.by_name[row.split("/")[1]]
            name = station.machine or station.worker_fleet
            if name in units:
                on_shift = units[name] * (1 - kpis[row + "Off-shift %"] / 100)
                assert kpis[f"resource/{name}/Scheduled Capacity Avg"] == approx(on_shift), seed


def test_figures_are_in_range(runs):
    for seed, _, kpis in runs:
        for key, value in kpis.items():
            if not math.isnan(value) and "Growth" not in key:
                assert -1e-9 <= value <= (100 + 1e-9 if "%" in key else math.inf), (seed, key)


def test_the_short_cut_through_plain_stations_changes_no_figure(runs):
    assert sum(len(Plan(model).plain) for _, model, _ in runs) > 30
    for seed, model, kpis in runs:
        assert figures(model, short_cuts=False) == approx(kpis, abs=1e-9, nan_ok=True), seed


def test_nor_does_handing_parts_straight_from_station_to_station():
    for seed, model in plain_lines(range(150)):
        assert Plan(model).always_drains
        expected = figures(model, short_cuts=False)
        assert figures(model) == approx(expected, abs=1e-9, nan_ok=True), seed


@pytest.mark.parametrize("family", FAMILIES)
def test_every_part_that_is_made_leaves_once_and_nothing_stays_behind(family):
    emptied = 0
    for seed, model in random_models(range(200, 260), FAMILIES[family], parts=20):
        try:
            kpis = Simulator(model, 2000, 0).run(0, 0)
        except RunError as error:
            assert error.problems[0].code == "E_DEADLOCK", seed
            continue
        emptied += 1
        left = sum(kpis[f"system/Total Entities {fate}"] for fate in FATES)
        assert kpis["system/Total Entities Created"] == left, seed
        assert all(kpis[row + "Queue Length at End"] == 0 for row in rows(kpis, "Total Seizes"))
        types = {block.type for block in model.blocks}
        if not types & {"BATCH", "DUPLICATE"}:
            assert left == 20, seed
            assert kpis["system/Avg WIP"] == approx(kpis["system/Avg WIP (Little)"]), seed
    assert emptied > 45


def finds_deadlock(replication):
    try:
        replication._look_for_deadlock()
    except RunError:
        return True
    return False


def test_deadlock_is_reported_exactly_if_the_parts_can_never_all_leave():
    """The truth comes from running the bare calendar on, long after the last arrival."""
    bystander = [every(30, "other"), machine("busy", 1), done("other done")]
    verdicts = []
    for seed, model in random_models(range(150), (*WAITING, "branch"), 20, bystander):
        replication = start(model)
        calendar, said = replication.world.calendar, []
        for _ in range(60):
            calendar.run(2000, 7)  # most often this stops in the middle of an instant
            said.append(finds_deadlock(replication))
        assert calendar.run(2000, 10**7)
        stuck = replication.world.population.wip.value > 0
        said.append(finds_deadlock(replication))
        assert said[-1] == stuck, seed
        assert said == sorted(said), seed  # never too early, and never taken back
        loops = any(block.type == "DECIDE" for block in model.blocks)
        verdicts.append((loops, stuck))
    assert verdicts.count((True, True)) >= 10
    assert verdicts.count((True, False)) >= 10


@pytest.mark.skipif(not is_compiled(), reason="needs the compiled kernel to compare with")
def test_the_compiled_and_the_interpreted_kernel_agree_to_the_last_bit():
    script = """
import json
from engine.kernel import is_compiled
from tests.engine.kernel.random_models import figures, random_models
print(json.dumps([is_compiled(), [figures(model) for _, model in random_models(range(60))]]))
"""
    output = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"NAGA_INTERPRETED": "1"},
    )
    compiled, interpreted = json.loads(output)
    assert not compiled
    for (seed, model), theirs in zip(random_models(range(60)), interpreted, strict=True):
        assert json.dumps(figures(model)) == json.dumps(theirs), seed
