"""Each build as it was measured, under what the learned board predicts from the other builds."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rfopt.circuit.component import NO_VALUES, Sweep
from rfopt.design.builds.result import BuildResult, Round
from rfopt.measured.measurement import reflection_of
from rfopt.report.plots.figures import (
    AFTER,
    BEFORE,
    GOAL,
    frequency_axis,
    label_axes,
    literal,
    plot_reflection,
    smith_chart,
)
from rfopt.report.summary.builds import fitted_text

MOST_ROWS = 6  # the latest


def draw_builds(found: Round, figure: Figure) -> None:
    builds = found.builds[-MOST_ROWS:]
    figure.set_size_inches(10, 0.4 + 2.9 * len(builds))
    rows = figure.subplots(len(builds), 2, squeeze=False, width_ratios=[2.2, 1])
    for build, (in_db, smith) in zip(builds, rows, strict=True):
        _draw_build(found, build, in_db, smith)
    lines = max((in_db.get_lines() for in_db, _ in rows), key=len)
    figure.legend(handles=lines, loc="outside lower left", ncols=2, frameon=False)


def _draw_build(found: Round, build: BuildResult, in_db: Axes, smith: Axes) -> None:
    f = build.measured.file.f
    divisor, label = frequency_axis(in_db, f, found.spec.matched_bands)
    smith_chart(smith)
    reading = reflection_of(build.measured.impedance(NO_VALUES, Sweep(f)))
    curves = [(f, reading, {"color": BEFORE, "linewidth": 2.8, "label": "measured"})]
    if len(build.f):
        style = {"color": AFTER, "linewidth": 1.2, "label": "predicted, with the load from the other builds"}
        curves.append((build.f, build.predicted, style))
    for at, reflection, style in curves:
        in_db.plot(at / divisor, -20 * np.log10(np.abs(reflection) + 1e-3), **style)  # type: ignore[arg-type]
        plot_reflection(smith, reflection, **style)
    in_db.set_ylim(max(in_db.get_ylim()[1], 5), 0)
    label_axes(in_db, "Return loss (dB)", label)
    rms = "" if build.rms is None else f"; {build.rms:.3f} rms"
    remark = "" if build.is_explained else "; unexplained"
    title = f"Build {build.number}: {fitted_text(build.fitted)}{rms}{remark}"
    in_db.set_title(literal(title), loc="left", fontsize=10, color="black" if build.is_explained else GOAL)
