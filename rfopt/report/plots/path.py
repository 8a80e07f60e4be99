"""The Smith chart with the path that each part contributes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rfopt.analysis.paths import Paths, paths
from rfopt.design.result import Match
from rfopt.report.plots import figures
from rfopt.units import engineering

MOST_CHARTS = 3
MOST_NAMED = 12


def draw_paths(match: Match, figure: Figure) -> None:
    """One chart for the middle of each band."""
    middles = [(low + high) / 2 for low, high in match.problem.matched_bands[:MOST_CHARTS]]
    figure.set_size_inches(4.4 * len(middles) + 1.8, 4.6)
    for axes, f in zip(figure.subplots(1, len(middles), squeeze=False)[0], middles, strict=True):
        _draw(axes, paths(match.built, f), next(iter(match.problem.states)))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False)


def _draw(axes: Axes, found: Paths, state: str) -> None:
    figures.smith_chart(axes)
    axes.plot(found.load.real, found.load.imag, "s", color="black", label="load", zorder=3)
    for index, (name, arc) in enumerate(found.steps):
        colour, label = figures.colour(index), figures.literal(name[:24]) if index < MOST_NAMED else None
        is_jump = len(arc) == 2
        figures.plot_reflection(
            axes, arc, color=colour, linewidth=2.2, linestyle=":" if is_jump else "-", label=label
        )
        axes.plot(arc[-1].real, arc[-1].imag, "o", color=colour, markersize=5)
    axes.plot(
        np.real(found.target), np.imag(found.target), "+", color=figures.GOAL, markersize=13, label="match"
    )
    place = f"{engineering(found.frequency, 'Hz', 5)}, {state}".strip(", ")
    figures.caption(axes, f"From the load at {place}; centre {found.reference:.4g} ohm")
