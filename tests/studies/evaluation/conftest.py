import pytest

from engine.simulator import Simulator
from studies.evaluation.executors.processes import Processes


class EagerProcesses(Processes):
    """Shares out even work that is too small to be worth it."""

    def pays(self, seconds):
        return self.workers > 1


@pytest.fixture
def workers():
    """Makes pools of a given size, and stops them after the test."""
    pools = []

    def make(count):
        pools.append(EagerProcesses(count))
        return pools[-1]

    yield make
    for pool in pools:
        pool.close()


@pytest.fixture
def simulated(monkeypatch):
    """The seed and number of every replication that this process runs."""
    calls, run = [], Simulator.row

    def counting(self, seed, replication, pulse=None):
        calls.append((seed, replication))
        return run(self, seed, replication, pulse)

    monkeypatch.setattr(Simulator, "row", counting)
    return calls
