"""Noticing that a system has no steady state, so that its WIP and waits are no long-run figures."""

import math
import re
from collections.abc import Sequence
from typing import Literal

from engine import kpis
from engine.problems import Problem
from studies.samples import Sample
from studies.statistics import estimate
from studies.window import Window
from studies.wording import listing

Trend = Literal["grows", "level", "unclear"]

_WAITS = re.compile(
    r"Time in Queue|Queue Length|Avg WIP|Throughput Time|Holding Cost|Avg Parts"
    r"|^(Avg|Max|Std|P\d\d) Time"
)


def may_grow(key: str) -> bool:
    """Whether a KPI measures queues or waits, unlike throughput and the shares of time."""
    return bool(_WAITS.search(key.rpartition("/")[2]))


def trend(sample: Sample, window: Window) -> Trend:
    """Whether WIP rises through the window, by more than chance and by enough to matter."""
    if window.terminating or window.run_length is None or not sample.n or sample.failed:
        return "level"
    if sample.point.overloaded:
        return "grows"  # near a load of 100%, growth is too slow for the test below to be sure
    wip, created = sample.column(kpis.WIP).mean(), sample.column(kpis.CREATED).mean()
    slopes = sample.column(kpis.WIP_GROWTH)
    slope = estimate(slopes)
    half = (window.run_length - window.warmup) / 2
    # Kept up since time 0, the slope explains all of the WIP in an overloaded system, half of it
    # in one loaded to exactly 100%, and none in a stable one.
    explaining_all = wip / (window.warmup + half)
    least = max(1 / half, 0.3 * explaining_all)  # and a whole part, from one half to the other
    if not slope.mean >= least:
        return "unclear" if slope.mean + slope.se >= least else "level"
    # Chance moves a queue by about the square root of the arrivals. The larger the rise is beside
    # that, the less the replications need to prove.
    size = slope.mean * half / math.sqrt(max(created, 1))
    if size > 2.5 and slope.mean > 0.7 * explaining_all:
        return "grows"
    return "grows" if estimate(slopes, alpha=0.005 if size > 0.2 else 1e-6).lb > 0 else "unclear"


def flagged(sample: Sample) -> list[str]:
    """The keys of a sample that must not be quoted as long-run figures."""
    return [key for key in sample.keys if may_grow(key)] if sample.grows else []


def warning(samples: Sequence[Sample]) -> list[Problem]:
    """One warning for all the samples that grow, or none."""
    if not (growing := [sample.point.name for sample in samples if sample.grows]):
        return []
    message = (
        "Lead time and WIP have no steady state: parts pile up, so the averages depend on the "
        "length of the run."
    )
    hint = (
        "If parts arrive faster than the line can take them, make the source saturated, lose "
        "arrivals at a full space, or add capacity. If buffers are still filling, run longer."
    )
    where = listing([f"point {name}" if name.isdecimal() else name for name in growing])
    return [Problem("W_NO_STEADY_STATE", where, message, hint)]
