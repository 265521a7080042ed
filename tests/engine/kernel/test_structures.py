"""The calendar and the queues, against plain lists."""

import math
import random

import pytest

from engine.kernel.agenda import SHORT
from engine.kernel.blocks.base import Forwarder
from engine.kernel.calendar import Calendar
from engine.kernel.part import Part
from engine.kernel.plan import Plan
from engine.kernel.queues import Queue, RankedQueue
from engine.kernel.world import World
from tests.engine.kernel.building import arrivals, document, done


def timers(count):
    """Events that do nothing: a compiled class cannot be subclassed here."""
    nowhere = Forwarder("", World(Plan(document(arrivals(0), done()).model())))
    parts = [Part() for _ in range(count)]
    for part in parts:
        part.block = nowhere
    return parts


def fire_one(calendar, events):
    pending = [event for event in events if event.is_set()]
    while all(event.is_set() for event in pending):
        assert not calendar.run(math.inf, 1)
    return next(event for event in pending if not event.is_set())


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("fires", "cancels"), [(4, 1), (1, 1), (1, 12)])
@pytest.mark.parametrize("count", [SHORT, 3 * SHORT])
def test_events_fire_by_time_then_deadlines_last_then_as_scheduled(count, seed, fires, cancels):
    chance, calendar, events, due = random.Random(seed), Calendar(), timers(count), {}
    for number in range(1500):
        action = chance.choices(["set", "fire", "cancel"], [fires + cancels + 1, fires, cancels])[0]
        if action == "set" and len(due) < len(events):
            event = chance.choice([each for each in events if each not in due])
            delay, is_deadline = chance.choice([0.0, 1.0, 2.0, 5.0, 500.0]), chance.random() < 0.2
            (calendar.last_after if is_deadline else calendar.after)(delay, event)
            due[event] = (calendar.now + delay, is_deadline, number)
        elif action == "fire" and due:
            expected = min(due, key=due.get)
            assert fire_one(calendar, events) is expected
            assert calendar.now == due.pop(expected)[0]
        elif action == "cancel":
            event = chance.choice(events)
            calendar.cancel(event)
            due.pop(event, None)
        assert calendar.is_empty() == (not due)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", [Queue, RankedQueue])
def test_a_queue_keeps_its_order_while_parts_join_and_leave_anywhere(kind, seed):
    chance, queue, expected = random.Random(seed), kind(), []
    for ticket in range(1200):
        joins = 0.65 if ticket // 200 % 2 == 0 else 0.35
        if chance.random() < joins or not expected:
            part = Part()
            part.ticket = ticket
            part.rank = float(chance.randrange(5) if kind is RankedQueue else 0)
            queue.push(part)
            expected = sorted([*expected, part], key=lambda each: each.rank)
        elif kind is Queue and chance.random() < 0.2:
            index = chance.randrange(len(expected))
            queue.put_first(expected[index])
            expected[0], expected[index] = expected[index], expected[0]
        elif chance.random() < 0.5:
            assert queue.first() is expected[0]
            assert queue.pop() is expected.pop(0)
        else:
            queue.remove(expected.pop(chance.randrange(len(expected))))
        assert queue.size == len(expected)
        assert set(queue.parts()) == set(expected)
