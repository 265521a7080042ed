"""Reads an expression with Python's parser, and admits only what the language has."""

import ast
import re
import warnings
from functools import lru_cache
from keyword import iskeyword

from engine.limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH
from engine.model.distributions import DISTRIBUTIONS
from engine.model.expressions.functions import FUNCTIONS, MANY, OF_THE_CLOCK
from engine.model.expressions.terms import (
    CLOCK,
    LARGEST,
    Attribute,
    Call,
    ExpressionError,
    Name,
    Term,
    Value,
)
from engine.problems import did_you_mean

GAUGES = ("NQ", "NR", "MR", "AVAILABLE", "IDLE", "NS")
TABLES = ("TABLE", "TABLE_EXTRAPOLATE")
KEYWORDS: dict[str, Term] = {"true": 1.0, "false": 0.0, "now": CLOCK}

# The fewest and the most arguments of everything that can be called.
_ARITY = {
    **{name: (function.fewest, function.most) for name, function in FUNCTIONS.items()},
    **{name: family.arity or (2, MANY) for name, family in DISTRIBUTIONS.items()},
    **dict.fromkeys((*GAUGES, "VAR"), (1, 1)),
    **dict.fromkeys(TABLES, (2, 3)),
    "DISTANCE": (2, 2),
    "IF": (3, 3),
}

_SYMBOLS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.And: "and",
    ast.Or: "or",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}

_OUR_KEYWORDS = ("and", "or", "not", "in", "if", "else", "True", "False")

# Part types are compared ignoring case, and a setup key is a part type unless it is set.
_CASE_BLIND = (Attribute("e_type"), Name("key"), Name("previous_key"))


@lru_cache(maxsize=20_000)
def parse(source: float | str) -> Term:
    """The tree of an expression; `ExpressionError` if it is outside the language."""
    if not isinstance(source, str):
        return number(source)
    if len(source) > MAX_EXPRESSION_LENGTH:
        raise ExpressionError.because(
            f"The expression exceeds {MAX_EXPRESSION_LENGTH:,} characters."
        )
    # YAML lets a long expression run over several lines.
    text = f"({source.strip()}\n)" if "\n" in source.strip() else source.strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval")
    except (SyntaxError, ValueError) as error:
        reason = str(error.args[0]).rstrip(".?")
        message = f"Cannot read {_excerpt(source)}: {reason}."
        raise ExpressionError.because(message, _syntax_hint(source)) from None
    except RecursionError, MemoryError:
        raise _too_deep() from None
    return _term(tree.body, text, 0)


def number(value: float) -> float:
    if not abs(value) <= LARGEST:
        raise ExpressionError.because(f"Numbers must lie within ±{LARGEST:g}.")
    return float(value)


def literal(value: Value) -> Value:
    return value if isinstance(value, str) else number(value)


def _term(node: ast.expr, source: str, depth: int) -> Term:
    if depth > MAX_EXPRESSION_DEPTH:
        raise _too_deep()

    def terms(*nodes: ast.expr) -> tuple[Term, ...]:
        return tuple([_term(inner, source, depth + 1) for inner in nodes])

    match node:
        case ast.Constant(value=str() | int() | float() as value):
            return literal(value)
        case ast.Name(id=name):
            return KEYWORDS.get(name, Name(name))
        case ast.Attribute(value=ast.Name(id="entity"), attr=name):
            return Attribute(name)
        case ast.UnaryOp(op=ast.USub()):
            return Call("-", terms(node.operand))
        case ast.UnaryOp(op=ast.UAdd()):
            return Call("float", terms(node.operand))
        case ast.UnaryOp(op=ast.Not()):
            return _negation(*terms(node.operand))
        case ast.BinOp(op=op) if type(op) in _SYMBOLS:
            return Call(_SYMBOLS[type(op)], terms(node.left, node.right))
        case ast.BoolOp(op=op):
            return Call(_SYMBOLS[type(op)], terms(*node.values))
        case ast.IfExp():
            return Call("IF", terms(node.test, node.body, node.orelse))
        case ast.Compare(
            ops=[ast.In() | ast.NotIn() as test],
            comparators=[ast.List(elts=options) | ast.Tuple(elts=options)],
        ):
            member = Call("in", _comparable(terms(node.left, *options)))
            return member if isinstance(test, ast.In) else _negation(member)
        case ast.Compare(ops=ops) if all(type(op) in _SYMBOLS for op in ops):
            operands = _comparable(terms(node.left, *node.comparators))
            return _comparison([_SYMBOLS[type(op)] for op in ops], operands)
        case ast.Call(func=ast.Name(id="HISTOGRAM"), keywords=[]):
            return Call("HISTOGRAM", terms(*_edges_and_weights(node.args)))
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            _check_call(name, len(node.args))
            args = terms(*node.args)
            return Call(name, (*args, CLOCK) if name in OF_THE_CLOCK else args)
    raise _not_allowed(node, source)


def _negation(term: Term) -> Term:
    return Call("IF", (term, 0.0, 1.0))


def _comparable(operands: tuple[Term, ...]) -> tuple[Term, ...]:
    if any(operand in _CASE_BLIND for operand in operands):
        return tuple(Call("upper", (operand,)) for operand in operands)
    return operands


def _comparison(symbols: list[str], operands: tuple[Term, ...]) -> Term:
    if len(symbols) == 1:
        return Call(symbols[0], operands)
    links = [*link for link in zip(symbols, operands[1:], strict=True)]
    return Call("chain", (operands[0], *links))


def _edges_and_weights(args: list[ast.expr]) -> list[ast.expr]:
    match args:
        case [ast.List(elts=edges), ast.List(elts=weights)] if len(edges) == len(weights) + 1 > 1:
            return [*edges, *weights]
    raise ExpressionError.because(
        "HISTOGRAM takes a list of edges and a list of weights, with one edge more than weights.",
        "For example HISTOGRAM([0, 1, 3], [70, 30]).",
    )


def _function_hint(name: str) -> str:
    for short, family in DISTRIBUTIONS.items():
        if name.upper().startswith(short):  # as Exponential is EXPO
            return f"Did you mean '{short}'? It is {short}({family.parameters})."
    return did_you_mean(name, _ARITY)


def _check_call(name: str, count: int) -> None:
    if name not in _ARITY:
        raise ExpressionError.because(f"There is no function '{name}'.", _function_hint(name))
    fewest, most = _ARITY[name]
    if not fewest <= count <= most:
        family = DISTRIBUTIONS.get(name)
        raise ExpressionError.because(
            f"{name} takes {_arguments(fewest, most)}, not {count}.",
            f"Write {name}({family.parameters})." if family else "",
        )


def _arguments(fewest: int, most: int) -> str:
    if most == MANY:
        return f"at least {fewest} arguments"
    if most > fewest:
        return f"{fewest} or {most} arguments"
    return "1 argument" if most == 1 else f"{most} arguments"


def _syntax_hint(source: str) -> str:
    for word in re.findall(r"\w+", source):
        if iskeyword(word) and word not in _OUR_KEYWORDS:
            return f"'{word}' is a reserved word and cannot be a name."
    if re.search(r"(?<![=!<>])=(?!=)", source):
        return "Compare with ==."
    return "Write a number without its unit, or an expression such as EXPO(2.5)."


def _not_allowed(node: ast.expr, source: str) -> ExpressionError:
    match node:
        case ast.BinOp(op=ast.BitXor()):
            hint = "Write a power as a ** b."
        case ast.Tuple():
            hint = "Write decimals with a point, as in 1.5."
        case ast.Attribute():
            hint = "Write a part's attribute as entity.name."
        case ast.Call(keywords=[_, *_]):
            hint = "Give arguments in order, without their names."
        case _:
            hint = "Expressions have numbers, text, names, arithmetic, comparisons and functions."
    written = ast.get_source_segment(source, node) or source
    return ExpressionError.because(f"{_excerpt(written)} is not allowed in an expression.", hint)


def _too_deep() -> ExpressionError:
    return ExpressionError.because(
        f"The expression nests more than {MAX_EXPRESSION_DEPTH} operations.",
        "Use a table, or assign parts of it to attributes first.",
    )


def _excerpt(source: str) -> str:
    return repr(source if len(source) <= 60 else source[:57] + "...")
