import math
import random

import pytest

from engine.limits import MAX_EXPRESSION_LENGTH
from engine.model.expressions import ExpressionError, constant, mean, parse, reads
from engine.problems import RunError

NAMES = {"a": 3.0, "b": -7.0, "z": 0.0, "word": "Nut", "empty": ""}


@pytest.mark.parametrize(
    ("source", "result"),
    [
        ("-2 ** 2 + 2 ** a ** 2", 508),
        ("b // 2 + 7 / 2", -0.5),
        ("10 * (b % a) + MODULO(b, a)", 19),
        ("round(a - 0.5) + round(a + 0.5) + int(b / 4)", 5),
        ("round(a / 7, 2)", 0.43),
        ("floor(b / 2) + 10 * ceil(b / 2) + abs(b)", -27),
        ("(1 < a < 3) + 10 * (1 < a <= 3)", 10),
        ("(z or 5) + (2 and a) + (not z)", 9),
        ("empty or word", "Nut"),
        ("IF(a > 3, 1 / z, 4) + (1 if true else 1 / 0)", 5),
        ("a < 0 < 1 / z", 0),
        ("z and 1 / z", 0),
        ("word + 's'", "Nuts"),
        ("(word == 'Nut') + (word == 'NUT') + 10 * (word < 'Oak') + (word == 1)", 11),
        ("(word in ('Bolt', 'Nut')) + 10 * (a not in [1, 2])", 11),
        ("log(8, a - 1) + sqrt(a + 13) + max(1, 2, a) + min(a, b)", 3),
        ("ZIDZ(a, z) + XIDZ(a, z, 9) + ZIDZ(6, a)", 11),
        ("DEG(ATAN2(a, a)) + COS(PI() * a)", 44),
        ("True + true + False + false", 2),
        ("a  # of three\n + 1", 4),
    ],
)
def test_constants_and_variables_give_the_same_value(bench, source, result):
    assert constant(source, NAMES) == pytest.approx(result)
    assert bench(variables=NAMES).value(source) == pytest.approx(result)
    assert bench(parameters=NAMES).value(source) == pytest.approx(result)


def random_source(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["a", "b", "z", "2.0", "0.5", "1e200", "1.0"])
    x, y, w = (random_source(rng, depth - 1) for _ in range(3))
    binary = rng.choice(["+", "-", "*", "/", "//", "%", "<", ">=", "==", "!=", "and", "or"])
    return rng.choice(
        [f"({x} {binary} {y})"] * 4
        + [f"(-{x} + {y} * {w})", f"({x} if {y} else {w})", f"({x} <= {y} < {w})", f"(not {x})"]
        + [f"min({x}, {y})", f"max({x}, {y}, {w})", f"abs({x})", f"({x} in [{y}, {w}])"]
        + [f"float({name}({x}))" for name in ("floor", "ceil", "int", "round", "sqrt")]
    )


def test_random_expressions_agree_with_python(bench):
    rng = random.Random(1)
    running = bench(variables=NAMES)
    python = {**NAMES, "floor": math.floor, "ceil": math.ceil, "sqrt": math.sqrt}
    agreed = failed = 0
    for _ in range(1500):
        source = random_source(rng, 3)
        try:
            folded = constant(source, NAMES)
        except ExpressionError as error:
            with pytest.raises(RunError):
                running.value(source)
            if "too large" not in str(error):  # where Python goes on with infinity
                with pytest.raises((ZeroDivisionError, ValueError)):
                    eval(source, python)
                failed += 1
        else:
            assert folded == running.value(source) == eval(source, python), source
            agreed += 1
    assert agreed > 900
    assert failed > 100


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("", "Cannot read"),
        ("5 min", "without its unit"),
        ("a = 1", "Compare with =="),
        ("EXPO(1 / lambda)", "reserved word"),
        ("1,5", "decimals with a point"),
        ("2 ^ 3", "a ** b"),
        ("expo(1)", "Did you mean 'EXPO'?"),
        ("TRIA(1, 2)", "TRIA(low, mode, high)"),
        ("EXPO(mean=2)", "without their names"),
        ("HISTOGRAM([0, 1], [1, 1])", "one edge more"),
        ("__import__('os')", "no function '__import__'"),
        ("entity.cost.__class__", "not allowed"),
        ("part.cost", "entity.name"),
        ("[x for x in (1, 2)]", "not allowed"),
        ("a in word", "not allowed"),
        ("max(*a, 1)", "not allowed"),
        ("f'{a}'", "not allowed"),
        ("None", "not allowed"),
        ("1j", "not allowed"),
        ("1\0", "Cannot read"),
        ("1e999", "within"),
        pytest.param("9" * 400, "within", id="long number"),
        pytest.param("-" * 5000 + "1", "nests", id="signs"),
        pytest.param("1" + "+1" * 4000, "nests", id="long sum"),
        pytest.param("(" * 1000 + "1" + ")" * 1000, "nested", id="brackets"),
        pytest.param("1" * (MAX_EXPRESSION_LENGTH + 1), "exceeds", id="length"),
    ],
)
def test_what_is_outside_the_language_is_refused(source, words):
    with pytest.raises(ExpressionError) as caught:
        parse(source)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("a / z", "3 / 0 divides by zero"),
        ("a % z", "divides by zero"),
        ("9 ** 9 ** (a * a)", "too large"),
        ("1e300 * a", "too large"),
        ("exp(1000 * a)", "too large"),
        ("sqrt(b)", "sqrt(-7) is undefined"),
        ("b ** 0.5", "undefined"),
        ("word * z", "text where a number is needed"),
        ("word + a", "text where a number is needed"),
        ("-word", "text where a number is needed"),
        ("word < a", "text where a number is needed"),
        ("floor(word)", "text where a number is needed"),
    ],
)
def test_faults_are_errors_that_name_the_place(bench, source, words):
    with pytest.raises(ExpressionError) as folded:
        constant(source, NAMES)
    with pytest.raises(RunError) as run:
        bench(variables=NAMES).value(source, "blocks.weld.duration")
    assert words in str(folded.value)
    assert words in str(run.value)
    assert run.value.problems[0].where == "blocks.weld.duration"


@pytest.mark.parametrize(
    ("source", "words"),
    [("wort", "Did you mean 'word'?"), ("RAND()", "fixed value"), ("entity.id", "no part")],
)
def test_a_constant_reads_nothing_but_its_names(source, words):
    with pytest.raises(ExpressionError) as caught:
        constant(source, NAMES)
    assert words in str(caught.value)


def test_reads_lists_what_a_value_depends_on(bench):
    model = bench(parameters={"m": "Lathe", "off": 0}, variables={"v": 0, "w": 0}).model
    found = reads("v + VAR('w') + NQ(m) + NS('bay') + entity.due + IF(off, RAND(), 1)", model)
    assert (found.variables, found.gauges) == ({"v", "w"}, {"Lathe", "bay"})
    assert found.attributes == {"due"}
    assert not (found.clock or found.random or found.any_state)
    assert reads("STEP(1, 5)").clock
    assert reads("now > 1").clock
    assert reads("EXPO(1) > 1").random
    assert reads("NQ(entity.machine)").any_state
    assert reads("x + y * HORIZON").variables == {"x", "y"}


@pytest.mark.parametrize(
    ("source", "result"),
    [
        (2.5, 2.5),
        ("60 * EXPO(p) / 4 - 1", 29),
        ("UNIF(1, 3) * TRIA(0, 0, 3) + fixed", 7),
        ("EXPO(UNIF(2, 4))", 3),
        ("EXPO(moving)", None),
        ("1 / UNIF(1, 2)", None),
        ("PEARSON5(1, 1)", None),
        ("entity.size", None),
        ("'text'", None),
    ],
)
def test_mean(bench, source, result):
    blocks = [{"name": "a", "type": "ASSIGN", "set": {"moving": 1}}]
    model = bench(parameters={"p": 2}, variables={"fixed": 5, "moving": 1}, blocks=blocks).model
    assert mean(source, model) == result
