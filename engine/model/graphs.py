"""Searches of directed graphs, in linear time and without recursion."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping

type Graph[T] = Mapping[T, list[T]]


def search[T: Hashable](starts: Iterable[T], onward: Callable[[T], Iterable[T]]) -> dict[T, T]:
    """All that can be reached, nearest first, each with the vertex that led to it."""
    came_from = {start: start for start in starts}
    pending = deque(came_from)
    while pending:
        vertex = pending.popleft()
        for following in onward(vertex):
            if following not in came_from:
                came_from[following] = vertex
                pending.append(following)
    return came_from


def reverse[T: Hashable](graph: Graph[T]) -> dict[T, list[T]]:
    reversed_graph: dict[T, list[T]] = defaultdict(list)
    for vertex, followers in graph.items():
        for following in followers:
            reversed_graph[following].append(vertex)
    return reversed_graph


def components[T: Hashable](graph: Graph[T]) -> list[list[T]]:
    """The groups of vertices that can all reach each other (Kosaraju's algorithm)."""
    backwards = reverse(graph)
    grouped: set[T] = set()
    groups = []
    for root in reversed(finishing_order(graph)):
        if root not in grouped:
            group = list(search([root], lambda v: [u for u in backwards[v] if u not in grouped]))
            grouped.update(group)
            groups.append(group)
    return groups


def cycle_through[T: Hashable](start: T, graph: Graph[T], within: set[T]) -> list[T]:
    """A shortest cycle from `start`, inside a component of several vertices."""
    came_from = search([start], lambda vertex: [v for v in graph[vertex] if v in within])
    cycle = [next(vertex for vertex in came_from if start in graph[vertex])]
    while cycle[-1] != start:
        cycle.append(came_from[cycle[-1]])
    return cycle[::-1]


def finishing_order[T: Hashable](graph: Graph[T]) -> list[T]:
    """The vertices in the order in which a depth-first search is done with them."""
    seen: set[T] = set()
    order = []
    pending = [(vertex, False) for vertex in graph]
    while pending:
        vertex, finished = pending.pop()
        if finished:
            order.append(vertex)
        elif vertex not in seen:
            seen.add(vertex)
            pending.append((vertex, True))
            pending += [(following, False) for following in graph.get(vertex, ())]
    return order
