import multiprocessing

import numpy as np
import pytest

from engine.problems import InputError
from engine.simulator import Simulator
from studies.evaluation.executors.processes import Processes
from studies.evaluator import Evaluator
from studies.models import load
from studies.samples import Point
from studies.window import Window
from tests.studies.evaluation.models import line, rework_loop

BASE = Point("base")
POINTS = [Point(f"{n} places", {"blocks.buffer_1.capacity": n}) for n in range(3)]


def evaluator(model=None, executor=None, **options):
    return Evaluator(load(model or line()), Window(100, 0), 7, executor or Processes(1), **options)


def test_rows_are_the_simulators_own():
    (sample,) = evaluator().evaluate([BASE], 3)
    simulator = Simulator(load(line()).model(), 100, 0)
    for replication, row in enumerate(sample.matrix):
        kpis = simulator.run(7, replication)
        np.testing.assert_array_equal(row, [kpis[key] for key in sample.keys])


@pytest.mark.parametrize("crn", [True, False])
def test_rows_do_not_depend_on_the_workers(workers, crn):
    alone, *shared = (evaluator(None, workers(n), crn=crn).evaluate(POINTS, 8) for n in (1, 2, 3))
    for samples in shared:
        for ours, theirs in zip(alone, samples, strict=True):
            np.testing.assert_array_equal(ours.matrix, theirs.matrix)
    assert len({row.tobytes() for row in alone[0].matrix}) == 8


def test_no_replication_is_run_or_counted_twice(simulated):
    study = evaluator()
    first, twin = study.evaluate([BASE, Point("twin")], 3)
    (longer,) = study.evaluate([BASE], 5)
    (shorter,) = study.evaluate([BASE], 2)
    assert simulated == [(7, number) for number in range(5)]
    assert study.replications == 5
    assert (first.n, twin.n, longer.n, shorter.n) == (3, 3, 5, 2)
    np.testing.assert_array_equal(longer.matrix[:3], first.matrix)


def test_stages_and_independent_points_have_their_own_random_numbers():
    common, independent = evaluator(), evaluator(crn=False)
    samples = [common.evaluate([BASE], 2, stage)[0] for stage in range(3)]
    samples += independent.evaluate([BASE, Point("twin")], 2)
    assert len({sample.matrix.tobytes() for sample in samples}) == 5
    assert len({sample.seed for sample in samples}) == 5


def test_a_point_can_have_its_own_model_and_window():
    (sample,) = evaluator().evaluate([Point("x", {}, load(rework_loop()), Window(50, 10))], 2)
    assert list(sample.column("system/Simulation Time")) == [40, 40]
    assert (sample.column("station/mill/Processed") > 0).all()
    assert np.isnan(sample.column("station/a/Processed")).all()


def test_a_point_can_set_its_own_window_and_seed():
    own = Point("own", {"Simulation.Run length": 30, "simulation.warmup": 5, "simulation.seed": 1})
    (sample,) = evaluator().evaluate([own], 1)
    assert (sample.column("system/Simulation Time")[0], sample.seed) == (25, 1)
    with pytest.raises(InputError, match="E_WARMUP"):
        evaluator().evaluate([Point("late", {"simulation.warmup": 100})], 1)


def test_a_failed_point_keeps_the_rows_before_its_first_failure_on_any_workers(workers):
    points = [Point(str(chance), {"parameters.rework": chance}) for chance in (0, 0.001, 1)]
    alone, shared = (evaluator(rework_loop(), workers(n)).evaluate(points, 60) for n in (1, 3))
    assert [sample.status for sample in alone] == ["ok", "deadlock", "deadlock"]
    assert alone[0].n == 60 > alone[1].n > alone[2].n == 0
    assert [(s.n, s.problem) for s in shared] == [(s.n, s.problem) for s in alone]


def test_a_failure_beyond_the_replications_asked_for_does_not_show():
    study = evaluator(rework_loop())
    point = Point("rare", {"parameters.rework": 0.001})
    (failed,) = study.evaluate([point], 60)
    assert study.evaluate([point], failed.n)[0].status == "ok"


def test_an_invalid_point_is_marked():
    bad, good = evaluator().evaluate([Point("bad", {"blocks.buffer_1.capacity": -1}), BASE], 2)
    assert (bad.status, bad.n, good.status) == ("failed", 0, "ok")
    assert "capacity" in bad.problem.where


def test_a_point_that_would_never_end_is_marked():
    (endless,) = evaluator().evaluate([Point("x", {"simulation.run_length": "until_empty"})], 1)
    assert (endless.status, endless.problem.code) == ("failed", "E_ENDLESS")


def test_progress_only_rises_and_ends_complete_despite_failures(workers):
    seen = []
    points = [BASE, Point("stuck", {"parameters.rework": 1})]
    evaluator(rework_loop(), workers(2), progress=seen.append).evaluate(points, 10)
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == ((0, 20, 0), (20, 20, 0))


def test_small_work_starts_no_worker():
    pool = Processes(4)
    assert evaluator(executor=pool).map(abs, [-1, -2, -3], seconds=1e-6) == [1, 2, 3]
    assert not multiprocessing.active_children()


def test_map_keeps_the_order(workers):
    assert evaluator(executor=workers(3)).map(abs, range(0, -40, -1)) == list(range(40))
