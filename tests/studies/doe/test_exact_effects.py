"""Simulated effects beside those of the line's Markov chain."""

import math

import numpy as np
import pytest
from scipy import stats

import studies
from engine.kpis import THROUGHPUT
from engine.theory.markov import solve


def line(stations, failing=()):
    blocks = [{"name": "source", "type": "CREATE", "saturated": True}]
    for i in range(stations):
        blocks += [{"name": f"b{i}", "type": "BUFFER", "capacity": 1}] if i else []
        blocks += [{"name": f"s{i}", "type": "PROCESS", "duration": f"EXPO(t{i})"}]
        blocks[-1] |= {"mtbf": 100, "mttr": 2} if i in failing else {}
    parameters = {f"t{i}": 1 for i in range(stations)} | {"unused": 0}
    return {"parameters": parameters, "blocks": [*blocks, {"name": "out", "type": "DISPOSE"}]}


@pytest.mark.parametrize("crn", [True, False])
def test_intervals_cover_the_true_effects(crn):
    exact = {(a, b): solve([1, 1, 1], [a, b]).throughput for a in (0, 3) for b in (0, 3)}
    truth = {
        "b1": (exact[3, 0] + exact[3, 3] - exact[0, 0] - exact[0, 3]) / 2,
        "b1 × b2": (exact[3, 3] + exact[0, 0] - exact[3, 0] - exact[0, 3]) / 2,
    }
    model, runs = studies.load(line(3)), 80
    covered = dict.fromkeys(truth, 0)
    for seed in range(runs):
        result = studies.design_experiment(
            model,
            "blocks.b*.capacity=int:0:3",
            replications=3,
            run_length=400,
            warmup=50,
            seed=seed,
            crn=crn,
            workers=1,
        )
        for effect in result.analyses[0].effects:
            if effect.label in truth:
                covered[effect.label] += (
                    effect.estimate.lb <= truth[effect.label] <= effect.estimate.ub
                )
    for hits in covered.values():
        assert hits >= 0.95 * runs - 3 * math.sqrt(0.95 * 0.05 * runs)


def test_fifteen_points_on_three_seeds_are_three_replications():
    factors = ["blocks.b1.capacity=int:0:4", "blocks.b2.capacity=int:0:2"]
    result = studies.design_experiment(
        line(3), factors, design="full:5", replications=3, run_length=500, warmup=50
    )
    means = result.dataset.groupby(["blocks.b1.capacity", "Replication"])[THROUGHPUT].mean()
    by_replication = means[4] - means[0]
    interval = stats.t.interval(0.95, 2, by_replication.mean(), by_replication.sem())
    effect = result.effects.query("Effect == 'b1' and Kind == 'main'").iloc[0]
    assert len(result.dataset) == 45
    assert effect.N == 3
    assert pytest.approx(interval) == (effect.LB, effect.UB)


TWELVE = [
    "parameters.t0=float:0.99:1.01",
    "parameters.t1=float:0.7:1.3",  # matters
    "parameters.t2=float:0.99:1.01",
    "parameters.t3=float:0.49:0.51",
    "blocks.b1.capacity=int:3:4",
    "blocks.b2.capacity=int:0:4",  # matters
    "blocks.b3.capacity=int:3:4",
    "blocks.s0.mtbf=float:90:110",
    "blocks.s0.mttr=float:1.8:2.2",
    "blocks.s2.mtbf=float:90:110",
    "blocks.s2.mttr=float:1:20",  # matters
    "parameters.unused=int:0:1",
]


def exact_throughput(t0, t1, t2, t3, b1, b2, b3, up0, repair0, up2, repair2, _unused):
    rates = [1 / time for time in (t0, t1, t2, t3)]
    return solve(
        rates, [b1, b2, b3], [up0, None, up2, None], [repair0, None, repair2, None]
    ).throughput


@pytest.mark.parametrize("design", ["pb", "fractional"])
def test_screening_finds_the_three_that_matter_among_twelve(design):
    result = studies.design_experiment(
        line(4, failing=(0, 2)),
        TWELVE,
        design=design,
        replications=6,
        run_length=3000,
        warmup=200,
        workers=1,
    )
    mains = [effect for effect in result.analyses[0].effects if effect.kind == "main"]
    assert {effect.label for effect in mains[:3]} == {"t1", "b2", "s2.mttr"}
    assert all(effect.significant for effect in mains[:3])

    x = np.array(result.design.points)
    exact = np.array([exact_throughput(*point) for point in result.design.points])
    names = [factor.name for factor in result.design.space.factors]
    for effect in mains:
        column = x[:, names.index(effect.factors[0])]
        truth = exact[column == column.max()].mean() - exact[column == column.min()].mean()
        assert abs(effect.estimate.mean - truth) <= stats.t.isf(0.001 / 24, 5) * effect.estimate.se


def test_a_total_visits_only_its_allocations_and_finds_the_best():
    result = studies.design_experiment(
        line(3), total=2, replications=10, run_length=3000, warmup=100
    )
    assert result.design.points == [(0, 2), (1, 1), (2, 0)]
    assert "(b1 = 1, b2 = 1) has the highest throughput" in result.answer
    assert result.analyses[0].ties == []
