"""The impedance that a design presents, on a Smith chart with its targets and load-pull contours."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from rfopt.analysis.presented import Presented
from rfopt.arrays import Array
from rfopt.goals.contours import Contours
from rfopt.measured.measurement import impedance_of, reflection_of
from rfopt.report.plots.figures import (
    BEFORE,
    GOAL,
    caption,
    circle_of,
    colour,
    label_points,
    literal,
    plot_reflection,
    smith_chart,
)
from rfopt.units import engineering

CONTOUR_POINTS = 161


def draw_presented(axes: Axes, every: Sequence[Presented]) -> None:
    """All are drawn against the first goal's reference impedance."""
    z0 = every[0].z0
    smith_chart(axes)
    for index, found in enumerate(every):
        shade, middle = colour(index), len(found.f) // 2
        if isinstance(found.goal.target, Contours):
            _draw_contours(axes, found.goal.target, float(found.f[middle]), z0)
        elif found.target is not None:
            plot_reflection(
                axes, reflection_of(found.target[found.spots], z0), marker="x", linestyle=":", color=shade
            )
            around = circle_of(complex(reflection_of(found.target[middle], found.z0)), found.goal.limit)
            renormalized = reflection_of(impedance_of(around, found.z0), z0)
            plot_reflection(
                axes, np.where(np.abs(renormalized) <= 1, renormalized, np.nan), color=GOAL, linewidth=1
            )
        for z in found.z:
            plot_reflection(axes, reflection_of(z, z0), color=shade, linewidth=2.8, marker=".", markersize=3)
        label_points(
            axes,
            reflection_of(found.z[0, middle : middle + 1], z0),
            [engineering(found.f[middle], "Hz")],
            shade,
        )
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="upper right", frameon=False, fontsize=8)
    caption(axes, f"Impedance presented, against {z0:g} ohm; limits at mid-band")


def _draw_contours(axes: Axes, contours: Contours, f: float, z0: float) -> None:
    def renormalized(reflection: Array) -> Array:
        return reflection_of(impedance_of(reflection, contours.z0), z0)

    points = contours.data.points[int(contours.data.weights(np.array([f])).argmax())].reflections
    plot_reflection(axes, renormalized(points), marker=".", markersize=1.5, linestyle="", color=BEFORE)
    real, imaginary = (
        np.linspace(own.min(), own.max(), CONTOUR_POINTS) for own in (points.real, points.imag)
    )
    grid = real + 1j * imaginary[:, None]
    for index, (name, sense, limit) in enumerate(contours.limits):
        values, at, shade = contours.data.at(name, np.array([f]), grid), renormalized(grid), colour(index + 4)
        axes.contour(at.real, at.imag, values, 6, colors=shade, linewidths=0.4, alpha=0.5)
        axes.contour(at.real, at.imag, values, [limit], colors=shade, linewidths=1.6)
        axes.plot([], [], color=shade, label=literal(f"{name} {'>=' if sense > 0 else '<='} {limit:g}"))
