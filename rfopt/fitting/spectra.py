"""The periodogram of data along one input, evenly spaced or not."""

import numpy as np

from rfopt.arrays import Array, abs2

OVERSAMPLING = 8
MOST_CELLS = 2**18


def periodogram(x: Array, y: Array) -> tuple[Array, Array]:
    """Frequencies up to the mean Nyquist frequency, and the power at each. Complex data has negative ones
    too.

    Each point goes to the nearest cell of a grid much finer than the mean spacing, so one FFT serves.
    """
    steps, span = len(np.unique(x)) - 1, float(np.ptp(x))
    cells = np.rint((x - x.min()) * (steps / span))
    is_even = np.abs(cells - (x - x.min()) * (steps / span)).max() < 0.05
    fine = 1 if is_even else int(np.clip(MOST_CELLS // (OVERSAMPLING * steps), 1, OVERSAMPLING))
    places = np.rint((x - x.min()) * (fine * steps / span)).astype(int)
    size = 1 << int(np.log2(max(min(OVERSAMPLING * fine * steps, MOST_CELLS), fine * steps)) + 1)
    centred = y - y.mean()
    if np.iscomplexobj(y):
        power = np.fft.fft(np.bincount(places, centred.real) + 1j * np.bincount(places, centred.imag), size)
        f = np.fft.fftfreq(size, span / (fine * steps))
    else:
        power, f = (
            np.fft.rfft(np.bincount(places, centred), size),
            np.fft.rfftfreq(size, span / (fine * steps)),
        )
    shown = np.abs(f) <= steps / span / 2
    return f[shown], abs2(power[shown])


def strongest_tones(x: Array, y: Array, count: int) -> Array:
    f, power = periodogram(x, y)
    peaks = np.flatnonzero((power >= np.roll(power, 1)) & (power >= np.roll(power, -1)) & (f != 0))
    return np.asarray(f[peaks[np.argsort(-power[peaks])[:count]]])
