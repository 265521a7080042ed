"""How long a model takes to forget its empty start, by MSER-5 on pilot runs."""

import numpy as np

from engine.model.schema import Model
from engine.problems import RunError
from engine.simulator import Simulator

# A warm-up cut to fit the very runs that it is applied to would narrow their intervals falsely,
# so pilots take replication numbers that no study reaches.
FIRST_PILOT = 2**40
PILOTS = 4
BATCH = 5
INTERVALS = 500
MARGIN = 2  # MSER cuts where the bias sinks into the pilots' noise; a whole study has less noise
LEAD_TIMES = 10  # the least warm-up, for models so noisy that MSER sees little of their start
RUNAWAY_WIP = 10_000  # a queue that is this long and still grows is not followed further


def mser5(series: np.ndarray) -> float:
    """The share of a series, up to half, whose removal leaves the most precise mean."""
    batches = series.reshape(-1, BATCH).mean(axis=1)
    tail = (batches - batches[-1])[::-1].round(9)
    kept = np.arange(1, len(tail) + 1)
    squares = np.cumsum(tail**2) - np.cumsum(tail) ** 2 / kept
    error = (squares / kept**2)[::-1]
    return int(np.argmin(error[: len(error) // 2 + 1])) / len(error)


def settling_time(model: Model, seed: int, horizon: float, limit: float) -> float:
    """Pilots run to `horizon`, and further, up to `limit`, while the model has not settled."""
    throughput_settled = 0.0
    while True:
        try:
            throughput, wip = _pilots(model, seed, horizon)
        except RunError:
            return throughput_settled  # the study meets the same fault, and reports it properly
        cuts = mser5(throughput), mser5(wip)
        times = [MARGIN * max(cut, BATCH / INTERVALS) * horizon for cut in cuts]
        if max(cuts) < 0.45 and throughput.any():
            return max(*times, min(LEAD_TIMES * wip.mean() / throughput.mean(), horizon / 5))
        throughput_settled = throughput_settled or times[0]
        if horizon >= limit or wip[-1] > RUNAWAY_WIP:
            return throughput_settled  # WIP may never settle; studies.steady says so
        horizon = min(4 * horizon, limit)


def _pilots(model: Model, seed: int, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    simulator = Simulator(model, horizon, 0.0)
    runs = [simulator.series(seed, FIRST_PILOT + i, INTERVALS) for i in range(PILOTS)]
    return np.mean([r.throughput for r in runs], axis=0), np.mean([r.wip for r in runs], axis=0)
