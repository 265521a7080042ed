import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.problems import InputError
from studies.factors import Factor, Total, read_space
from studies.models import load

LINE = load("line_with_buffers")
BUFFERS = [f"blocks.buffer_{i}.capacity" for i in (1, 2, 3)]


def whole(name, low, high, step=1):
    return Factor((name,), "int", low, high, step)


def test_a_wildcard_gives_a_factor_for_each_match():
    space = read_space(LINE, ["blocks.buffer_*.capacity=int:0:9:4"])
    assert [factor.name for factor in space.factors] == BUFFERS
    assert space.factors[0].levels(10) == [0, 4, 8]
    assert space.count == 27


def test_paths_with_commas_share_a_value_and_each_count_in_a_total():
    options = [f"{BUFFERS[0]},{BUFFERS[2]}=int:0:9", f"{BUFFERS[1]}=int:0:9"]
    space = read_space(LINE, options, [5])
    assert list(space.points()) == [(0, 5), (1, 3), (2, 1)]
    assert space.overrides((1, 3)) == dict(zip(BUFFERS, (1, 3, 1), strict=True))


def test_float_steps_reach_their_end_without_rounding_noise():
    (factor,) = read_space(LINE, ["blocks.station_1.mttr=float:0.1:0.4:0.1"]).factors
    assert factor.levels(10) == [0.1, 0.2, 0.3, 0.4]


def test_choices_are_typed_and_may_hold_any_sign():
    (factor,) = read_space(LINE, ["blocks.station_1.duration=cat:1|0.5|UNIF(0, 2)|1==1"]).factors
    assert factor.choices == (1, 0.5, "UNIF(0, 2)", "1==1")


def test_a_total_alone_shares_all_buffers():
    space = read_space(LINE, totals=[12])
    assert [factor.name for factor in space.factors] == BUFFERS
    assert space.count == math.comb(14, 2)


def test_work_and_space_have_totals_of_their_own():
    factors = ["blocks.station_*.duration=float:0.5:1.5", "blocks.station_3.mttr=cat:6|12"]
    space = read_space(LINE, factors, [7, "blocks.station_*.duration=4.1"])
    for point in space.from_unit(np.random.default_rng(0).random((50, 8))):
        assert sum(point[:4]) == pytest.approx(4.1)
        assert all(0.5 <= time <= 1.5 for time in point[:4])
        assert point[4] in (6, 12)
        assert sum(point[5:]) == 7


@pytest.mark.parametrize(
    ("factors", "totals", "code", "words"),
    [
        ([f"{BUFFERS[0]}=int:5:1"], [], "E_FACTOR", "above its end"),
        ([f"{BUFFERS[0]}=int:0:1.5"], [], "E_FACTOR", "whole numbers"),
        ([f"{BUFFERS[0]}=int:0:5:0"], [], "E_FACTOR", "step"),
        ([f"{BUFFERS[0]}=float:0:inf"], [], "E_FACTOR", "not a number"),
        ([f"{BUFFERS[0]}=cat:1||2"], [], "E_FACTOR", "empty"),
        ([f"{BUFFERS[0]}=0:5"], [], "E_FACTOR", "needs a range"),
        ([f"{BUFFERS[0]}=int:0:1", "blocks.buffer_*.capacity=int:0:1"], [], "E_FACTOR", "Two"),
        (["blocks.bufer_1.capacity=int:0:1"], [], "E_PATH", "buffer_1"),
        (["blocks.station_2.queue_capacity=int:0:3"], [], "E_FACTOR_UNLIMITED", "Start at 1"),
        (["blocks.station_2.queue_capacity=cat:2|0"], [], "E_FACTOR_UNLIMITED", "Start at 1"),
        (["blocks.buffer_*.capacity=int:1:3"], [12], "E_TOTAL", "from 3 to 9"),
        (["blocks.buffer_*.capacity=int:0:8:2"], [7], "E_TOTAL", "steps"),
        ([], ["blocks.buffer_*.capacity=3", f"{BUFFERS[0]}=1"], "E_TOTAL", "another total"),
        ([], [10**9], "E_TOTAL", "too many"),
    ],
)
def test_bad_options_are_refused(factors, totals, code, words):
    with pytest.raises(InputError, match=words) as refusal:
        read_space(LINE, factors, totals)
    assert refusal.value.problems[0].code == code


RANGES = st.tuples(st.integers(0, 3), st.integers(0, 7), st.integers(1, 3))


@given(st.lists(RANGES, min_size=1, max_size=4), st.integers(0, 20))
@settings(derandomize=True, deadline=None, database=None)
def test_allocations_agree_with_brute_force(ranges, amount):
    factors = [whole(str(i), low, low + span, step) for i, (low, span, step) in enumerate(ranges)]
    everything = itertools.product(*(factor.levels(99) for factor in factors))
    expected = [values for values in everything if sum(values) == amount]
    if not expected:
        with pytest.raises(InputError):
            Total(factors, amount)
        return
    total = Total(factors, amount)
    assert list(total.allocations()) == expected
    assert total.count == len(expected)
    assert total.even() in expected
    assert total.nearest(expected[-1]) == expected[-1]
    assert set(total.from_unit(np.linspace([0] * len(factors), 1, 5))) <= set(expected)


def test_sampling_favours_no_allocation():
    from scipy.stats import chisquare

    total = Total([whole("a", 0, 2), whole("b", 1, 9, 2), whole("c", 0, 6), whole("d", 0, 3)], 9)
    drawn = Counter(total.from_unit(np.random.default_rng(1).random((4000, 4))))
    assert len(drawn) == total.count
    assert chisquare(list(drawn.values())).pvalue > 0.001


def test_fifty_buffers_share_a_thousand_places():
    total = Total([whole(str(i), 0, 1000) for i in range(50)], 1000)
    assert total.count == math.comb(1049, 49)
    assert total.even() == (20,) * 50
    assert {sum(row) for row in total.from_unit(np.random.default_rng(2).random((20, 50)))} == {
        1000
    }
