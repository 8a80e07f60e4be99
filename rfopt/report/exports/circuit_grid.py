"""Assigns a circuit's nodes and parts to the columns and rows of its schematic.

A node's column is its breadth-first depth from the first port. Its row is that of the first part to reach it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from rfopt.circuit.elements import Network, Series, Shunt
from rfopt.circuit.ladder import Ladder
from rfopt.circuit.lines import Line
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.netlist import GROUND, Branch, NodePair, Port
from rfopt.circuit.tree import of_kind
from rfopt.circuit.unfitted import Link

UNNAMED = "\n"  # starts the name of a node inside a ladder; no user's name has a line break


@dataclass(eq=False)
class Item:
    """A part, or the text of a port's terminal. `pins` maps each node to its label on a box.

    `left` and `right` are the nodes at its sides; the k-th of each lies in the k-th of its `rows`.
    """

    part: Any
    pins: dict[str, str]
    is_box: bool = False
    left: list[str] = field(default_factory=list)
    right: list[str] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)

    @property
    def nodes(self) -> list[str]:
        return [node for node in self.pins if node != GROUND]


@dataclass
class Column:
    nodes: list[str]
    shunts: list[Item] = field(default_factory=list)
    vertical: list[Item] = field(default_factory=list)
    horizontal: list[Item] = field(default_factory=list)


@dataclass
class Grid:
    """`rows` lists the rows' numbers from the top. `inputs` holds the first port's terminals by node."""

    inputs: dict[str, str]
    port_named: set[str]  # the nodes that have their port's name
    columns: list[Column] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    row_of: dict[str, int] = field(default_factory=dict)

    def new_row(self, below: int | None = None) -> int:
        row = len(self.rows)
        self.rows.insert(row if below is None else self.rows.index(below) + 1, row)
        return row


def _box(part: Any, pairs: list[NodePair]) -> Item:
    labels: dict[str, list[str]] = {}
    for number, (plus, minus) in enumerate(pairs, 1):
        labels.setdefault(plus, []).append(f"{number}" if minus == GROUND else f"{number}+")
        labels.setdefault(minus, []).extend([] if minus == GROUND else [f"{number}-"])
    return Item(part, {node: ", ".join(texts) for node, texts in labels.items()}, is_box=True)


def _two_ended(part: Any, near: str, far: str) -> Item:
    if isinstance(part, TwoTerminal | Line):
        return Item(part, {near: "", far: ""})
    return _box(part, [(near, GROUND), (far, GROUND)])


def _items(branch: Branch, unnamed: Iterator[str]) -> Iterator[Item]:
    """A ladder between two single-ended nodes is drawn part by part."""
    part, pairs = branch.part, branch.pairs
    ends = [plus for plus, minus in pairs if minus == GROUND != plus]
    if isinstance(part, TwoTerminal):
        yield _two_ended(part, *pairs[0])
    elif not len(set(ends)) == len(pairs) == 2:
        yield _box(part, pairs)
    else:
        elements = list(part.network) if isinstance(part, Ladder) else [part]
        if all(isinstance(element, Shunt) for element in elements):
            elements.append(Series(Link()))  # joins its two nodes
        last, node = max(k for k, e in enumerate(elements) if not isinstance(e, Shunt)), ends[0]
        for index, element in enumerate(elements):
            if isinstance(element, Shunt):
                yield _two_ended(element.part, node, GROUND)
            else:
                near, node = node, ends[1] if index == last else next(unnamed)
                yield _two_ended(element.part if isinstance(element, Series) else element, near, node)


def _terminals(name: str, port: Port) -> dict[str, str]:
    plus, minus = port.pair(name)
    texts = {plus: name} if minus == GROUND else {plus: f"{name} +", minus: f"{name} -"}
    return {node: text for node, text in texts.items() if node != GROUND}


def _fill_column(grid: Grid, nodes: list[str], items: list[Item]) -> Column:
    """`items` are those that touch its nodes and no earlier column."""
    column, lowest = Column(nodes), dict[str, int]()
    for item in items:
        item.left = sorted(set(item.nodes) & set(nodes), key=lambda node: grid.rows.index(grid.row_of[node]))
        item.right = [node for node in item.nodes if node not in nodes]
        if not (item.is_box or item.right or isinstance(item.part, str)):
            (column.shunts if GROUND in item.pins else column.vertical).append(item)
            continue
        owner = item.left[0]
        item.rows = [grid.new_row(lowest[owner]) if owner in lowest else grid.row_of[owner]]
        while len(item.rows) < max(len(item.left), len(item.right)):
            item.rows.append(grid.new_row(item.rows[-1]))
        lowest[owner] = item.rows[-1]
        for node, row in zip(item.right, item.rows, strict=False):
            grid.row_of.setdefault(node, row)
        column.horizontal.append(item)
    return column


def grid_of(circuit: Network, ports: Mapping[str, Port]) -> Grid:
    unnamed = (f"{UNNAMED}{number}" for number in count())
    items = [item for branch in of_kind(circuit, Branch) for item in _items(branch, unnamed)]
    first, *others = [_terminals(name, port) for name, port in ports.items()] or [{}]
    items += [Item(text, {node: ""}) for terminals in others for node, text in terminals.items()]
    port_named = {node for terminals in (first, *others) for node, text in terminals.items() if node == text}
    grid, nodes = Grid(first, port_named), list(first)
    while items:
        nodes = nodes or items[0].nodes[:1]  # a part of the circuit that only a coupling or a port reaches
        grid.row_of |= {node: grid.new_row() for node in nodes if node not in grid.row_of}
        own = [item for item in items if set(item.nodes) & set(nodes)]
        items = [item for item in items if item not in own]
        grid.columns.append(_fill_column(grid, nodes, own))
        nodes = list(dict.fromkeys(node for item in own for node in item.right))
    grid.columns.append(Column(nodes))
    return grid
