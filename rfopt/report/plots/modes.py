"""The picture of a tunable network: every mode over its band, and the envelope of them all."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rfopt.arrays import Array
from rfopt.design.result import Match
from rfopt.goals.goal import Goal, in_bands
from rfopt.goals.grids import crowded
from rfopt.report.plots.figures import (
    GOAL,
    caption,
    colour,
    frequency_axis,
    label_axes,
    legend_below,
    literal,
    plot_level,
    plot_reflection,
    smith_chart,
)
from rfopt.report.plots.match import draw_heading
from rfopt.report.plots.views import as_plotted, axis_label, distinct, is_same_view, view_of, views_of
from rfopt.report.traces import Trace, around, traces

MOST_PANELS, MOST_NAMED = 4, 12
POINTS = 801


def draw_modes(match: Match, title: str, figure: Figure) -> None:
    views = distinct(view for mode in match.by_mode.values() for view in views_of(mode))
    views = [view for view in views if view.metric != "stability"][:MOST_PANELS]
    bands = match.problem.bands
    f = np.union1d(np.linspace(*around(bands, (0, np.inf)), POINTS), crowded(bands, 41))
    curves = {
        name: traces(mode.built, f[in_bands(f, [mode.built.span])], views, False)
        for name, mode in match.by_mode.items()
    }
    figure.set_size_inches(11.5, max(4.8, 2.6 * len(views) + 1.2))
    grid = figure.add_gridspec(len(views), 2, width_ratios=(1.55, 1))
    for row, view in enumerate(views):
        axes = figure.add_subplot(grid[row, 0])
        _draw_view(axes, match, curves, f, view, row)
    _draw_reflections(figure.add_subplot(grid[:, 1]), match, curves)
    legend_below(figure, figure.axes[:1], 7)
    draw_heading(figure, match, title)


def _draw_view(
    axes: Axes, match: Match, curves: Mapping[str, list[Trace]], f: Array, view: Goal, row: int
) -> None:
    divisor, x_label = frequency_axis(axes, f, match.problem.bands)
    sense, envelope, shown = view.kind.sense, np.full(len(f), np.nan), []
    for index, (name, mode) in enumerate(match.by_mode.items()):
        at = curves[name][0].f
        worst = sense * np.min([sense * trace.figures[row] for trace in curves[name]], axis=0)
        in_band, known = in_bands(at, mode.problem.bands), np.isin(f, at)
        envelope[known] = np.fmax(envelope[known], sense * worst)
        axes.plot(at / divisor, worst, color=colour(index), linewidth=0.6, alpha=0.6)
        label = literal(name) if index < MOST_NAMED else None
        thick: dict[str, Any] = {"color": colour(index), "linewidth": 2.8, "marker": ".", "markersize": 1}
        axes.plot(at / divisor, np.where(in_band, worst, np.nan), label=label, **thick)
        shown += worst[in_band].tolist()
        for goal in mode.problem.banded_goals:
            if is_same_view(view_of(goal), view):
                limit = as_plotted(goal, goal.limit)
                plot_level(axes, goal.bands, divisor, limit, color=GOAL, linewidth=1.2, label="goal")
                shown.append(limit)
    axes.plot(
        f / divisor, sense * envelope, ":", color="black", linewidth=1.2, label="envelope: the best mode"
    )
    low, high = min(shown), min(max(shown), 60)
    room = 0.5 * (high - low) + 0.3
    if view.kind.is_drawn_downward:
        axes.set_ylim(high + room, max(low - room, min(low, 0)))
    else:
        axes.set_ylim(low - room, high + room)
    label_axes(
        axes, axis_label("loss to the load" if view.metric == "delivery" else view.label, view), x_label
    )


def _draw_reflections(axes: Axes, match: Match, curves: Mapping[str, list[Trace]]) -> None:
    smith_chart(axes)
    for index, (name, mode) in enumerate(match.by_mode.items()):
        for trace in curves[name]:
            s = np.where(in_bands(trace.f, mode.problem.bands_of(0)), trace.reflections[0], np.nan)
            plot_reflection(axes, s, color=colour(index), linewidth=2.4, marker=".", markersize=2)
    caption(axes, "Reflection at the first port, in each mode's band")
