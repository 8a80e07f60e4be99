"""Confidence and prediction bands, and intervals from the profile of the cost."""

import numpy as np
lazy from scipy.optimize import brentq
lazy from scipy.special import stdtrit

from rfopt.arrays import Array
from rfopt.errors import InputError, quoted, suggestion
from rfopt.fitting.data import Columns
from rfopt.fitting.result import Fit

FARTHEST = 1e4  # standard errors


def _quantile(fit: Fit, level: float) -> float:
    if not 0 < level < 1:
        raise InputError("a level lies between 0 and 1, like 0.95.")
    return float(stdtrit(min(fit.freedom, 1e9), (1 + level) / 2))


def half_width(fit: Fit, x: Columns, level: float, of_prediction: bool) -> Array:
    """For complex data, that of each part."""
    weights = fit.data.weights
    noise = fit.noise / (1.0 if weights is None else float(np.median(weights)) ** 0.5)
    return np.asarray(
        _quantile(fit, level) * np.hypot(fit.estimate.stderr_at(x), noise if of_prediction else 0.0)
    )


def profile_interval(fit: Fit, name: str, level: float) -> tuple[float, float]:
    """Where chi-square has risen by t squared (Bates and Watts, 1988, chapter 6)."""
    if name not in fit.history.values:
        raise InputError(f"{quoted(name)} is not a free parameter. {suggestion(name, fit.history.values)}")
    t, best, error = _quantile(fit, level), fit.values[name], fit.stderr[name]

    def excess(sigmas: float) -> float:
        return float(np.sqrt(np.clip(fit.estimate.rise_at(name, best + sigmas * error), 0, 1e12))) - t

    def end(side: int) -> float:
        near, far = 0.0, side * t
        while excess(far) < 0:
            near, far = far, 2 * far
            if abs(far) > FARTHEST:
                return side * np.inf
        return float(best + error * brentq(excess, near, far, xtol=1e-5))

    return (end(-1), end(1)) if 0 < error < np.inf else (best - error, best + error)
