"""Whether a fit explains its data: more than a constant does, and with nothing but noise left."""

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.fitting.data import Data
from rfopt.fitting.result import Score

LEAST_POINTS = 12  # to tell structure from noise
LEAST_CORRELATION, SIGMAS = 0.25, 4.0
TONE_ABOVE_NOISE = 12  # in the mean power of white noise, beyond the highest peak that it is likely to have
MOST_POINTS = 20_000


def explains_nothing(score: Score, parameters: int) -> bool:
    """Its gain in likelihood over a constant is no more than a search finds in pure noise."""
    n = score.points
    gain = -n * np.log(max(1 - score.r_squared, 1e-300))
    return bool(score.r_squared < 0.5 and gain < 2 * parameters + 4 * np.log(n))


def has_structure(data: Data, predicted: Array) -> bool:
    """Neighbouring residuals are alike, or they hold a tone. Only data along one input has neighbours."""
    x = next(iter(data.x.values()))
    errors = predicted - data.y
    if len(data.x) > 1 or len(data) < LEAST_POINTS or x.dtype.kind == "c":
        return False
    if not np.vdot(errors, errors).real > 1e-22 * np.vdot(data.y, data.y).real or x.min() == x.max():
        return False
    order = slice(None) if (x[1:] >= x[:-1]).all() else np.argsort(x, kind="stable")
    errors = (errors if data.weights is None else errors * np.sqrt(data.weights))[order]
    total = np.vdot(errors, errors).real
    if np.vdot(errors[1:], errors[:-1]).real > total * min(
        max(LEAST_CORRELATION, SIGMAS / len(x) ** 0.5), 0.7
    ):
        return True
    part = errors[:MOST_POINTS]
    power = abs2(np.fft.fft(part))
    return bool(power.max() > (np.log(len(part)) + TONE_ABOVE_NOISE) * power.mean())
