"""A network in a few lines of text, or in one."""

from collections.abc import Sequence

from rfopt.circuit.component import Component
from rfopt.circuit.elements import Series, Shunt, parts_alone
from rfopt.circuit.parts import InParallel, InSeries
from rfopt.circuit.stages import Element
from rfopt.circuit.unfitted import Unfitted
from rfopt.grammar import Node
from rfopt.report.summary.labels import value_text

WIDTH = 100


def _part_text(part: Node, named: bool, nested: bool = False) -> str:
    if isinstance(part, InSeries | InParallel):
        mark, members = (" + ", part.series) if isinstance(part, InSeries) else (" || ", part.parallel)
        text = mark.join(_part_text(member, named, True) for member in members)
        return f"({text})" if nested else text
    if isinstance(part, Unfitted):
        return part.word
    assert isinstance(part, Component)
    return f"{part.name} {value_text(part)}" if named else value_text(part)


def one_line(network: Sequence[Element]) -> str:
    def text(element: Element) -> str:
        if isinstance(element, Series | Shunt):
            return f"{type(element).__name__.lower()} {_part_text(element.part, False, True)}"
        return _part_text(element, False)

    return ", ".join(map(text, parts_alone(network))) or "none"


def text_schematic(network: Sequence[Element]) -> str:
    """Series parts sit in the line, and shunt parts hang from it. A long ladder goes on below."""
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
