"""The state changes of a study's first replication, as a table."""

from pathlib import Path

from engine.problems import Problem
from engine.simulator import Simulator
from studies.results.files import write_table
from studies.results.result import Result
from studies.results.tables import columns_of
from studies.states import STATES
from studies.wording import number

TRACE_ROWS = 1_000_000
COLUMNS = ("Time", "Block", "Waiting", *(state.name.capitalize() for state in STATES))


def write_trace(result: Result, path: Path) -> None:
    """Every change of a block's state in the first replication, up to `TRACE_ROWS`."""
    source = result.provenance
    simulator = Simulator(source.document.model(), source.run_length, source.warmup)
    rows = simulator.trace(source.seed, 0, max_rows=TRACE_ROWS)
    write_table(columns_of(COLUMNS, rows), path)
    if len(rows) >= TRACE_ROWS:
        message = f"The trace stops at time {number(rows[-1].time)}, after {len(rows):,} rows."
        result.problems.append(Problem("W_TRACE_CUT", str(path), message))
