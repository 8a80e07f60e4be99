"""Lays a network out as wires, symbols and labels, for SVG. A point is x + jy, with y downward."""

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
LEAD, HALF_SYMBOL, CHARACTER = 16, 20, 7.4
ORIGIN = 34 + 62j

_BOX = "M-20-8h40v16h-40z"
_COIL = "a5 7 0 0 1 10 0"
# By a designator's letters: SVG paths from (-20, 0) to (20, 0). Any other component is a box.
_SYMBOLS = {
    "R": "M-20 0h2l3-7 6 14 6-14 6 14 6-14 6 14 3-7h2",
    "L": "M-20 0" + _COIL * 4,
    "C": "M-20 0h16m0-11v22m8-22v22m0-11h16",
    "T": "M-20 0h8" + "a6 4 0 0 1 0 8" * 3 + "v7h24v-7" + "a6 4 0 0 1 0-8" * 3 + "h8M0 31v5m-9 0h18m-14 4h10",
    "U": "M-20-12h40v24h-40zM-8-6 8 0-8 6z",
    "link": "M-20 0h40M-10-4v8M10-4v8",
    "empty": "M-20 0h10m0-4v8M10-4v8m0-4h10",
    "ground": "M0-11v22m4-18v14m4-10v6",
    "open": "M0 0a3 3 0 0 0 6 0a3 3 0 0 0-6 0",
}


class Label(NamedTuple):
    at: complex
    text: str
    anchor: str
    is_name: bool = False


@dataclass
class Sheet:
    """A symbol is its path, its place and its turn in degrees."""

    wires: list[tuple[complex, complex]] = field(default_factory=list)
    symbols: list[tuple[str, complex, int]] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    joints: list[complex] = field(default_factory=list)
    width: float = 0
    height: float = 0

    def place(self, symbol: str, at: complex, way: complex) -> None:
        self.symbols.append((_SYMBOLS.get(symbol, _BOX), at, 0 if way == RIGHT else 90))


def _lines(part: Component | Unfitted) -> list[str]:
    return ["", part.word] if isinstance(part, Unfitted) else [str(part.name), value_text(part)]


def _size(part: Node, way: complex) -> tuple[float, float]:
    """Along the way that it runs, and across it."""
    if isinstance(part, InSeries):
        lengths, breadths = zip(*(_size(member, way) for member in part.series), strict=True)
        return sum(lengths), max(breadths)
    if isinstance(part, InParallel):
        lengths, breadths = zip(*(_size(member, way) for member in part.parallel), strict=True)
        return max(lengths) + LEAD, sum(breadths)
    assert isinstance(part, Component | Unfitted)
    text, least = CHARACTER * max(map(len, _lines(part))), 2 * (HALF_SYMBOL + LEAD)
    return (max(text + LEAD, least), 64) if way == RIGHT else (least, text + 2 * LEAD + 4)


def _draw(sheet: Sheet, part: Node, start: complex, way: complex) -> complex:
    """Gives the point where it ends."""
    end = start + way * _size(part, way)[0]
    if isinstance(part, InSeries):
        for member in part.series:
            start = _draw(sheet, member, start, way)
    elif isinstance(part, InParallel):
        near, far, across = start + way * LEAD / 2, end - way * LEAD / 2, RIGHT + DOWN - way
        sheet.wires += [(start, near), (far, end)]
        sheet.joints += [near, far]
        offset = 0j
        for member in part.parallel:
            reached = _draw(sheet, member, near + offset, way)
            sheet.wires += [(near, near + offset), (reached, far + offset), (far, far + offset)]
            offset += across * _size(member, way)[1]
    else:
        assert isinstance(part, Component | Unfitted)
        _draw_component(sheet, part, start, end, way)
    return end


def _draw_component(
    sheet: Sheet, part: Component | Unfitted, start: complex, end: complex, way: complex
) -> None:
    middle = (start + end) / 2
    sheet.wires += [(start, middle - way * HALF_SYMBOL), (middle + way * HALF_SYMBOL, end)]
    if isinstance(part, Unfitted):
        sheet.place(part.word, middle, way)
    else:
        sheet.place("" if part.designator == "U" and not part.is_active else part.designator, middle, way)
    first, anchor = (middle - 33j, "middle") if way == RIGHT else (middle + LEAD - 3j, "start")
    sheet.labels += [Label(first + 15j * k, line, anchor, not k) for k, line in enumerate(_lines(part))]


def lay_out(network: Network) -> Sheet:
    sheet, here, depth = Sheet(), ORIGIN + LEAD * 2, 30.0
    sheet.wires.append((ORIGIN, here))
    for element in network:
        if isinstance(element, Shunt):
            length, breadth = _size(element.part, DOWN)
            is_open = isinstance(element.part, Stub) and element.part.stub == "open"
            sheet.place("open" if is_open else "ground", _draw(sheet, element.part, here + LEAD, DOWN), DOWN)
            sheet.joints.append(here + LEAD)
            sheet.wires.append((here, here + breadth))
            here, depth = here + breadth, max(depth, length + 20)
        else:
            part = element.part if isinstance(element, Series) else element
            here, depth = _draw(sheet, part, here, RIGHT), max(depth, _size(part, RIGHT)[1] - 14)
    end = here + LEAD * 2
    sheet.wires.append((here, end))
    for name, at, ring in (("source", ORIGIN, ORIGIN - 6), ("load", end, end)):
        sheet.place("open", ring, RIGHT)
        sheet.labels.append(Label(at + 22j, name, "middle"))
    sheet.width, sheet.height = end.real + ORIGIN.real, ORIGIN.imag + depth
    return sheet
