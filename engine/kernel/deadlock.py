"""Finds parts that wait only on each other.

A deadlock is a knot in the wait-for graph, not a cycle: with several machines a cycle can still
drain. It never dissolves, so it is enough to look now and then, and moving parts pay nothing.
"""

from typing import final

from mypy_extensions import i64

from engine.kernel.part import Part
from engine.problems import Problem, RunError

HINT = "Add places or machines on the loop, or limit how many parts may enter it."


@final
class Obstacle:
    """One way for a wait to end: `needed` of these parts move on."""

    def __init__(self, parts: list[Part], needed: i64) -> None:
        self.parts = parts
        self.needed = needed


@final
class Wait:
    """Parts that wait for the same thing, until any one of the obstacles clears."""

    def __init__(self, parts: list[Part], need: str, obstacles: list[Obstacle]) -> None:
        self.parts = parts
        self.need = need
        self.obstacles = obstacles
        self.stuck = len(obstacles) > 0
        self.followers: list[tuple[Wait, Obstacle]] = []  # who has one of its parts in the way


def check_for_knot(waits: list[Wait], holding: list[Part], seed: str) -> None:
    """Raise if some of the parts that hold a place or a unit can never move again."""
    in_the_way = {part for wait in waits for each in wait.obstacles for part in each.parts}
    wait_of: dict[Part, Wait] = {}
    for wait in waits:
        for part in wait.parts:
            if not part.is_set() and (part in in_the_way or part.members):  # a timer ends a wait
                wait_of[part] = wait
    for part in holding:
        if part in wait_of:
            for member in part.contents():
                wait_of[member] = wait_of[part]
    _free_those_that_can_move(waits, wait_of)
    stuck = [wait for wait in waits if wait.stuck]
    if stuck:
        raise _knot_error(_innermost(stuck), wait_of, seed)


def check_for_standstill(parts: list[Part], now: float, seed: str) -> None:
    """With no event left, a station that is blocked stays so."""
    links = {
        f"{part.blocked_at.name} is blocked by {part.block.name}": None
        for part in parts
        if part.blocked_at is not None
    }
    if links:
        hint = "Nothing is left to happen that would take the part."
        raise _error(now, seed, list(links), hint)


def _free_those_that_can_move(waits: list[Wait], wait_of: dict[Part, Wait]) -> None:
    freed: list[Wait] = []
    for wait in waits:
        for obstacle in wait.obstacles:
            for part in obstacle.parts:
                ahead = wait_of.get(part)
                if ahead is None:
                    obstacle.needed -= 1
                else:
                    ahead.followers.append((wait, obstacle))
            wait.stuck = wait.stuck and obstacle.needed > 0
        if not wait.stuck:
            freed.append(wait)
    while freed:
        for follower, obstacle in freed.pop().followers:
            obstacle.needed -= 1
            if follower.stuck and obstacle.needed <= 0:
                follower.stuck = False
                freed.append(follower)


def _innermost(stuck: list[Wait]) -> Wait:
    """A wait in the knot itself, as opposed to the jam behind it."""
    behind: set[Wait] = set()
    innermost = stuck[0]
    for wait in stuck:
        if wait not in behind:
            innermost = wait
            behind.add(wait)
            found = [wait]
            while found:
                for follower, _ in found.pop().followers:
                    if follower.stuck and follower not in behind:
                        behind.add(follower)
                        found.append(follower)
    return innermost


def _knot_error(start: Wait, wait_of: dict[Part, Wait], seed: str) -> RunError:
    closed_at = 0.0
    links: dict[str, None] = {}
    seen = {start}
    found = [start]
    while found:
        for obstacle in found.pop().obstacles:
            for part in obstacle.parts:
                wait = wait_of.get(part)
                if wait is not None and wait.stuck:
                    closed_at = max(closed_at, part.since)
                    place = (part.holder or part.block).name
                    links[f"a part in {place} waits for {wait.need}"] = None
                    if wait not in seen:
                        seen.add(wait)
                        found.append(wait)
    return _error(closed_at, seed, list(links), HINT)


def _error(time: float, seed: str, links: list[str], hint: str) -> RunError:
    message = f"Deadlock at time {time:.6g} ({seed}): {'; '.join(links)}."
    return RunError(Problem("E_DEADLOCK", "", message, hint))
