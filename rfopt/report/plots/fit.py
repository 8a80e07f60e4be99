"""Pictures of a fit: data with model and residuals, a circuit's impedance, or a decision boundary."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rfopt.arrays import Array
from rfopt.fitting.data import GROUP, Data
from rfopt.fitting.intervals import half_width
from rfopt.fitting.result import Fit
from rfopt.measured.measurement import impedance_of
from rfopt.report.plots import figures
from rfopt.report.plots.figures import AFTER, BEFORE, GOAL, literal

MOST_POINTS = 4000
CURVE_POINTS = 1000


def draw_fit(fit: Fit, title: str, reference: float | None, figure: Figure) -> None:
    """`reference` is that of an equivalent circuit's reflection, and None for any other model."""
    figure.set_size_inches(8.5, 6)
    if reference is not None:
        _draw_circuit(fit, reference, figure)
    elif len(fit.data.x.keys() - {GROUP}) == 1 and (fit.data.groups or np.iscomplexobj(fit.data.y)):
        _draw_groups(fit, figure)
    elif fit.is_classifier and len(fit.data.x) > 1:
        _draw_boundary(fit, figure.add_subplot())
    else:
        _draw_curve(fit, figure)
    figure.axes[0].legend(frameon=fit.is_classifier, fontsize=9)
    figure.suptitle(literal(title), x=0.01, ha="left", fontsize=11, wrap=True)


def _sets(fit: Fit) -> list[tuple[Data, Array, str, str]]:
    """Each set of points, with the model at them, a label and a marker."""
    sets = [(fit.data, "train" if fit.held_out else "data", "o"), (fit.held_out, "test", "^")]
    return [(*fit.sample(data, MOST_POINTS), label, marker) for data, label, marker in sets if data]


def _shade(label: str) -> str:
    return figures.colour(1) if label == "test" else BEFORE


def _parts(values: Array) -> dict[str, Array]:
    return {" (real)": values.real, " (imaginary)": values.imag} if np.iscomplexobj(values) else {"": values}


def _draw_curve(fit: Fit, figure: Figure) -> None:
    """Against the input if there is one, else against the model's own prediction."""
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    name, single = next(iter(fit.data.x)), len(fit.data.x) == 1
    for shown, predicted, label, marker in _sets(fit):
        for index, (part, y) in enumerate(_parts(shown.y).items()):
            model = _parts(predicted + 0 * shown.y)[part]
            along = shown.x[name].real if single else model
            shade = figures.colour(index + 2) if part else _shade(label)
            look = {"marker": marker, "linestyle": "", "markersize": 4 if len(y) < 300 else 2, "color": shade}
            top.plot(along, y, label=label + part, **look)
            bottom.plot(along, y - model, **look)
    if single:
        _draw_model(top, fit, name)
    else:
        top.axline((fit.data.y[0].real,) * 2, slope=1, color=AFTER, label="perfect fit")
    bottom.axhline(0, color=AFTER, linewidth=1)
    figures.label_axes(top, fit.data.y_name)
    figures.label_axes(
        bottom, "Data - fit", fit.data.label(name) if single else f"Predicted {fit.data.y_name}"
    )


def _draw_model(axes: Axes, fit: Fit, name: str) -> None:
    """The fitted curve over its one input, `name`, with its confidence band."""
    x, curve = fit.curve(CURVE_POINTS)
    for index, y in enumerate(_parts(curve).values()):
        axes.plot(x.real, y, color=AFTER, label=None if index else "fit")
    if fit.pointwise and fit.freedom > 0 and not np.iscomplexobj(curve):
        half = half_width(fit, {name: x}, 0.95, False)
        limits = axes.get_ylim()
        axes.fill_between(
            x, curve - half, curve + half, color=AFTER, alpha=0.2, linewidth=0, label="95% confidence"
        )
        axes.set_ylim(limits)
    for axis, values in ((axes.xaxis, fit.data.x[name]), (axes.yaxis, fit.data.y)):
        if _spans_decades(values):
            figures.logarithmic(axis)


def _spans_decades(values: Array) -> bool:
    """Over two decades, with most points in the lowest tenth, where a linear axis would hide them."""
    if np.iscomplexobj(values) or values.min() <= 0:
        return False
    return bool(values.max() > max(100 * values.min(), 10 * np.median(values)))


def _draw_groups(fit: Fit, figure: Figure) -> None:
    """Each data set or S-parameter. Complex data has its size, its phase and the complex plane."""
    name, is_complex = next(iter(fit.data.x)), fit.data.y.dtype.kind == "c"
    figure.set_size_inches(11 if is_complex else 8.5, 6.5)
    views: dict[str, Callable[[Array], Array]] = {fit.data.y_name: np.real}
    if is_complex:
        views = {
            f"{fit.data.y_name} (dB)": lambda y: 20 * np.log10(np.abs(y) + 1e-300),
            "Phase (deg)": partial(np.angle, deg=True),
        }
        grid = figure.add_gridspec(3, 2, height_ratios=(2, 2, 1))
    else:
        grid = figure.add_gridspec(2, 1, height_ratios=(3, 1))
    panels = [figure.add_subplot(grid[row, 0]) for row in range(grid.nrows)]
    plane = figure.add_subplot(grid[:, 1], aspect="equal") if is_complex else None
    for data, predicted, label, marker in _sets(fit):
        for index, group in enumerate(data.groups or [""]):
            rows = np.flatnonzero(data.x[GROUP] == index) if data.groups else np.arange(len(data))
            rows = rows[np.argsort(data.x[name][rows].real)]
            x, y, model, shade = data.x[name][rows].real, data.y[rows], predicted[rows], figures.colour(index)
            dots: dict[str, Any] = {
                "marker": marker,
                "markersize": 2.5,
                "linestyle": "",
                "alpha": 0.5,
                "color": shade if group else BEFORE,
            }
            for axes, view in zip(panels, views.values(), strict=False):
                axes.plot(x, view(y), label=literal(f"{group} {label}".strip()), **dots)
                axes.plot(x, view(model), color=shade, label=None if group or label == "test" else "fit")
            panels[-1].plot(x, np.abs(y - model) if is_complex else y - model, **dots)
            if plane:
                figures.plot_reflection(plane, y, **dots)
                figures.plot_reflection(plane, model, color=shade)
    for axes, label in zip(panels, [*views, "|Data - fit|" if is_complex else "Data - fit"], strict=True):
        figures.label_axes(axes, label, fit.data.label(name) if axes is panels[-1] else "")
        if _spans_decades(fit.data.x[name]):
            figures.logarithmic(axes.xaxis)
    if plane:
        figures.label_axes(plane, "Imaginary part", "Real part")


def _draw_circuit(fit: Fit, reference: float, figure: Figure) -> None:
    size, phase, error = figure.subplots(3, sharex=True, height_ratios=(2, 1.4, 1))
    whole = fit.data.x["f"]
    divisor, x_label = figures.frequency_axis(size, whole, [])
    for data, predicted, label, marker in _sets(fit):
        f, z = data.x["f"] / divisor, impedance_of(data.y, reference)
        for axes, y in ((size, np.abs(z)), (phase, np.angle(z, True)), (error, np.abs(data.y - predicted))):
            axes.plot(f, y, marker, markersize=2.5, color=_shade(label), label=label)
    f, reflection = fit.curve(CURVE_POINTS)
    z = impedance_of(reflection, reference)
    size.plot(f / divisor, np.abs(z), color=AFTER, label="fit")
    phase.plot(f / divisor, np.angle(z, True), color=AFTER)
    figures.logarithmic(size.yaxis)
    figures.label_axes(size, "|Z| (ohm)")
    figures.label_axes(phase, "Phase (deg)")
    figures.label_axes(error, "Error in S", x_label)


def _draw_boundary(fit: Fit, axes: Axes) -> None:
    """Over the first two inputs, with any others at their means."""
    first, second, *others = fit.data.x
    for data, _, label, marker in _sets(fit):
        for value in (0, 1):
            x, y = (data.x[name][data.y == value] for name in (first, second))
            text = f"{fit.data.y_name} = {value}" + ("" if label == "data" else f" ({label})")
            axes.plot(x, y, marker, markersize=4, color=figures.colour(1 - value), label=literal(text))
    x, y = np.meshgrid(np.linspace(*axes.get_xlim(), 120), np.linspace(*axes.get_ylim(), 120))
    columns = {first: x.ravel(), second: y.ravel()} | {
        name: np.full(x.size, fit.data.x[name].mean()) for name in others
    }
    chance = fit.predict(columns).reshape(x.shape)
    shading = axes.contourf(x, y, chance, np.linspace(0, 1, 11), cmap="RdBu", alpha=0.3, zorder=0)
    axes.contour(x, y, chance, [0.5], colors=GOAL)
    axes.plot([], [], color=GOAL, label="decision boundary")
    axes.figure.colorbar(
        shading, ax=axes, label="Probability of class 1" + (", other inputs at their means" if others else "")
    )
    axes.set(xlabel=literal(fit.data.label(first)), ylabel=literal(fit.data.label(second)))
