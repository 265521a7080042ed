"""Targets, frontiers, constraints, expressions and Pareto fronts."""

import optuna
import pytest

import studies
from engine.kpis import LEAD_TIME, THROUGHPUT, WIP
from engine.problems import InputError
from tests.studies.small_models import codes, line, pair, queue

QUICK = {"run_length": 3000, "warmup": 200, "workers": 1}
PLACES = "blocks.b1.capacity"


def optimize(model=None, **keywords):
    return studies.optimize(model or pair(), **QUICK | keywords)


def of_pair(places):
    return (places + 2) / (places + 3)


@pytest.mark.parametrize(("target", "places"), [(0.6, 0), (0.79, 2), (0.895, 7)])
def test_a_target_gets_the_fewest_places(target, places):
    result = optimize(target=target)
    assert (result.target.verdict, result.target.places) == ("feasible", places)
    assert result.best.kpis[THROUGHPUT].lb > target


def test_a_target_that_a_total_just_touches_is_too_close_to_call():
    result = optimize(target=of_pair(2), indifference=0.005)
    assert result.target.places == 3
    assert {step.total: step.verdict for step in result.frontier}[2] == "too close to call"


def test_a_small_budget_still_settles_a_total_that_is_far_from_the_target():
    result = optimize(target=0.78, budget=300, run_length=1000)
    assert result.target.places == 2


def test_an_interrupted_frontier_has_its_last_whole_total_as_the_best():
    def stop(progress):
        if progress.done > 40:
            raise KeyboardInterrupt

    with pytest.raises(studies.Interrupted) as stopped:
        optimize(line(*["EXPO(1)"] * 3), frontier=(0, 9), progress=stop)
    result = stopped.value.result
    assert result.best.values == result.frontier[-1].values


def test_an_unreachable_target_is_refuted_at_once_with_the_ceiling():
    result = optimize(target=0.9, factors=f"{PLACES}=int:0:3")
    ceiling = result.target.ceiling
    assert (result.best, result.target.verdict, result.exit_status) == (None, "infeasible", 1)
    assert abs(ceiling.mean - of_pair(3)) < 4 * ceiling.se
    assert result.search.points == 1


def test_a_ceiling_that_the_run_length_holds_down_is_said_to():
    assert "longer --run-length" in optimize(target=0.999).notes[0]
    assert "longer --run-length" not in " ".join(optimize(target=1.5).notes)


def test_a_constraint_that_more_places_break_does_not_hide_the_fewest():
    # Four places give 0.857 with a WIP of 3.9; seven, where doubling lands, have a WIP of 5.4.
    result = optimize(target=0.845, constraints="wip<=4.2")
    assert (result.target.verdict, result.target.places) == ("feasible", 4)


def test_a_constraint_that_more_places_mend_raises_the_total():
    # The first station is blocked for 1 / (places + 3) of its time.
    result = optimize(target=0.7, constraints="station/s0/Blocked %<=15.5")
    assert (result.target.verdict, result.target.places) == ("feasible", 4)


def test_a_target_at_odds_with_a_constraint_is_given_up_soon():
    result = optimize(target=0.845, constraints="wip<=3")
    assert (result.best, result.target.verdict, result.exit_status) == (None, "infeasible", 1)
    assert result.nearest_miss.values == {PLACES: 4}
    assert "no total up to 9 meets both" in result.answer


def test_a_frontier_without_a_feasible_total_names_the_nearest():
    assert optimize(frontier=(0, 2), constraints="wip<=1").nearest_miss.values == {PLACES: 0}


def test_a_queue_that_grows_meets_no_limit_on_lead_time():
    result = optimize(
        queue("EXPO(1)", "EXPO(2)"),
        factors="blocks.s0.machines=int:1:4",
        objectives="machines:min",
        constraints="lead_time<=10000",
    )
    assert list(result.best.values.values()) == [3]
    assert list(result.summary.Feasibility) == 2 * ["no steady state"] + 2 * ["feasible"]
    assert (LEAD_TIME in result.baseline.flagged, result.best.flagged) == (True, [])


def test_where_every_queue_grows_the_best_is_flagged_and_no_gain_is_quoted():
    factor = "blocks.s0.machines=int:1:2"
    result = optimize(queue("EXPO(1)", "EXPO(3)"), factors=factor, responses="lead_time")
    assert (list(result.best.values.values()), result.gain) == ([2], None)
    assert "(no steady state)" in result.answer
    assert "W_NO_STEADY_STATE" in codes(result)


def test_a_frontier_has_what_each_place_buys_and_costs():
    steps = optimize(frontier=(0, 4)).frontier
    assert [step.total for step in steps] == [0, 1, 2, 3, 4]
    for step in steps[1:]:
        gain = step.gain_per_place
        assert abs(gain.mean - (of_pair(step.total) - of_pair(step.total - 1))) < 4 * gain.se
    lead_times = [step.kpis[LEAD_TIME].mean for step in steps]
    assert lead_times == sorted(lead_times)


def test_a_frontier_of_a_longer_line_keeps_each_total():
    result = optimize(line(*["EXPO(1)"] * 6), frontier="10:30:10", indifference=0.01)
    assert [sum(step.values.values()) for step in result.frontier] == [10, 20, 30]
    assert result.summary.Selected.sum() == 3


def test_a_small_space_is_covered_once():
    result = optimize(factors=f"{PLACES}=int:0:3", budget=1000, replications=10, method="tpe")
    assert sorted(result.summary[PLACES]) == [0, 1, 2, 3]
    assert not result.dataset.duplicated(["Point", "Seed", "Replication"]).any()
    assert result.search.covered
    assert any(note.startswith("Covered everything") for note in result.notes)


@pytest.mark.parametrize("most", [9, 1000])
def test_the_best_point_that_meets_a_constraint_wins(most):
    result = optimize(
        factors=f"{PLACES}=int:0:{most}", objectives="places", constraints="throughput>=0.845"
    )
    assert result.best.values == {PLACES: 4}
    assert result.best.feasibility == "feasible"


def test_without_a_feasible_point_the_nearest_miss_is_named():
    result = optimize(factors=f"{PLACES}=int:1:4", constraints="wip<=1")
    assert (result.best, result.exit_status) == (None, 1)
    assert result.nearest_miss.values == {PLACES: 1}
    assert set(result.summary.Feasibility) == {"infeasible"}
    assert not result.summary.Selected.any()


@pytest.mark.parametrize("cost", ["2 * b1", f"2 * {{{PLACES}}}", "2 * {system/Buffer Places}"])
def test_an_objective_may_be_an_expression(cost):
    # The fifth place adds 100 / 56 and the fourth 100 / 42.
    result = optimize(factors=f"{PLACES}=int:0:12", objectives=f"100 * throughput - {cost}:max")
    assert result.best.values == {PLACES: 4}


def test_floats_and_categories_are_searched():
    model = line("time * IF(mode == 'quick', 1, 1.5)") | {"parameters": {"time": 2, "mode": "slow"}}
    result = optimize(
        model,
        factors=["parameters.time=float:0.5:4", "parameters.mode=cat:slow|quick|idle"],
        objectives="9 * throughput + 4 * time:min",
        run_length=1000,
    )
    # 9 / (1.5 t) + 4 t is least at t = 1.22, and flat there.
    assert result.best.values["parameters.mode"] != "quick"
    assert result.best.kpis[result.response].mean == pytest.approx(2 * 24**0.5, rel=0.002)


def test_a_point_that_deadlocks_neither_wins_nor_ends_the_search():
    model = line("EXPO(1)", "EXPO(1)") | {"parameters": {"again": 0}}
    model["blocks"].insert(1, {"name": "entry", "type": "BUFFER", "capacity": 1})
    back = {"to": "entry", "when": "RAND() < again"}
    model["blocks"].insert(-1, {"name": "check", "type": "DECIDE", "branches": [back]})
    result = optimize(model, factors="parameters.again=cat:0.9|0|0.5", objectives="wip:max")
    assert result.best.values == {"parameters.again": 0}
    assert result.summary.Feasibility.tolist() == ["deadlock", "feasible", "deadlock"]
    assert "W_POINTS_FAILED" in codes(result)
    assert result.exit_status == 0


@pytest.mark.parametrize("method", ["auto", "optuna-nsga2"])
def test_several_objectives_give_the_points_that_none_beats_in_all(method):
    model = line("EXPO(1)", "EXPO(1) + waste") | {"parameters": {"waste": 0}}
    result = optimize(
        model,
        factors=[f"{PLACES}=int:0:3", "parameters.waste=cat:0|1"],
        objectives=["throughput", "wip:min"],
        method=method,
    )
    assert [list(point.values.values()) for point in result.pareto] == [
        [n, 0] for n in (3, 2, 1, 0)
    ]
    assert len(result.summary) == 8
    assert result.summary[WIP].notna().all()


def test_a_storage_keeps_each_study_beside_the_earlier_ones(tmp_path):
    url = f"sqlite:///{tmp_path}/studies.db"
    names = [optimize(factors=f"{PLACES}=int:0:3", storage=url).stored[0] for _ in range(2)]
    assert sorted(optuna.get_all_study_names(url)) == names
    study = optuna.load_study(study_name=names[0], storage=url)
    assert (len(study.trials), study.best_params) == (4, {PLACES: 3})


@pytest.mark.parametrize(
    ("objectives", "response", "expected"),
    [
        (["wip:min"], "throughput", {WIP: "min", THROUGHPUT: "max"}),
        (["wip:max", "throughput:max"], WIP, {WIP: "max", THROUGHPUT: "max"}),
        (["s0/Working %:max"], "s0/working", {"station/s0/Working %": "max"}),
    ],
)
def test_a_response_beside_objectives_counts_once(objectives, response, expected):
    found = optimize(objectives=objectives, responses=response, budget=40).to_json()["objectives"]
    assert [(each["name"], each["goal"]) for each in found] == list(expected.items())


@pytest.mark.parametrize(
    ("keywords", "complaint"),
    [
        ({"responses": "thruput"}, "throughput"),
        ({"responses": "s0/Working %"}, "no natural direction"),
        ({"objectives": "throughput - 2 * b9:max"}, "b9"),
        ({"objectives": "throughput * RAND():max"}, "no meaning"),
        ({"constraints": "wip<3"}, "KPI<=NUMBER"),
        ({"goal": "up"}, "min or max"),
        ({"method": "annealing"}, "auto, tpe"),
        ({"method": "cmaes", "objectives": ["wip", "throughput"]}, "one objective"),
        ({"target": 0.8, "objectives": "throughput", "responses": "wip"}, "one objective"),
        ({"objectives": "wip", "responses": "thruput"}, "throughput"),
        ({"budget": 3}, "At least 10"),
        ({"budget": "3"}, "At least 10"),
        ({"target": "high"}, "Expected a number"),
        ({"indifference": "0%"}, "between 0 and 100%"),
        ({"frontier": "9:2"}, "LOW:HIGH"),
        ({"frontier": "0:9", "factors": f"{PLACES}=int:0:3"}, "but not to 4"),
        ({"target": 5, "responses": "lead_time"}, "--constraint"),
        ({"target": 0.8, "total": 3}, "choose the total themselves"),
        ({"target": 0.8, "frontier": "0:2"}, "not both"),
        ({"factors": f"{PLACES}=int:-1:3"}, "capacity"),
        ({"storage": "nonsense"}, "sqlite:///"),
        ({"model": line(1)}, "no buffers"),
    ],
)
def test_bad_input_is_refused_before_any_run(keywords, complaint):
    heard = []
    with pytest.raises(studies.InputError, match=complaint):
        optimize(**keywords, progress=heard.append)
    assert not heard


def test_a_precision_is_refused_and_not_ignored():
    with pytest.raises(InputError, match="chooses its own replications"):
        optimize(precision="1%")


def test_a_buffer_and_a_parameter_of_one_name_are_both_shown():
    factors = [f"{PLACES}=int:1:2", "parameters.b1=int:5:6"]
    result = optimize(pair() | {"parameters": {"b1": 5}}, factors=factors, budget=40)
    assert list(result.written(result.best)) == [PLACES, "parameters.b1"]
