"""A dimensioned drawing of the copper."""

import numpy as np
from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rfopt.analysis.layout import Layout, Piece
from rfopt.report.plots.figures import AFTER, BACKING, BEFORE, GOAL, literal

COPPER, EDGE, INK = "#f0c391", "#b9773a", "#1c2330"
WIDEST, TALLEST = 9.0, 6.0  # inches, that the copper may take
FONT_SIZE = 8
ROW = 0.17  # inches, for a line of text
LETTER = 0.07  # inches


def draw_layout(layout: Layout, figure: Figure) -> None:
    """The scale is settled first, so that text can be given room in millimetres."""
    points = np.array([0, layout.length, *(point for polygon in layout.copper for point in polygon)])
    mm_per_inch = max(np.ptp(points.real) / WIDEST, np.ptp(points.imag) / TALLEST, 0.1)
    axes = figure.add_subplot()
    _draw_copper(axes, layout)
    top = _dimension_stubs(axes, layout, 1j, points.imag.max(), mm_per_inch) + ROW * mm_per_inch
    baseline = _dimension_stubs(axes, layout, -1j, points.imag.min(), mm_per_inch) - ROW * mm_per_inch
    bottom = _dimension_through_line(axes, layout, baseline, mm_per_inch)
    _draw_planes(axes, layout, baseline, top)
    left, right = points.real.min() - mm_per_inch, points.real.max() + mm_per_inch
    axes.set(xlim=(left, right), ylim=(bottom, top + 1.5 * ROW * mm_per_inch), aspect="equal")
    axes.set_axis_off()
    note = f"Sizes are in mm. The reference planes are {layout.length:.3f} apart.\n{layout.caveat}"
    figure.supxlabel(note.strip(), fontsize=9)
    figure.set_size_inches(max((right - left) / mm_per_inch, 5) + 0.2, (top - bottom) / mm_per_inch + 0.9)


def _draw_copper(axes: Axes, layout: Layout) -> None:
    for polygon in layout.copper:
        axes.fill(np.real(polygon), np.imag(polygon), facecolor=COPPER, edgecolor=EDGE, linewidth=0.6)
    for via in layout.vias:
        centre = via.centre.real, via.centre.imag
        axes.add_patch(patches.Circle(centre, via.diameter / 2, facecolor="white", edgecolor=INK))


def _draw_planes(axes: Axes, layout: Layout, low: float, high: float) -> None:
    for (plane, x), side in zip(layout.planes.items(), ("right", "left"), strict=True):
        axes.plot([x, x], [low, high], color=GOAL, linewidth=0.9, linestyle="-.")
        axes.text(x, high, f" {plane} plane ", color=GOAL, fontsize=FONT_SIZE, ha=side, va="bottom")


def _label(axes: Axes, point: complex, text: str, va: str, shade: str) -> None:
    axes.text(point.real, point.imag, text, color=shade, fontsize=FONT_SIZE, ha="center", va=va, bbox=BACKING)


def _thin_line(axes: Axes, start: complex, end: complex) -> None:
    axes.plot([start.real, end.real], [start.imag, end.imag], color=BEFORE, linewidth=0.5)


def _dimension(axes: Axes, start: complex, end: complex, offset: complex = 0) -> None:
    """Arrows between two points, moved aside by `offset` on extension lines."""
    for point in (start, end):
        _thin_line(axes, point, point + offset)
    ends = [(point.real, point.imag) for point in (start + offset, end + offset)]
    if start != end:
        style = {"arrowstyle": "<|-|>", "mutation_scale": 5, "shrinkA": 0, "shrinkB": 0}
        axes.add_patch(patches.FancyArrowPatch(*ends, color=INK, linewidth=0.6, zorder=3, **style))  # type: ignore[arg-type]


def _caption(piece: Piece) -> str:
    sizes = [f"W {piece.width:.3f}", f"L {piece.length:.3f}"] if piece.width else ["not to scale"]
    angle = f", {piece.angle:.4g}°" if piece.angle else ""
    via = f", via Ø{piece.via.diameter:.3g}" if piece.via else ""
    return "\n".join([literal(piece.name) + angle + via, *sizes])


def _caption_rows(
    axes: Axes, anchors: list[tuple[Piece, complex]], y: float, side: int, mm_per_inch: float
) -> float:
    """Each caption goes in the first row beyond `y` that has room, on a leader. Returns where they end."""
    filled: list[float] = []  # how far right, in each row
    for piece, anchor in anchors:
        caption = _caption(piece)
        half = (max(map(len, caption.splitlines())) + 1) * LETTER * mm_per_inch / 2
        row = next((k for k, right in enumerate(filled) if right < anchor.real - half), len(filled))
        filled[row : row + 1] = [anchor.real + half]
        spot = complex(anchor.real, y + side * (1 + 3 * row) * ROW * mm_per_inch)
        _thin_line(axes, anchor, spot)
        _label(axes, spot, caption, "bottom" if side > 0 else "top", INK if piece.width else AFTER)
    return y + side * (1 + 3 * len(filled)) * ROW * mm_per_inch


def _dimension_stubs(axes: Axes, layout: Layout, heading: complex, y: float, mm_per_inch: float) -> float:
    """Those on one side, whose copper reaches to `y`. Returns where their captions end."""
    anchors = [
        (each, _dimension_stub(axes, each, mm_per_inch)) for each in layout.pieces if each.heading == heading
    ]
    return _caption_rows(axes, anchors, y, int(heading.imag), mm_per_inch)


def _dimension_stub(axes: Axes, stub: Piece, mm_per_inch: float) -> complex:
    """Returns its tip."""
    half, step = stub.width / 2, ROW * mm_per_inch / 2
    outline = np.array([stub.end, *(point for polygon in stub.copper for point in polygon)])
    tip = stub.start + stub.heading * ((outline - stub.start) / stub.heading).real.max()
    if stub.angle:
        root, rim = stub.copper[0][:2]  # its straight edge is as long as the radial length
        _dimension(axes, root, rim, -1j * step * np.exp(1j * np.angle(rim - root)))
        _dimension(axes, stub.start - half, stub.start + half)
    else:
        _dimension(axes, stub.start, stub.end, outline.real.max() - stub.start.real + step)
        _dimension(axes, tip - half, tip + half, stub.heading * step)
    return complex(tip)


def _dimension_through_line(axes: Axes, layout: Layout, baseline: float, mm_per_inch: float) -> float:
    """A chain of lengths along the baseline. Returns where its captions end."""
    anchors = []
    for piece in (piece for piece in layout.pieces if piece.kind != "stub"):
        middle = (piece.start + piece.end).real / 2
        if piece.width:
            _dimension(axes, piece.start, piece.end, 1j * baseline)
            _dimension(axes, middle - 0.5j * piece.width, middle + 0.5j * piece.width)
        else:
            axes.plot(middle, 0, marker="v" if piece.kind == "mark" else "s", color=AFTER, fillstyle="none")
        anchors.append((piece, complex(middle, baseline if piece.width else 0)))
    return _caption_rows(axes, anchors, baseline, -1, mm_per_inch)
