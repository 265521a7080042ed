"""Folds a grid to the width of the page, like a ribbon: every other band runs right to left."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from studies.report.layers import Cell, Grid, Wire

WIDTH = 960
WIDEST = 1200  # a drawing up to this wide is shrunk to the page, rather than folded
MARGIN = 34  # room for the turns
GAP, WIDEST_GAP = 22, 56
NODE_LANE, WIRE_LANE = 84, 12
TIP = 5  # a link stops short by the length of its arrowhead


class Spot(NamedTuple):
    x: float
    y: float
    heading: int  # 1 to the right, -1 to the left


class Ribbon:
    """The coordinates of a grid's cells and wires, for nodes of the given widths."""

    def __init__(self, grid: Grid, widths: Mapping[str, int]) -> None:
        self._grid = grid
        self._node_widths = widths
        self._widths: dict[int, int] = defaultdict(int)
        self._lanes: dict[int, dict[int, int]] = defaultdict(dict)  # column: {lane: height}
        for wire in grid.wires:
            for cell in wire.cells:
                self._lanes[cell.column][cell.lane] = WIRE_LANE
        for name, cell in grid.nodes.items():
            self._widths[cell.column] = max(self._widths[cell.column], widths[name])
            self._lanes[cell.column][cell.lane] = NODE_LANE
        self._spots: dict[Cell, Spot] = {}
        unfolded = sum(self._widths.values()) + GAP * len(self._widths) + 2 * MARGIN
        self.width = max(unfolded, WIDTH) if unfolded <= WIDEST else WIDTH
        self.height = 0
        bands = self._bands()
        for index, band in enumerate(bands):
            self._lay(band, -1 if index % 2 else 1, alone=len(bands) == 1, last=band is bands[-1])

    def spot(self, name: str) -> Spot:
        return self._spots[self._grid.nodes[name]]

    def tip(self, name: str) -> Spot:
        """Where the arrowhead into a node starts."""
        return _shift(self.spot(name), -self._node_widths[name] / 2 - TIP)

    def path(self, wire: Wire) -> str:
        """The wire as SVG path data."""
        ports = [_shift(self.spot(wire.source), self._node_widths[wire.source] / 2)]
        for cell in wire.cells:
            spot, half = self._spots[cell], self._widths[cell.column] / 2
            spot = spot._replace(heading=-spot.heading) if wire.back else spot
            ports += [_shift(spot, -half), _shift(spot, half)]
        ports.append(self.tip(wire.target))
        return f"M{ports[0].x:.0f} {ports[0].y:.0f}" + "".join(_join(*p) for p in pairwise(ports))

    def _bands(self) -> list[list[int]]:
        bands: list[list[int]] = [[]]
        room = self.width - 2 * MARGIN
        for column in sorted(self._widths):
            if self._widths[column] > room:
                bands.append([])
                room = self.width - 2 * MARGIN
            bands[-1].append(column)
            room -= self._widths[column] + GAP
        return bands

    def _lay(self, band: list[int], heading: int, alone: bool, last: bool) -> None:
        spare = self.width - 2 * MARGIN - sum(self._widths[column] for column in band)
        gaps = max(len(band) - 1, 1)
        gap = min(spare / gaps, WIDEST_GAP if alone else 1.4 * GAP) if last else spare / gaps
        along = MARGIN + ((spare - gap * gaps) / 2 if alone else 0)
        middles = self._stack(band, heading)
        for column in band:
            centre = along + self._widths[column] / 2
            x = centre if heading > 0 else self.width - centre
            for lane in self._lanes[column]:
                self._spots[Cell(column, lane)] = Spot(round(x), middles[lane], heading)
            along += self._widths[column] + gap

    def _stack(self, band: list[int], heading: int) -> dict[int, float]:
        """The middle of each lane. They are mirrored on the way back, so that turns nest."""
        heights: dict[int, int] = defaultdict(int)
        for column in band:
            for lane, height in self._lanes[column].items():
                heights[lane] = max(heights[lane], height)
        middles = {}
        for lane in sorted(heights, reverse=heading < 0):
            middles[lane] = self.height + heights[lane] / 2
            self.height += heights[lane]
        return middles


def _shift(spot: Spot, distance: float) -> Spot:
    return spot._replace(x=spot.x + spot.heading * distance)


def _join(start: Spot, end: Spot) -> str:
    """A curve that leaves `start` and reaches `end` along their headings."""
    if start.heading == end.heading:
        if start.y == end.y:
            return f"H{end.x:.0f}"
        bend = (start.x + end.x) / 2
    else:
        outermost = max(start.x, end.x) if start.heading > 0 else min(start.x, end.x)
        reach = min(14 + abs(end.y - start.y) / 7, MARGIN + 6)
        bend = outermost + start.heading * reach
    return f"C{bend:.0f} {start.y:.0f} {bend:.0f} {end.y:.0f} {end.x:.0f} {end.y:.0f}"
