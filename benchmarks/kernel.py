"""The event kernel, with all its KPIs, beside Cimba and SimPy, which keep none. One core."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.flows import FAMILIES, line, single_queue
from benchmarks.timing import Timer, asking, in_turns, one_core, per_operation

OPERATIONS = 1e6
ROUNDS = 21


@contextmanager
def peer(environment: Path, script: str, stations: int, operations: float) -> Iterator[Timer]:
    """Times a line in a peer's own process, after a first run in which it may compile."""
    with asking(environment / "bin" / "python", Path(__file__).parent / "peers" / script) as ask:

        def timer() -> float:
            answer = ask(stations, operations / max(1, stations) / 0.7)
            seconds, parts = map(float, answer.split())
            return 1e9 * seconds / parts / max(1, stations)

        timer()
        yield timer


@one_core()
def lines(environment: Path) -> None:
    print(
        f"{'ns an operation':16}{'naga':>7}{'Cimba':>7}{'SimPy':>7}{'vs Cimba':>10}{'vs SimPy':>10}"
    )
    for stations in (5, 20, 100, 0):
        ours = per_operation(line(stations) if stations else single_queue(), OPERATIONS)
        with (
            peer(environment, "cimba_lines.py", stations, OPERATIONS) as cimba,
            peer(environment, "simpy_lines.py", stations, OPERATIONS / 50) as simpy,
        ):
            naga, first, second = in_turns(ROUNDS, [ours, cimba, simpy])
        name = f"{stations} stations" if stations else "M/M/1"
        ratios = f"{first / naga:9.1f}x{second / naga:9.0f}x"
        print(f"{name:16}{naga:7.0f}{first:7.0f}{second:7.0f}{ratios}", flush=True)


@one_core()
def families(environment: Path) -> None:
    """A yardstick, not a race: Cimba runs the plain line of five stations throughout."""
    print(f"{'ns an operation':24}{'small':>7}{'large':>7}{'Cimba, plain line':>19}{'ratio':>7}")
    with peer(environment, "cimba_lines.py", 5, OPERATIONS / 5) as cimba:
        for name, model in FAMILIES.items():
            timers = [per_operation(model, size) for size in (5e3, OPERATIONS / 5)]
            small, large, theirs = in_turns(ROUNDS, [*timers, cimba])
            print(
                f"{name:24}{small:7.0f}{large:7.0f}{theirs:19.0f}{theirs / large:6.1f}x", flush=True
            )
