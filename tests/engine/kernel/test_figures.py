"""The window, the bottleneck, percentiles, and a replication's course."""

import math
from collections import Counter
from itertools import groupby, pairwise

import numpy as np
import pytest
from pytest import approx

import studies
from engine.kernel.spread import Spread
from engine.kpis import LEAD_TIME, THROUGHPUT, WIP, WIP_GROWTH
from engine.problems import InputError
from engine.simulator import Simulator
from tests.engine.kernel.building import (
    arrivals,
    block,
    buffer,
    done,
    every,
    failure,
    machine,
    run,
    saturated,
    simulator,
)
from tests.engine.kernel.random_models import LINE, random_models

TENS = [saturated(), machine("work", 10), done()]


def test_a_job_across_the_end_of_the_warmup_counts_from_there():
    kpis = run(*TENS, warmup=5, until=25)
    assert (kpis["system/Total Entities Completed"], kpis[THROUGHPUT]) == (2, 0.1)
    assert kpis["resource/work/Usage % (snapshot)"] == 100
    assert kpis[LEAD_TIME] == 10  # but a part's time is whole


def test_a_warmup_as_long_as_the_run_is_refused():
    with pytest.raises(InputError, match="warm-up"):
        studies.run({"blocks": TENS}, warmup=25, run_length=25)


def test_events_at_the_warmup_belong_to_it_and_those_at_the_end_count():
    assert run(*TENS, warmup=10, until=30)["system/Total Entities Completed"] == 2
    tenths = run(saturated(), machine("work", 0.1), done(), until=2.4)
    assert tenths["system/Total Entities Completed"] == 24


def test_the_window_ends_with_the_last_event_if_the_model_empties():
    patient = machine("work", 10, renege_after=500, leave_to="done")
    assert run(arrivals(0, 0), patient, done(), until=1000)["system/Simulation Time"] == 20


def test_wip_growth_is_the_rate_at_which_a_backlog_builds():
    kpis = run(every(1), machine("work", 2), done(), until=400)
    assert (kpis[THROUGHPUT], kpis[WIP_GROWTH]) == approx((0.5, 0.5))


def test_the_bottleneck_is_not_the_station_behind_the_longest_queue():
    blocks = [every(0.5), machine("fast", 1), buffer(1), machine("slow", 2), done()]
    kpis = run(*blocks, warmup=20, until=100)
    assert kpis["resource/fast/Queue Length Avg"] > kpis["resource/slow/Queue Length Avg"]
    assert (kpis["station/fast/Bottleneck %"], kpis["station/slow/Bottleneck %"]) == (0, 100)


def test_a_repair_counts_as_active():
    blocks = [saturated(), machine("frail", 1), buffer(1), machine("steady", 2), done()]
    kpis = run(*blocks, failures=[failure("frail", 0.5, 1)], warmup=20, until=100)
    assert kpis["station/frail/Working %"] < kpis["station/steady/Working %"]
    assert kpis["station/frail/Bottleneck %"] == 100


def shares_of_the_longest_active_period(rows, stations, warmup, end):
    """By brute force. Of periods that are equally long, that of the later station leads."""
    instants = [(time, list(group)) for time, group in groupby(rows, lambda row: row.time)]
    active_since, shares = {}, Counter()
    for (time, changes), (following, _) in pairwise([*instants, (end, [])]):
        for row in changes:
            if row.block in stations and row.working + row.down > 0 == row.blocked + row.starved:
                active_since.setdefault(row.block, time)
            else:
                active_since.pop(row.block, None)
        if active := [name for name in reversed(stations) if name in active_since]:
            length = max(0, following - max(time, warmup))
            shares[min(active, key=active_since.get)] += 100 * length / (end - warmup)
    return shares


def test_bottleneck_shares_agree_with_the_trace():
    for seed, model in random_models(range(30), LINE):
        simulation = Simulator(model, 100, 10)
        kpis = simulation.run(0, 0)
        stations = [each.name for each in model.blocks if each.type == "PROCESS"]
        shares = shares_of_the_longest_active_period(simulation.trace(0, 0), stations, 10, 100)
        for name in stations:
            assert kpis[f"station/{name}/Bottleneck %"] == approx(shares[name], abs=1e-9), seed


def test_of_stations_that_start_together_the_later_one_is_the_bottleneck():
    first = [arrivals(0), machine("long", 5), done()]
    kpis = run(*first, arrivals(0, name="other"), machine("short", 2), done("other done"))
    assert (kpis["station/short/Bottleneck %"], kpis["station/long/Bottleneck %"]) == (40, 60)


def test_a_type_whose_name_arises_in_a_run_counts_only_for_the_system():
    kind = "IF(TNOW < 1, 'lot ' + DISC('a', 0.5, 'b', 0.5), 'nut')"
    named = block("ASSIGN", "name", set={"entity.e_type": kind})
    kpis = run(arrivals(0, 2), named, machine("work", 1), done())
    completed = {key: value for key, value in kpis.items() if key.endswith(" Completed")}
    assert completed == {
        "system/Total Entities Completed": 2,
        "entity/PART/Total Completed": 0,
        "entity/NUT/Total Completed": 1,
    }


def test_a_run_that_is_broken_off_leaves_no_trips_to_the_next():
    network = {
        "nodes": [{"name": "a"}, {"name": "b", "x": 1}],
        "segments": [{"from": "a", "to": "b"}],
    }
    stations = [machine(node, 1, worker_fleet="crew", node=node) for node in "ab"]
    fleets = [{"name": "crew", "speed": 1}]
    simulation = simulator(arrivals(0, 10), *stations, done(), network=network, fleets=fleets)
    simulation.trace(0, 0, until=5)
    assert simulation.run(0, 0)["segment/a<->b/Traversals"] == 3


@pytest.mark.parametrize("scale", [1e-4, 1, 1e7])
@pytest.mark.parametrize("size", [1, 2, 30, 3000])
def test_percentiles_are_within_one_per_cent(size, scale):
    values, spread = scale * np.random.default_rng(size).lognormal(0, 1.5, size), Spread()
    for value in values.tolist():
        spread.add(value)
    spread.sort_in()
    for share in (0.5, 0.95, 0.99):
        assert spread.quantile(share) == approx(np.quantile(values, share), rel=0.01)


def test_a_part_type_reports_the_spread_of_its_times():
    wait = block("DELAY", "wait", duration="1000000000 + entity.id")
    kpis = run(arrivals(*[0] * 100), wait, done())
    assert kpis["entity/PART/Std Time"] == approx(np.std(range(100), ddof=1))
    kpis = run(arrivals(*[0] * 101), machine("work", 1), done())
    found = [kpis[f"entity/PART/{name} Time"] for name in ("Min", "Avg", "P95", "P99", "Max")]
    assert found == approx([1, 51, 96, 100, 101], rel=0.01)


def test_a_series_covers_the_warmup_and_goes_on_when_the_model_is_empty():
    series = simulator(arrivals(0, 0, 0), machine("work", 4), done(), warmup=5, until=30).series(
        0, 0, 3
    )
    assert series.time == [10, 20, 30]
    assert series.throughput == [0.2, 0.1, 0]
    assert series.wip == approx([2.2, 0.2, 0])
    assert series.lead_time == approx([6, 12, math.nan], nan_ok=True)


def test_series_and_lead_times_describe_the_same_replication_as_its_kpis():
    simulation = simulator(every("EXPO(1)"), machine("work", "EXPO(0.8)"), done(), until=400)
    kpis, series = simulation.run(3, 1), simulation.series(3, 1, 8)
    assert (np.mean(series.throughput), np.mean(series.wip)) == approx(
        (kpis[THROUGHPUT], kpis[WIP])
    )
    edges, counts = simulation.lead_times(3, 1)
    assert sum(counts) == kpis["system/Total Entities Completed"]
    middles = [(low + high) / 2 for low, high in pairwise(edges)]
    assert np.average(middles, weights=counts) == approx(kpis[LEAD_TIME], rel=0.01)


def test_lead_times_leave_out_the_warmup_and_batches_that_are_separated():
    lots = [block("BATCH", "lot", size=2), machine("cure", 3), block("SEPARATE", "split")]
    edges, counts = simulator(every(2), *lots, done(), until=50, warmup=10).lead_times(0, 0)
    filled = [(low, count) for low, count in zip(edges, counts, strict=False) if count]
    assert filled == [(3, 10), (5, 10)]


def test_a_trace_has_a_row_for_each_change_and_stops_where_it_is_told():
    simulation = simulator(arrivals(1, 1), buffer(1), machine("work", 2), done())
    rows = simulation.trace(0, 0)
    assert [(row.time, row.block, row.waiting, row.working, row.starved) for row in rows] == [
        (0, "store", 0, 0, 0),
        (0, "work", 0, 0, 1),
        (1, "store", 1, 0, 0),
        (1, "work", 0, 1, 0),
        (3, "store", 0, 0, 0),
        (5, "work", 0, 0, 1),
    ]
    assert simulation.trace(0, 0, until=2) == simulation.trace(0, 0, max_rows=3) == rows[:4]
