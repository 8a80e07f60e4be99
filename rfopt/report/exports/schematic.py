"""Lays a ladder out as wires, symbols and labels, for SVG. A point is x + jy, with y downward."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rfopt.circuit.component import Component
from rfopt.circuit.elements import Network, Series, Shunt
from rfopt.circuit.lines import Stub
from rfopt.circuit.parts import InParallel, InSeries
from rfopt.circuit.unfitted import Unfitted
from rfopt.grammar import Node
from rfopt.report.summary.labels import value_text

RIGHT, DOWN = 1 + 0j, 1j
LEAD, HALF_SYMBOL, CHARACTER = 16, 20, 7.4  # lengths in pixels
ORIGIN = 34 + 62j

GROUND_SYMBOL = "M0-11v22m4-18v14m4-10v6"
TERMINAL = "M0 0a3 3 0 0 0 6 0a3 3 0 0 0-6 0"


class Label(NamedTuple):
    at: complex
    text: str
    anchor: str
    is_name: bool = False


@dataclass
class Sheet:
    """A symbol is its path, its position and its rotation in degrees."""

    wires: list[tuple[complex, complex]] = field(default_factory=list)
    symbols: list[tuple[str, complex, int]] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    joints: list[complex] = field(default_factory=list)
    width: float = 0
    height: float = 0

    def place(self, symbol: str, at: complex, direction: complex) -> None:
        self.symbols.append((symbol, at, 0 if direction == RIGHT else 90))


def _lines(part: Component | Unfitted) -> list[str]:
    return ["", part.word] if isinstance(part, Unfitted) else [str(part.name), value_text(part)]


def part_size(part: Node, direction: complex) -> tuple[float, float]:
    """Its length along `direction`, and its breadth."""
    if isinstance(part, InSeries):
        lengths, breadths = zip(*(part_size(member, direction) for member in part.series), strict=True)
        return sum(lengths), max(breadths)
    if isinstance(part, InParallel):
        lengths, breadths = zip(*(part_size(member, direction) for member in part.parallel), strict=True)
        return max(lengths) + LEAD, sum(breadths)
    assert isinstance(part, Component | Unfitted)
    text, least = CHARACTER * max(map(len, _lines(part))), 2 * (HALF_SYMBOL + LEAD)
    return (max(text + LEAD, least), 64) if direction == RIGHT else (least, text + 2 * LEAD + 4)


def draw_part(sheet: Sheet, part: Node, start: complex, direction: complex) -> complex:
    """Returns the point where it ends."""
    end = start + direction * part_size(part, direction)[0]
    if isinstance(part, InSeries):
        for member in part.series:
            start = draw_part(sheet, member, start, direction)
    elif isinstance(part, InParallel):
        near, far, across = start + direction * LEAD / 2, end - direction * LEAD / 2, RIGHT + DOWN - direction
        sheet.wires += [(start, near), (far, end)]
        sheet.joints += [near, far]
        offset = 0j
        for member in part.parallel:
            reached = draw_part(sheet, member, near + offset, direction)
            sheet.wires += [(near, near + offset), (reached, far + offset), (far, far + offset)]
            offset += across * part_size(member, direction)[1]
    else:
        assert isinstance(part, Component | Unfitted)
        _draw_component(sheet, part, start, end, direction)
    return end


def _draw_component(
    sheet: Sheet, part: Component | Unfitted, start: complex, end: complex, direction: complex
) -> None:
    middle = (start + end) / 2
    sheet.wires += [(start, middle - direction * HALF_SYMBOL), (middle + direction * HALF_SYMBOL, end)]
    sheet.place(part.symbol, middle, direction)
    first, anchor = (middle - 33j, "middle") if direction == RIGHT else (middle + LEAD - 3j, "start")
    sheet.labels += [Label(first + 15j * k, line, anchor, not k) for k, line in enumerate(_lines(part))]


def draw_shunt(sheet: Sheet, part: Node, top: complex) -> None:
    is_open = isinstance(part, Stub) and part.stub != "short"
    sheet.place(TERMINAL if is_open else GROUND_SYMBOL, draw_part(sheet, part, top, DOWN), DOWN)


def lay_out(network: Network) -> Sheet:
    sheet, here, depth = Sheet(), ORIGIN + LEAD * 2, 30.0
    sheet.wires.append((ORIGIN, here))
    for element in network:
        if isinstance(element, Shunt):
            length, breadth = part_size(element.part, DOWN)
            draw_shunt(sheet, element.part, here + LEAD)
            sheet.joints.append(here + LEAD)
            sheet.wires.append((here, here + breadth))
            here, depth = here + breadth, max(depth, length + 20)
        else:
            part = element.part if isinstance(element, Series) else element
            here, depth = draw_part(sheet, part, here, RIGHT), max(depth, part_size(part, RIGHT)[1] - 14)
    end = here + LEAD * 2
    sheet.wires.append((here, end))
    for name, at, ring in (("source", ORIGIN, ORIGIN - 6), ("load", end, end)):
        sheet.place(TERMINAL, ring, RIGHT)
        sheet.labels.append(Label(at + 22j, name, "middle"))
    sheet.width, sheet.height = end.real + ORIGIN.real, ORIGIN.imag + depth
    return sheet
