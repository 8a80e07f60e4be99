"""The picture of a tunable network: every mode over its band, and the envelope of them all."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rfopt.arrays import Array
from rfopt.design.result import Match
from rfopt.goals.goal import Goal, in_bands
from rfopt.goals.grids import crowded
from rfopt.report.plots.figures import (
    GOAL,
    colour,
    dress,
    frequency_axis,
    literal,
    plot_reflection,
    smith_chart,
)
from rfopt.report.plots.match import is_same_view, view_of, views_of
from rfopt.report.summary.match import verdict
from rfopt.report.traces import Trace, around, traces

MOST_PANELS, MOST_NAMED = 4, 12
POINTS = 801


def draw_modes(match: Match, title: str, figure: Figure) -> None:
    views: list[Goal] = []
    for view in (view for own in match.by_mode.values() for view in views_of(own)):
        is_new = view.metric != "stability" and not any(is_same_view(view, other) for other in views)
        views += [view] * (is_new and len(views) < MOST_PANELS)
    bands = match.problem.bands
    f = np.union1d(np.linspace(*around(bands, (0, np.inf)), POINTS), crowded(bands, 41))
    curves = {
        name: traces(own.built, f[in_bands(f, [own.built.span])], views, False)
        for name, own in match.by_mode.items()
    }
    figure.set_size_inches(11.5, max(4.8, 2.6 * len(views) + 1.2))
    grid = figure.add_gridspec(len(views), 2, width_ratios=(1.55, 1))
    for row, view in enumerate(views):
        axes = figure.add_subplot(grid[row, 0])
        _draw_view(axes, match, curves, f, view, row)
    _draw_reflections(figure.add_subplot(grid[:, 1]), match, curves)
    entries = dict(zip(*figure.axes[0].get_legend_handles_labels()[::-1], strict=True))
    figure.legend(entries.values(), entries, loc="outside lower left", ncols=7, frameon=False)
    figure.suptitle(literal(f"{title}\n{verdict(match)}".strip()), x=0.01, ha="left", fontsize=12, wrap=True)


def _draw_view(
    axes: Axes, match: Match, curves: Mapping[str, list[Trace]], f: Array, view: Goal, row: int
) -> None:
    divisor, x_label = frequency_axis(axes, f, match.problem.bands)
    sense, envelope, shown = view.kind.sense, np.full(len(f), np.nan), []
    for index, (name, own) in enumerate(match.by_mode.items()):
        at = curves[name][0].f
        worst = sense * np.min([sense * trace.figures[row] for trace in curves[name]], axis=0)
        in_band, known = in_bands(at, own.problem.bands), np.isin(f, at)
        envelope[known] = np.fmax(envelope[known], sense * worst)
        axes.plot(at / divisor, worst, color=colour(index), linewidth=0.6, alpha=0.6)
        label = literal(name) if index < MOST_NAMED else None
        axes.plot(
            at / divisor,
            np.where(in_band, worst, np.nan),
            color=colour(index),
            linewidth=2.8,
            marker=".",
            markersize=1,
            label=label,
        )
        shown += worst[in_band].tolist()
        for goal in (goal for goal in own.problem.banded_goals if is_same_view(view_of(goal), view)):
            shown.append(goal.as_return_loss(goal.limit) if goal.kind.is_reflection else goal.limit)
            for band in goal.bands:
                axes.plot(
                    np.divide(band, divisor), shown[-1:] * 2, "|-", color=GOAL, linewidth=1.2, label="goal"
                )
    axes.plot(
        f / divisor, sense * envelope, ":", color="black", linewidth=1.2, label="envelope: the best mode"
    )
    low, high = min(shown), min(max(shown), 60)
    room = 0.5 * (high - low) + 0.3
    axes.set_ylim(
        (high + room, max(low - room, min(low, 0)))
        if view.kind.is_drawn_downward
        else (low - room, high + room)
    )
    label = "loss to the load" if view.metric == "delivery" else view.label
    dress(axes, label[0].upper() + label[1:] + f" ({view.kind.unit})" * bool(view.kind.unit), x_label)


def _draw_reflections(axes: Axes, match: Match, curves: Mapping[str, list[Trace]]) -> None:
    smith_chart(axes)
    for index, (name, own) in enumerate(match.by_mode.items()):
        for trace in curves[name]:
            s = np.where(in_bands(trace.f, own.problem.bands_of(0)), trace.reflections[0], np.nan)
            plot_reflection(axes, s, color=colour(index), linewidth=2.4, marker=".", markersize=2)
    axes.set_title("Reflection at the first port, in each mode's band", fontsize=9, y=-0.06)
