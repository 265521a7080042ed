"""The course of a run over time. Results hold only averages, so this simulates again.

The saved model, seed and window give the study's own first replications.
"""

import numpy as np

from engine import kpis
from engine.problems import RunError
from engine.simulator import Simulator
from studies.report import charts
from studies.report.charts import Group
from studies.report.findings import Findings, kpi
from studies.report.flow import Drawing
from studies.report.page import Chart, Section
from studies.report.replay import replay
from studies.timescales import Timescales
from studies.wording import count, number

CURVES = 20  # replications averaged, at most
INTERVALS = 80
WARMUPS = 4  # that the curve spans
BINS = 40
REPLAYED_PARTS = 160


def charts_of(found: Findings) -> list[Section]:
    try:
        return [*_lead_times(found), *_warmup(found)]
    except RunError:  # another version of naga may fail where the saved study did not
        return []


def replay_of(found: Findings, drawing: Drawing) -> list[Section]:
    """Long enough for the first parts to get through, and for a number more to follow."""
    rate, stay = (kpi(found.data, key).mean for key in (kpis.THROUGHPUT, kpis.LEAD_TIME))
    wanted = REPLAYED_PARTS * (1 / rate if rate > 0 else Timescales(found.model).cycle or 1)
    if kpis.LEAD_TIME not in found.data["flagged"]:
        wanted = max(wanted, 2 * stay)
    caption = "The start of the first replication. Press Play, or drag the slider or the timeline."
    return [Section("Replay", caption, [replay(found, drawing, wanted)])]


def _lead_times(found: Findings) -> list[Section]:
    source = found.provenance
    simulator = Simulator(found.model, source.run_length, source.warmup)
    edges, counts = simulator.lead_times(source.seed, 0)
    if not (parts := sum(counts)):
        return []
    below = np.cumsum([0, *counts]) / parts
    median, late = np.interp([0.5, 0.95], below, edges).tolist()
    chart = _histogram(found, edges, below, parts)
    chart.layout["shapes"] = [charts.rule(median, " half"), charts.rule(late, " 95%")]
    caption = (
        f"Of {count(parts, 'part')} in the first replication, half took under {number(median, 3)} "
        f"{found.model.time_unit}, and 95% under {number(late, 3)}."
    )
    if kpis.LEAD_TIME in found.data["flagged"]:
        caption += " A longer run would give longer times."
    return [Section("Lead time", caption, [chart], half=True)]


def _histogram(found: Findings, edges: list[float], below: np.ndarray, parts: int) -> Chart:
    """The kernel's bins widen with the time; equal ones are read off their cumulative share."""
    longest = edges[-1] if parts < 500 else float(np.interp(0.998, below, edges))
    shortest = 0 if edges[0] < longest / 2 else edges[0]
    bins = np.linspace(shortest, longest, BINS + 1)
    shares = (100 * np.diff(np.interp(bins, edges, below))).tolist()
    bars = charts.bars(Group("", charts.MEDIUM), ((bins[1:] + bins[:-1]) / 2).tolist(), shares)
    # Both ranges leave room for labels.
    span = [shortest, longest + (longest - shortest) / 10]
    across = charts.axis(found.measure(kpis.LEAD_TIME), showgrid=False, range=span)
    up = charts.axis("Share of parts", ticksuffix="%", range=[0, 1.12 * max(shares)])
    return charts.in_plane([bars], across, up | {"hoverformat": ".1f"}, bargap=0.08)


def _warmup(found: Findings) -> list[Section]:
    source = found.provenance
    length = source.run_length
    if length and source.warmup and kpis.WIP not in found.data["flagged"]:
        length = min(length, WARMUPS * source.warmup)
    # As many as cost about two whole replications, but enough to smooth the curve.
    affordable = round(2 * source.run_length / length) if source.run_length and length else 1
    runs = min(found.data["replications"], CURVES, max(affordable, 3) if length else 1)
    simulator = Simulator(found.model, length, 0.0)
    series = [simulator.series(source.seed, run, INTERVALS) for run in range(runs)]
    if not series[0].time:
        return []
    wip = np.mean([each.wip for each in series], axis=0).tolist()
    caption = f"Parts in the system from the empty start, over {count(runs, 'replication')}. "
    caption += (
        "The shaded time is left out of all figures." if source.warmup else "No time is left out."
    )
    return [Section("Warm-up", caption, [_curve(found, series[0].time, wip)], half=True)]


def _curve(found: Findings, time: list[float], wip: list[float]) -> Chart:
    warmup = found.provenance.warmup
    shapes = [charts.band(0, warmup)] if warmup else []
    middles = [end - time[0] / 2 for end in time]
    traces = [charts.curve(Group(""), [0.0, *middles], [0.0, *wip])]
    if kpis.WIP not in found.data["flagged"]:
        group, level = Group("the run's average", charts.INK), kpi(found.data, kpis.WIP).mean
        traces.append(charts.curve(group, [warmup, time[-1]], [level] * 2, width=1, dash="dot"))
    across = charts.axis(f"Time ({found.model.time_unit})", showgrid=False)
    corner = {"x": 1, "xanchor": "right", "y": 0.02}
    up = charts.axis(found.measure(kpis.WIP), rangemode="tozero")
    return charts.in_plane(traces, across, up, shapes=shapes, legend=corner)
