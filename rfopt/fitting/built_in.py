"""Models that guess their own start. A new one is a function of the data, entered in BUILT_IN."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial, chebyshev

from rfopt.arrays import Array
from rfopt.errors import InputError
from rfopt.fitting.data import Columns, Data
from rfopt.fitting.formula import parse_formula
from rfopt.fitting.model import Model, renamed_input
from rfopt.parameters import Parameter

MOST_DEGREE = 20
GUESS_POINTS = 2000

Features = Callable[[Columns], Array]  # (parameters, points)


def _linear_in(
    hypothesis: str, names: Sequence[str], plain: Features, normalized: Features, to_plain: Array
) -> Model:
    """A weighted sum of features. `normalized` spans the same space, centred and of unit size."""

    def model(features: Features) -> Model:
        zeros = {name: Parameter(name, 0.0, scale=1) for name in names}
        return Model(
            hypothesis, names, lambda x, batch: batch[:, :, 0].T @ features(x), zeros, is_convex=True
        )

    return replace(model(plain), conditioned=(model(normalized), to_plain))


def linear(data: Data) -> Model:
    inputs = list(data.x)
    names = [*inputs, "bias" if "bias" not in inputs else "constant"]
    mean = np.array([x.mean() for x in data.x.values()])
    spread = np.array([x.std() or 1.0 for x in data.x.values()])
    to_plain = np.diag(np.append(1 / spread, 1))
    to_plain[-1, :-1] = -mean / spread

    def features(shift: Array, scale: Array, x: Columns) -> Array:
        rows = [(x[name] - shift[k]) / scale[k] for k, name in enumerate(inputs)]
        return np.array([*rows, np.ones(len(rows[0]))])

    hypothesis = " + ".join([*(f"w[{name}]*{name}" for name in inputs), names[-1]])
    plain = partial(features, 0 * mean, np.ones(len(mean)))
    return _linear_in(hypothesis, names, plain, partial(features, mean, spread), to_plain)


def line(data: Data) -> Model:
    model = linear(data)
    assert model.conditioned
    names, hypothesis = ["slope", "intercept"], f"slope*{_only_input(data)} + intercept"
    known = {name: Parameter(name, 0.0, scale=1) for name in names}
    conditioned = replace(model.conditioned[0], names=names, known=known)
    return replace(
        model,
        hypothesis=hypothesis,
        names=names,
        known=known,
        conditioned=(conditioned, model.conditioned[1]),
    )


def logistic(data: Data) -> Model:
    if not np.isin(data.y, (0, 1)).all() or len(np.unique(data.y)) < 2:
        raise InputError("a logistic model needs two classes, 0 and 1, in y. Check the column.")
    model = linear(data)
    assert model.conditioned
    conditioned = replace(model.conditioned[0], is_classifier=True)
    hypothesis = f"1 / (1 + exp(-({model.hypothesis})))"
    return replace(
        model, hypothesis=hypothesis, is_classifier=True, conditioned=(conditioned, model.conditioned[1])
    )


def polynomial(data: Data, degree: int) -> Model:
    name, size = _only_input(data), degree + 1
    low, high = float(data.x[name].min()), float(data.x[name].max())
    high = high if high > low else low + max(abs(low), 1)
    to_plain = np.zeros((size, size))
    for k in range(size):
        coefficients = Chebyshev.basis(k, domain=(low, high)).convert(kind=Polynomial).coef
        to_plain[: len(coefficients), k] = coefficients
    terms = ["c0", f"c1*{name}", *(f"c{k}*{name}^{k}" for k in range(2, size))]
    return _linear_in(
        " + ".join(terms[:size]),
        [f"c{k}" for k in range(size)],
        lambda x: np.vander(x[name], size, increasing=True).T,
        lambda x: chebyshev.chebvander((2 * x[name] - low - high) / (high - low), degree).T,
        to_plain,
    )


def _only_input(data: Data) -> str:
    if len(data.x) != 1:
        raise InputError(
            f"this model takes one input, and there are {len(data.x)}. Choose one, or use 'linear'."
        )
    return next(iter(data.x))


def _in_order(data: Data) -> tuple[Array, Array]:
    sample = data.thinned(GUESS_POINTS)
    x = sample.x[_only_input(data)]
    if np.iscomplexobj(x) or np.iscomplexobj(sample.y) or not np.ptp(x):
        raise InputError("this model needs real data, with an input that varies. Write a formula instead.")
    return np.sort(x), sample.y[np.argsort(x)]


def _best_shape(shapes: Array, y: Array) -> tuple[int, float, float]:
    """Of many shapes (rows), the one that explains the most of y; and its height and offset."""
    centred = shapes - shapes.mean(axis=1, keepdims=True)
    along, size = centred @ y, np.vecdot(centred, centred) + 1e-300
    best = int(np.argmax(along**2 / size))
    height = float(along[best] / size[best])
    return best, height, float(y.mean() - height * shapes[best].mean())


def from_formula(text: str, data: Data, starts: Sequence[Parameter]) -> Model:
    model = parse_formula(text).model(["x"], known={start.name: start for start in starts})
    return renamed_input(model, "x", _only_input(data))


def exponential(data: Data) -> Model:
    x, y = _in_order(data)
    rates = np.outer([-1, 1], np.geomspace(0.02, 300, 40)).ravel() / np.ptp(x)
    peaks = np.where(rates > 0, x[-1], x[0])
    best, height, offset = _best_shape(np.exp(rates[:, None] * (x - peaks[:, None])), y)
    if abs(rates[best] * peaks[best]) > 200:
        raise InputError(
            "the input lies so far from zero that the amplitude would overflow. Subtract its start."
        )
    amplitude = height * float(np.exp(-rates[best] * peaks[best]))
    # Far from x = 0, the rate is correlated linearly with the logarithm of the amplitude.
    curved = amplitude > 0 and abs(rates[best] * peaks[best]) > 10
    starts = [
        Parameter("amplitude", amplitude, low=0 if curved else -np.inf, scale=None if curved else 1),
        Parameter("rate", float(rates[best]), scale=1),
        Parameter("offset", offset, scale=1),
    ]
    return from_formula("amplitude*exp(rate*x) + offset", data, starts)


def _peak(shape: str, width: str, data: Data) -> Model:
    """Tries a grid of centres and widths, for a peak or a dip."""
    x, y = _in_order(data)
    whole_x = data.x[_only_input(data)]
    centres = [*np.quantile(x, np.linspace(0, 1, 33)), whole_x[data.y.argmax()], whole_x[data.y.argmin()]]
    grid = np.array(list(product(centres, np.geomspace(1 / len(x), 1, 14) * np.ptp(x))))
    shapes = parse_formula(shape).at({"x": x, "centre": grid[:, :1], width: grid[:, 1:]})
    best, height, offset = _best_shape(shapes, y)
    starts = [
        Parameter("height", height, scale=1),
        Parameter("centre", float(grid[best, 0]), scale=1),
        Parameter(width, float(grid[best, 1]), low=0),
        Parameter("offset", offset, scale=1),
    ]
    return from_formula(f"height*{shape} + offset", data, starts)


BUILT_IN: dict[str, Callable[..., Model]] = {
    "line": line,
    "polynomial": polynomial,
    "linear": linear,
    "logistic": logistic,
    "exponential": exponential,
    "gaussian": partial(_peak, "exp(-((x - centre)/sigma)^2/2)", "sigma"),
    "lorentzian": partial(_peak, "(1 + (2*(x - centre)/fwhm)^2)^-1", "fwhm"),
}
