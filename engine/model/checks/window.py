"""The run length and the warm-up. A study may replace the model's, so they are checked apart."""

from engine.model.blocks import Create
from engine.model.resources import Schedule
from engine.model.schema import Model
from engine.problems import Problem


def check_window(model: Model, run_length: float | str, warmup: float | str) -> list[Problem]:
    """The errors in running the model for so long."""
    if run_length == "until_empty":
        return _endless(model)
    if isinstance(run_length, str) or isinstance(warmup, str) or warmup < run_length:
        return []
    message = f"The warm-up ({warmup:g}) must be shorter than the run length ({run_length:g})."
    return [
        Problem("E_WARMUP", "simulation.warmup", message, "The run length includes the warm-up.")
    ]


def _endless(model: Model) -> list[Problem]:
    """Why a run of the model until it empties would never end."""
    schedules = {schedule.name: schedule for schedule in model.schedules}
    causes = [
        f"the source '{block.name}' has no 'max_arrivals'"
        for block in model.blocks
        if isinstance(block, Create) and not block.is_limited
        if block.schedule not in schedules or not _dies_out(schedules[block.schedule])
    ]
    causes += [f"the failure '{f.name}' recurs" for f in model.failures if f.basis == "clock"]
    causes += [
        f"the schedule '{schedule.name}' repeats"
        for schedule in model.schedules
        if schedule.kind == "capacity" and (schedule.repeat or schedule.weekly is not None)
    ]
    if not causes:
        return []
    message = f"A run until the model empties would never end: {causes[0]}."
    return [Problem("E_ENDLESS", "simulation.run_length", message, "Give a run length.")]


def _dies_out(schedule: Schedule) -> bool:
    return bool(schedule.points) and not schedule.repeat and schedule.points[-1][1] == 0
