"""What each operator and function computes from its arguments alone.

Constants are folded with these, and the kernel calls them for all but the commonest arithmetic.
"""

import math
import operator
from collections.abc import Callable
from typing import NamedTuple

from engine.limits import MAX_TEXT_LENGTH
from engine.model.distributions import DISTRIBUTIONS
from engine.model.expressions.terms import LARGEST, ExpressionError, Value, show_call

MANY = 10**9


class Function(NamedTuple):
    compute: Callable[..., Value]
    fewest: int = 1  # arguments
    most: int = 1
    takes_text: bool = False


def _add(a: Value, b: Value) -> Value:
    total: Value = operator.add(a, b)
    if isinstance(total, str) and len(total) > MAX_TEXT_LENGTH:
        raise ExpressionError.because(f"Joined text exceeds {MAX_TEXT_LENGTH:,} characters.")
    return total


def _round(x: float, digits: float = 0) -> float:
    return round(x, int(digits))


def _ratio(a: float, b: float, otherwise: float = 0) -> float:
    return a / b if b else otherwise


def _ramp(slope: float, start: float, end: float, now: float) -> float:
    return slope * max(min(now, end) - start, 0)


def _binary(compute: Callable[..., Value], takes_text: bool = False) -> Function:
    return Function(compute, 2, 2, takes_text)


OPERATORS = {
    "+": _binary(_add, takes_text=True),
    "-": Function(lambda a, b=None: -a if b is None else a - b, 1, 2),
    "*": _binary(operator.mul),
    "/": _binary(operator.truediv),
    "//": _binary(operator.floordiv),
    "%": _binary(operator.mod),
    "**": _binary(math.pow),
    "==": _binary(operator.eq, takes_text=True),
    "!=": _binary(operator.ne, takes_text=True),
    "<": _binary(operator.lt, takes_text=True),
    "<=": _binary(operator.le, takes_text=True),
    ">": _binary(operator.gt, takes_text=True),
    ">=": _binary(operator.ge, takes_text=True),
    "in": Function(lambda x, *options: x in options, 1, MANY, takes_text=True),
    "upper": Function(lambda x: x.upper() if isinstance(x, str) else x, takes_text=True),
}

# The parser hands these the clock, after the arguments that are written.
OF_THE_CLOCK = {
    "STEP": _binary(lambda height, start, now: height * (now >= start)),
    "PULSE": Function(lambda height, t0, width, now: height * (t0 <= now < t0 + width), 3, 3),
    "RAMP": Function(_ramp, 3, 3),
}

FUNCTIONS = {
    "min": Function(min, 2, MANY),
    "max": Function(max, 2, MANY),
    "abs": Function(abs),
    "round": Function(_round, 1, 2),
    "int": Function(math.trunc),
    "float": Function(float),
    "sqrt": Function(math.sqrt),
    "exp": Function(math.exp),
    "log": Function(math.log, 1, 2),
    "log10": Function(math.log10),
    "floor": Function(math.floor),
    "ceil": Function(math.ceil),
    "SQRT": Function(math.sqrt),
    "SIN": Function(math.sin),
    "COS": Function(math.cos),
    "TAN": Function(math.tan),
    "ASIN": Function(math.asin),
    "ACOS": Function(math.acos),
    "ATAN": Function(math.atan),
    "ATAN2": _binary(math.atan2),
    "SINH": Function(math.sinh),
    "COSH": Function(math.cosh),
    "TANH": Function(math.tanh),
    "DEG": Function(math.degrees),
    "RAD": Function(math.radians),
    "PI": Function(lambda: math.pi, 0, 0),
    "MODULO": _binary(math.fmod),
    "ZIDZ": _binary(_ratio),
    "XIDZ": Function(_ratio, 3, 3),
    **OF_THE_CLOCK,
}

PURE = OPERATORS | FUNCTIONS


def compute(name: str, *values: Value) -> Value:
    """Applies an operator or function. The result is text, or a number within range."""
    function = PURE[name]
    try:
        if not function.takes_text and str in map(type, values):
            raise TypeError
        result = function.compute(*values)
        if isinstance(result, str):
            return result
        if abs(result) <= LARGEST:
            return float(result)
        raise OverflowError
    except TypeError:
        fault = "has text where a number is needed"
    except ZeroDivisionError:
        fault = "divides by zero"
    except OverflowError:
        fault = "is too large"
    except ValueError:
        fault = "is undefined"
    raise ExpressionError.because(f"{show_call(name, list(values))} {fault}.")


def check_parameters(name: str, *values: Value) -> list[float]:
    """A distribution's parameters, if they are valid. Text, which DISC may choose, counts as 0."""
    family = DISTRIBUTIONS[name]
    numbers = [0.0 if isinstance(value, str) else value for value in values]
    if str in map(type, values[1::2] if name == "DISC" else values):
        fault = "has text where a number is needed"
    elif family.valid(*numbers):
        return numbers
    else:
        fault = f"needs {family.rule}"
    raise ExpressionError.because(
        f"{show_call(name, list(values))} {fault}.", f"It is {name}({family.parameters})."
    )
