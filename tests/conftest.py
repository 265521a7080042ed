import json
from typing import NamedTuple

import pytest

from naga_cli.main import main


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
