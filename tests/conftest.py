import json
from typing import NamedTuple

import pytest

from engine.kernel import is_compiled
from naga_cli.main import main

# They simulate tens of millions of operations between them.
TOO_LONG_INTERPRETED = (
    "tests/cli/",
    "tests/studies/",
    "tests/engine/theory/test_exact_lines.py",
    "tests/test_docs.py::test_examples_work",
)


def pytest_runtest_setup(item):
    if item.nodeid.startswith(TOO_LONG_INTERPRETED) and not is_compiled():
        pytest.skip("takes too long on the interpreted kernel")


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def codes(self):
        """The codes of the problems in `--json` output."""
        return [problem["code"] for problem in self.json["problems"]]


@pytest.fixture
def naga(capsys, monkeypatch):
    """Runs the command in this process, 100 columns wide. Faults of our own are raised."""
    monkeypatch.setenv("NAGA_TRACEBACK", "1")
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def invoke(*args):
        capsys.readouterr()
        status = main([str(arg) for arg in args])
        return Outcome(status, *capsys.readouterr())

    return invoke
