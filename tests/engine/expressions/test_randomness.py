import itertools
import math
import random

import numpy as np
import pytest
from scipy import stats

from engine.model.distributions import DISTRIBUTIONS
from engine.model.expressions import mean
from engine.problems import RunError

# The first parameter, the call with `x` in its place, and the same law in SciPy's terms.
LAWS = [
    (0, "RAND()", stats.uniform()),
    (2, "EXPO(x)", stats.expon(scale=2)),
    (2, "UNIF(x, 5)", stats.uniform(2, 3)),
    (2, "NORM(x, 3)", stats.norm(2, 3)),
    (1, "TRIA(x, 2, 5)", stats.triang(0.25, 1, 4)),
    (1, "DISC(x, 0.2, 3, 0, 7, 0.8)", stats.rv_discrete(values=([1, 7], [0.2, 0.8]))),
    (0.2, "DISC(1, x, 3, 0, 7, 0.8)", stats.rv_discrete(values=([1, 7], [0.2, 0.8]))),
    (8, "ERLANG(x, 4)", stats.erlang(4, scale=2)),
    (4, "ERLANG(8, x)", stats.erlang(4, scale=2)),
    (2, "LOGN(x, 1)", stats.lognorm(math.sqrt(math.log(1.25)), scale=2 / math.sqrt(1.25))),
    (3, "GAMMA(x, 0.5)", stats.gamma(4, scale=0.75)),
    (2, "WEIB(x, 1.5)", stats.weibull_min(1.5, scale=2)),
    (1, "BNORM(x, 2, 0, 4)", stats.truncnorm(-0.5, 1.5, 1, 2)),
    (1, "BNORM(x, 2, 11)", stats.truncnorm(5, math.inf, 1, 2)),
    (1, "BNORM(x, 2, -9, -7)", stats.truncnorm(-5, -4, 1, 2)),
    (2, "BETA(x, 5, 1, 4)", stats.beta(2, 5, 1, 3)),
    (2, "DUNIF(x, 6)", stats.randint(2, 7)),
    (2, "RAYLEIGH(x)", stats.rayleigh(scale=2)),
    (3, "CHISQ(x)", stats.chi2(3)),
    (2, "LOGLOGISTIC(x, 5)", stats.fisk(5, scale=2)),
    (6, "PEARSON5(x, 2)", stats.invgamma(6, scale=2)),
    (2, "PEARSON6(x, 7, 3)", stats.betaprime(2, 7, scale=3)),
    (1, "JOHNSONSU(x, 2, 5, 3)", stats.johnsonsu(1, 2, 5, 3)),
    (9, "BINOMIAL(x, 0.3)", stats.binom(9, 0.3)),
    (0.3, "GEOMETRIC(x)", stats.geom(0.3)),
    (3, "NEGBINOMIAL(x, 0.4)", stats.nbinom(3, 0.4)),
    (4, "POISSON(x)", stats.poisson(4)),
    (20, "HYPERGEOMETRIC(x, 7, 5)", stats.hypergeom(20, 7, 5)),
    (
        0,
        "HISTOGRAM([x, 1, 2, 5], [7, 0, 3])",
        stats.rv_histogram(([7, 0, 3], [0, 1, 2, 5]), density=False),
    ),
]
each_law = pytest.mark.parametrize(("x", "source", "law"), LAWS, ids=[law[1] for law in LAWS])


def test_every_family_is_tested():
    assert {source.split("(")[0] for _, source, _ in LAWS} == set(DISTRIBUTIONS)


@each_law
def test_draws_follow_their_law(bench, x, source, law):
    count = 20_000
    running = bench(parameters={"x": x})
    draws = np.sort(running.draws(source, count))
    assert mean(source, running.model) == pytest.approx(law.mean())
    assert abs(draws.mean() - law.mean()) < 4.5 * law.std() / math.sqrt(count)
    # By the Dvoretzky-Kiefer-Wolfowitz inequality, a true law fails this once in 100,000 times.
    gap = np.abs(np.searchsorted(draws, draws, side="right") / count - law.cdf(draws)).max()
    assert gap < math.sqrt(math.log(2e5) / (2 * count))


@each_law
def test_draws_do_not_depend_on_blocks_or_on_how_a_parameter_is_given(bench, x, source, law):
    fixed = bench(parameters={"x": x})
    first = fixed.draws(source, 300)
    fixed.start()  # the blocks now follow the last replication's use
    assert fixed.draws(source, 300) == first
    assert bench(variables={"x": x}).draws(source, 300) == pytest.approx(first)


def test_streams_are_keyed_by_seed_replication_and_name(bench):
    running = bench()
    rng = random.Random(0)
    names = ["op15", "op16", "1/op15", *(f"{rng.random()}" for _ in range(1000))]
    seen = []
    for seed, replication in [(0, 0), (0, 1), (1, 0), (1, 11), (11, 1), (2**70, 2**40)]:
        running.start(seed, replication)
        seen += [draw for name in names for draw in running.draws("RAND()", 4, name)]
    assert len(set(seen)) == len(seen)
    first = np.array(seen[::4]).reshape(6, -1)
    assert abs(np.corrcoef(first[0], first[1])[0, 1]) < 4.5 / math.sqrt(len(names))
    assert abs(first.mean() - 0.5) < 4.5 / math.sqrt(12 * first.size)
    alone = bench()
    alone.start(0, 1)
    assert alone.draws("RAND()", 1, "op16") == [first[1, 1]]


def test_the_numbers_of_a_seed_stay_the_same_from_version_to_version(bench):
    assert bench().draws("RAND()", 2, "blocks.weld.duration") == [
        0.9487957727410292,
        0.06499887357529355,
    ]


def test_each_random_function_of_an_expression_has_its_own_stream(bench):
    assert 0 not in bench().draws("RAND() - RAND()", 50)


def test_a_chain_draws_its_middle_once(bench):
    inside = [float(0.2 < u < 0.5) for u in bench().draws("RAND()", 100)]
    assert bench().draws("0.2 < RAND() < 0.5", 100) == inside


def test_disc_chooses_text(bench):
    running = bench()
    assert {running.value("DISC('a', 0.5, 'b', 0, 'c', 0.5)") for _ in range(50)} == {"a", "c"}


@pytest.mark.parametrize(
    "source",
    ["TRIA(2, 2, 2)", "UNIF(2, 2)", "NORM(2, 0)", "GAMMA(2, 0)", "LOGN(2, 0)", "BNORM(2, 0, 0)"],
)
def test_a_distribution_without_spread_is_a_constant(bench, source):
    assert bench().draws(source, 3) == pytest.approx([2, 2, 2])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("EXPO(-v)", r"EXPO\(-3\) needs mean >= 0"),
        ("EXPO(word)", "text where a number is needed"),
        ("UNIF(v, 1)", "low <= high"),
        ("NORM(1, -v)", "sd >= 0"),
        ("LOGN(-v, 1)", "mean > 0"),
        ("TRIA(1, v, 2)", "low <= mode <= high"),
        ("DISC(1, v, 2, 0.5)", "add up to 1"),
        ("BNORM(0, 1, 100 * v)", "a normal draw can fall"),
        ("WEIB(1, 0.0001)", "too large"),
    ],
)
def test_bad_parameters_stop_the_run(bench, source, words):
    with pytest.raises(RunError, match=words):
        bench(variables={"v": 3, "word": "x"}).draws(source, 100)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("section", ["parameters", "variables"])
def test_extreme_parameters_give_a_number_or_a_run_error(bench, section):
    values = {"n": -1e300, "z": 0, "tiny": 5e-324, "h": 0.5, "u": 1, "big": 1e15, "huge": 1e300}
    running = bench(**{section: values})
    rng = random.Random(2)
    drawn = 0
    for name, family in DISTRIBUTIONS.items():
        choices = list(itertools.product(values, repeat=family.arity[1])) if family.arity else []
        for args in rng.sample(choices, min(len(choices), 120)):
            source = f"{name}({', '.join(args)})"
            assert math.isfinite(mean(source, running.model) or 0)
            try:
                assert all(abs(draw) <= 1e300 for draw in running.draws(source, 3)), source
                drawn += 1
            except RunError:
                pass
    assert drawn > 300
