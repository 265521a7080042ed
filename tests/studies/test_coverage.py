"""Whole studies, repeated over seeds, keep the error rates that they state."""

import pytest
from scipy import stats

import studies
from engine.kpis import LEAD_TIME, THROUGHPUT, WIP
from engine.theory.markov import solve
from tests.studies.small_models import pair, queue

STUDIES = 120
SHORT = {"run_length": 150, "warmup": 30, "replications": 5, "workers": 1}


def assert_rate(events, rate, exact=True):
    """Fails by chance once in a thousand sets of seeds."""
    low, high = stats.binom.interval(0.999, len(events), rate)
    assert (low if exact else 0) <= sum(events) <= high


def misses(estimates, truth):
    return [not estimate.lb <= truth <= estimate.ub for estimate in estimates]


def test_means_are_covered_with_an_automatic_warm_up():
    model = studies.load(queue("EXPO(2)", "EXPO(1)"))
    settings = SHORT | {"run_length": 1000, "warmup": "auto"}
    runs = [studies.run(model, seed=seed, **settings) for seed in range(STUDIES)]
    for key, truth in {THROUGHPUT: 0.5, WIP: 1, LEAD_TIME: 2}.items():
        assert_rate(misses([run.kpis[key] for run in runs], truth), 0.05)
    assert not any(run.flagged for run in runs)


def test_the_automatic_warm_up_removes_a_bias_that_would_spoil_the_interval():
    model = studies.load(pair(20)).with_overrides({"blocks.s1.duration": "EXPO(2)"})
    exact = solve([1, 0.5], [20])
    wip = exact.buffer_mean[0] + sum(exact.working) + sum(exact.blocked)

    def missed(warmup):
        settings = {"run_length": 300, "warmup": warmup, "replications": 10, "workers": 1}
        return misses([studies.run(model, seed=s, **settings).kpis[WIP] for s in range(20)], wip)

    assert sum(missed(0)) > 15
    assert_rate(missed("auto"), 0.05)


def test_means_are_covered_when_precision_decides_the_sample_size():
    model = studies.load(pair())
    runs = [studies.run(model, seed=seed, precision="4%", **SHORT) for seed in range(STUDIES)]
    found = [run.kpis[THROUGHPUT] for run in runs]
    assert all(estimate.half_width <= 0.04 * estimate.mean for estimate in found)
    assert len({estimate.n for estimate in found}) > 5
    assert_rate(misses(found, 3 / 4), 0.05)


@pytest.mark.parametrize("crn", [True, False])
def test_differences_are_covered(crn):
    model, more = studies.load(pair()), {"More": {"blocks.b1.capacity": 2}}
    results = [
        studies.compare_scenarios(model, more, seed=seed, crn=crn, **SHORT)
        for seed in range(STUDIES)
    ]
    found = [result.points[1].differences[THROUGHPUT] for result in results]
    assert_rate(misses(found, 4 / 5 - 3 / 4), 0.05)


@pytest.mark.parametrize("crn", [True, False])
def test_equal_scenarios_seldom_raise_an_alarm(crn):
    # One distribution, drawn in several ways, so that common random numbers do not cancel it.
    ways = ["GAMMA(1, 1) + 0 * RAND()", "-log(1 - RAND())", "min(EXPO(2), EXPO(2))", "CHISQ(2) / 2"]
    equal = {way: {"blocks.s0.duration": way} for way in ways}
    model, settings = studies.load(pair()), SHORT | {"run_length": 60, "crn": crn}
    results = [studies.compare_scenarios(model, equal, seed=s, **settings) for s in range(STUDIES)]
    alarms = [any(p.differences[THROUGHPUT].significant for p in r.points[1:]) for r in results]
    assert_rate(alarms, 0.05, exact=False)
    assert_rate([sum(p.may_be_best for p in r.points) == 1 for r in results], 0.05, exact=False)
