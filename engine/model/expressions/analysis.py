"""What can be told about an expression without running the model."""

from dataclasses import dataclass, field

from engine.model.distributions import DISTRIBUTIONS
from engine.model.expressions.folding import Constants
from engine.model.expressions.syntax import GAUGES, parse
from engine.model.expressions.terms import CLOCK, HORIZON, Attribute, Call, Name, Term, walk
from engine.model.schema import Model


@dataclass
class Reads:
    """What the value of an expression depends on."""

    variables: set[str] = field(default_factory=set)  # without a model, every plain name
    gauges: set[str] = field(default_factory=set)  # names given to NQ, NS and the like
    attributes: set[str] = field(default_factory=set)
    any_state: bool = False  # the name of a variable or gauge is itself computed
    clock: bool = False
    random: bool = False


def reads(source: float | str, model: Model | None = None) -> Reads:
    found = Reads()
    for term in walk(Constants(model.parameters if model else {}).fold(parse(source))):
        match term:
            case Name() if term in (CLOCK, HORIZON):
                found.clock |= term == CLOCK
            case Name(name) if model is None or name in model.variables:
                found.variables.add(name)
            case Attribute(name):
                found.attributes.add(name)
            case Call(function, (subject,)) if function in (*GAUGES, "VAR"):
                if isinstance(subject, str):
                    (found.variables if function == "VAR" else found.gauges).add(subject)
                else:
                    found.any_state = True
            case Call(function) if function in DISTRIBUTIONS:
                found.random = True
    return found


def mean(source: float | str, model: Model) -> float | None:
    """The expected value, before negative times become 0; None if only a run can tell.

    A variable that no block assigns counts as a constant.
    """
    term = Constants(model.parameters, model.tables).fold(parse(source))
    if model.variables and any(isinstance(inner, Name) for inner in walk(term)):
        fixed = {name: x for name, x in model.variables.items() if name not in model.assigned}
        term = Constants(fixed, model.tables).fold(term)
    return expected(term)


def expected(term: Term) -> float | None:
    """The expected value of a folded term. Every random function draws independently."""
    if not isinstance(term, Call):
        return term if isinstance(term, float) else None
    means = [value for value in map(expected, term.args) if value is not None]
    if len(means) < len(term.args):
        return None
    match term.function, *term.args:
        case "+", _, _:
            return means[0] + means[1]
        case "-", _, _:
            return means[0] - means[1]
        case "-", _:
            return -means[0]
        case "*", _, _:
            return means[0] * means[1]
        case "/", _, float(divisor) if divisor:
            return means[0] / divisor
    family = DISTRIBUTIONS.get(term.function)
    if family and all(isinstance(arg, float) for arg in term.args[family.scaled :]):
        return family.expected(*means)
    return None
