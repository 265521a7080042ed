"""The run length and warm-up of a study, chosen to suit the model where they are `auto`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from engine.model.checks import check_window
from engine.model.schema import Model
from engine.problems import InputError, Problem
from studies.timescales import Timescales
from studies.warmup import settling_time
from studies.wording import number

# What an automatic run measures over, at least.
CYCLES = 10_000
FAILURES = 20
STEPS = 100
PERIODS = 10
WARMUPS = 5
# Beyond `CYCLES`, a replication is kept to this many visits of parts to blocks.
AFFORDABLE_VISITS = 4e6
# Failures make most of the noise, so it measures over more of them while that stays quick.
MORE_FAILURES, QUICK_VISITS = 200, 1e6


@dataclass(frozen=True)
class Window:
    run_length: float | None  # includes the warm-up; None: until the model empties
    warmup: float
    terminating: bool = False  # a run with an end of its own, of which no steady state is expected
    notes: tuple[str, ...] = ()  # what was chosen automatically, and why
    problems: tuple[Problem, ...] = ()


def choose(
    model: Model,
    run_length: float | str | None = None,
    warmup: float | str | None = None,
    seed: int = 0,
    variants: Iterable[Model] = (),
) -> Window:
    """One window for a model and its variants. A setting that is None is the model's."""
    run_length = model.simulation.run_length if run_length is None else run_length
    warmup = model.simulation.warmup if warmup is None else warmup
    scales = Timescales(model)
    if run_length == "auto" and scales.last_arrival < math.inf:
        run_length = "until_empty"
    if problems := check_window(model, run_length, warmup):
        raise InputError(*problems)
    length = None if isinstance(run_length, str) else float(run_length)
    start = None if isinstance(warmup, str) else float(warmup)
    if run_length == "until_empty" or (length is not None and _terminates(scales, length)):
        note = "No warm-up: the run has an end of its own, so its start is part of the result."
        return Window(length, start or 0.0, True, (note,) if start is None else ())
    if length is not None and start is not None:
        return Window(length, start)

    all_scales, notes = [scales, *map(Timescales, variants)], []
    if start is None:
        start = _whole(max(_warmup(each, length, seed) for each in all_scales), scales.period)
        if length is not None and start > length / 2:
            start = length / 2 - (length / 2 % scales.period if scales.period else 0)
        notes.append(f"Warm-up {number(start)} {model.time_unit}, chosen by MSER-5 on pilot runs.")
    if length is not None:
        return Window(length, start, notes=tuple(notes))
    settling = start if warmup == "auto" else 0.0
    measured = _whole(max(_measured(each, settling) for each in all_scales), scales.period)
    notes.insert(0, _length_note(start + measured, scales, model.time_unit))
    return Window(start + measured, start, False, tuple(notes), _rare_failures(scales, measured))


def _terminates(scales: Timescales, length: float) -> bool:
    """Whether the run outlasts its arrivals, or is too short for its schedules to even out."""
    return length >= scales.last_arrival or length < 2 * max(scales.period, scales.last_change)


def _time_for(visits: float, scales: Timescales) -> float:
    return scales.cycle * max(CYCLES, visits / len(scales.model.blocks))


def _measured(scales: Timescales, warmup: float = 0.0) -> float:
    wanted = max(
        CYCLES * scales.cycle,
        FAILURES * scales.failure_cycle,
        min(MORE_FAILURES * scales.failure_cycle, _time_for(QUICK_VISITS, scales)),
        STEPS * scales.longest_step,
        PERIODS * scales.period,
        WARMUPS * warmup,
    )
    return min(wanted, _time_for(AFFORDABLE_VISITS, scales))


def _warmup(scales: Timescales, length: float | None, seed: int) -> float:
    limit = min(length or math.inf, _time_for(AFFORDABLE_VISITS, scales))
    horizon = min(_measured(scales) / 2, limit)
    return max(settling_time(scales.model, seed, horizon, limit), scales.last_change)


def _whole(time: float, period: float) -> float:
    """Rounded up to whole periods, so that no shift is over-represented, or to two digits."""
    if not time:
        return 0.0
    step = period or 10.0 ** (math.floor(math.log10(time)) - 1)
    return float(f"{math.ceil(time / step - 1e-9) * step:.12g}")


def _length_note(length: float, scales: Timescales, unit: str) -> str:
    reasons = f"a cycle of {number(scales.cycle, 3)}"
    if scales.failure_cycle:
        reasons += f" and failures up to {number(scales.failure_cycle, 3)} apart"
    return f"Run length {number(length)} {unit}, chosen to suit {reasons}."


def _rare_failures(scales: Timescales, measured: float) -> tuple[Problem, ...]:
    if measured >= 5 * scales.failure_cycle:
        return ()
    message = "A replication sees fewer than five of the rarest failures, so intervals may mislead."
    hint = f"Give --run-length {FAILURES * scales.failure_cycle:.0f} or more."
    return (Problem("W_RARE_FAILURES", "run_length", message, hint),)
