import numpy as np
import pytest

from engine.problems import InputError
from studies.doe.designs import make_design
from studies.factors import Factor, Space, Total


def floats(k):
    return Space(tuple(Factor((f"x{i}",), "float", -1, 1) for i in range(k)))


def places(k, total):
    factors = tuple(Factor((f"b{i}",), "int", 0, total, 1) for i in range(k))
    return Space(factors, (Total(factors, total),))


@pytest.mark.parametrize(
    ("option", "k", "points", "resolution"),
    [
        (None, 3, 8, None),
        ("full:3", 3, 27, None),
        ("fractional", 3, 8, None),
        ("fractional", 8, 16, 4),
        ("fractional:3", 7, 8, 3),
        ("fractional:V", 5, 16, 5),
        ("fractional:5", 6, 32, 6),
        ("pb", 11, 12, 3),
        ("Plackett-Burman", 19, 20, 3),
        ("ccd", 3, 15, None),
        ("ccd", 5, 27, None),
        ("bb", 3, 13, None),
        ("oat", 4, 9, None),
        ("lhs:15", 2, 15, None),
        ("sobol:20", 2, 20, None),
    ],
)
def test_designs_have_their_textbook_size(option, k, points, resolution):
    design = make_design(floats(k), option, seed=0)
    assert len(set(design.points)) == len(design.points) == points
    assert design.resolution == resolution
    assert np.abs(design.points).max() <= 1


@pytest.mark.parametrize("option", ["lhs:16", "sobol:16"])
def test_samples_visit_every_slice_of_every_factor(option):
    points = np.array(make_design(floats(3), option, seed=4).points)
    assert (np.arange(16) == np.sort(np.floor((points + 1) * 8), axis=0).T).all()
    assert make_design(floats(3), option, seed=4).points == [*map(tuple, points)]


def test_a_sample_never_repeats_a_point():
    space = Space((Factor(("a",), "int", 0, 3, 1), Factor(("b",), "cat", choices=("x", "y", "z"))))
    assert len(set(make_design(space, "lhs:11", seed=0).points)) == 11
    assert sorted(make_design(space, "lhs:100", seed=0).points) == sorted(space.points())


def test_few_allocations_are_all_visited():
    assert make_design(places(2, 2), None, seed=0).points == [(0, 2), (1, 1), (2, 0)]


@pytest.mark.parametrize("option", [None, "lhs:40", "sobol:40"])
def test_many_allocations_are_sampled_and_keep_the_total(option):
    points = make_design(places(9, 90), option, seed=0).points
    assert len(set(points)) == (40 if option else 128)
    assert {sum(point) for point in points} == {90}


@pytest.mark.parametrize(
    ("space", "option", "words"),
    [
        (floats(2), "sobel:8", "Did you mean 'sobol'"),
        (floats(2), "lhs", "lhs:40"),
        (floats(2), "full:1", "at least 2"),
        (floats(2), "oat:3", "takes no number"),
        (floats(2), "bb", "3 to 111 factors"),
        (floats(40), "full", "the limit is 100,000"),
        (floats(60), "fractional:9", "the limit is 100,000"),
        (floats(2), "full:999999999999", "the limit is 100,000"),
        (floats(2), "lhs:1000000000", "the limit is 100,000"),
        (places(30, 300), "full", "the limit is 100,000"),
        (places(3, 6), "ccd", "cannot keep a total"),
        (Space((Factor(("a",), "cat", choices=(1, 2, 3)),)), "pb", "two values"),
        (Space((*floats(1).factors, Factor(("a",), "int", 1, 2, 1))), "ccd", "middle"),
    ],
)
def test_unsuitable_designs_are_refused(space, option, words):
    with pytest.raises(InputError, match=words):
        make_design(space, option, seed=0)
