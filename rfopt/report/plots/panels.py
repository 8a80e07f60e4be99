"""One metric of a match over frequency, before and after, with its goals' limits."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from rfopt.arrays import Array
from rfopt.circuit.block import Block
from rfopt.design.result import Match
from rfopt.goals.goal import Band, Goal, in_bands
from rfopt.goals.metrics import Metric, from_minus_db
from rfopt.goals.problem import with_network
from rfopt.goals.verification import GoalResult
from rfopt.report.plots import figures
from rfopt.report.plots.figures import AFTER, BEFORE, GOAL, LIMIT, literal
from rfopt.report.plots.views import as_plotted, axis_label, is_same_view, view_of
from rfopt.report.traces import Trace, around, shown_frequencies, traces

FAR_GOAL_DB = 8  # a goal that lies this far beyond the curve's usual range is named, and not drawn
MOST_NAMED = 8  # states
_AXIS_NAMES = {"insertion loss": "loss to the load", "impedance": "distance from the target"}


class Curve(NamedTuple):
    trace: Trace
    style: dict[str, Any]
    is_after: bool


def curves_of(match: Match, views: Sequence[Goal], for_stability: bool = False) -> list[Curve]:
    """One for each state, before and after. Their figures have a row for each view."""
    f, curves = shown_frequencies(match, for_stability), []
    if match.shows_before:
        label = "before (no network)" if all(isinstance(e, Block) for e in match.before.network) else "before"
        for k, trace in enumerate(traces(with_network(match.problem, match.before.network), f, views, False)):
            look = {"color": figures.colour(k), "alpha": 0.55} if trace.name else {"color": BEFORE}
            curves.append(Curve(trace, {**look, "linestyle": "--", "label": None if k else label}, False))
    for k, trace in enumerate(traces(match.built, f, views, True)):
        name = _label_after(match, trace) if k < MOST_NAMED else None
        curves.append(Curve(trace, {"color": figures.colour(k), "label": name}, True))
    return curves


def _label_after(match: Match, trace: Trace) -> str:
    if trace.name:
        return literal(trace.name)
    if trace.envelope is not None:
        return "typical board"
    return "as written" if match.before is match.design else "after"


def draw_metric(axes: Axes, match: Match, curves: Sequence[Curve], view: Goal, row: int) -> None:
    results = [result for result in match.design.shown if is_same_view(view_of(result.goal), view)]
    bands = [band for result in results for band in result.goal.bands] or match.problem.bands_of(view.driven)
    f = curves[0].trace.f
    divisor, x_label = figures.frequency_axis(axes, f, bands)
    low, high = around(bands, (f[0], f[-1]))
    if results and high > low:
        axes.set_xlim(low / divisor, high / divisor)
    _draw_curves(axes, curves, row, divisor, np.asarray)
    before, after = (_in_band(curves, row, bands, is_after) for is_after in (False, True))
    before = before if len(before) else after
    farthest = max(1.3 * float(np.quantile(shown, 0.8)) + FAR_GOAL_DB for shown in (before, after))
    marked = []
    for result in results:
        if not result.goal.kind.is_spread:
            marked += _mark_goal(axes, match, result, divisor, farthest)
    y_label = axis_label(_AXIS_NAMES.get(view.label, view.label), view)
    figures.label_axes(axes, textwrap.fill(y_label, 26), x_label)
    if np.isfinite(after).all():
        axes.set_ylim(*_y_range(view.kind, marked, before, after))


def _in_band(curves: Sequence[Curve], row: int, bands: Sequence[Band], is_after: bool) -> Array:
    own = [curve.trace for curve in curves if curve.is_after == is_after]
    return np.concatenate([np.empty(0), *(trace.figures[row, in_bands(trace.f, bands)] for trace in own)])


def _mark_goal(axes: Axes, match: Match, result: GoalResult, divisor: float, farthest: float) -> list[float]:
    """Draws a goal's worst point and its limits. Returns the levels that the axis has to show."""
    goal = result.goal
    worst = as_plotted(goal, result.figure)
    axes.plot(
        result.worst_at / divisor, worst, "o", color=AFTER, markerfacecolor="white", label="worst in band"
    )
    levels, marked = [(as_plotted(goal, goal.limit), GOAL, "goal")], [worst]
    physical = match.limit if result is match.closest_reflection else None
    if physical and physical.figure and not physical.is_no_obstacle:
        levels.append((physical.figure, LIMIT, "physical limit (estimate)"))
    for line, (level, shade, name) in enumerate(levels):
        if goal.kind.is_reflection and level > farthest:
            look: dict[str, Any] = {"color": shade, "fontsize": 9, "bbox": figures.BACKING, "ha": "right"}
            text = f"{name}: {level:.3g} dB, off the scale"
            axes.text(0.99, 0.03 + 0.08 * line, text, transform=axes.transAxes, **look)
        else:
            figures.plot_level(
                axes, goal.bands, divisor, level, color=shade, linewidth=2, markersize=9, label=name
            )
            marked.append(level)
    return marked


def _draw_curves(
    axes: Axes, curves: Sequence[Curve], row: int, divisor: float, scaled: Callable[[Array], Array]
) -> None:
    for trace, style, _ in curves:
        axes.plot(trace.f / divisor, scaled(trace.figures[row]), linewidth=1.8, **style)
        if trace.envelope is not None:
            best, worst = scaled(trace.envelope[:, row])
            label = "9 boards in 10 do better" if style["color"] == AFTER else None
            axes.fill_between(trace.f / divisor, best, worst, color=style["color"], alpha=0.16, linewidth=0)
            axes.plot(trace.f / divisor, worst, color=style["color"], linewidth=0.8, label=label)


def _y_range(kind: Metric, marked: list[float], before: Array, after: Array) -> tuple[float, float]:
    """Bottom and top: wide enough for the goal and the band, and not stretched by a null or a far skirt."""
    if kind.is_drawn_downward:
        return _bottom_db(kind, marked, before, after), min(0, after.min())
    if not kind.at_least and not kind.unit:
        return 0, 2 * max(marked) + 1e-3
    values = [*marked, after.min(), np.median(after), np.median(before), before.min()]
    room = 0.3 * (max(values) - min(values)) + 0.1 * abs(max(values)) + 0.05
    return min(values) - room, max(values) + room


def _bottom_db(kind: Metric, marked: list[float], before: Array, after: Array) -> float:
    """Of an axis on which loss grows downward."""
    needed = max([*marked, float(np.median(after))])
    bottom = 1.3 * needed + (min(6, 1 + needed / 2) if kind.at_least else 0.5)
    deepest_null = 1.05 * max(before.max(), after.max())
    bottom = max(bottom, min(deepest_null, bottom + FAR_GOAL_DB))
    if not kind.at_least:
        bottom = max(bottom, min(1.1 * before.max(), 20))
    return float(min(bottom, max(70, 1.3 * max(marked[1:], default=0))))


def draw_delivery(axes: Axes, match: Match, curves: Sequence[Curve], row: int) -> None:
    """The share of the available power that reaches the load."""
    bands = match.problem.bands_of(0)
    divisor, x_label = figures.frequency_axis(axes, curves[0].trace.f, bands)
    _draw_curves(axes, curves, row, divisor, lambda loss: 100 * from_minus_db(loss))
    losses = [
        rows[row, in_bands(trace.f, bands)]
        for trace, *_ in curves
        for rows in (trace.figures, *(() if trace.envelope is None else trace.envelope))
    ]
    shares = 100 * from_minus_db(np.concatenate(losses))
    room = 2 + 0.3 * np.ptp(shares)
    axes.set_ylim(max(shares.min() - room, 0), min(shares.max() + room, 101))
    figures.label_axes(
        axes, "Delivered (%)" if match.problem.circuit else "Delivered to the load (%)", x_label
    )
