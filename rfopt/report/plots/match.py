"""The picture of a match: each goal's metric before and after, beside the Smith chart."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rfopt.analysis.device import planes
from rfopt.arrays import Array
from rfopt.circuit.block import Antenna, Block, noise_span
from rfopt.circuit.tree import is_active, of_kind
from rfopt.design.result import Match
from rfopt.goals.goal import Band, Goal, in_bands
from rfopt.goals.metrics import METRICS, Metric, OtherSide, from_minus_db
from rfopt.goals.problem import with_network
from rfopt.goals.verification import GoalResult
from rfopt.report.plots import figures
from rfopt.report.plots.device import draw_planes
from rfopt.report.plots.figures import AFTER, BEFORE, GOAL, LIMIT, literal
from rfopt.report.plots.presented import draw_presented
from rfopt.report.summary.match import verdict
from rfopt.report.traces import Trace, around, shown_frequencies, traces
from rfopt.units import engineering

FAR_GOAL_DB = 8  # a goal that lies this far beyond the curve's usual range is named, and not drawn
MOST_PANELS = 12


class Curve(NamedTuple):
    trace: Trace
    style: dict[str, Any]
    is_after: bool


def view_of(goal: Goal) -> Goal:
    """What is plotted for a goal. Goals with the same view share a panel."""
    metric = "return_loss" if goal.kind.is_reflection else goal.kind.panel or goal.metric
    place = " at the output" if goal.kind.default_port and not goal.place else goal.place
    keys: dict[str, Any] = {
        key: getattr(goal, key) for key in ("target", "driven", "receiving", "own_metric")
    }
    keys["z0"] = goal.z0
    if isinstance(goal.kind, OtherSide) and goal.metric != "vswr":
        return view_of(replace(goal, own_metric=None if goal.metric in METRICS else goal.kind.base))
    if goal.metric == "phase":  # it is wrapped about the middle of its window
        keys["other_limit"] = goal.limit + (goal.other_limit or 0.0)
    keys |= {"from_": goal.from_, "to": goal.to} if metric == "stability" else {}
    return Goal(metric, 0.0, place=place, **keys)


def views_of(match: Match) -> list[Goal]:
    problem, network = match.problem, match.design.network
    written, usual = [result.goal for result in match.design.goal_results], ["return_loss"] * match.has_source
    if is_active(network) and len(problem.terminals) > 1:
        low, high = noise_span(network)
        usual += ["output_return_loss", "gain", *(["noise_figure"] if low <= high else [])]
    usual += ["stability"] * is_active(network)
    views: list[Goal] = []
    for view in map(
        view_of, [*(Goal(metric, 0.0).among(list(problem.terminals)) for metric in usual), *written]
    ):
        views += [] if any(is_same_view(view, other) for other in views) else [view]
    has_outlet = len(problem.terminals) > 1 or of_kind(network, Antenna)
    shows_delivery = has_outlet and match.has_source and not any(view.kind.wants_delivery for view in views)
    return views[:MOST_PANELS] + [Goal("delivery", 0.0)] * bool(shows_delivery)


def is_same_view(first: Goal, second: Goal) -> bool:
    return replace(first, place="") == replace(second, place="")


def _curves(match: Match, views: Sequence[Goal], for_stability: bool = False) -> list[Curve]:
    f, found = shown_frequencies(match, for_stability), []
    if match.shows_before:
        label = "before (no network)" if all(isinstance(e, Block) for e in match.before.network) else "before"
        for k, trace in enumerate(traces(with_network(match.problem, match.before.network), f, views, False)):
            look = {"color": figures.colour(k), "alpha": 0.55} if trace.name else {"color": BEFORE}
            found.append(Curve(trace, {**look, "linestyle": "--", "label": None if k else label}, False))
    for k, trace in enumerate(traces(match.built, f, views, True)):
        plain = (
            "typical board"
            if trace.envelope is not None
            else "as written"
            if match.before is match.design
            else "after"
        )
        found.append(
            Curve(
                trace,
                {"color": figures.colour(k), "label": literal(trace.name or plain) if k < 8 else None},
                True,
            )
        )
    return found


def _lay_out(figure: Figure, match: Match, panels: int) -> tuple[list[Axes], Axes]:
    """The panels' axes, and the Smith chart's. An amplifier also gets the charts of its device's ports."""
    device = planes(match.built, _circle_frequencies(match))
    if device is None:
        columns = 1 + (panels > 3)
        rows = -(-panels // columns)
        figure.set_size_inches(8.5 + 3 * columns, max(4.8, 2.4 * rows + 1.2))
        grid = figure.add_gridspec(rows, columns + 1, width_ratios=(1.55, 1) if columns == 1 else (1, 1, 1))
        return [figure.add_subplot(grid[divmod(k, columns)]) for k in range(panels)], figure.add_subplot(
            grid[:, -1]
        )
    rows = -(-panels // 3)
    figure.set_size_inches(13, 2.7 * rows + 5.2)
    grid = figure.add_gridspec(rows + 1, 3, height_ratios=[*[1] * rows, 1.9])
    draw_planes(figure.add_subplot(grid[-1, 1]), figure.add_subplot(grid[-1, 2]), device)
    return [figure.add_subplot(grid[divmod(k, 3)]) for k in range(panels)], figure.add_subplot(grid[-1, 0])


def _circle_frequencies(match: Match) -> list[float]:
    """The middle of the first band, and where stability is least."""
    least = [result.worst_at for result in match.design.shown if result.goal.metric == "stability"]
    return list(dict.fromkeys([sum(match.problem.matched_bands[0]) / 2, *least[:1]]))


def draw_match(match: Match, title: str, figure: Figure) -> None:
    views = views_of(match)
    curves = _curves(match, views)
    panels, smith = _lay_out(figure, match, len(views))
    for row, (axes, view) in enumerate(zip(panels, views, strict=True)):
        if view.metric == "delivery":
            _draw_delivery(axes, match, curves, row)
        elif view.metric == "stability":
            _draw_metric(axes, match, _curves(match, [view], True), view, 0)
        else:
            _draw_metric(axes, match, curves, view, row)
    if match.presented:
        draw_presented(smith, match.presented)
    else:
        draw_reflections(
            smith, match, curves, sorted({view.driven for view in views if view.kind.is_reflection})
        )
    entries = {
        label: line for axes in panels for line, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower left", ncols=6, frameon=False)
    figure.suptitle(literal(f"{title}\n{verdict(match)}".strip()), x=0.01, ha="left", fontsize=12, wrap=True)


def _draw_metric(axes: Axes, match: Match, curves: Sequence[Curve], view: Goal, row: int) -> None:
    results = [result for result in match.design.shown if is_same_view(view_of(result.goal), view)]
    bands = [band for result in results for band in result.goal.bands] or match.problem.bands_of(view.driven)
    divisor, x_label = figures.frequency_axis(axes, curves[0].trace.f, bands)
    low, high = around(bands, (curves[0].trace.f[0], curves[0].trace.f[-1]))
    if results and high > low:
        axes.set_xlim(low / divisor, high / divisor)
    _draw_curves(axes, curves, row, divisor, np.asarray)
    before, after = (_in_band(curves, row, bands, is_after) for is_after in (False, True))
    reach = max(1.3 * float(np.quantile(shown, 0.8)) + FAR_GOAL_DB for shown in (before, after) if len(shown))
    marked = [
        level
        for result in results
        if not result.goal.kind.is_spread
        for level in _mark(axes, match, result, divisor, reach)
    ]
    label = {"insertion loss": "loss to the load", "impedance": "distance from the target"}.get(
        view.label, view.label
    )
    label = textwrap.fill(
        label[0].upper() + label[1:] + (f" ({view.kind.unit})" if view.kind.unit else ""), 26
    )
    figures.dress(axes, label, x_label)
    if np.isfinite(after).all():
        axes.set_ylim(*_y_range(view.kind, marked, before if len(before) else after, after))


def _in_band(curves: Sequence[Curve], row: int, bands: Sequence[Band], is_after: bool) -> Array:
    own = [curve.trace for curve in curves if curve.is_after == is_after]
    return np.concatenate([np.empty(0), *(trace.figures[row, in_bands(trace.f, bands)] for trace in own)])


def _mark(axes: Axes, match: Match, result: GoalResult, divisor: float, reach: float) -> list[float]:
    """Draws a goal's worst point and its limits, and gives the levels that the axis has to show."""
    goal = result.goal
    limit, worst = (
        goal.as_return_loss(x) if goal.kind.is_reflection else x for x in (goal.limit, result.figure)
    )
    axes.plot(
        result.worst_at / divisor, worst, "o", color=AFTER, markerfacecolor="white", label="worst in band"
    )
    levels, marked = [(limit, GOAL, "goal")], [worst]
    physical = match.limit if result is match.closest_reflection else None
    if physical and physical.figure and not physical.is_no_obstacle:
        levels.append((physical.figure, LIMIT, "physical limit (estimate)"))
    for line, (level, shade, name) in enumerate(levels):
        if goal.kind.is_reflection and level > reach:
            place: dict[str, Any] = {"bbox": figures.BACKING, "transform": axes.transAxes, "ha": "right"}
            axes.text(
                0.99,
                0.03 + 0.08 * line,
                f"{name}: {level:.3g} dB, off the scale",
                color=shade,
                fontsize=9,
                **place,
            )
            continue
        marked.append(level)
        for band in goal.bands:
            axes.plot(
                np.divide(band, divisor),
                [level] * 2,
                "|-",
                color=shade,
                linewidth=2,
                markersize=9,
                label=name,
            )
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
    """Wide enough for the goal and the band, and not stretched by a null or a far skirt."""
    if not kind.is_drawn_downward and not kind.at_least and not kind.unit:
        return 0, 2 * max(marked) + 1e-3
    if not kind.is_drawn_downward:
        values = [*marked, after.min(), np.median(after), np.median(before), before.min()]
        room = 0.3 * (max(values) - min(values)) + 0.1 * abs(max(values)) + 0.05
        return min(values) - room, max(values) + room
    reach = max([*marked, float(np.median(after))])
    deepest = 1.3 * reach + (min(6, 1 + reach / 2) if kind.at_least else 0.5)
    deepest = max(deepest, min(1.05 * max(before.max(), after.max()), deepest + FAR_GOAL_DB))
    deepest = deepest if kind.at_least else max(deepest, min(1.1 * before.max(), 20))
    return min(deepest, max(70, 1.3 * max(marked[1:], default=0))), min(0, after.min())


def _draw_delivery(axes: Axes, match: Match, curves: Sequence[Curve], row: int) -> None:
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
    figures.dress(axes, "Delivered (%)" if match.problem.circuit else "Delivered to the load (%)", x_label)


def draw_reflections(axes: Axes, match: Match, curves: Sequence[Curve], ports: Sequence[int]) -> None:
    """Of a ladder, the input. Of a circuit, each port that has a panel."""
    problem = match.problem
    figures.smith_chart(axes)
    for port in ports if problem.circuit else [0]:
        bands, name = (
            problem.bands_of(port),
            f"{list(problem.terminals)[port]} " * (len(ports) > 1 and bool(problem.circuit)),
        )
        for trace, style, _ in curves:
            s, look = (
                trace.reflections[port],
                {"color": figures.colour(port + 2) if port else style["color"], "alpha": style.get("alpha")},
            )
            figures.plot_reflection(axes, s, linewidth=0.7, linestyle=style.get("linestyle", "-"), **look)
            figures.plot_reflection(
                axes, np.where(in_bands(trace.f, bands), s, np.nan), linewidth=2.8, **look
            )
            edges = np.flatnonzero(np.isin(trace.f, np.ravel(bands)))
            figures.plot_reflection(axes, s[edges], marker="o", linestyle="", markersize=5, **look)
            if style["color"] in (AFTER, BEFORE):
                figures.label_points(
                    axes,
                    s[edges],
                    [literal(name + engineering(f, "Hz")) for f in trace.f[edges]],
                    str(look["color"]),
                )
    for goal in (
        goal
        for goal in problem.banded_goals
        if goal.kind.is_reflection and (problem.circuit or not goal.driven)
    ):
        radius = float(np.sqrt(goal.kind.to_ratio(goal.limit)))
        figures.plot_reflection(axes, figures.circle_of(0, radius), color=GOAL, linewidth=1)
    against = "Reflection against each port's termination" if problem.circuit else "S11 against the source"
    axes.set_title(f"{against}: thick in band", fontsize=9, y=-0.06)
