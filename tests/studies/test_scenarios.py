import numpy as np
import pandas as pd
import pytest

import studies
from engine.kpis import LEAD_TIME, THROUGHPUT, WIP
from tests.studies.small_models import codes, line, pair, queue

QUICK = {"run_length": 500, "warmup": 50, "replications": 10, "workers": 1}
PLACES = {name: {"blocks.b1.capacity": n} for name, n in {"None": 0, "Same": 1, "Many": 9}.items()}


def compare(model=None, scenarios=PLACES, **keywords):
    return studies.compare_scenarios(model or pair(), scenarios, **QUICK | keywords)


def test_scenarios_are_ranked_and_only_the_unbeaten_may_be_best():
    result = compare()
    assert [(p.name, p.may_be_best) for p in result.ranked] == [
        ("Many", True),
        ("Baseline", False),
        ("Same", False),
        ("None", False),
    ]
    assert result.answer.startswith("'Many' is best on throughput")


def test_the_summary_holds_differences_from_the_baseline():
    table = compare().summary.query("KPI == @THROUGHPUT").set_index("Scenario")
    assert table["Significant"].tolist() == [False, True, False, True]
    assert table.loc["Same", ["Diff vs baseline", "Diff LB", "Diff UB"]].tolist() == [0, 0, 0]
    gain = table.loc["Many", "Mean"] - table.loc["Baseline", "Mean"]
    assert table.loc["Many", "Diff vs baseline"] == pytest.approx(gain)


def test_common_random_numbers_narrow_a_difference():
    paired, independent = (compare(crn=crn).points[1].differences for crn in (True, False))
    assert paired[THROUGHPUT].se < independent[THROUGHPUT].se / 2


def test_the_ranking_follows_the_goal():
    assert compare(responses="lead_time").ranked[0].name == "None"
    assert compare(responses="lead_time", goal="max").ranked[0].name == "Many"
    with pytest.raises(studies.InputError, match="E_GOAL"):
        compare(responses="s0/Usage %")


def test_an_open_comparison_says_what_would_settle_it():
    result = compare(scenarios={"Quicker": {"blocks.s0.duration": "EXPO(0.99)"}}, crn=False)
    assert all(point.may_be_best for point in result.points)
    assert result.points[1].replications_to_settle > 10
    assert "cannot be told from" in result.answer
    assert "would settle it" in result.open_question


def test_one_replication_settles_nothing():
    result = compare(replications=1)
    assert all(point.may_be_best for point in result.points)
    assert not result.summary["Significant"].any()


def test_a_scenario_named_baseline_is_the_baseline():
    result = compare(scenarios=PLACES | {"baseline": {"blocks.b1.capacity": 9}}, only="many")
    assert [point.name for point in result.points] == ["baseline", "Many"]
    assert result.points[1].differences[THROUGHPUT].mean == 0


def test_scenarios_come_from_a_table(tmp_path):
    table = tmp_path / "scenarios.csv"
    table.write_text("Scenario,blocks.b1.capacity\nNone,0\nSame,1\nMany,9\n")
    assert compare(scenarios=table).summary.equals(compare().summary)
    with pytest.raises(studies.InputError, match="an input"):
        compare(scenarios=table, out=table)


def test_an_unstable_scenario_is_ranked_on_throughput_but_not_on_lead_time():
    model, busy = queue(4, 2), {"Busy": {"blocks.in.interarrival": 1}}
    assert compare(model, busy).ranked[0].name == "Busy"
    result = compare(model, busy, responses="lead_time")
    assert [point.name for point in result.ranked] == ["Baseline"]
    assert LEAD_TIME in result.points[1].flagged
    assert [(p.code, p.where) for p in result.problems] == [("W_NO_STEADY_STATE", "Busy")]


@pytest.mark.parametrize("broken", ["Broken", "Baseline"])
def test_a_scenario_that_fails_does_not_lose_the_others(broken):
    result = compare(line(1, 1), {broken: {"blocks.s0.duration": "1 / floor(RAND())"}} | PLACES)
    assert result.exit_status == 3
    assert [p.name for p in result.points if p.rank is None] == [broken]
    assert len(codes(result)) == 1


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"scenarios": {}}, "no scenarios"),
        ({"only": "Mnay"}, "Did you mean 'Many'"),
        ({"scenarios": {"Typo": {"blocks.b1.capacty": 1}}}, "blocks.b1.capacity"),
        ({"responses": "thruput"}, "Did you mean 'throughput'"),
    ],
)
def test_bad_input_is_refused_before_any_run(keywords, message):
    seen = []
    with pytest.raises(studies.InputError, match=message):
        compare(**keywords, progress=seen.append)
    assert not seen


def test_scenarios_may_be_a_frame_or_hold_numpy_numbers():
    expected = compare(scenarios={"1": {"blocks.b1.capacity": 3}}).summary
    frame = pd.DataFrame({"blocks.b1.capacity": [3]}, index=[1])
    assert compare(scenarios=frame).summary.equals(expected)
    assert compare(scenarios={1: {"blocks.b1.capacity": np.int64(3)}}).summary.equals(expected)


def test_rows_of_a_frame_that_share_a_name_are_refused_and_not_dropped():
    frame = pd.concat([pd.DataFrame({"blocks.b1.capacity": [n]}) for n in (3, 9)])
    with pytest.raises(studies.InputError, match="Two rows are called '0'"):
        compare(scenarios=frame)


def test_a_scenario_cannot_set_its_replications_unnoticed():
    result = compare(scenarios={"More": {"simulation.replications": 50}})
    assert (codes(result), result.samples[1].n) == (["W_IGNORED"], 10)


def test_the_json_of_very_many_scenarios_keeps_the_kpis_that_matter(monkeypatch):
    monkeypatch.setattr("studies.summary.MAX_ESTIMATES", 10)
    point = compare(kpi="b1/Avg Content").to_json()["points"][1]
    kept = {THROUGHPUT, LEAD_TIME, WIP, "buffer/b1/Avg Content"}
    assert set(point["kpis"]) == set(point["differences"]) == kept


def test_a_mistyped_keyword_is_matched_to_the_studys_own_too():
    with pytest.raises(studies.InputError, match="Did you mean 'responses'"):
        compare(response="wip")
