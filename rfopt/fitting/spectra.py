"""The periodogram of data along one input, evenly spaced or not."""

import numpy as np

from rfopt.arrays import Array, abs2

OVERSAMPLING = 8
MOST_CELLS = 2**18


def periodogram(x: Array, y: Array) -> tuple[Array, Array]:
    """Frequencies up to the mean Nyquist frequency, of both signs for complex data, and their power.

    Each point goes to the nearest cell of a grid much finer than the mean spacing, so one FFT serves.
    """
    steps, span = len(np.unique(x)) - 1, float(np.ptp(x))
    in_steps = (x - x.min()) * (steps / span)
    is_even = np.abs(np.rint(in_steps) - in_steps).max() < 0.05
    fine = 1 if is_even else int(np.clip(MOST_CELLS // (OVERSAMPLING * steps), 1, OVERSAMPLING))
    places = np.rint((x - x.min()) * (fine * steps / span)).astype(int)
    size = 1 << int(np.log2(max(min(OVERSAMPLING * fine * steps, MOST_CELLS), fine * steps)) + 1)
    centred, spacing = y - y.mean(), span / (fine * steps)
    if np.iscomplexobj(y):
        amplitude = np.fft.fft(
            np.bincount(places, centred.real) + 1j * np.bincount(places, centred.imag), size
        )
        f = np.fft.fftfreq(size, spacing)
    else:
        amplitude, f = np.fft.rfft(np.bincount(places, centred), size), np.fft.rfftfreq(size, spacing)
    shown = np.abs(f) <= steps / span / 2
    return f[shown], abs2(amplitude[shown])


def strongest_tones(x: Array, y: Array, count: int) -> Array:
    f, power = periodogram(x, y)
    peaks = np.flatnonzero((power >= np.roll(power, 1)) & (power >= np.roll(power, -1)) & (f != 0))
    return np.asarray(f[peaks[np.argsort(-power[peaks])[:count]]])
