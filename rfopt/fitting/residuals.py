"""A model's residuals on its data, and whether they are more than noise."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.fitting.data import Data

LEAST_POINTS = 12  # to tell structure from noise
# Neighbours are alike if their correlation is this many standard errors, kept within these limits.
SIGMAS, LEAST_CORRELATION, MOST_CORRELATION = 4.0, 0.25, 0.7
TONE_ABOVE_NOISE = 12  # in the mean power of white noise, beyond the highest peak that it is likely to have
MOST_POINTS = 20_000


@dataclass(frozen=True, eq=False)
class Residuals:
    data: Data
    predicted: Array

    @cached_property
    def has_structure(self) -> bool:
        """Neighbouring residuals are alike, or they hold a tone. Only data along one input has neighbours."""
        data, errors = self.data, self.predicted - self.data.y
        x, *other_inputs = data.x.values()
        if other_inputs or len(x) < LEAST_POINTS or x.dtype.kind == "c" or x.min() == x.max():
            return False
        if not np.vdot(errors, errors).real > 1e-22 * np.vdot(data.y, data.y).real:  # only rounding is left
            return False
        if data.weights is not None:
            errors = errors * np.sqrt(data.weights)
        if (x[1:] < x[:-1]).any():
            errors = errors[np.argsort(x, kind="stable")]
        return _are_correlated(errors) or _hold_tone(errors[:MOST_POINTS])


def _are_correlated(errors: Array) -> bool:
    least = min(max(LEAST_CORRELATION, SIGMAS / len(errors) ** 0.5), MOST_CORRELATION)
    return bool(np.vdot(errors[1:], errors[:-1]).real > least * np.vdot(errors, errors).real)


def _hold_tone(errors: Array) -> bool:
    power, count = abs2(np.fft.fft(errors)), len(errors)
    return bool(power.max() > (np.log(count) + TONE_ABOVE_NOISE) * power.sum() / count)
