"""The picture of a file: return loss and impedance over its sweep, beside the Smith chart."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rfopt.analysis.inspection import Inspection
from rfopt.analysis.potential import Potential
from rfopt.arrays import Array, abs2
from rfopt.goals.goal import in_bands
from rfopt.goals.metrics import minus_db
from rfopt.measured.measurement import reflection_of
from rfopt.report.plots import figures
from rfopt.report.plots.device import draw_merits
from rfopt.report.plots.figures import AFTER, LIMIT
from rfopt.units import prefix_scale

MOST_POINTS = 6000


def draw_inspection(found: Inspection, figure: Figure) -> None:
    rows = 2 + bool(found.merits) + bool(found.potential)
    figure.set_size_inches(11.5, 0.4 + 2.7 * rows)
    every = slice(None, None, 1 + len(found.f) // MOST_POINTS)
    f, z = found.f[every], found.z[every]
    grid = figure.add_gridspec(rows, 2, width_ratios=(1.55, 1))
    if found.potential:
        _draw_potential(figure.add_subplot(grid[-1, 0]), found, found.potential)
    if found.potential and found.isolation is not None:
        axes = figure.add_subplot(grid[-1, 1])
        divisor, x_label = figures.frequency_axis(axes, f, found.bands)
        axes.plot(found.potential.f / divisor, found.isolation, color=AFTER)
        figures.label_axes(axes, "Isolation, all ports matched (dB)", x_label)
    if found.merits:
        draw_merits(figure.add_subplot(grid[2, 1]), figure.add_subplot(grid[2, 0]), found.merits, found.bands)
    _draw_return_loss(figure.add_subplot(grid[0, 0]), found, f, z)
    _draw_impedance(figure.add_subplot(grid[1, 0]), found, f, z)
    smith, s = figure.add_subplot(grid[:2, 1]), reflection_of(z)
    figures.smith_chart(smith)
    figures.plot_reflection(smith, s, color=AFTER, linewidth=0.9, marker="." if len(f) < 30 else "")
    if found.bands:
        figures.plot_reflection(
            smith, np.where(in_bands(f, list(found.bands)), s, np.nan), color=figures.GOAL, linewidth=2.8
        )
    figures.caption(smith, "S11 against 50 ohm" + (": thick in band" if found.bands else ""))
    port = f", port {found.load.port}" if found.file.ports > 1 else ""
    figure.suptitle(figures.literal(found.file.name + port), x=0.01, ha="left", fontsize=12)


def _draw_potential(axes: Axes, found: Inspection, potential: Potential) -> None:
    divisor, x_label = figures.frequency_axis(axes, found.f, found.bands)
    scale, unit = prefix_scale(float(np.nanmax(np.append(potential.two_parts, 1))), "Hz")
    axes.plot(
        potential.f / divisor, potential.two_parts / scale, ".-", color=AFTER, label="with two ideal parts"
    )
    axes.plot(potential.f / divisor, potential.limit / scale, color=LIMIT, label="Bode-Fano estimate")
    axes.set_ylim(bottom=0)
    if np.isnan(potential.two_parts).all():
        axes.text(0.5, 0.4, "wider than the sweep shows", transform=axes.transAxes, ha="center")
        axes.set_yticks([])
    axes.legend(frameon=False, fontsize=9)
    figures.label_axes(axes, f"{potential.return_loss:g} dB bandwidth potential ({unit})", x_label)


def _draw_return_loss(axes: Axes, found: Inspection, f: Array, z: Array) -> None:
    divisor, _ = figures.frequency_axis(axes, f, found.bands)
    loss = minus_db(abs2(reflection_of(z)))
    axes.plot(f / divisor, loss, color=AFTER, marker="." if len(f) < 30 else "")
    deepest = min(float(loss.max()), 60)
    if found.limit and found.limit.figure is not None and not found.limit.is_no_obstacle:
        label = "physical limit (estimate)"
        figures.plot_level(
            axes, found.bands, divisor, found.limit.figure, color=LIMIT, linewidth=2, label=label
        )
        axes.legend(handles=axes.get_lines()[-1:], frameon=False, fontsize=9)
        deepest = max(deepest, found.limit.figure)
    axes.set_ylim(max(1.1 * deepest, 1), min(0, float(loss.min())))
    figures.label_axes(axes, "Return loss (dB)")


def _draw_impedance(axes: Axes, found: Inspection, f: Array, z: Array) -> None:
    divisor, x_label = figures.frequency_axis(axes, f, found.bands)
    for index, (label, part) in enumerate((("resistance", z.real), ("reactance", z.imag))):
        axes.plot(
            f / divisor, part, color=figures.colour(index), label=label, marker="." if len(f) < 30 else ""
        )
    at = np.array([resonance.frequency for resonance in found.resonances])
    is_dip = [resonance.kind == "dip" for resonance in found.resonances]
    reactance = np.where(is_dip, np.interp(at, found.f, found.z.imag), 0)
    axes.plot(at / divisor, reactance, "o", color="black", markersize=3.5, label="resonance")
    low, high = np.quantile([z.real, z.imag], [0.02, 0.99])
    axes.set_ylim(low - 0.15 * (high - low) - 1, high + 0.3 * (high - low) + 1)
    axes.legend(frameon=False, fontsize=9, ncols=3, loc="upper right")
    figures.label_axes(axes, "Impedance (ohm)", x_label)
