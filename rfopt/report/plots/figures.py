"""What all plots share: colours, axes, the Smith chart, and getting a figure to a file or a screen."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator
from PIL import Image
lazy from matplotlib import pyplot

from rfopt.arrays import Array
from rfopt.units import prefix_scale

BEFORE, AFTER, GOAL, BAND, LIMIT = "#8a8f98", "#1459b8", "#c8321e", "#fdf0cf", "#1c7c4c"
SERIES_COLOURS = (AFTER, "#d9730d", LIMIT, "#8e44ad", "#0e9aa7", "#a0522d", "#d63384", "#6b7a00")
DOTS_PER_INCH = 120
BACKING = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0.6}  # of text that lies over curves
GRID_LABEL: dict[str, Any] = {"color": BEFORE, "fontsize": 7, "ha": "center", "va": "center"}
MOST_LABELS = 6  # of one curve

Drawing = Callable[[Figure], object]


def colour(index: int) -> str:
    return SERIES_COLOURS[index % len(SERIES_COLOURS)]


def literal(text: str) -> str:
    """A user's text as a label: a `$` does not start mathematics, and a leading `_` does not hide it."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def drawn(drawing: Drawing, on_screen: bool = False) -> Figure:
    """With `on_screen`, pyplot knows the figure, so `plt.show()` and notebooks show it."""
    figure = pyplot.figure(layout="constrained") if on_screen else Figure(layout="constrained")
    drawing(figure)
    return figure


def png(drawing: Drawing) -> bytes:
    data, figure = io.BytesIO(), drawn(drawing)
    figure.set_dpi(DOTS_PER_INCH)
    rendered(figure).save(data, "PNG", compress_level=2, dpi=(DOTS_PER_INCH, DOTS_PER_INCH))
    return data.getvalue()


def rendered(figure: Figure) -> Image.Image:
    """In one pass. `savefig` draws a figure that has a layout engine twice."""
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def label_axes(axes: Axes, y_label: str, x_label: str = "") -> None:
    axes.set_ylabel(literal(y_label))
    axes.set_xlabel(literal(x_label))
    axes.grid(color="#e3e5e8", linewidth=0.7)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_in_layout(False)  # they lie within the tick labels, and are slow to measure
    axes.set_axisbelow(True)


def logarithmic(axis: Axis) -> None:
    """A log scale labelled with plain numbers, which are easier to read and quicker to draw than powers."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    low, high = axis.get_data_interval()
    if 0 < high < 300 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(NullLocator())


def frequency_axis(axes: Axes, f: Array, bands: Sequence[tuple[float, float]]) -> tuple[float, str]:
    """Shades the bands. Returns the divisor of frequencies, and the axis's label."""
    divisor, unit = prefix_scale(f[-1], "Hz")
    for low, high in bands:
        axes.axvspan(
            low / divisor, high / divisor, facecolor=BAND, edgecolor="#ecd9a0", linewidth=1, zorder=0
        )
    if f[-1] > f[0]:
        axes.set_xlim(f[0] / divisor, f[-1] / divisor)
    axes.ticklabel_format(axis="x", useOffset=False)
    return divisor, f"Frequency ({unit})"


def smith_chart(axes: Axes) -> None:
    along = np.tan(np.linspace(0, np.pi / 2, 90, endpoint=False))
    grid = [np.array([-1, 1, np.nan])]  # one line with gaps is quicker to draw than many
    for value in (0.2, 0.5, 1, 2, 5):
        circle = value + 1j * (1 + value) * np.concatenate([[-1e6], -along[::-1], along, [1e6]])
        arc = np.append((1 + value) * along, 1e6) + 1j * value
        grid += [np.append((z - 1) / (z + 1), np.nan) for z in (circle, arc, arc.conj())]
        for z, text in ((value, f"{value:g}"), (1j * value, f"{value:g}j"), (-1j * value, f"-{value:g}j")):
            spot = (z - 1) / (z + 1) * 1.08 if z.imag else (z - 1) / (z + 1) - 0.04j
            axes.text(spot.real, spot.imag, text, zorder=1, in_layout=False, **GRID_LABEL)
    plot_reflection(axes, np.concatenate(grid), color="#d9dce1", linewidth=0.7, zorder=0)
    plot_reflection(axes, circle_of(0, 1), color=BEFORE, linewidth=1, zorder=0)

    axes.set(xlim=(-1.14, 1.14), ylim=(-1.14, 1.14), aspect="equal")
    axes.set_axis_off()


def caption(smith: Axes, text: str) -> None:
    """Below a Smith chart."""
    smith.set_title(literal(text), fontsize=9, y=-0.06)


def plot_level(
    axes: Axes, bands: Sequence[tuple[float, float]], divisor: float, level: float, **style: Any
) -> None:
    """A bar across each band, for a goal or a limit."""
    for band in bands:
        axes.plot(np.divide(band, divisor), [level, level], "|-", **style)


def legend_below(figure: Figure, panels: Sequence[Axes], columns: int) -> None:
    """With each label of these panels once."""
    lines = {
        label: line for axes in panels for line, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(lines.values(), lines, loc="outside lower left", ncols=columns, frameon=False)


def circle_of(centre: complex, radius: float, points: int = 361) -> Array:
    circle: Array = centre + radius * np.exp(2j * np.pi * np.linspace(0, 1, points))
    return circle


def plot_reflection(axes: Axes, reflection: Array, **style: object) -> None:
    axes.plot(reflection.real, reflection.imag, **style)  # type: ignore[arg-type]


def label_points(axes: Axes, points: Array, texts: Sequence[str], shade: str) -> None:
    """Each label goes to the side of its point that has the most room."""
    taken = [complex(*text.get_position()) for text in axes.texts] + list(points)
    sides = np.array([0.2, -0.2, 0.19 + 0.09j, -0.19 - 0.09j, 0.19 - 0.09j, -0.19 + 0.09j, 0.09j, -0.09j])
    for point, text in list(zip(points, texts, strict=True))[:MOST_LABELS]:
        gaps = (point + sides)[:, None] - np.array(taken)
        room = np.minimum(np.maximum(np.abs(gaps.real) / 0.32, np.abs(gaps.imag) / 0.08).min(axis=1), 1)
        is_outside = np.abs((point + sides).real) > 1.0
        spot = point + sides[np.argmax(np.where(is_outside, room - 1, room))]
        taken.append(spot)
        leader = {"arrowstyle": "-", "color": shade, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 3}
        axes.annotate(
            text,
            (point.real, point.imag),
            (spot.real, spot.imag),
            color=shade,
            fontsize=8,
            ha="center",
            va="center",
            arrowprops=leader,
            bbox=BACKING,
            in_layout=False,
        )
