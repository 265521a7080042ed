import json
import os
import resource
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.cli.processes.commands import is_running, until
from tests.studies.evaluation.models import THROUGHPUT

ENDLESS = ["--replications", 100_000]


def checkpointed(folder, output="runs.csv"):
    """How many replications the checkpoint holds, read from a copy so as not to repair it."""
    copy = folder.with_name(folder.name + "-copy")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(folder, copy)
    with closing(sqlite3.connect(copy / f"{output}.checkpoint")) as database:
        return database.execute("SELECT total(count) FROM batches").fetchone()[0]


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)],
    ids=["Ctrl-C", "SIGTERM"],
)
def test_an_interrupted_study_shows_what_it_has_and_leaves_no_worker(start, model, send, number):
    command = start("run", model, *ENDLESS, "--workers", 2, "--json")
    workers = command.workers()
    send(command.pid, number)
    assert command.end() == 130
    assert json.loads(command.out)["kpis"][THROUGHPUT]["n"] > 1
    assert not any(map(is_running, workers))


def test_ctrl_c_stops_workers_inside_an_endless_replication(start, model, tmp_path):
    command = start("run", model, "--run-length", 1e11, "--workers", 2, "--out", "out.csv")
    workers = command.workers()
    os.killpg(command.pid, signal.SIGINT)
    assert command.end() == 130
    assert not any(map(is_running, workers))
    assert names(tmp_path) == []


def test_workers_end_with_a_killed_parent(start, model):
    command = start("run", model, "--run-length", 1e11, "--workers", 2)
    workers = command.workers()
    command.kill()
    assert until(lambda: not any(map(is_running, workers)))


def test_a_killed_and_then_stopped_study_carries_on(start, study, unbroken, tmp_path):
    (tmp_path / "runs.csv").write_text("older results")
    killed = start(*study, *ENDLESS, "--workers", 2)
    killed.workers()
    killed.kill()
    killed.end()
    with (tmp_path / "runs.csv.checkpoint-wal").open("ab") as log:
        log.write(b"a write that was cut short")
    after_kill = checkpointed(tmp_path)

    stopped = start(*study, *ENDLESS, "--workers", 2)
    stopped.workers()
    stopped.terminate()
    assert stopped.end() == 130
    assert "same command" in stopped.err
    assert 0 < after_kill < checkpointed(tmp_path)
    assert (tmp_path / "runs.csv").read_text() == "older results"

    assert start(*study, "--workers", 3).end() == 0
    assert (tmp_path / "runs.csv").read_text() == unbroken
    assert names(tmp_path) == ["runs.csv"]


def test_a_killed_worker_is_replaced(start, study, unbroken, tmp_path):
    command = start(*study, "--workers", 2)
    command.workers()[0].kill()
    assert command.end() == 0
    assert (tmp_path / "runs.csv").read_text() == unbroken


def test_a_study_carries_on_after_a_full_disk(start, study, unbroken, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    full = start(*study, "--workers", 2, "--json", preexec_fn=little_room)
    assert full.end() == 3
    answer = json.loads(full.out)
    assert {"E_WRITE", "W_CHECKPOINT"} <= {problem["code"] for problem in answer["problems"]}
    assert [point["kpis"][THROUGHPUT]["n"] for point in answer["points"]] == [80] * 3
    assert checkpointed(tmp_path) > 0

    assert start(*study).end() == 0
    assert (tmp_path / "runs.csv").read_text() == unbroken
    assert names(tmp_path) == ["runs.csv"]


def test_a_second_writer_is_refused_and_spoils_nothing(start, study, unbroken, tmp_path):
    first = start(*study, "--workers", 2)
    first.workers()
    first.send_signal(signal.SIGSTOP)
    second = start(*study)
    assert second.end() == 2
    assert "E_OUTPUT_BUSY" in second.err
    first.send_signal(signal.SIGCONT)
    assert first.end() == 0
    assert (tmp_path / "runs.csv").read_text() == unbroken


def test_a_killed_search_ends_as_an_unbroken_one(start, model, tmp_path):
    # Unlike the default method, this one goes on until its budget ends.
    factors = ["--factor", "blocks.buffer_*.capacity=int:0:40", "--method", "optuna"]
    search = ["optimize", model, *factors, "--response", "lead_time", "--budget", 300]
    killed = start(*search, "--workers", 2, "--out", "resumed.csv")
    killed.workers(1)
    killed.kill()
    killed.end()
    assert checkpointed(tmp_path, "resumed.csv") > 0
    resumed = start(*search, "--workers", 1, "--out", "resumed.csv")
    whole = start(*search, "--workers", 2, "--out", "whole.csv")
    assert resumed.end() == whole.end() == 0
    assert (tmp_path / "resumed.csv").read_text() == (tmp_path / "whole.csv").read_text()
