from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studies.report.layers import Cell, arrange
from studies.report.ribbon import NODE_LANE, Ribbon


def chain(names):
    return {name: [after] for name, after in pairwise(names)} | {names[-1]: []}


@st.composite
def graphs(draw):
    names = [f"n{i}" for i in range(draw(st.integers(1, 30)))]
    return {name: draw(st.lists(st.sampled_from(names), max_size=3)) for name in names}


def test_a_line_keeps_one_lane_in_its_order():
    assert list(arrange(chain("abcd")).nodes.values()) == [Cell(i, 0) for i in range(4)]


def test_the_order_in_the_file_does_not_turn_the_flow_round():
    grid = arrange({"c": [], "b": ["c"], "a": ["b"]})
    assert [grid.nodes[name].column for name in "abc"] == [0, 1, 2]


def test_parallel_branches_stand_side_by_side():
    nodes = arrange({"a": ["b", "c"], "b": ["d"], "c": ["d"], "d": []}).nodes
    assert nodes == {"a": Cell(0, 0), "b": Cell(1, 0), "c": Cell(1, 1), "d": Cell(2, 0)}


def test_a_feeder_starts_near_the_place_where_it_joins():
    nodes = arrange(chain("abcdef") | {"x": ["y"], "y": ["e"]}).nodes
    assert (nodes["x"], nodes["y"]) == (Cell(2, 1), Cell(3, 1))


def test_loops_run_back_above_the_line_with_the_inner_one_nearer():
    wires = arrange(chain("abcde") | {"c": ["d", "b"], "d": ["e", "a"]}).wires
    lanes = {(wire.source, wire.target): wire.cells[0].lane for wire in wires if wire.back}
    assert lanes == {("c", "b"): -1, ("d", "a"): -2}


@settings(max_examples=30, deadline=None, derandomize=True)
@given(graphs())
def test_nothing_overlaps_or_leaves_the_page(graph):
    grid = arrange(graph)
    cells = [*grid.nodes.values(), *(cell for wire in grid.wires for cell in wire.cells)]
    assert len(cells) == len(set(cells))
    assert {(w.source, w.target) for w in grid.wires} == {(a, b) for a in graph for b in graph[a]}

    ribbon = Ribbon(grid, dict.fromkeys(graph, 90))
    spots = [ribbon.spot(name) for name in graph]
    assert all(45 <= x <= ribbon.width - 45 and 0 < y < ribbon.height for x, y, _ in spots)
    assert all(
        abs(a.x - b.x) > 90 or abs(a.y - b.y) >= NODE_LANE for a, b in combinations(spots, 2)
    )


@pytest.mark.parametrize("length", [100, 1500])
def test_a_long_line_is_folded_so_that_neighbours_stay_close(length):
    names = [str(i) for i in range(length)]
    ribbon = Ribbon(arrange(chain(names)), dict.fromkeys(names, 90))
    for a, b in pairwise(map(ribbon.spot, names)):
        assert (a.y == b.y and 90 < (b.x - a.x) * a.heading < 130) or (a.x, a.y + NODE_LANE) == b[
            :2
        ]
