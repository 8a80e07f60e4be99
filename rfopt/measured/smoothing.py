"""A smooth curve through a noisy reflection."""

from collections.abc import Callable

import numpy as np
lazy from scipy.interpolate import make_smoothing_spline

from rfopt.arrays import Array

EXTRA_SAMPLES = 10  # either side of the band, so that its edges are not the spline's
MOST_KNOTS = 100
BLOCK_ERROR = 2e-4  # how far averaging may bend the curve


def smoothed(
    samples: Array, reflection: Callable[[Array], Array], band: tuple[float, float]
) -> Callable[[Array], Array]:
    """A spline through the `samples` in and near the band, as stiff as cross-validation chooses."""
    first, last = int(np.searchsorted(samples, band[0])), int(np.searchsorted(samples, band[1], side="right"))
    extra = max(EXTRA_SAMPLES, 3 * (last - first) // MOST_KNOTS)
    f = samples[max(first - extra, 0) : last + extra]
    f, s = _averaged(f, reflection(f))
    origin, step = f[0], (f[-1] - f[0]) / (len(f) - 1)  # in hertz, the search for the stiffness fails
    real, imaginary = (make_smoothing_spline((f - origin) / step, part) for part in (s.real, s.imag))

    def curve(at: Array) -> Array:
        x = (np.clip(at, f[0], f[-1]) - origin) / step
        values: Array = real(x) + 1j * imaginary(x)
        return values

    return curve


def _averaged(f: Array, s: Array) -> tuple[Array, Array]:
    """Cross-validation is slow, so a dense sweep is averaged in blocks, as large as its curvature allows."""
    size = len(f) // MOST_KNOTS
    while size > 1:
        starts = np.arange(0, len(f), size)
        counts = np.diff(starts, append=len(f))
        mean_f, mean_s = np.add.reduceat(f, starts) / counts, np.add.reduceat(s, starts) / counts
        # A block's mean lies off the curve by a 24th of the means' second difference.
        bend = np.diff(mean_s[:-1], 2) / 24
        if np.abs(np.diff(bend, 2)).max() < BLOCK_ERROR or len(starts) >= 8 * MOST_KNOTS:
            mean_s[1:-2] -= bend
            inner = (mean_f > f[0]) & (mean_f < f[-1])
            return np.r_[f[0], mean_f[inner], f[-1]], np.r_[s[0], mean_s[inner], s[-1]]
        size //= 2
    return f, s
