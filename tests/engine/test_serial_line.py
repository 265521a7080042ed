"""The recurrence against the event kernel, on the same random streams."""

import tracemalloc

import numpy as np
import pytest

from engine import kpis
from engine.model.schema import Model
from engine.serial_line import SerialLine
from engine.simulator import Simulator
from engine.theory.markov import solve

TIMES = ["EXPO(1)", "ERLANG(0.9, 3)", 0.93, "TRIA(0.5, 1, 1.4)", "0.3 + LOGN(0.6, 0.5)"]
FAILURES = {
    "none": [],
    "working": [{}],
    "two by working time": [{}, {"uptime": "WEIB(7, 2)"}],
    "clock": [{"basis": "clock"}],
    "clock, job finishes": [{"basis": "clock", "finish_job": True, "all_units": True}],
}
SOURCES = {"saturated": {"saturated": True}, "waiting": {"interarrival": "EXPO(1.6)"}}


def line(places, source=SOURCES["saturated"], failures=(), times=TIMES, **station):
    """`places` has a capacity, or None for no buffer, after each station but the last."""
    blocks = [{"name": "in", "type": "CREATE", **source}]
    for i, capacity in enumerate([*places, None]):
        time = times[i % len(times)]
        blocks.append({"name": f"s{i}", "type": "PROCESS", "duration": time, **station})
        if capacity is not None:
            blocks.append({"name": f"b{i}", "type": "BUFFER", "capacity": capacity})
    cycle = {"uptime": "EXPO(15)", "downtime": "EXPO(3)"}
    cycle["resources"] = [f"s{i}" for i in range(len(places) + 1)]
    return Model.model_validate(
        {
            "blocks": [*blocks, {"name": "out", "type": "DISPOSE"}],
            "failures": [{"name": f"f{i}", **cycle, **own} for i, own in enumerate(failures)],
        }
    )


def assert_same_departures(model, until=900.0):
    departures = SerialLine.of(model).departures(7, 2, until)
    counts = np.array(Simulator(model, until, 0).series(7, 2, 3000).throughput) * until / 3000
    assert counts.round().tolist() == np.histogram(departures, 3000, (0, until))[0].tolist()
    # The intervals place each departure roughly; the end of a run places one exactly.
    for shift, completed in ((-1e-7, len(departures) - 1), (1e-7, len(departures))):
        figures = Simulator(model, departures[-1] + shift, 0).run(7, 2)
        assert figures["system/Total Entities Completed"] == completed


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("failures", FAILURES)
def test_departures_are_the_event_kernels(source, failures):
    assert_same_departures(line([2, 0, 5, 1], SOURCES[source], FAILURES[failures]))


@pytest.mark.parametrize("own", [{}, {"queue_capacity": 2}, {"station_capacity": 2}])
def test_a_stations_own_places_count(own):
    assert_same_departures(line([None, 0, 3], SOURCES["waiting"], FAILURES["working"], **own))


def test_a_buffer_larger_than_a_chunk_of_parts_fills():
    assert_same_departures(line([300], times=["EXPO(0.2)", "EXPO(1)"]))


def test_each_allocation_gets_the_kernels_throughput_in_the_window():
    failures = FAILURES["clock, job finishes"]
    allocations = [[0, 0], [3, 1], [10**9, 2]]
    found = SerialLine.of(line([1, 1], failures=failures)).run(3, range(2), allocations, 1500, 200)
    for column, places in zip(found.throughput.T, allocations, strict=True):
        simulator = Simulator(line(places, failures=failures), 1500, 200)
        assert column.tolist() == [simulator.run(3, r)[kpis.THROUGHPUT] for r in range(2)]


def test_departures_at_the_edges_of_the_window_are_counted_as_the_kernel_does():
    model = line([1], times=[0.1])
    found = SerialLine.of(model).run(0, range(1), [[1]], 2.4, 0.3).throughput[0, 0]
    assert found == Simulator(model, 2.4, 0.3).run(0, 0)[kpis.THROUGHPUT] == pytest.approx(10)


def test_the_critical_path_tells_what_a_place_is_worth():
    model = line([2, 6], times=["EXPO(1)"])
    found = SerialLine.of(model).run(0, range(1), [[2, 6]], 40_000, 0, traced=True)
    shares = found.crossings / (found.throughput[0, 0] * 40_000)

    def log_throughput(*places):
        return np.log(solve([1, 1, 1], places, [None] * 3, [None] * 3).throughput)

    here = log_throughput(2, 6)
    assert log_throughput(3, 6) - here < shares[0] < here - log_throughput(0, 6)
    assert log_throughput(2, 8) - log_throughput(2, 7) < shares[1] < here - log_throughput(2, 4)


def test_memory_does_not_follow_the_run_length():
    serial = SerialLine.of(line([2], failures=FAILURES["clock"], times=["EXPO(1)"]))

    def peak(run_length):
        tracemalloc.start()
        serial.run(0, range(1), [[2]], run_length, 0)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(100)
    assert peak(100_000) < 1.2 * peak(20_000)


@pytest.mark.parametrize(
    "model",
    [
        line([1], machines=2),
        line([1], setup=1),
        line([1], times=["1 + TNOW / 100"]),
        line([1], times=["1 + entity.id % 2"]),
        line([1], times=[0]),
        line([1], source={"interarrival": 1, "when_full": "lose"}),
        line([1], source={"interarrival": 1, "max_arrivals": 10}),
        line([1], failures=[{"basis": "count"}]),
        line([1], failures=[{"finish_job": True}]),
        line([1], failures=[{"basis": "clock"}, {}]),
        line([1], failures=[{"uptime": 0}]),
        line([1], failures=[{"basis": "clock"}], station_capacity=2),
    ],
)
def test_what_the_recurrence_cannot_do_is_left_to_the_kernel(model):
    assert SerialLine.of(model) is None
