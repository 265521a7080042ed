"""Places the nodes of a directed graph on a grid of columns and lanes.

Parts flow towards higher columns. A link that skips columns, or loops back, runs along a lane in
which it meets no node: below the main line if it goes forward, above it if it goes back.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple

from engine.model.graphs import finishing_order

Graph = Mapping[str, Sequence[str]]


class Cell(NamedTuple):
    column: int
    lane: int


class Wire(NamedTuple):
    source: str
    target: str
    cells: list[Cell]  # those that it crosses on its way, in order
    back: bool


@dataclass(frozen=True)
class Grid:
    nodes: dict[str, Cell]
    wires: list[Wire]


def arrange(graph: Graph) -> Grid:
    """The grid for `graph`, which maps every node to its targets."""
    order = _flow_order(graph)
    position = {name: index for index, name in enumerate(order)}
    forward = {name: [t for t in graph[name] if position[t] > position[name]] for name in order}
    nodes = _cells(forward, _columns(forward), list(graph))
    return Grid(nodes, _wires(graph, nodes))


def _flow_order(graph: Graph) -> list[str]:
    """Reverse depth-first order from the sources: only links that close a loop lead backwards."""
    reached = {*targets for targets in graph.values()}
    # The search takes the last of each list first.
    roots = sorted(graph, key=reached.__contains__)[::-1]
    return finishing_order({name: list(reversed(graph[name])) for name in roots})[::-1]


def _columns(forward: Graph) -> dict[str, int]:
    """The longest way to each node; a feeder line then moves up to the place where it joins."""
    columns = dict.fromkeys(forward, 0)
    inputs: dict[str, int] = defaultdict(int)
    for name, targets in forward.items():
        for target in targets:
            columns[target] = max(columns[target], columns[name] + 1)
            inputs[target] += 1
    feeders = {name for name in forward if not inputs[name]}
    for name, targets in forward.items():
        if name in feeders and len(targets) == 1 and inputs[targets[0]] == 1:
            feeders.add(targets[0])
    for name in reversed(list(forward)):
        if name in feeders and forward[name]:
            columns[name] = min(columns[target] for target in forward[name]) - 1
    return columns


def _cells(forward: Graph, columns: Mapping[str, int], listed: list[str]) -> dict[str, Cell]:
    """Lays the longest chain that is left along the first lane with room for it, and repeats."""
    length: dict[str, int] = {}
    for name in reversed(list(forward)):
        length[name] = 1 + max((length[target] for target in forward[name]), default=0)
    cells: dict[str, Cell] = {}
    taken: set[Cell] = set()
    for start in sorted(listed, key=lambda name: (-length[name], columns[name])):
        if start in cells:
            continue
        names = [start]
        while onward := [target for target in forward[names[-1]] if target not in cells]:
            names.append(max(onward, key=length.__getitem__))
        span = range(columns[start], columns[names[-1]] + 1)
        lane = _claim(span, count(), taken)
        cells.update((name, Cell(columns[name], lane)) for name in names)
    return cells


def _wires(graph: Graph, nodes: Mapping[str, Cell]) -> list[Wire]:
    """Short links choose first, so that nested loops do not cross."""
    links = [(source, target) for source in graph for target in dict.fromkeys(graph[source])]
    links.sort(key=lambda link: abs(nodes[link[0]].column - nodes[link[1]].column))
    taken = set(nodes.values())
    wires = []
    for source, target in links:
        start, end = nodes[source], nodes[target]
        back = end.column <= start.column
        lanes: Iterable[int]
        if back:
            span = range(start.column, end.column - 1, -1)
            lanes = count(start.lane + 1) if start.lane and end.lane else count(-1, -1)
        else:
            span = range(start.column + 1, end.column)
            lanes = chain([start.lane, end.lane], count(1))
        lane = _claim(span, lanes, taken)
        wires.append(Wire(source, target, [Cell(column, lane) for column in span], back))
    return wires


def _claim(columns: range, lanes: Iterable[int], taken: set[Cell]) -> int:
    """Takes the first of `lanes` that is free in all of `columns`."""
    lane = next(lane for lane in lanes if taken.isdisjoint((column, lane) for column in columns))
    taken.update(Cell(column, lane) for column in columns)
    return lane
