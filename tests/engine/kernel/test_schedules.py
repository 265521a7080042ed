"""Weekly schedules follow the local clock. Model time is in hours."""

from itertools import groupby, takewhile

import pytest

from engine.model.schedules import steps
from tests.engine.kernel.building import Timeline, document, done, machine, saturated

BLOCKS = [saturated(), machine("work", 1, resource="crew"), done()]
DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def sections(start, weekly, timezone="Europe/Berlin", **fields):
    return {
        "time_unit": "hours",
        "simulation": {"start": start, "timezone": timezone},
        "resources": [{"name": "crew", "schedule": "week"}],
        "schedules": [{"name": "week", "weekly": weekly, **fields}],
    }


def changes(until, *args, **fields):
    model = document(*BLOCKS, **sections(*args, **fields)).model()
    found = takewhile(lambda step: step[0] < until, steps(model, "week"))
    return [next(same) for _, same in groupby(found, lambda step: step[1])]


def test_a_week_repeats_and_a_run_may_start_within_a_shift():
    monday = {"mon": [["06:00", "14:00", 2]]}
    assert changes(200, "2026-01-05T08:00", monday) == [(0, 2), (6, 0), (166, 2), (174, 0)]


def test_a_night_shift_runs_into_the_next_day_also_before_time_0():
    sunday = {"sun": [["22:00", "06:00", 1]]}
    assert changes(180, "2026-01-05T00:00", sunday) == [(0, 1), (6, 0), (166, 1), (174, 0)]


def test_a_start_with_an_offset_is_moved_to_local_time():
    assert changes(24, "2026-01-05T00:00Z", {"mon": [["06:00", "14:00", 1]]})[1] == (5, 1)


def test_exceptions_cover_whole_days_and_the_last_wins():
    always = {day: [["00:00", "24:00", 2]] for day in DAYS}
    closed = [{"start": "2026-01-06", "end": "2026-01-08"}, {"start": "2026-01-07", "value": 1}]
    found = changes(168, "2026-01-05T00:00", always, exceptions=closed)
    assert found == [(0, 2), (24, 0), (48, 1), (72, 0), (96, 2)]


@pytest.mark.parametrize(("saturday", "hours"), [("2026-03-28", 7), ("2026-10-24", 9)])
def test_the_night_in_which_the_clocks_change_is_shorter_or_longer(saturday, hours):
    nights = {day: [["22:00", "06:00", 1]] for day in DAYS}
    line = Timeline(*BLOCKS, **sections(f"{saturday}T12:00", nights), until=48)
    morning = 10 + hours
    assert line.spells("work", "working") == [(10, morning), (morning + 16, morning + 24)]


def test_a_change_in_the_hour_that_is_skipped_does_not_delay_the_next():
    sunday = {"sun": [["02:30", "03:15", 1], ["03:15", "06:00", 2]]}
    line = Timeline(*BLOCKS, **sections("2026-03-29T00:00", sunday), until=8)
    assert (2.25, 2) in line.steps("work", "working")
