"""Models whose answers are known. Each is built, and solved, from the same few parameters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from engine.kpis import LEAD_TIME, THROUGHPUT, WIP
from engine.theory import markov, queues
from studies.samples import Matrix, Sample

Block = dict[str, Any]
Kind = Literal["exact", "bound", "approximation"]

WAIT = "resource/s1/Time in Queue Avg"


@dataclass(frozen=True)
class Claim:
    """What theory says of a KPI, or of a figure computed from each replication's KPIs."""

    name: str
    figure: str | Callable[[Sample], Matrix]
    theory: float
    kind: Kind = "exact"  # a bound is an upper one
    allowance: float = 0  # the most by which an approximation can be off

    def measure(self, sample: Sample) -> Matrix:
        return sample.column(self.figure) if isinstance(self.figure, str) else self.figure(sample)


@dataclass(frozen=True)
class Experiment:
    group: str
    blocks: list[Block]
    run_length: float  # a tenth of it is warm-up
    claims: list[Claim]


def experiments() -> list[Experiment]:
    return [
        *(single_server(load) for load in (0.5, 0.7, 0.8, 0.9)),
        jackson(0.8, [0.9, 1.0, 0.7]),
        overloaded_line(places=3),
        overloaded_line(places=200),
        erlang_service(0.8, phases=4),
        erlang_arrivals_and_service(0.9, phases=4),
        loss(0.9, room=5),
        blocking_line("No buffers (Markov chain)", [1, 1, 1], [0, 0]),
        blocking_line(
            "Buffers and failures (Markov chain)",
            [0.9, 1, 0.8, 1.1],
            [2, 3, 1],
            mtbf=[None, 40, 25, None],
            mttr=[None, 4, 5, None],
        ),
    ]


def single_server(load: float) -> Experiment:
    blocks = _line(f"EXPO({1 / load})", [{"duration": "EXPO(1)"}])
    wip = queues.mm1_wip(load)
    claims = [
        Claim(f"WIP at load {load:.0%}", WIP, wip),
        Claim(f"lead time at load {load:.0%}", LEAD_TIME, wip / load),
    ]
    return Experiment("One station (M/M/1)", blocks, 6000 / (1 - load), claims)


def jackson(rate: float, times: Sequence[float]) -> Experiment:
    blocks = _line(f"EXPO({1 / rate})", [{"duration": f"EXPO({time})"} for time in times])
    loads = [rate * time for time in times]
    claims = [
        Claim("WIP", WIP, queues.jackson_wip(loads)),
        *(
            Claim(f"parts at station {i}", f"station/s{i}/Avg Parts", queues.mm1_wip(load))
            for i, load in enumerate(loads, 1)
        ),
        LITTLE,
    ]
    return Experiment("Three in series (Jackson)", blocks, 15_000, claims)


def overloaded_line(places: int) -> Experiment:
    """Arrivals outrun a line that fails. Only deep buffers let its bottleneck set the pace."""
    times, mtbf, mttr = (0.7, 1.0, 0.6), 50, 5
    stations = [{"duration": f"EXPO({time})", "mtbf": mtbf, "mttr": mttr} for time in times]
    blocks = _line("EXPO(0.8)", stations, [places] * len(times))
    bound = 1 / max(queues.effective_time(time, mtbf, mttr) for time in times)
    if places < 100:
        claims = [Claim(f"throughput, buffers of {places}", THROUGHPUT, bound, "bound"), LITTLE]
    else:
        claims = [
            Claim(f"throughput, buffers of {places}", THROUGHPUT, bound),
            Claim("bottleneck down %", "station/s2/Down %", 100 * mttr / (mtbf + mttr)),
        ]
    return Experiment("Failures (effective-time bound)", blocks, 10_000, claims)


def erlang_service(load: float, phases: int) -> Experiment:
    blocks = _line(f"EXPO({1 / load})", [{"duration": f"ERLANG(1, {phases})"}])
    wait = queues.pollaczek_khinchine_wait(load, 1, 1 / phases)
    claim = Claim("wait (Pollaczek-Khinchine)", WAIT, wait)
    return Experiment(f"Erlang-{phases} service", blocks, 20_000, [claim])


def erlang_arrivals_and_service(load: float, phases: int) -> Experiment:
    blocks = _line(f"ERLANG({1 / load}, {phases})", [{"duration": f"ERLANG(1, {phases})"}])
    queue = (load, 1, 1 / phases, 1 / phases)
    wait = queues.kingman_wait(*queue)
    allowance = max(abs(bound - wait) for bound in queues.wait_bounds(*queue))
    claim = Claim("wait, Erlang arrivals (Kingman)", WAIT, wait, "approximation", allowance)
    return Experiment(f"Erlang-{phases} service", blocks, 20_000, [claim])


def loss(load: float, room: int) -> Experiment:
    blocks = _line(f"EXPO({1 / load})", [{"duration": "EXPO(1)"}], [room - 1])
    shares = queues.mm1k_distribution(load, room)

    def percent_lost(sample: Sample) -> Matrix:
        offered = load * sample.column("system/Simulation Time")
        return 100 * sample.column("system/Total Entities Lost") / offered

    claims = [
        Claim("arrivals lost %", percent_lost, 100 * shares[-1]),
        Claim("WIP", WIP, sum(parts * share for parts, share in enumerate(shares))),
    ]
    return Experiment(f"Loss at a full station (M/M/1/{room})", blocks, 10_000, claims)


def blocking_line(
    group: str,
    times: Sequence[float],
    buffers: Sequence[int],
    mtbf: Sequence[float | None] = (),
    mttr: Sequence[float | None] = (),
) -> Experiment:
    stations: list[Block] = [{"duration": f"EXPO({time})"} for time in times]
    for station, up, repair in zip(stations, mtbf, mttr, strict=False):
        station.update(mtbf=up, mttr=repair)
    exact = markov.solve([1 / time for time in times], buffers, mtbf, mttr)
    claims = [
        Claim("throughput", THROUGHPUT, exact.throughput),
        Claim("station 2 blocked %", "station/s2/Blocked %", 100 * exact.blocked[1]),
        Claim("station 2 starved %", "station/s2/Starved %", 100 * exact.starved[1]),
    ]
    if exact.down[1]:
        claims.append(Claim("station 2 down %", "station/s2/Down %", 100 * exact.down[1]))
    if buffers[1]:
        claims.append(
            Claim("parts in the buffer after it", "buffer/b3/Avg Content", exact.buffer_mean[1])
        )
    return Experiment(group, _line(None, stations, [None, *buffers]), 10_000, claims)


def _little_gap(sample: Sample) -> Matrix:
    return sample.column(WIP) - sample.column(THROUGHPUT) * sample.column(LEAD_TIME)


LITTLE = Claim("Little: WIP − flow × lead time", _little_gap, 0)


def _line(gap: str | None, stations: list[Block], places: Sequence[int | None] = ()) -> list[Block]:
    """Stations `s1`, `s2`... behind buffers `b1`, `b2`...; without a `gap`, never starved."""
    source = {"interarrival": gap, "when_full": "lose" if places else "wait"}
    blocks: list[Block] = [
        {"name": "source", "type": "CREATE", **(source if gap else {"saturated": True})}
    ]
    for i, station in enumerate(stations, 1):
        if places and places[i - 1] is not None:
            blocks.append({"name": f"b{i}", "type": "BUFFER", "capacity": places[i - 1]})
        blocks.append({"name": f"s{i}", "type": "PROCESS", **station})
    return [*blocks, {"name": "done", "type": "DISPOSE"}]
