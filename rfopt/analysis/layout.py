"""The copper of a microstrip ladder, as convex polygons.

A point is x + jy in millimetres. The through line runs along the x axis, from the source's plane at 0.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from typing import Literal, NamedTuple

import numpy as np

from rfopt.circuit.component import NO_VALUES, number
from rfopt.circuit.elements import Arm, Network, Shunt
from rfopt.circuit.lines import Line, Stub
from rfopt.circuit.microstrip import Substrate
from rfopt.circuit.stages import Element
from rfopt.circuit.tree import components
from rfopt.circuit.unfitted import Unfitted
from rfopt.goals.problem import Problem
from rfopt.parameters import Value

Polygon = tuple[complex, ...]

MM = 1e3  # in a metre
GAP = 2.0  # mm, left for a series element that is not microstrip
TOUCHING = 1e-6  # mm
ARC_STEP = 1.0  # degrees: the chords then lie within 4e-5 of the radius from the arc


class Via(NamedTuple):
    centre: complex
    diameter: float


class Piece(NamedTuple):
    """It runs for `length` from `start` toward `heading`: 1 along the through line, 1j up or -1j down.

    A gap and a mark stand for a series and a shunt element that is not microstrip, and have no copper.
    """

    kind: Literal["line", "junction", "stub", "gap", "mark"]
    name: str
    start: complex
    heading: complex = 1
    length: float = 0.0
    width: float = 0.0
    copper: tuple[Polygon, ...] = ()
    via: Via | None = None
    angle: float | None = None  # of a radial stub, in degrees

    @property
    def end(self) -> complex:
        return self.start + self.heading * self.length


class Layout(NamedTuple):
    """The load's reference plane lies at x = `length`."""

    pieces: tuple[Piece, ...]
    length: float

    @property
    def copper(self) -> list[Polygon]:
        return [polygon for piece in self.pieces for polygon in piece.copper]

    @property
    def vias(self) -> list[Via]:
        return [piece.via for piece in self.pieces if piece.via]

    @property
    def planes(self) -> dict[str, float]:
        return {"source": 0.0, "load": self.length}

    @property
    def caveat(self) -> str:
        is_all_copper = not any(piece.kind in ("gap", "mark") for piece in self.pieces)
        return "" if is_all_copper else "Gaps and marks stand for other parts, and are not to scale."


def layout_of(built: Problem) -> Layout | None:
    """None for a circuit, and for a ladder with no microstrip."""
    network, substrate = built.netlist, built.substrate
    if built.circuit or not substrate or not any(_line(each) or _stub(each) for each in network):
        return None
    pieces: list[Piece] = []
    x = 0.0
    for element, stubs in _places(network):
        added = _junction(stubs, x, substrate) if stubs else [_in_line(element, x)]
        pieces += added
        x = added[0].end.real
    return Layout(tuple(pieces), x)


def overlap_warnings(layout: Layout | None) -> list[str]:
    pairs = combinations(layout.pieces if layout else (), 2)
    return [
        f"The copper of {first.name} runs into that of {second.name}, which the model does not include. "
        "Put a longer line between them, or make them narrower."
        for first, second in pairs
        if _collide(first, second)
    ]


def _mm(metres: Value | None) -> float:
    return MM * float(number(metres or 0.0, NO_VALUES))


def _line(element: Element) -> Line | None:
    return element if isinstance(element, Line) and element.width else None


def _stub(element: Element) -> Stub | None:
    part = element.part if isinstance(element, Shunt) else None
    return part if isinstance(part, Stub) and part.width else None


def _places(network: Network) -> Iterator[tuple[Element, list[Stub]]]:
    """Each place along the through line: its first element, and the stubs of its tee or cross."""
    for _, run in groupby(network, lambda element: _stub(element) is None):
        elements = list(run)
        stubs = [stub for each in elements if (stub := _stub(each))]
        for k in range(0, len(elements), 2 if stubs else 1):
            yield elements[k], stubs[k : k + 2]


def _rectangle(start: complex, heading: complex, length: float, width: float) -> Polygon:
    half = 0.5j * width
    return tuple(start + heading * corner for corner in (-half, length - half, length + half, half))


def _sector(start: complex, heading: complex, length: float, width: float, angle: float) -> Polygon:
    """Its apex lies within the through line, whose edge cuts it along a chord of `width`."""
    half = np.radians(angle) / 2
    inner = width / (2 * np.sin(half))
    turns = np.linspace(-half, half, 2 * int(np.ceil(angle / ARC_STEP / 2)) + 1)
    arc = (inner + length) * np.exp(1j * turns) - inner * np.cos(half)
    return tuple(complex(start + heading * point) for point in (-0.5j * width, *arc, 0.5j * width))


def _in_line(element: Element, x: float) -> Piece:
    if line := _line(element):
        length, width = _mm(line.length), _mm(line.width)
        copper = (_rectangle(x, 1, length, width),) if length else ()
        return Piece("line", str(line.name), x, 1, length, width, copper)
    if isinstance(element, Arm) and isinstance(element.part, Unfitted):
        name = element.part.word
    else:
        name = ", ".join(str(part.name) for _, part in components(element))
    return Piece("mark", name, x) if isinstance(element, Shunt) else Piece("gap", name, x, 1, GAP)


def _junction(stubs: Sequence[Stub], x: float, substrate: Substrate) -> list[Piece]:
    """The rectangle of a tee or a cross, and then its stubs."""
    length = max(_mm(stub.width) for stub in stubs)
    width = max(_mm(stubs[0].width_before), _mm(stubs[0].width_after)) or _mm(substrate.feed_width)
    arms = [
        _arm(stub, x + length / 2 + heading * width / 2, heading, substrate)
        for stub, heading in zip(stubs, (1j, -1j), strict=False)
    ]
    name = "tee" if len(stubs) == 1 else "cross"
    return [Piece("junction", name, x, 1, length, width, (_rectangle(x, 1, length, width),)), *arms]


def _arm(stub: Stub, start: complex, heading: complex, substrate: Substrate) -> Piece:
    length, width = _mm(stub.length), _mm(stub.width)
    arm = Piece("stub", str(stub.name), start, heading, length, width)
    if stub.stub == "radial":
        angle = float(number(stub.angle or 0.0, NO_VALUES))
        return arm._replace(copper=(_sector(start, heading, length, width, angle),), angle=angle)
    strip = (_rectangle(start, heading, length, width),) if length else ()
    if stub.stub == "open":
        return arm._replace(copper=strip)
    via = Via(arm.end, _mm(substrate.via_diameter))
    side = 2 * via.diameter  # which leaves a ring of half the diameter around the hole
    pad = _rectangle(arm.end - heading * side / 2, heading, side, max(side, width))
    return arm._replace(copper=(*strip, pad), via=via)


def _collide(first: Piece, second: Piece) -> bool:
    """Two stubs may not even touch. A stub does touch the line beside it, at a corner."""
    least = {("stub", "stub"): TOUCHING, ("line", "stub"): -TOUCHING, ("stub", "line"): -TOUCHING}
    kinds = first.kind, second.kind
    return kinds in least and any(
        _clearance(one, other) < least[kinds] for one in first.copper for other in second.copper
    )


def _clearance(first: Polygon, second: Polygon) -> float:
    """The widest gap across any edge's direction. Convex polygons overlap just when it is negative."""
    edges = np.concatenate([np.diff([*polygon, polygon[0]]) for polygon in (first, second)])
    turned = np.exp(-1j * np.angle(edges))[:, None]
    one, other = (turned * np.array(first)).imag, (turned * np.array(second)).imag
    return float(np.maximum(one.min(axis=1) - other.max(axis=1), other.min(axis=1) - one.max(axis=1)).max())
