"""Draws a circuit from its grid. Each node is a horizontal rail, and wires join only where there is a dot.

Everything takes the next free width in all the rows that it spans, so nothing overlaps.
"""

from collections.abc import Mapping
from itertools import accumulate

from rfopt.circuit.block import Antenna
from rfopt.circuit.component import Component
from rfopt.circuit.elements import Network
from rfopt.circuit.ladder import Ladder
from rfopt.circuit.netlist import GROUND, Coupling, Port
from rfopt.circuit.tree import of_kind
from rfopt.report.exports.circuit_grid import UNNAMED, Column, Grid, Item, grid_of
from rfopt.report.exports.schematic import (
    CHARACTER,
    DOWN,
    GROUND_SYMBOL,
    HALF_SYMBOL,
    LEAD,
    RIGHT,
    TERMINAL,
    Label,
    Sheet,
    draw_part,
    draw_shunt,
    part_size,
)
from rfopt.report.summary.labels import value_text
from rfopt.report.summary.text_schematic import element_text

TEXT_LINE = 15
HEADROOM = 58  # above a row, for its parts' names and values
DOT = "M-2 0a2 2 0 0 0 4 0a2 2 0 0 0-4 0h4"


def _caption(box: Item) -> list[str]:
    if isinstance(box.part, Ladder):
        return ["ladder", *(element_text(element, True) for element in box.part.network)]
    return [str(box.part.name), value_text(box.part)]


def _text_width(*texts: str) -> float:
    return CHARACTER * max(map(len, texts), default=0)


def _depths(grid: Grid) -> dict[int, float]:
    """How far each row's parts reach below it."""
    found = [(row, 10.0) for row in grid.rows]
    for column in grid.columns:
        found += [(grid.row_of[i.left[0]], part_size(i.part, DOWN)[0] - 10) for i in column.vertical]
        found += [(grid.row_of[i.left[0]], part_size(i.part, DOWN)[0] + 8) for i in column.shunts]
        for item in column.horizontal:
            if item.is_box:
                found.append((item.rows[-1], TEXT_LINE * len(_caption(item)) + 20))
            elif item.right:
                found.append((item.rows[0], part_size(item.part, RIGHT)[1] - 44))
    return {row: max(depth for own, depth in found if own == row) for row in grid.rows}


class _Drawing:
    def __init__(self, grid: Grid, coupled: set[str]) -> None:
        self.grid, self.coupled, self.sheet = grid, coupled, Sheet()
        depths = _depths(grid)
        *tops, bottom = accumulate((depths[row] + HEADROOM for row in grid.rows), initial=float(HEADROOM))
        self.y, self.sheet.height = dict(zip(grid.rows, tops, strict=True)), bottom - HEADROOM + LEAD
        self.free_x = dict.fromkeys(grid.rows, _text_width(*grid.inputs.values()) + 1.5 * LEAD)
        self.taps: dict[tuple[str, int], list[float]] = {}  # where things join a node's rail in a row
        self.named: set[str] = set()

    def reserve(self, rows: list[int], width: float) -> float:
        """Returns the left edge of free space in these rows and all between."""
        heights = [self.y[row] for row in rows]
        spanned = [row for row, y in self.y.items() if min(heights) <= y <= max(heights)]
        x = max(self.free_x[row] for row in spanned)
        self.free_x |= dict.fromkeys(spanned, x + width)
        return x

    def tap(self, node: str, x: float, row: int | None = None) -> complex:
        row = self.grid.row_of[node] if row is None else row
        self.taps.setdefault((node, row), []).append(x)
        return complex(x, self.y[row])

    def column(self, column: Column) -> None:
        self._node_names(column.nodes)
        for item in column.shunts:
            self._shunt(item)
        for item in column.vertical:
            self._vertical(item)
        for item in column.horizontal:
            self._risers(item.left, item.rows)
        if rows := [row for item in column.horizontal for row in item.rows]:
            self.reserve(rows, 0)  # aligns the column's parts
        for item in column.horizontal:
            self._horizontal(item)
        self._node_names([node for item in column.horizontal for node in item.right])
        for item in column.horizontal:
            self._risers(item.right, item.rows)

    def _node_names(self, nodes: list[str]) -> None:
        for node in dict.fromkeys(nodes):
            if node not in self.named:
                self._node_name(node)
        self.named.update(nodes)

    def _node_name(self, node: str) -> None:
        """A terminal of the same name already names it."""
        row = self.grid.row_of[node]
        if node in self.grid.inputs:
            at = self.tap(node, self.reserve([row], LEAD / 2))
            self.sheet.place(TERMINAL, at - 6, RIGHT)
            self.sheet.labels.append(Label(at - 11 + 4j, self.grid.inputs[node], "end", True))
        if not (node in self.grid.port_named or node.startswith(UNNAMED)):
            x = self.reserve([row], _text_width(node))
            self.sheet.labels.append(Label(complex(x + 2, self.y[row] - 6), node, "start"))

    def _risers(self, nodes: list[str], rows: list[int]) -> None:
        """Joins each pin's row to its node's own."""
        for node, row in zip(nodes, rows, strict=False):
            if row != self.grid.row_of[node]:
                x = self.reserve([row, self.grid.row_of[node]], 1.5 * LEAD) + LEAD
                self.sheet.wires.append((self.tap(node, x), self.tap(node, x, row)))

    def _shunt(self, item: Item) -> None:
        node = item.left[0]
        top = self.tap(node, self.reserve([self.grid.row_of[node]], part_size(item.part, DOWN)[1]) + LEAD)
        draw_shunt(self.sheet, item.part, top)
        self._coupling_dot(item, top, DOWN)

    def _vertical(self, item: Item) -> None:
        """The symbol lies in the gap below the upper node's row."""
        length, breadth = part_size(item.part, DOWN)
        x = self.reserve([self.grid.row_of[node] for node in item.left], breadth) + LEAD
        top, bottom = (self.tap(node, x) for node in item.left)
        gap = min(y for y in self.y.values() if y > top.imag) - top.imag
        start = top + DOWN * (gap - length) / 2
        self.sheet.wires += [(top, start), (draw_part(self.sheet, item.part, start, DOWN), bottom)]
        self._coupling_dot(item, start, DOWN)

    def _horizontal(self, item: Item) -> None:
        if isinstance(item.part, str):
            at = self._left_pin(item, _text_width(item.part) + 2 * LEAD, LEAD)
            self.sheet.place(TERMINAL, at, RIGHT)
            self.sheet.labels.append(Label(at + 11 + 4j, item.part, "start", True))
        elif isinstance(item.part, Antenna) and item.part.ports == 1 and item.pins.get(GROUND) == "":
            at = self._left_pin(item, _text_width(*_caption(item)) + 5 * LEAD, LEAD) + HALF_SYMBOL
            self.sheet.place(item.part.symbol, at, RIGHT)
            self._write(_caption(item), at + LEAD - 20j, "start")
        elif item.is_box:
            self._box(item)
        else:
            start = self._left_pin(item, part_size(item.part, RIGHT)[0], 0)
            self.tap(item.right[0], draw_part(self.sheet, item.part, start, RIGHT).real, item.rows[0])
            self._coupling_dot(item, start, RIGHT)

    def _left_pin(self, item: Item, width: float, lead: float) -> complex:
        return self.tap(item.left[0], self.reserve(item.rows, width) + lead, item.rows[0])

    def _box(self, item: Item) -> None:
        caption = _caption(item)
        width = _text_width(*caption) + 2 * _text_width(*item.pins.values()) + 2 * LEAD
        left, top = self.reserve(item.rows, width + 2 * LEAD) + LEAD, self.y[item.rows[0]] - 20
        height = max(self.y[item.rows[-1]] - top + 20, TEXT_LINE * len(caption) + 10)
        middle = complex(left + width / 2, top)
        self.sheet.place(f"M0 0h{width:.1f}v{height:.1f}H0z", complex(left, top), RIGHT)
        self._write(caption, middle + DOWN * (height / 2 - TEXT_LINE * len(caption) / 2 + 12), "middle")
        for nodes, x, inset, anchor in ((item.left, left, 5, "start"), (item.right, left + width, -5, "end")):
            for node, row in zip(nodes, item.rows, strict=False):
                self.sheet.labels.append(Label(self.tap(node, x, row) + inset + 4j, item.pins[node], anchor))
        if isinstance(item.part, Antenna):
            self.sheet.place(item.part.symbol, middle, RIGHT)
        if GROUND in item.pins:
            foot = middle + DOWN * height
            self.sheet.wires.append((foot, foot + 12j))
            self.sheet.place(GROUND_SYMBOL, foot + 12j, DOWN)
            self.sheet.labels.append(Label(foot + LEAD + 14j, item.pins[GROUND], "start"))

    def _write(self, lines: list[str], at: complex, anchor: str) -> None:
        self.sheet.labels += [Label(at + DOWN * TEXT_LINE * k, s, anchor, not k) for k, s in enumerate(lines)]

    def _coupling_dot(self, item: Item, start: complex, direction: complex) -> None:
        """At the end of the inductor's first node."""
        if isinstance(item.part, Component) and str(item.part.name).lower() in self.coupled:
            middle = start + direction * part_size(item.part, direction)[0] / 2
            toward_first = -direction if next(iter(item.pins)) == item.left[0] else direction
            self.sheet.place(DOT, middle + toward_first * HALF_SYMBOL + direction * 9j, RIGHT)

    def rails(self) -> None:
        for (_, row), taps in self.taps.items():
            points = [complex(x, self.y[row]) for x in sorted(taps)]
            self.sheet.wires.append((points[0], points[-1]))
            self.sheet.joints += points[1:-1]


def lay_out_circuit(circuit: Network, ports: Mapping[str, Port]) -> Sheet:
    grid, couplings = grid_of(circuit, ports), of_kind(circuit, Coupling)
    drawing = _Drawing(grid, {name.lower() for coupling in couplings for name in coupling.couple})
    for column in grid.columns:
        drawing.column(column)
    drawing.rails()
    sheet = drawing.sheet
    notes = [f"{c.name} couples {' and '.join(c.couple)}: {value_text(c)}" for c in couplings]
    for note in notes:
        sheet.height += TEXT_LINE + 5
        sheet.labels.append(Label(complex(LEAD, sheet.height - 12), note, "start"))
    sheet.width = max(*drawing.free_x.values(), _text_width(*notes)) + LEAD
    return sheet
