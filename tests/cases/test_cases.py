"""Small models with known figures, run through the command.

Beside each NAME.json, NAME.expected.json may hold: `kpis` (a mean with an absolute `tol`, or with
the standard error `se` of a stochastic reference), `problems` (codes that must be reported),
`error` ("refused" or "deadlock"), `names` (what the messages must mention) and `scenario`.
A model derived the figures: from theory, from a timeline, or from nagasim's output.
"""

import json
import math
from pathlib import Path

import pytest

EXPECTATIONS = sorted(Path(__file__).parent.glob("*/*.expected.json"))
EXIT_STATUS = {None: 0, "refused": 2, "deadlock": 3}
STANDARD_ERRORS = 4.5


def name_of(expectation):
    return expectation.name.removesuffix(".expected.json")


def allowed(reference, estimate):
    if "se" in reference:
        tolerance = STANDARD_ERRORS * math.hypot(reference["se"], estimate["se"] or 0)
    else:
        tolerance = reference["tol"]
    return pytest.approx(reference["mean"], abs=tolerance + 1e-9)


@pytest.mark.parametrize("expectation", EXPECTATIONS, ids=name_of)
def test_case(naga, expectation):
    expected = json.loads(expectation.read_text())
    scenario = ["--scenario", expected["scenario"]] if "scenario" in expected else []
    model = expectation.with_name(f"{name_of(expectation)}.json")

    outcome = naga("run", model, "--json", "--workers", 1, *scenario)

    answer = outcome.json
    said = " ".join(f"{problem['where']} {problem['message']}" for problem in answer["problems"])
    assert outcome.status == EXIT_STATUS[expected.get("error")], said
    assert set(expected.get("problems", [])) <= set(outcome.codes)
    assert [name for name in expected.get("names", []) if name not in said] == []
    references, kpis = expected.get("kpis", {}), answer.get("kpis", {})
    assert references.keys() - kpis.keys() == set()
    assert {key: kpis[key]["mean"] for key in references} == {
        key: allowed(reference, kpis[key]) for key, reference in references.items()
    }
