"""The picture of a match: each goal's metric before and after, beside the Smith chart."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rfopt.analysis.device import planes
from rfopt.design.result import Match
from rfopt.goals.goal import Band, in_bands
from rfopt.goals.problem import Problem
from rfopt.report.plots import figures
from rfopt.report.plots.device import draw_planes
from rfopt.report.plots.figures import AFTER, BEFORE, GOAL, literal
from rfopt.report.plots.panels import Curve, curves_of, draw_delivery, draw_metric
from rfopt.report.plots.presented import draw_presented
from rfopt.report.plots.views import views_of
from rfopt.report.summary.verdict import verdict
from rfopt.units import engineering


def _lay_out(figure: Figure, match: Match, panels: int) -> tuple[list[Axes], Axes]:
    """The panels' axes, and the Smith chart's. An amplifier also gets the charts of its device's ports."""
    device = planes(match.built, _circle_frequencies(match))
    if device is None:
        columns = 2 if panels > 3 else 1
        rows = math.ceil(panels / columns)
        figure.set_size_inches(8.5 + 3 * columns, max(4.8, 2.4 * rows + 1.2))
        grid = figure.add_gridspec(rows, columns + 1, width_ratios=(1.55, 1) if columns == 1 else (1, 1, 1))
        axes = [figure.add_subplot(grid[divmod(k, columns)]) for k in range(panels)]
        return axes, figure.add_subplot(grid[:, -1])
    rows = math.ceil(panels / 3)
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
    curves = curves_of(match, views)
    panels, smith = _lay_out(figure, match, len(views))
    for row, (axes, view) in enumerate(zip(panels, views, strict=True)):
        if view.metric == "delivery":
            draw_delivery(axes, match, curves, row)
        elif view.metric == "stability":
            draw_metric(axes, match, curves_of(match, [view], True), view, 0)
        else:
            draw_metric(axes, match, curves, view, row)
    if match.presented:
        draw_presented(smith, match.presented)
    else:
        ports = sorted({view.driven for view in views if view.kind.is_reflection})
        _draw_reflections(smith, match.problem, curves, ports if match.problem.circuit else [0])
    figures.legend_below(figure, panels, 6)
    draw_heading(figure, match, title)


def draw_heading(figure: Figure, match: Match, title: str) -> None:
    figure.suptitle(literal(f"{title}\n{verdict(match)}".strip()), x=0.01, ha="left", fontsize=12, wrap=True)


def _draw_reflections(axes: Axes, problem: Problem, curves: Sequence[Curve], ports: Sequence[int]) -> None:
    figures.smith_chart(axes)
    for port in ports:
        prefix = f"{list(problem.terminals)[port]} " if len(ports) > 1 else ""
        for curve in curves:
            _draw_locus(axes, curve, port, problem.bands_of(port), prefix)
    for goal in problem.banded_goals:
        if goal.kind.is_reflection and (problem.circuit or not goal.driven):
            radius = float(np.sqrt(goal.kind.to_ratio(goal.limit)))
            figures.plot_reflection(axes, figures.circle_of(0, radius), color=GOAL, linewidth=1)
    against = "Reflection against each port's termination" if problem.circuit else "S11 against the source"
    figures.caption(axes, f"{against}: thick in band")


def _draw_locus(axes: Axes, curve: Curve, port: int, bands: Sequence[Band], prefix: str) -> None:
    """One port's reflection. The first state's band edges are labelled, each starting with `prefix`."""
    trace, style, _ = curve
    s, shade = trace.reflections[port], figures.colour(port + 2) if port else style["color"]
    plot = partial(figures.plot_reflection, axes, color=shade, alpha=style.get("alpha"))
    edges = np.isin(trace.f, np.ravel(bands))
    plot(s, linewidth=0.7, linestyle=style.get("linestyle", "-"))
    plot(np.where(in_bands(trace.f, bands), s, np.nan), linewidth=2.8)
    plot(s[edges], marker="o", linestyle="", markersize=5)
    if style["color"] in (AFTER, BEFORE):
        labels = [literal(prefix + engineering(f, "Hz")) for f in trace.f[edges]]
        figures.label_points(axes, s[edges], labels, shade)
