"""The cost surface with a solver's path on it, still or animated."""

import io
from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm
from matplotlib.figure import Figure

from rfopt.arrays import Array
from rfopt.report.plots import figures
from rfopt.solvers.surface import Surface
from rfopt.units import prefix_scale

MOST_FRAMES = 60
FRAME_MS = 120


def draw_surface(
    surface: Surface, units: Mapping[str, str], cost_label: str, figure: Figure
) -> Callable[[int], None]:
    """Returns a function that shows the path only up to an iteration."""
    figure.set_size_inches(7, 5.2)
    axes = figure.add_subplot()
    scales = [
        prefix_scale(np.abs(axis).max(), units.get(name, ""))
        for name, axis in zip(surface.names, surface.axes, strict=True)
    ]
    labels = [
        f"{name} ({unit})" if unit else name for name, (_, unit) in zip(surface.names, scales, strict=True)
    ]
    grid = [axis / divisor for axis, (divisor, _) in zip(surface.axes, scales, strict=True)]
    path = surface.path / [divisor for divisor, _ in scales]
    if len(grid) == 2:
        _contours(axes, grid, surface.cost.T, cost_label)
        axes.set(xlabel=figures.literal(labels[0]), ylabel=figures.literal(labels[1]))
    else:
        axes.plot(grid[0], surface.cost, color=figures.AFTER)
        figures.label_axes(axes, cost_label, labels[0])
        path = np.column_stack([path, surface.path_cost])
        low, high = np.nanmin(surface.cost), surface.path_cost.max()
        axes.set_ylim(low - 0.1 * (high - low) - 1e-300, high + 0.6 * (high - low) + 1e-12 * abs(high))
    (trail,) = axes.plot(*path.T, ".-", color=figures.GOAL, linewidth=1, markersize=4, label="path")
    axes.plot(*path[0], "o", color=figures.GOAL, markerfacecolor="white", label="start")
    (head,) = axes.plot(*path[-1], "*", color=figures.GOAL, markersize=13, label="end")
    figure.legend(loc="outside lower left", ncols=3, frameon=False)

    def show(iteration: int) -> None:
        trail.set_data(*path[: iteration + 1].T)
        head.set_data(*path[iteration : iteration + 1].T)
        axes.set_title(
            f"Iteration {iteration}: cost {surface.path_cost[iteration]:.4g}", loc="left", fontsize=11
        )

    show(len(path) - 1)
    return show


def _contours(axes: Axes, grid: list[Array], cost: Array, label: str) -> None:
    """Contour levels are densest near the lowest cost, to show the shape of the minimum."""
    finite = cost[np.isfinite(cost)]
    levels = np.unique(np.quantile(finite, np.linspace(0, 1, 15) ** 1.8))
    if len(levels) > 1:
        filled = axes.contourf(
            *grid, cost, levels=levels, cmap="Blues_r", norm=BoundaryNorm(levels, 256), alpha=0.75
        )
        axes.figure.colorbar(filled, ax=axes, label=figures.literal(label), format="%.3g")


def animation(surface: Surface, units: Mapping[str, str], cost_label: str) -> bytes:
    figure = Figure(layout="constrained", dpi=80)
    show = draw_surface(surface, units, cost_label, figure)
    count = len(surface.path)
    # Most of the movement comes early, so later iterations are shown ever more sparsely.
    shown = (
        range(count)
        if count <= MOST_FRAMES
        else np.unique(np.geomspace(1, count, MOST_FRAMES).round().astype(int)) - 1
    )
    frames = []
    for iteration in shown:
        show(int(iteration))
        frames.append(figures.rendered(figure))
        figure.set_layout_engine("none")
    data = io.BytesIO()
    pauses = [FRAME_MS] * (len(frames) - 1) + [12 * FRAME_MS]
    frames[0].save(data, "GIF", save_all=True, append_images=frames[1:], duration=pauses, loop=0)
    return data.getvalue()
