"""A network in a few lines of text, or in one."""

from collections.abc import Sequence

from rfopt.circuit.component import Component
from rfopt.circuit.elements import Series, Shunt, parts_alone
from rfopt.circuit.ladder import Ladder
from rfopt.circuit.netlist import Branch, Coupling, is_circuit
from rfopt.circuit.parts import InParallel, InSeries, Throws
from rfopt.circuit.stages import Element
from rfopt.circuit.unfitted import Unfitted
from rfopt.grammar import Node
from rfopt.report.summary.labels import value_text

WIDTH = 100


def _part_text(part: Node, named: bool, nested: bool = False) -> str:
    if isinstance(part, Throws):
        throws = "; ".join(f"{own.throw}: {_part_text(member, named, True)}" for own, member in part.pairs)
        return f"{part.first.switch_name if named else 'switch'} ({throws})"
    if isinstance(part, InSeries | InParallel):
        mark, members = (" + ", part.series) if isinstance(part, InSeries) else (" || ", part.parallel)
        text = mark.join(_part_text(member, named, True) for member in members)
        return f"({text})" if nested else text
    if isinstance(part, Unfitted):
        return part.word
    assert isinstance(part, Component)
    return f"{part.name} {value_text(part)}" if named else value_text(part)


def element_text(element: Node, named: bool) -> str:
    if isinstance(element, Series | Shunt):
        return f"{type(element).__name__.lower()} {_part_text(element.part, named, True)}"
    return _part_text(element, named)


def nodes_text(branch: Branch) -> str:
    return " - ".join(item if isinstance(item, str) else f"({', '.join(item)})" for item in branch.nodes)


def _entry_texts(entry: Element, named: bool) -> tuple[str, str]:
    """Where an entry of a circuit lies, and what it is."""
    if isinstance(entry, Coupling):
        return " and ".join(entry.couple), _part_text(entry, named)
    assert isinstance(entry, Branch)
    if isinstance(entry.part, Ladder):
        elements = parts_alone(entry.part.network)
        return nodes_text(entry), ", ".join(element_text(e, named) for e in elements) or "link"
    return nodes_text(entry), _part_text(entry.part, named)


def _circuit_text(circuit: Sequence[Element]) -> str:
    rows = [_entry_texts(entry, True) for entry in circuit]
    width = max(len(nodes) for nodes, _ in rows)
    return "\n".join(f"{nodes:<{width}}  {parts}" for nodes, parts in rows)


def one_line(network: Sequence[Element]) -> str:
    if is_circuit(network):
        return "; ".join(": ".join(_entry_texts(entry, False)) for entry in network)
    return ", ".join(element_text(element, False) for element in parts_alone(network)) or "none"


def text_schematic(network: Sequence[Element]) -> str:
    """Series parts sit in the line, and shunt parts hang from it. A long ladder continues below.

    A circuit is a list of nodes and parts.
    """
    if is_circuit(network):
        return _circuit_text(network)
    blocks, rows = [], ["source --", "", "", ""]
    for element in network:
        label = _part_text(element.part if isinstance(element, Series | Shunt) else element, True)
        if len(rows[0]) + len(label) > WIDTH and len(rows[0]) > 12:
            blocks.append([f"{rows[0]}...", *rows[1:]])
            rows = ["...--", "", "", ""]
        if isinstance(element, Shunt):
            place = max(len(rows[0]), len(rows[2]) + 2)
            below = [row.ljust(place) + text for row, text in zip(rows[1:], ("|", label, "gnd"), strict=True)]
            rows = [rows[0].ljust(place, "-") + "+--", *below]
        else:
            rows[0] += f"[{label}]--"
    blocks.append([f"{rows[0]} load", *rows[1:]])
    return "\n".join(row for block in blocks for row in block if row)
