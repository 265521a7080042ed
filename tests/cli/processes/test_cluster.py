import json
import socket
import subprocess

import pytest
from distributed import Client, get_task_stream

from studies.evaluation.executors import cluster as executor
from tests.cli.processes.commands import PATIENCE, Command, until

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    """A scheduler and its workers on loopback, started as the manual says."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def open(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", file)
        until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait(PATIENCE)

    def add_worker(self, *options):
        before = set(self.client.nthreads())
        own = ["--no-nanny", "--nthreads", 2, "--local-directory", self.folder]
        worker = self._start("worker", self.address, *own, *options)
        (worker.address,) = until(lambda: set(self.client.nthreads()) - before)
        return worker

    def remove(self, worker):
        worker.kill()
        until(lambda: worker.address not in self.client.nthreads())

    def is_busy(self, worker):
        return bool(self.client.processing()[worker.address])

    def _start(self, *args):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.processes.append(Command("dask", *args, *LOCAL, cwd=self.folder, **quiet))
        return self.processes[-1]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.open()
        with cluster.client:
            cluster.worker = cluster.add_worker()
            yield cluster
    finally:
        cluster.close()


def test_a_study_survives_a_killed_worker_with_the_same_figures(
    cluster, start, study, unbroken, tmp_path
):
    victim = cluster.add_worker()
    command = start(*study, "--scheduler", cluster.address)
    until(lambda: cluster.is_busy(victim))
    cluster.remove(victim)
    assert command.end() == 0
    assert (tmp_path / "runs.csv").read_text() == unbroken


def test_a_search_gives_the_same_answer(cluster, naga, model):
    search = ["optimize", model, "--run-length", 500, "--budget", 60, "--json"]
    alone = naga(*search)
    assert alone.status == 0, alone.stderr
    assert naga(*search, "--scheduler", cluster.address).json == alone.json


def test_a_worker_of_another_version_is_refused_whenever_it_joins(cluster, start, naga, model):
    endless = ["run", model, "--replications", 100_000, "--scheduler", cluster.address]
    command = start(*endless)
    until(lambda: cluster.is_busy(cluster.worker))
    stranger = cluster.add_worker("--preload", "import engine; engine.__version__ = '0.0.1'")
    try:
        assert command.end() == 3
        assert "naga 0.0.1" in command.err
        refused = naga(*endless, "--json")
        assert (refused.status, refused.codes[-1:]) == (2, ["E_CLUSTER"])
        assert stranger.address in refused.json["problems"][0]["message"]
    finally:
        cluster.remove(stranger)


@pytest.mark.parametrize("listening", [False, True], ids=["closed", "another service"])
def test_a_scheduler_that_does_not_answer_is_refused(naga, model, monkeypatch, listening):
    monkeypatch.setattr(executor, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        refused = naga("run", model, "--scheduler", address, "--json")
    assert (refused.status, refused.codes[-1:]) == (2, ["E_CLUSTER"])


def test_a_cluster_without_workers_is_refused(cluster, naga, model, monkeypatch):
    monkeypatch.setattr(executor, "_FIRST_WORKER_SECONDS", 0.2)
    cluster.remove(cluster.worker)
    try:
        refused = naga("run", model, "--scheduler", cluster.address, "--json")
    finally:
        cluster.worker = cluster.add_worker()
    assert refused.status == 2
    assert "no workers" in refused.json["problems"][-1]["message"]


@pytest.mark.parametrize("address", ["ftp://127.0.0.1", "127.0.0.1:http"])
def test_a_malformed_address_is_refused(naga, model, address):
    refused = naga("run", model, "--scheduler", address, "--json")
    assert refused.status == 2
    assert "No Dask scheduler" in refused.json["problems"][-1]["message"]


def test_a_lost_scheduler_leaves_what_was_finished(start, model, tmp_path):
    doomed = Cluster(tmp_path)
    try:
        doomed.open()
        with doomed.client:
            doomed.add_worker()
            endless = ["run", model, "--replications", 1_000_000, "--json"]
            with get_task_stream(doomed.client):
                command = start(*endless, "--scheduler", doomed.address)
                until(lambda: len(doomed.client.get_task_stream()) > 5)
        doomed.scheduler.kill()
        assert command.end() == 3
    finally:
        doomed.close()
    answer = json.loads(command.out)
    assert 0 < answer["replications"] < 1_000_000
    assert [problem["code"] for problem in answer["problems"]][-2:] == ["E_CLUSTER", "W_UNFINISHED"]
