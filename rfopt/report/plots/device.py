"""Pictures of a two-port: its stability and noise circles, and its figures of merit."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from rfopt.analysis.device import DevicePort, Merits, Planes
from rfopt.goals.goal import Band
from rfopt.report.plots import figures
from rfopt.report.plots.figures import AFTER, GOAL, LIMIT
from rfopt.units import engineering


def draw_planes(source: Axes, load: Axes, planes: Planes) -> None:
    for axes, end, ports in ((source, "source", planes.source), (load, "load", planes.load)):
        figures.smith_chart(axes)
        chart = axes.add_patch(Circle((0, 0), 1, fill=False, linewidth=0))
        for port, shade, size in zip(ports, (AFTER, figures.colour(1)), (9, 5), strict=False):
            _draw_port(axes, port, shade, size)
        if axes is source:
            _draw_noise(axes, planes)
        for patch in axes.patches:
            patch.set_clip_path(chart)
        axes.legend(frameon=False, fontsize=8, loc="upper left", bbox_to_anchor=(-0.12, 1.08))
        figures.caption(axes, f"The {end} that {planes.name} sees; shaded is unstable")


def _draw_port(axes: Axes, port: DevicePort, shade: str, size: int) -> None:
    edge = region = figures.circle_of(*port.edge, points=3000)
    if not port.is_unstable_inside:  # a ring from the stability circle to beyond the chart
        outer = figures.circle_of(port.edge.centre, abs(port.edge.centre) + port.edge.radius + 2)
        region = np.append(edge, outer[::-1])
    axes.fill(region.real, region.imag, color=shade, alpha=0.16, linewidth=0)
    axes.fill(edge.real, edge.imag, color=shade, fill=False, linewidth=1)
    label = engineering(port.frequency, "Hz")
    axes.plot(port.seen.real, port.seen.imag, "o", color=shade, markersize=size, label=label)


def _draw_noise(axes: Axes, planes: Planes) -> None:
    for figure, (centre, radius) in planes.noise.items():
        if not radius:
            axes.plot(centre.real, centre.imag, "+", color=LIMIT, label=f"least noise, {figure:.2f} dB")
            continue
        figures.plot_reflection(axes, figures.circle_of(centre, radius), color=LIMIT, linewidth=0.8)
        foot = centre - 1j * radius
        axes.text(foot.real, foot.imag, f"{figure:.2f}", color=LIMIT, fontsize=7, ha="center", va="bottom")


def draw_merits(stability: Axes, gain: Axes, merits: Merits, bands: Sequence[Band]) -> None:
    marker = "." if len(merits.f) < 30 else ""
    curves = {
        stability: {"mu": merits.mu, "K": merits.k},
        gain: {
            "most gain": merits.most_gain,
            "|S21|²": merits.gain,
            "least noise figure": merits.least_noise,
        },
    }
    for (axes, named), label in zip(curves.items(), ("Stability", "dB"), strict=True):
        divisor, x_label = figures.frequency_axis(axes, merits.f, bands)
        for index, (name, values) in enumerate(named.items()):
            if np.isfinite(values).any():
                axes.plot(merits.f / divisor, values, color=figures.colour(index), label=name, marker=marker)
        axes.legend(frameon=False, fontsize=9)
        figures.label_axes(axes, label, x_label)
    stability.axhline(1, color=GOAL, linewidth=1)
    stability.set_ylim(min(0, float(merits.mu.min())), min(3.0, max(1.2, 1.1 * float(merits.k.max()))))
