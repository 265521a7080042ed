"""The analysis of made-up responses, whose effects are known exactly."""

import math

import numpy as np
import pytest

from engine.kpis import THROUGHPUT
from studies.doe.analysis import analyse
from studies.doe.designs import Design, make_design
from studies.factors import Factor, Space, Total
from studies.samples import Point, Sample


def floats(names):
    return Space(tuple(Factor((name,), "float", 0, 1) for name in names))


def analysed(design, response, noise=0.0, surrogate=None, seed=0, failing=lambda *_: False):
    random = np.random.default_rng(seed)
    samples = [
        Sample(
            Point(str(i)),
            0,
            (THROUGHPUT,),
            response(*point) + random.normal(0, noise, (5, 1)),
            "deadlock" if failing(*point) else "ok",
        )
        for i, point in enumerate(design.points)
    ]
    return next(analyse(design, samples, [THROUGHPUT], surrogate))


def sizes(found):
    return {
        (effect.label, effect.kind): pytest.approx(effect.estimate.mean, abs=1e-9)
        for effect in found.effects
        if effect.estimate.mean
    }


@pytest.mark.parametrize("option", ["full:3", "ccd", "bb", "lhs:30", "sobol:30"])
def test_every_curved_design_recovers_a_quadratic(option):
    def response(a, b, c):
        return 3 * a - b + 4 * (a - 0.5) * (b - 0.5) + 2 * c * (1 - c)

    found = analysed(make_design(floats("abc"), option, 0), response, surrogate="auto")
    expected = {
        ("a", "main"): 3,
        ("a × b", "interaction"): 2,
        ("b", "main"): -1,
        ("c", "curvature"): 0.5,
    }
    assert sizes(found) == expected
    assert [e.label for e in found.effects if e.significant] == ["a", "a × b", "b", "c"]
    assert found.surface.kind == "quadratic"
    assert found.surface.predict({"a": 0.1, "b": 0.7, "c": 0.3}) == pytest.approx(
        response(0.1, 0.7, 0.3)
    )
    lines = found.interactions[0].lines
    assert [line["y"][1] - line["y"][0] for line in lines] == pytest.approx([1, 5])


def test_on_a_grid_an_effect_is_the_difference_between_the_ends():
    found = analysed(make_design(floats("ab"), "full:5", 0), lambda a, b: a**9 + b)
    assert sizes(found)["a", "main"] == 1


def test_a_middle_that_is_off_centre_shows_no_false_curvature():
    space = Space((Factor(("a",), "int", 0, 3, 1), Factor(("b",), "int", 1, 6, 1)))
    found = analysed(make_design(space, "full:3", 0), lambda a, b: a - b)
    assert sizes(found) == {("a", "main"): 3, ("b", "main"): -5}


def test_each_choice_is_set_against_the_first():
    space = Space((Factor(("m",), "cat", choices=("x", "y", "z")), *floats("a").factors))
    gain = {"x": 1, "y": 4, "z": 0}
    found = analysed(make_design(space, "full", 0), lambda m, a: gain[m] + 2 * a)
    assert sizes(found) == {("m=y", "main"): 3, ("a", "main"): 2, ("m=z", "main"): -1}


def test_aliases_are_stated_with_the_likeliest_first():
    design = make_design(floats("abcd"), "fractional:4", 0)
    found = analysed(design, lambda a, b, c, d: 0.1 * a + 8 * c * d)
    pair = next(effect for effect in found.effects if effect.kind == "interaction")
    assert (pair.label, pair.aliases) == ("c × d", ("a × b",))
    assert pair.estimate.mean == pytest.approx(4)


def test_at_resolution_three_a_main_effect_names_its_aliases():
    found = analysed(make_design(floats("abc"), "fractional:3", 0), lambda a, b, c: a)
    assert (found.effects[0].label, found.effects[0].aliases) == ("a", ("b × c",))


def test_factors_that_move_together_or_never_are_not_separable():
    points = [(0, 0, 0, 1), (1, 1, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1)]
    found = analysed(Design("table", "", floats("abcd"), points), lambda a, b, c, d: a + 2 * c)
    assert [e.label for e in found.effects if not e.separable] == ["a", "b", "d"]
    assert found.effects[0].estimate.mean == pytest.approx(2)


def test_a_failed_corner_costs_only_its_own_interaction():
    design = make_design(floats("abcd"), "full", 0)
    found = analysed(design, lambda a, b, c, d: a + 2 * c * d, failing=lambda a, b, *_: a and b)
    assert sizes(found)["c × d", "interaction"] == 1
    assert found.fit.pairs_left_out == 1


def test_an_idle_factor_is_seldom_blamed_for_what_a_sample_fails_to_fit():
    """With almost no noise, intervals from replications alone would blame it nearly always."""
    studies, misses = 200, 0
    for seed in range(studies):
        design = make_design(floats("abc"), "lhs:30", seed)
        found = analysed(design, lambda a, b, c: min(a, b), noise=1e-4, seed=seed)
        idle = next(e for e in found.effects if (e.label, e.kind) == ("c", "main"))
        misses += idle.estimate.excludes_zero
    assert misses <= 0.05 * studies + 3 * math.sqrt(0.05 * 0.95 * studies)


def test_many_effects_raise_few_false_alarms():
    studies, design = 200, make_design(floats("abcde"), "full", 0)
    found = (analysed(design, lambda *_: 1, noise=1, seed=seed) for seed in range(studies))
    alarms = sum(any(effect.significant for effect in each.effects) for each in found)
    assert alarms <= 0.05 * studies + 3 * math.sqrt(0.05 * 0.95 * studies)


def test_a_mixture_measures_a_step_taken_from_the_others():
    factors = tuple(Factor((name,), "int", 0, 6, 1) for name in "abc")
    design = make_design(Space(factors, (Total(factors, 6),)), None, 0)
    found = analysed(design, lambda a, b, c: 2 * a + 0.1 * (b - 2) * (c - 2), surrogate="quadratic")
    assert sizes(found) == {
        ("a", "main"): 2,
        ("b", "main"): -1,
        ("c", "main"): -1,
        ("b with c", "blend"): 0.1,
    }
    assert design.points[found.ranking[0]] == (6, 0, 0)
    grid = found.surface.to_json()["grid"]
    assert np.isfinite(grid["z"]).sum() == len(design.points)


def test_the_cross_validated_error_is_that_of_leaving_each_point_out():
    design = make_design(floats("a"), "lhs:9", 0)
    found = analysed(design, math.exp, surrogate="linear")
    x = np.ravel(design.points)
    errors = [
        np.polyval(np.polyfit(np.delete(x, i), np.exp(np.delete(x, i)), 1), x[i]) - math.exp(x[i])
        for i in range(9)
    ]
    assert found.surface.cv_rmse == pytest.approx(math.sqrt(np.mean(np.square(errors))))
