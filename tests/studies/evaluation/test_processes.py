import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

import pytest

from engine.problems import RunError
from engine.simulator import Simulator
from studies.evaluation.executors.cpus import usable_cpus
from studies.evaluator import Evaluator
from studies.models import load
from studies.samples import Point
from studies.window import Window
from tests.studies.evaluation.models import line


def evaluator(executor):
    return Evaluator(load(line()), Window(50, 0), 0, executor)


@pytest.fixture
def forked():
    """Workers are copies of this process, so they have what a test has patched."""
    if sys.platform != "linux":
        pytest.skip("needs fork")
    before = multiprocessing.get_start_method(allow_none=True)
    multiprocessing.set_start_method("fork", force=True)
    yield
    multiprocessing.set_start_method(before, force=True)


def die_once(marker):
    if not marker.exists():
        marker.touch()
        os._exit(1)
    return marker.name


def test_a_dead_workers_task_is_run_again(workers, forked, tmp_path):
    markers = [tmp_path / name for name in "abc"]
    assert evaluator(workers(2)).map(die_once, markers) == ["a", "b", "c"]


def test_a_task_that_always_kills_its_worker_ends_in_an_error(workers):
    with pytest.raises(RunError, match="E_WORKER_DIED"):
        evaluator(workers(2)).map(os._exit, [1, 1])


def test_a_replication_that_always_kills_its_worker_fails_only_its_point(
    workers, forked, monkeypatch
):
    run = Simulator.row

    def fatal(self, seed, replication, pulse=None):
        return os._exit(1) if (seed, replication) == (5, 11) else run(self, seed, replication)

    monkeypatch.setattr(Simulator, "row", fatal)
    points = [Point(str(seed), {"simulation.seed": seed}) for seed in (4, 5, 6)]
    samples = evaluator(workers(2)).evaluate(points, 20)
    assert [(s.status, s.n) for s in samples] == [("ok", 20), ("failed", 11), ("ok", 20)]
    assert samples[1].problem.code == "E_WORKER_DIED"


def test_an_error_in_a_worker_reaches_the_caller_and_leaves_no_stale_answer(workers):
    study = evaluator(workers(2))
    with pytest.raises(ValueError, match="nine"):
        study.map(int, ["1", "nine", "3", "4"])
    assert study.map(int, ["5", "6", "7"]) == [5, 6, 7]


SCRIPT = """
import multiprocessing, sys
import studies
from studies.evaluation.executors.processes import Processes

print("started", flush=True)
multiprocessing.set_start_method("spawn")
Processes.pays = lambda self, seconds: self.workers > 1
alone, shared = (studies.run({model}, replications=8, workers=n).dataset for n in (1, 2))
print(alone.equals(shared))
"""


def test_spawned_workers_agree_and_do_not_run_an_unguarded_script_again(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT.format(model=line()))
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == ["started", "True"], done.stderr


def test_a_worker_imports_no_heavy_library():
    code = "import sys, studies.evaluation.batches; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "scipy", "pyarrow", "optuna", "plotly", "distributed"} & set(loaded)


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {}, 16),
        ("0::/", {"cpu.max": "max 100000"}, 16),
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "6400000 100000"}, 16),
        ("0::/jobs/7", {"jobs/cpu.max": "300000 100000", "jobs/7/cpu.max": "max 100000"}, 3),
        ("3:cpu,cpuacct:/x", {"cpu/cpu.cfs_quota_us": "400", "cpu/cpu.cfs_period_us": "100"}, 4),
        ("3:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 16),
    ],
)
def test_auto_respects_a_containers_quota(tmp_path, monkeypatch, membership, files, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    texts = {Path("sys/fs/cgroup", name): text for name, text in files.items()}
    for name, text in (texts | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert usable_cpus(tmp_path) == expected
