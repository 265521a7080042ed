import math

import numpy as np
import pytest
from scipy import stats

from studies.comparison import Comparison
from studies.report.findings import read
from studies.results.result import jsonable
from studies.statistics import (
    Estimate,
    estimate,
    estimates,
    paired_difference,
    t_quantile,
    welch_differences,
)
from studies.warmup import mser5
from studies.wording import listing, number, plus_minus

A = np.random.default_rng(1).normal(10, 1, 12)
B = np.random.default_rng(2).normal(9, 3, 12)


def bounds(found):
    return pytest.approx((found.lb, found.ub))


@pytest.mark.parametrize("alpha", [0.5, 0.05, 1e-3, 1e-6, 1e-12])
def test_t_quantiles_agree_with_scipy(alpha):
    df = [19, 1, 1.01, 2, 4.7, 19, 100, 1e7, 1e13, 0, -1, np.nan]
    assert t_quantile(df, alpha) == pytest.approx(stats.t.isf(alpha / 2, df), 1e-11, nan_ok=True)


def test_intervals_agree_with_scipy():
    assert stats.ttest_1samp(A, 0).confidence_interval() == bounds(estimate(A))
    assert stats.ttest_rel(A, B).confidence_interval() == bounds(paired_difference(A, B))
    welch = stats.ttest_ind(A, B[:7], equal_var=False).confidence_interval()
    assert welch == bounds(*welch_differences(A[:, None], B[:7, None]))


@pytest.mark.filterwarnings("error")
def test_undefined_figures_are_left_out_and_never_invented():
    some, one, none = estimates([[1, 5, np.nan], [np.nan] * 3, [3, np.nan, np.nan]])
    assert (some.mean, some.n) == (2, 2)
    assert jsonable(one) == {"mean": 5, "lb": None, "ub": None, "se": None, "n": 1}
    assert jsonable(none) == jsonable(estimate([])) == jsonable(one) | {"mean": None, "n": 0}
    assert read(jsonable(some)) == some


def test_a_large_matrix_gives_the_estimates_of_its_columns():
    matrix = np.random.default_rng(0).normal(size=(400_000, 3))
    for found, column in zip(estimates(matrix), matrix.T, strict=True):
        assert (found.lb, found.ub) == bounds(estimate(column))


def test_equal_figures_give_an_exact_mean():
    assert estimate([0.1] * 7) == Estimate(0.1, 0.1, 0.1, 0, 7)


def test_rounding_error_is_no_difference():
    a, b = np.full((5, 1), 0.1 + 0.2), np.full((5, 1), 0.3)
    assert not paired_difference(a, b).excludes_zero
    assert not welch_differences(a, b)[0].excludes_zero


@pytest.mark.parametrize("paired", [True, False])
def test_the_true_best_is_seldom_ruled_out_and_the_poor_always(paired):
    random, studies = np.random.default_rng(3), 300
    means = np.array([[0.01], [0], [0], [0], [-3]])
    kept = np.array(
        [
            Comparison(5, paired).may_be_best(list(random.normal(means, 1, (5, 20))))
            for _ in range(studies)
        ]
    )
    assert (~kept[:, 0]).sum() <= stats.binom.ppf(0.999, studies, 0.025)
    assert not kept[:, 4].any()


def test_the_replications_to_settle_a_comparison_give_a_power_of_80_percent():
    needed = Comparison(2, paired=True).replications_to_settle(Estimate(0.2, 0, 0, 0.1**0.5, 10))
    power = stats.nct.sf(stats.t.ppf(0.975, needed - 1), needed - 1, 0.2 * math.sqrt(needed))
    assert 0.8 <= power <= 0.85  # sizes are tried in steps of a tenth


def test_mser_cuts_off_a_transient_and_no_more():
    assert mser5(np.full(500, 0.1)) == 0
    assert mser5(np.r_[np.zeros(60), np.ones(440)]) == 0.12
    assert mser5(np.arange(500.0)) == 0.5


@pytest.mark.parametrize(
    ("mean", "half", "written"),
    [
        (0.812345, 0.00412, "0.8123 ± 0.0041"),
        (123456.7, 789.1, "123,457 ± 789"),
        (1.23456e-9, 2.34e-11, "1.235e-09 ± 2.3e-11"),
        (0.5, 0, "0.5"),
        (12.3456, math.nan, "12.35"),
        (math.nan, math.nan, "–"),
    ],
)
def test_digits_follow_the_uncertainty(mean, half, written):
    assert plus_minus(Estimate(mean, mean - half, mean + half, half / 2, 20)) == written


def test_numbers_and_lists_read_naturally():
    assert [number(x) for x in (50000, 9999.7, 1234, -0.0)] == ["50,000", "10,000", "1,234", "0"]
    assert [listing(x, 3) for x in ("a", "abc", "abcd")] == ["a", "a, b and c", "a, b and 2 more"]
