"""Shifts and arrival schedules."""

from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from engine.limits import MAX_UNITS
from engine.model.blocks import Create
from engine.model.checks.review import Review
from engine.model.handling import Fleet
from engine.model.resources import Rostered, Schedule


def check_schedules(review: Review) -> None:
    model = review.model
    _check_timezone(review)
    for schedule in model.schedules:
        _check_schedule(review, schedule, f"schedules.{schedule.name}")
    for source in review.flow.blocks(Create):
        _refer_to_schedule(review, f"blocks.{source.name}", source.schedule, "arrival")
    for fleet in model.fleets:
        _check_roster(review, f"fleets.{fleet.name}", fleet, model.units(fleet))
    for resource in model.resources:
        _check_roster(review, f"resources.{resource.name}", resource, resource.capacity)


def _check_timezone(review: Review) -> None:
    settings = review.model.simulation
    if settings.timezone != "UTC":
        try:
            ZoneInfo(settings.timezone)
        except ZoneInfoNotFoundError, ValueError, OSError:
            message = f"There is no time zone '{settings.timezone}'."
            hint = "Use a name such as Europe/Berlin."
            review.report("E_UNKNOWN_NAME", "simulation.timezone", message, hint)


def _check_schedule(review: Review, schedule: Schedule, where: str) -> None:
    if schedule.weekly is None:
        review.forbid(where, schedule, "off_value exceptions", "without 'weekly'", "Remove it.")
        if not schedule.points:
            review.missing(where, "The schedule is empty.", "Give 'points' or 'weekly'.")
        elif schedule.repeat and not any(duration for duration, _ in schedule.points):
            message = "The schedule repeats, but takes no time."
            review.report("E_SCHEDULE", f"{where}.points", message, "A point is [duration, value].")
    else:
        _check_weekly(review, schedule, where)
    if schedule.kind == "capacity" and any(v % 1 or v > MAX_UNITS for v in schedule.levels):
        message = f"A capacity must be a whole number of units, at most {MAX_UNITS:,}."
        review.report("E_SCHEDULE", where, message, "For arrival rates, write 'kind: arrival'.")


def _check_weekly(review: Review, schedule: Schedule, where: str) -> None:
    review.forbid(where, schedule, "points", "together with 'weekly'")
    if review.model.simulation.start is None:
        message = "A weekly schedule needs the date and time at which the run starts."
        review.missing(f"{where}.weekly", message, "Give 'simulation.start'.")
    for index, holiday in enumerate(schedule.exceptions):
        if holiday.end is not None and holiday.end < holiday.start:
            message = f"The exception ends on {holiday.end}, before it starts."
            review.report("E_SCHEDULE", f"{where}.exceptions.{index}", message, "Swap the dates.")


def _refer_to_schedule(review: Review, where: str, name: str | None, kind: str) -> None:
    review.refer(f"{where}.schedule", name, review.schedules, "schedule")
    if name in review.schedules and review.schedules[name].kind != kind:
        message = f"'{name}' is not a schedule of kind '{kind}'."
        review.report("E_SCHEDULE", f"{where}.schedule", message, f"Give it 'kind: {kind}'.")


def _check_roster(review: Review, where: str, owner: Rostered, units: int | None) -> None:
    _refer_to_schedule(review, where, owner.schedule, "capacity")
    schedule = review.schedules.get(owner.schedule or "")
    if schedule and schedule.kind == "capacity" and units is not None and units < schedule.peak:
        message = f"'{schedule.name}' puts {schedule.peak:g} units on shift, but there are {units}."
        code = "E_FLEET_TOO_SMALL" if isinstance(owner, Fleet) else "E_SCHEDULE"
        review.report(code, f"{where}.schedule", message, "Give it at least that many.")
