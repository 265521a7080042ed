"""A study long enough to be disturbed."""

import json
import os
from time import process_time
from timeit import repeat

import pytest

import studies
from engine.simulator import Simulator
from studies.models import load
from tests.cli.processes.commands import Command
from tests.studies.evaluation.models import line

STUDY_SECONDS = 2


@pytest.fixture
def start(tmp_path):
    """Starts `naga` in the test's folder, and sees to it that nothing outlives the test."""
    started = []

    def run(*args, **options):
        started.append(Command("naga", *args, cwd=tmp_path, **options))
        return started[-1]

    yield run
    for command in started:
        if command.poll() is None:
            os.killpg(command.pid, 9)
            command.communicate()


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """A line of which 240 replications take `STUDY_SECONDS`, whatever the machine and kernel."""
    simulator = Simulator(load(line()).model(), 20_000, 0)
    seconds = min(repeat(lambda: simulator.run(0, 0), timer=process_time, number=1, repeat=5))
    run_length = round(20_000 * STUDY_SECONDS / 240 / seconds)
    path = tmp_path_factory.mktemp("model") / "line.json"
    path.write_text(json.dumps(line(run_length)))
    return path


@pytest.fixture(scope="session")
def study(model):
    return ["scenarios", model, "--replications", 80, "--dataset", "runs.csv"]


@pytest.fixture(scope="session")
def unbroken(model):
    """The file that `study` writes when nothing happens to it."""
    path = model.with_name("unbroken.csv")
    studies.compare_scenarios(model, replications=80, dataset=path, workers=1)
    return path.read_text()
