"""The strongest interactions, as the lines that a report draws for them."""

import itertools
from dataclasses import dataclass

import numpy as np

from studies.doe.fit import Fit
from studies.doe.terms import Floats, Term
from studies.factors import Factor, Space, Value

PLOTTED = 4  # interactions for each response


@dataclass(frozen=True)
class Interaction:
    """The fitted response at the ends of one factor, in a line for each end of another."""

    response: str
    factors: list[str]
    labels: list[str]
    x: list[Value]
    lines: list[dict[str, object]]


def strongest_interactions(space: Space, fit: Fit, y: Floats, response: str) -> list[Interaction]:
    means = y.mean(axis=1)
    sizes = dict(zip(fit.terms, np.abs(fit.weights[1:] @ means), strict=True))
    plain = [t for t in fit.terms if t.kind == "interaction" and t.share == 1]
    plain = sorted((t for t in plain if t not in fit.aliases), key=lambda t: -sizes[t])
    found = []
    for term in plain[:PLOTTED]:
        a, b = term.parents
        cells = _cell_means(fit, means, space.indices(term.factors), a, b).tolist()
        lines: list[dict[str, object]] = [
            {"at": _value(b.factors[0], end), "y": row}
            for end, row in zip(b.ends, cells, strict=True)
        ]
        names, labels = [f.name for f in term.factors], [f.label for f in term.factors]
        ends = [_value(a.factors[0], end) for end in a.ends]
        found.append(Interaction(response, names, labels, ends, lines))
    return found


def _cell_means(fit: Fit, means: Floats, positions: list[int], a: Term, b: Term) -> Floats:
    """Averages over the other factors; a row for each end of `b`."""
    x, cells = fit.x.copy(), []
    for of_b, of_a in itertools.product(b.ends, a.ends):
        x[:, positions] = of_a, of_b
        cells.append(fit.predict(means, x).mean())
    return np.reshape(cells, (2, 2))


def _value(factor: Factor, coded: float) -> Value:
    return factor.choices[int(coded)] if factor.choices else factor.number(coded)
