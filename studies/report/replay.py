"""The start of a study's first replication, as a replay."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from engine.kernel.trace import TraceRow
from engine.simulator import Simulator
from studies.report.findings import Findings
from studies.report.flow import Drawing
from studies.report.page import Json, Part
from studies.states import STATES
from studies.wording import number

REPLAY_ROWS = 30_000
SECONDS = 90  # that a replay takes at normal speed


@dataclass(frozen=True)
class Replay(Part):
    drawing: Drawing
    rows: Sequence[TraceRow]
    end: float
    unit: str
    template = "replay.html"

    @property
    def stations(self) -> list[str]:
        return self.drawing.names("station")

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Round times, each with its share of the way along."""
        power = 10.0 ** math.floor(math.log10(self.end / 10))
        step = next(power * n for n in (1, 2, 5, 10, 20) if self.end / (power * n) <= 10)
        return [(i * step / self.end, number(i * step)) for i in range(int(self.end / step) + 1)]

    @property
    def data(self) -> Json:
        changes: dict[str, list[list[float]]] = defaultdict(list)
        for time, block, *counts in self.rows:
            changes[block].append([float(f"{time:.7g}"), *counts])
        tracks = [
            {
                "shape": index,
                "station": shape.kind == "station",
                "rows": _from_zero(changes[shape.name]),
            }
            for index, shape in enumerate(self.drawing.shapes)
        ]
        states = [state.name for state in STATES]
        return {
            "tracks": tracks,
            "states": states,
            "unit": self.unit,
            "end": self.end,
            "seconds": SECONDS,
        }


def replay(found: Findings, drawing: Drawing, wanted: float) -> Replay:
    """Up to the time `wanted`, unless the run or `REPLAY_ROWS` end before it."""
    source = found.provenance
    end = min(wanted, source.run_length or math.inf)
    rows = Simulator(found.model, source.run_length, 0.0).trace(source.seed, 0, end, REPLAY_ROWS)
    if last := rows and rows[-1].time:
        # A little more shows the final state, such as that of a deadlock.
        end = last if len(rows) >= REPLAY_ROWS else min(end, 1.1 * last)
    return Replay(drawing, rows, end, found.model.time_unit)


def _from_zero(rows: list[list[float]]) -> list[list[float]]:
    """A block without machines or places has no row until a part waits in it."""
    empty: list[float] = [0, 0, *(0 for _ in STATES)]  # the time, the parts waiting, the states
    return rows if rows and not rows[0][0] else [empty, *rows]
