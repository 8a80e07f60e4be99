"""The picture of a match: each goal's metric before and after, beside the Smith chart."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rfopt.analysis.device import planes
from rfopt.arrays import Array
from rfopt.circuit.block import Block, noise_span
from rfopt.circuit.tree import is_active
from rfopt.design.result import Match
from rfopt.goals.goal import Goal, in_bands
from rfopt.goals.metrics import METRICS, from_db
from rfopt.report.plots import figures
from rfopt.report.plots.device import draw_planes
from rfopt.report.plots.figures import AFTER, BEFORE, GOAL, LIMIT, literal
from rfopt.report.summary.match import verdict
from rfopt.report.traces import Traces, envelope, shown_frequencies, traces
from rfopt.units import engineering

# Metrics that are shown on another one's panel.
_PANEL_OF = {"vswr": "return_loss", "rejection": "insertion_loss", "ripple": "gain"}

FAR_GOAL_DB = 8  # a goal that lies this far beyond the curve's usual range is named, and not drawn
_LOSSES = ("return_loss", "output_return_loss", "insertion_loss")  # drawn downward, as an analyzer does


class Curves(NamedTuple):
    before: Traces | None
    after: Traces
    envelope: dict[str, Array]


def _panel(goal: Goal) -> str:
    return _PANEL_OF.get(goal.metric, goal.metric)


def _on_panel(goal: Goal, figure: float) -> float:
    return goal.as_return_loss(figure) if goal.kind.is_reflection else figure


def _panels(match: Match) -> list[str]:
    network, usual = match.design.network, ["return_loss"]
    if is_active(network):
        low, high = noise_span(network)
        usual += ["output_return_loss", "gain", *(["noise_figure"] if low <= high else []), "stability"]
    return list(
        dict.fromkeys([*usual, *(_panel(goal_result.goal) for goal_result in match.design.goal_results)])
    )


def _curves(match: Match, metrics: list[str], for_stability: bool = False) -> Curves:
    f = shown_frequencies(match, for_stability)
    before = None if match.before is match.design else traces(match.problem, match.before.network, f, metrics)
    return Curves(
        before, traces(match.problem, match.design.network, f, metrics), envelope(match, f, metrics)
    )


def _lay_out(figure: Figure, match: Match, panels: int) -> tuple[list[Axes], Axes]:
    """The panels' axes, and the Smith chart's. An amplifier also gets the charts of its device's ports."""
    device = planes(match.built, _circle_frequencies(match))
    if device is None:
        figure.set_size_inches(11.5, max(4.8, 2.4 * panels + 1.2))
        grid = figure.add_gridspec(panels, 2, width_ratios=(1.55, 1))
        return [figure.add_subplot(grid[row, 0]) for row in range(panels)], figure.add_subplot(grid[:, 1])
    rows = -(-panels // 3)
    figure.set_size_inches(13, 2.7 * rows + 5.2)
    grid = figure.add_gridspec(rows + 1, 3, height_ratios=[*[1] * rows, 1.9])
    draw_planes(figure.add_subplot(grid[-1, 1]), figure.add_subplot(grid[-1, 2]), device)
    return [figure.add_subplot(grid[divmod(k, 3)]) for k in range(panels)], figure.add_subplot(grid[-1, 0])


def _circle_frequencies(match: Match) -> list[float]:
    """The middle of the first band, and where stability is least."""
    least = [
        goal_result.worst_at for goal_result in match.design.shown if goal_result.goal.metric == "stability"
    ]
    return list(dict.fromkeys([sum(match.problem.matched_bands[0]) / 2, *least[:1]]))


def draw_match(match: Match, title: str, figure: Figure) -> None:
    panels = _panels(match)
    shows_delivery = not {"gain", "insertion_loss"} & set(panels)
    curves = _curves(match, panels + ["gain"] * shows_delivery)
    panel_axes, smith = _lay_out(figure, match, len(panels) + shows_delivery)
    if shows_delivery:
        _draw_delivery(panel_axes[-1], match, curves)
    for axes, metric in zip(panel_axes, panels, strict=False):
        _draw_metric(axes, match, _curves(match, [metric], True) if metric == "stability" else curves, metric)
    _draw_smith(smith, match, curves)
    entries = {
        label: line
        for axes in panel_axes
        for line, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower left", ncols=6, frameon=False)
    figure.suptitle(literal(f"{title}\n{verdict(match)}".strip()), x=0.01, ha="left", fontsize=12, wrap=True)


def _styles(match: Match, curves: Curves) -> list[tuple[Traces, int, dict[str, Any]]]:
    """Each curve to draw: its traces, its state and its look."""
    found: list[tuple[Traces, int, dict[str, Any]]] = []
    for index, state in enumerate(match.problem.states):
        shade = figures.colour(index)
        if curves.before:
            label = (
                "before (no network)" if all(isinstance(e, Block) for e in match.before.network) else "before"
            )
            look = {"color": shade, "alpha": 0.55} if state else {"color": BEFORE}
            found.append(
                (curves.before, index, {**look, "linestyle": "--", "label": None if index else label})
            )
        label = state or ("typical board" if curves.envelope else "after" if curves.before else "as written")
        found.append((curves.after, index, {"color": shade, "label": literal(label) if index < 8 else None}))
    return found


def _draw_metric(axes: Axes, match: Match, curves: Curves, metric: str) -> None:
    goal_results = [goal_result for goal_result in match.design.shown if _panel(goal_result.goal) == metric]
    bands = [
        band for goal_result in goal_results for band in goal_result.goal.bands
    ] or match.problem.matched_bands
    divisor, x_label = figures.frequency_axis(axes, curves.after.f, bands)
    _draw_curves(axes, match, curves, metric, divisor, np.asarray)
    inside = in_bands(curves.after.f, bands)
    in_band = [shown.figures[metric][:, inside] for shown in (curves.before, curves.after) if shown]
    reach = max(1.3 * float(np.quantile(figures, 0.8)) + FAR_GOAL_DB for figures in in_band)
    marked = []
    for goal_result in (goal_result for goal_result in goal_results if not goal_result.goal.kind.is_spread):
        limit, worst = (
            _on_panel(goal_result.goal, value) for value in (goal_result.goal.limit, goal_result.figure)
        )
        axes.plot(
            goal_result.worst_at / divisor,
            worst,
            "o",
            color=AFTER,
            markerfacecolor="white",
            label="worst in band",
        )
        levels = [(limit, GOAL, "goal")]
        physical = match.limit if goal_result is match.closest_reflection else None
        if physical and physical.figure and not physical.is_no_obstacle:
            levels.append((physical.figure, LIMIT, "physical limit (estimate)"))
        marked.append(worst)
        for row, (level, shade, name) in enumerate(levels):
            if goal_result.goal.kind.is_reflection and level > reach:
                place: dict[str, Any] = {
                    "bbox": figures.BACKING,
                    "transform": axes.transAxes,
                    "ha": "right",
                    "fontsize": 9,
                }
                axes.text(
                    0.99, 0.03 + 0.08 * row, f"{name}: {level:.3g} dB, off the scale", color=shade, **place
                )
            else:
                _across_bands(axes, goal_result.goal, divisor, level, shade, name)
                marked.append(level)
    kind = METRICS[metric]
    label = "Loss to the load" if metric == "insertion_loss" else kind.label.capitalize()
    figures.dress(axes, f"{label} ({kind.unit})" if kind.unit else label, x_label)
    _set_range(axes, metric, marked, in_band)


def _draw_curves(
    axes: Axes, match: Match, curves: Curves, metric: str, divisor: float, scaled: Callable[[Array], Array]
) -> None:
    f = curves.after.f / divisor
    for shown, state, style in _styles(match, curves):
        axes.plot(f, scaled(shown.figures[metric][state]), linewidth=1.8, **style)
    for state, (best, worst) in enumerate(
        scaled(curves.envelope[metric]).swapaxes(0, 1) if curves.envelope else ()
    ):
        shade = figures.colour(state)
        axes.fill_between(f, best, worst, color=shade, alpha=0.16, linewidth=0)
        axes.plot(f, worst, color=shade, linewidth=0.8, label=None if state else "9 boards in 10 do better")


def _across_bands(axes: Axes, goal: Goal, divisor: float, level: float, colour: str, label: str) -> None:
    for band in goal.bands:
        axes.plot(
            np.divide(band, divisor), [level] * 2, "|-", color=colour, linewidth=2, markersize=9, label=label
        )


def _set_range(axes: Axes, metric: str, marked: list[float], in_band: list[Any]) -> None:
    """Wide enough for the goal and the band, and not stretched by a null or a far skirt."""
    after = in_band[-1]
    if not np.isfinite(after).all():
        return
    if metric in _LOSSES:
        reach = max([*marked, float(np.median(after))])
        deepest = 1.3 * reach + (min(6, 1 + reach / 2) if METRICS[metric].is_reflection else 0.5)
        deepest = max(deepest, min(1.05 * max(shown.max() for shown in in_band), deepest + FAR_GOAL_DB))
        if metric == "insertion_loss":
            deepest = max(deepest, min(1.1 * in_band[0].max(), 20))
        axes.set_ylim(min(deepest, max(70, 1.3 * max(marked[1:], default=0))), min(0, after.min()))
    else:
        values = [*marked, after.min(), np.median(after), np.median(in_band[0]), in_band[0].min()]
        room = 0.3 * (max(values) - min(values)) + 0.1 * abs(max(values)) + 0.05
        axes.set_ylim(min(values) - room, max(values) + room)


def _draw_smith(axes: Axes, match: Match, curves: Curves) -> None:
    figures.smith_chart(axes)
    inside = in_bands(curves.after.f, match.problem.matched_bands)
    for shown, state, style in _styles(match, curves):
        s11, look = shown.s11[state], {"color": style["color"], "alpha": style.get("alpha")}
        figures.plot_reflection(axes, s11, linewidth=0.7, linestyle=style.get("linestyle", "-"), **look)
        figures.plot_reflection(axes, np.where(inside, s11, np.nan), linewidth=2.8, **look)
        edges = np.flatnonzero(np.isin(shown.f, np.ravel(match.problem.matched_bands)))
        figures.plot_reflection(axes, s11[edges], marker="o", linestyle="", markersize=5, **look)
        if not state:
            figures.label_points(
                axes, s11[edges], [engineering(f, "Hz") for f in shown.f[edges]], style["color"]
            )
    for goal in match.problem.goals:
        if _panel(goal) == "return_loss":
            radius = float(np.sqrt(goal.kind.to_ratio(goal.limit)))
            figures.plot_reflection(axes, figures.circle_of(0, radius), color=GOAL, linewidth=1)
    axes.set_title("S11 against the source: thick in band", fontsize=9, y=-0.06)


def _draw_delivery(axes: Axes, match: Match, curves: Curves) -> None:
    """The share of the available power that reaches the load."""
    bands = match.problem.matched_bands
    divisor, x_label = figures.frequency_axis(axes, curves.after.f, bands)
    _draw_curves(axes, match, curves, "gain", divisor, lambda gain: 100 * from_db(gain))
    shown = [traces.figures["gain"] for traces in (curves.before, curves.after) if traces]
    shares = 100 * from_db(
        np.array([*shown, *curves.envelope.get("gain", ())])[..., in_bands(curves.after.f, bands)]
    )
    room = 2 + 0.3 * np.ptp(shares)
    axes.set_ylim(max(shares.min() - room, 0), min(shares.max() + room, 101))
    figures.dress(axes, "Delivered to the load (%)", x_label)
