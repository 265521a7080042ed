"""Searches for an allocation, judged by the exact Markov chain."""

import csv
import json
from pathlib import Path

import pytest

import studies
from engine.kpis import LEAD_TIME, THROUGHPUT
from engine.theory.markov import solve
from tests.studies.small_models import line

LINES = Path(__file__).parents[2] / "lines"
BEST = json.loads((LINES / "best.json").read_text())
QUICK = {"run_length": 4000, "warmup": 200, "workers": 1}
BUFFERS = "blocks.b*.capacity"


def exponential(stations, **keywords):
    return line(*["EXPO(1)"] * stations, **keywords)


def places(candidate):
    return list(candidate.values.values())


def exact(name, allocation):
    rows = list(csv.DictReader((LINES / f"{name}.csv").read_text().splitlines()))
    rates = [1 / float(row["time"][5:-1]) for row in rows]
    mtbf, mttr = ([float(r[c]) if r[c] else None for r in rows] for c in ("mtbf", "mttr"))
    return solve(rates, allocation, mtbf, mttr).throughput


@pytest.mark.parametrize("name", [name for name, entry in BEST.items() if entry["exact"]])
def test_the_winner_is_within_the_indifference_of_the_exact_best(name):
    result = studies.optimize(LINES / f"{name}.csv", total=BEST[name]["total"], **QUICK)
    found = places(result.best)
    assert found == BEST[name]["best"] or exact(name, found) > 0.999 * BEST[name]["throughput"]
    assert result.engine == "serial-line recurrence"
    assert result.search.resolved


def test_only_allocations_with_the_total_are_simulated():
    result = studies.optimize(exponential(3, places=5), total=2, **QUICK)
    rows = result.summary.set_index(["blocks.b1.capacity", "blocks.b2.capacity"])
    assert sorted(rows.index) == [(0, 2), (1, 1), (2, 0)]
    assert list(rows[rows.Selected].index) == [(1, 1)]
    throughput = result.best.kpis[THROUGHPUT]
    assert abs(throughput.mean - 0.67047) < 4 * throughput.se
    assert places(result.baseline) == [5, 5]
    assert result.gain.ub < 0


@pytest.mark.parametrize("method", ["auto", "optuna", "cmaes", "optuna-nsga2", "random"])
@pytest.mark.parametrize("response", ["throughput", "lead_time"])
def test_every_method_keeps_totals_bounds_and_budget(method, response):
    result = studies.optimize(
        exponential(7),
        factors=f"{BUFFERS}=int:1:5",
        total=20,
        responses=response,
        method=method,
        budget=330 if method == "auto" else 100,
        **QUICK | {"run_length": 400},
    )
    points = result.summary.filter(like="capacity")
    assert set(points.sum(axis=1)) == {20}
    assert points.stack().between(1, 5).all()
    assert not points.duplicated().any()
    assert len(result.dataset) <= result.search.replications <= result.search.budget
    assert not result.dataset.duplicated(["Point", "Seed", "Replication"]).any()


def test_the_event_kernel_finds_the_best_of_many_allocations():
    # A second machine that takes no time changes nothing, but that the recurrence cannot serve.
    model = line("EXPO(0.5)", "EXPO(0.5)", "EXPO(1)", "EXPO(1)", "EXPO(0.5)", "EXPO(0.5)", places=2)
    model["blocks"].insert(-1, {"name": "pack", "type": "PROCESS", "duration": 0, "machines": 2})
    result = studies.optimize(model, indifference="0.5%", **QUICK | {"run_length": 1500})
    assert result.engine == "event kernel"
    assert result.search.points < result.search.space / 5

    def throughput(allocation):
        return solve([2, 2, 1, 1, 2, 2], allocation, [None] * 6, [None] * 6).throughput

    assert throughput(places(result.best)) > 0.995 * throughput([0, 2, 6, 2, 0])


@pytest.mark.parametrize("budget", [None, 100])
def test_a_long_line_gets_its_places_around_its_slow_pair(budget):
    times = ["EXPO(0.2)"] * 9 + ["EXPO(1)"] * 2 + ["EXPO(0.2)"] * 9
    result = studies.optimize(line(*times), total=12, budget=budget, **QUICK)
    assert places(result.best)[9] >= 8
    assert sum(places(result.best)[7:12]) == 12


def test_work_and_places_are_shared_out_together():
    model = line(*(f"EXPO(1 / rate_{i})" for i in range(3)))
    model["parameters"] = {"rate_0": 10, "rate_1": 10, "rate_2": 30}
    result = studies.optimize(
        model,
        factors=["parameters.rate_*=int:1:48", f"{BUFFERS}=int:0:48"],
        total=["parameters.rate_*=50", f"{BUFFERS}=48"],
        **QUICK | {"run_length": 2000, "warmup": 50},
    )
    *rates, first, second = places(result.best)
    assert (sum(rates), first + second) == (50, 48)

    def throughput(rates, *buffers):
        return solve(rates, buffers, [None] * 3, [None] * 3).throughput

    assert throughput(rates, first, second) > 0.999 * throughput([16, 17, 17], 28, 20)


def test_search_selection_and_estimate_use_different_random_numbers():
    result = studies.optimize(exponential(3), total=4, **QUICK)
    rows = result.dataset[result.dataset.Point == result.best.name]
    by_seed = rows.groupby("Seed")[THROUGHPUT]
    assert by_seed.first().nunique() == 4  # the fourth is the event kernel's, for the other KPIs
    reported = result.best.kpis[THROUGHPUT]
    assert (reported.n, pytest.approx(reported.mean)) in zip(
        by_seed.size(), by_seed.mean(), strict=True
    )
    assert result.best.kpis[LEAD_TIME].n > 1


def test_mirror_images_tie():
    result = studies.optimize(exponential(3), total=3, **QUICK)
    assert sorted(map(places, [result.best, *result.ties])) == [[1, 2], [2, 1]]


def test_todays_allocation_wins_among_equals():
    result = studies.optimize(line(1, 1, 1, places=2), **QUICK)
    assert places(result.best) == [2, 2]
    assert result.answer.startswith("Today's allocation")


def test_a_tie_has_figures_only_from_the_numbers_of_the_best():
    result = studies.optimize(exponential(4), total=9, budget=400, **QUICK | {"run_length": 300})
    unmeasured = [tie for tie in result.ties if not tie.kpis]
    sizes = {tie.kpis[result.response].n for tie in result.ties if tie.kpis}
    assert unmeasured
    assert sizes <= {result.best.kpis[result.response].n}


def test_a_budget_that_ends_first_is_named():
    result = studies.optimize(exponential(4), total=9, budget=60, **QUICK | {"run_length": 300})
    assert not result.search.resolved
    assert "budget of 60 replications ended" in result.notes[-1]


def test_a_space_too_large_for_a_float_has_no_count():
    result = studies.optimize(line(*[1] * 160), total=6000, budget=10, run_length=200, warmup=170)
    assert result.to_json()["search"]["space"] is None


@pytest.mark.parametrize("response", ["throughput", "wip"])
def test_workers_change_nothing(response):
    keywords = QUICK | {"total": 30, "responses": response, "budget": 500, "seed": 3}
    one, three = (studies.optimize(exponential(5), **keywords | {"workers": n}) for n in (1, 3))
    assert one.to_json() == three.to_json()
    assert one.dataset.equals(three.dataset)


@pytest.mark.parametrize("method", ["auto", "tpe"])
@pytest.mark.parametrize("stop_after", [20, 90])
def test_a_resumed_search_ends_as_an_unbroken_one(tmp_path, method, stop_after):
    def search(name, progress=None):
        keywords = {"responses": "wip", "method": method, "budget": 160, "progress": progress}
        window = QUICK | {"run_length": 400}
        return studies.optimize(exponential(6), total=15, out=tmp_path / name, **keywords, **window)

    def interrupt(progress):
        if progress.done >= stop_after:
            raise KeyboardInterrupt

    with pytest.raises(studies.Interrupted) as stop:
        search("resumed.csv", interrupt)
    assert stop.value.result.to_json()["search"]["resolved"] is False
    heard = []
    search("resumed.csv", heard.append)
    search("unbroken.csv")
    assert heard[-1].resumed >= stop_after
    assert (tmp_path / "resumed.csv").read_text() == (tmp_path / "unbroken.csv").read_text()


def test_an_interrupted_search_shows_its_leader():
    def interrupt(progress):
        if progress.done > 30:
            raise KeyboardInterrupt

    with pytest.raises(studies.Interrupted) as stop:
        studies.optimize(exponential(8), total=30, progress=interrupt, **QUICK)
    result = stop.value.result
    assert sum(places(result.best)) == 30
    assert "so far" in result.answer
    assert result.exit_status == 130
