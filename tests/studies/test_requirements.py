from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

import studies
from engine.kpis import THROUGHPUT
from studies.requirements import parse_requirements
from studies.samples import Point, Sample
from studies.sampling import looks
from tests.studies.small_models import line, pair, queue

QUICK = {"run_length": 150, "warmup": 30, "replications": 5, "workers": 1}


@pytest.mark.parametrize(
    ("requirement", "outcome", "fewest", "most"),
    [
        ("throughput>=0.4", "passed", 10, 10),
        ("throughput <= 0.4", "failed", 10, 10),
        ("throughput>=0.735", "passed", 20, 320),
        ("throughput>=0.75", "undecided", 320, 320),
    ],
)
def test_a_close_call_gets_more_replications_within_a_limit(requirement, outcome, fewest, most):
    result = studies.run(pair(), require=requirement, **QUICK)
    [verdict] = result.verdicts
    assert (verdict.outcome, result.exit_status) == (outcome, int(outcome != "passed"))
    assert fewest <= verdict.estimate.n == result.kpis[THROUGHPUT].n <= most


def test_looking_repeatedly_passes_a_borderline_model_no_more_often_than_one_look():
    [requirement], trials = parse_requirements(["x>=0"], ["x"]), 1500
    sizes, alpha = looks(20)
    passed = 0
    for values in np.random.default_rng(0).normal(size=(trials, 320, 1)):
        samples = (Sample(Point("p"), 0, ("x",), values[:n]) for n in sizes)
        outcomes = (requirement.judge(sample, alpha).outcome for sample in samples)
        passed += next((o for o in outcomes if o != "undecided"), None) == "passed"
    assert 0 < passed <= stats.binom.ppf(0.999, trials, 0.025)


def test_a_fixed_figure_meets_a_bound_that_it_equals():
    require = ["throughput>=0.1", "throughput<=0.1"]
    assert studies.run(line(10), require=require, **QUICK | {"replications": 1}).exit_status == 0


@pytest.mark.parametrize("model", [queue(1, 2), line(1000)], ids=["growing", "undefined"])
def test_a_kpi_without_a_long_run_value_never_passes(model):
    assert studies.run(model, require="lead_time<=1e9", **QUICK).exit_status == 1


@pytest.mark.parametrize("text", ["throughput", "throughput>1", "wip<=nan", "wip<=1,5", "<=1"])
def test_a_malformed_requirement_is_refused(text):
    with pytest.raises(studies.InputError, match="E_REQUIREMENT"):
        studies.run(pair(), require=text)


def test_junit_has_a_case_for_each_scenario_and_one_for_errors(tmp_path):
    scenarios = {
        "<slow>\x1b": {"blocks.s0.duration": 2},
        "Broken": {"blocks.s0.duration": "1 / floor(RAND())"},
    }
    path = tmp_path / "verdicts.xml"
    studies.compare_scenarios(line(1), scenarios, require="throughput>=1", junit=path, **QUICK)
    suite = ElementTree.parse(path).find("testsuite")
    assert [suite.get(total) for total in ("tests", "failures", "errors")] == ["4", "2", "1"]
    assert {case.get("classname"): case[0].tag for case in suite} == {
        "naga scenarios": "error",
        "Baseline": "system-out",
        "<slow>?": "failure",
        "Broken": "failure",
    }
