"""A solver's run by iteration: cost, learning rate and values."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rfopt.report.plots import figures
from rfopt.solvers.outcome import History

MOST_NAMED = 12


def draw_history(history: History, cost_label: str, relative: bool, figure: Figure) -> None:
    """With `relative`, values are shown over their final ones, since their units differ."""
    has_rate = bool(np.isfinite(history.rate).any())
    figure.set_size_inches(8.5, 7 if has_rate else 5.5)
    cost, *rate, values = figure.subplots(3 if has_rate else 2, sharex=True)
    _draw_cost(cost, history, cost_label)
    for axes in rate:
        axes.plot(history.rate, ".-", color=figures.AFTER, linewidth=1, markersize=3)
        figures.logarithmic(axes.yaxis)
        figures.label_axes(axes, "Learning rate")
    for index, (name, path) in enumerate(history.values.items()):
        shown = path / (path[-1] or 1) if relative else path
        values.plot(
            shown,
            color=figures.colour(index),
            linestyle="-" if index < 8 else ":",
            label=figures.literal(name),
        )
    lowest, highest = values.yaxis.get_data_interval()
    if relative and 0 < 20 * lowest < highest:
        figures.logarithmic(values.yaxis)
    figures.label_axes(values, "Value / final value" if relative else "Value", "Iteration")
    values.xaxis.set_major_locator(MaxNLocator(integer=True))
    if len(history.values) <= MOST_NAMED:
        values.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8)


def _draw_cost(axes: Axes, history: History, label: str) -> None:
    iterations, methods = np.arange(len(history)), np.array(history.method)
    axes.plot(iterations, history.cost, color=figures.BEFORE, linewidth=0.8)
    for index, method in enumerate(dict.fromkeys(history.method)):
        own = methods == method
        axes.plot(
            iterations[own], history.cost[own], ".", color=figures.colour(index), label=method, clip_on=False
        )
    positive = history.cost[np.isfinite(history.cost) & (history.cost > 0)]
    if len(positive) and positive.max() > 20 * positive.min():
        if (history.cost > 0).all():
            figures.logarithmic(axes.yaxis)
        else:  # the cost is exactly zero once the goals are exceeded
            axes.set_yscale(
                "symlog", linthresh=10 ** np.floor(np.log10(max(positive.min(), positive.max() * 1e-6)))
            )
            axes.yaxis.set_major_formatter("{x:g}")
            axes.set_ylim(bottom=min(0, history.cost.min()))
    if not history.cost.any():
        axes.set_ylim(0, 1)
    figures.label_axes(axes, label)
    axes.legend(frameon=False, fontsize=8)
