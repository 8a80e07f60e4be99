"""A layout as a DXF drawing in millimetres."""

import io
import re

lazy import ezdxf.units
lazy from ezdxf.filemanagement import new

from rfopt.analysis.layout import Layout

COPPER, VIAS, NOTES = "COPPER", "VIAS", "NOTES"
COLOURS = {COPPER: 30, VIAS: 5, NOTES: 8}  # AutoCAD's indices of orange, blue and grey
TEXT_HEIGHT = 0.6  # mm


def dxf_text(layout: Layout) -> str:
    document = new("R2010", units=ezdxf.units.MM)
    for layer, colour in COLOURS.items():
        document.layers.add(layer, color=colour)
    space = document.modelspace()
    for polygon in layout.copper:
        space.add_lwpolyline(map(_xy, polygon), close=True, dxfattribs={"layer": COPPER})
    for via in layout.vias:
        space.add_circle(_xy(via.centre), via.diameter / 2, dxfattribs={"layer": VIAS})
    for x in _marked(layout):
        space.add_line((x, -2 * TEXT_HEIGHT), (x, 2 * TEXT_HEIGHT), dxfattribs={"layer": NOTES})
    for text, point, degrees in _labels(layout):
        place = {"layer": NOTES, "insert": _xy(point)}
        space.add_text(_literal(text), height=TEXT_HEIGHT, rotation=degrees, dxfattribs=place)
    stream = io.StringIO()
    document.write(stream)
    return stream.getvalue()


def _xy(point: complex) -> tuple[float, float]:
    return point.real, point.imag


def _marked(layout: Layout) -> list[float]:
    return [*layout.planes.values(), *(piece.start.real for piece in layout.pieces if piece.kind == "mark")]


def _labels(layout: Layout) -> list[tuple[str, complex, float]]:
    """Each text, where it starts, and its rotation. Names along the through line stand in a row below it."""
    lowest = min((point.imag for polygon in layout.copper for point in polygon), default=0.0)
    row = 1j * (min(lowest, -2 * TEXT_HEIGHT) - TEXT_HEIGHT)
    labels = [(plane, x + 3j * TEXT_HEIGHT, 90.0) for plane, x in layout.planes.items()]
    for piece in layout.pieces:
        middle = (piece.start + piece.end) / 2
        if piece.kind == "stub":
            labels.append((piece.name, middle, 90 * piece.heading.imag))
        elif piece.kind != "junction":
            labels.append((piece.name, middle + row, -90))
    if layout.caveat:
        labels.append((layout.caveat, layout.length + 2 * TEXT_HEIGHT, 0))
    return labels


def _literal(text: str) -> str:
    """CAD programs read `%%`, `%<`, `^` and `\\U+` as codes, and a line break ends the value."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    text = re.sub(r"\\(?=[UM]\+)", r"\\U+005C", text, flags=re.IGNORECASE)
    return re.sub(r"%(?=[%<])|(?<=%)%", "%%%", text).replace("^", "^ ")
