"""Where a one-port's reactance crosses zero or its reflection dips, and how sharply."""

from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.measured.interpolation import noise_of
from rfopt.measured.measurement import impedance_of, reflection_of

CLEAR_OF_NOISE = 6.0  # standard deviations by which the curve must leave the real axis on each side
MOST_RESONANCES = 200
LEAST_DIP = 0.05  # by which |S11| must rise on each side of a dip
SHALLOWEST_DIP = 0.7  # |S11|, for a return loss of 3 dB


@dataclass(frozen=True)
class Resonance:
    """`kind` is "series", "parallel" or "dip". `q` is None where the load reads as lossless.

    `bandwidth` is that of the data within a VSWR of 2 against `resistance`, if the sweep shows it.
    """

    frequency: float
    kind: str
    resistance: float
    q: float | None
    step: float  # between the measured points there
    bandwidth: float | None


def resonances(f: Array, s: Array, reference: float) -> list[Resonance]:
    noise = noise_of(s)
    clear = np.flatnonzero(np.abs(s.imag) > CLEAR_OF_NOISE * noise + 1e-9)
    crossings = np.flatnonzero(np.diff(np.sign(s.imag[clear])))[:MOST_RESONANCES]
    found = [_crossing(f, s, reference, clear[k], clear[k + 1], noise) for k in crossings]
    size = np.abs(s)
    dips = [k for k in _dips(size, max(LEAST_DIP, 2 * CLEAR_OF_NOISE * noise)) if size[k] < SHALLOWEST_DIP]
    dips = [k for k in dips[:MOST_RESONANCES] if not _is_listed(f, size, k, found, noise)]
    return sorted([*found, *(_dip(f, s, reference, k, noise) for k in dips)], key=lambda r: r.frequency)


def _dips(size: Array, rise: float) -> list[int]:
    """The lowest point of each valley whose sides are both `rise` above it."""
    found, highest, lowest, lowest_at = [], -np.inf, np.inf, 0
    for index, value in enumerate(size.tolist()):
        if value > lowest + rise:
            found.append(lowest_at)
            highest, lowest = value, np.inf
        highest = max(highest, value)
        if value < min(highest - rise, lowest):
            lowest, lowest_at = value, index
    return found


def _is_listed(f: Array, size: Array, dip: int, found: list[Resonance], noise: float) -> bool:
    """Whether a crossing lies at the bottom of this dip."""
    outside = np.flatnonzero(size > size[dip] + LEAST_DIP / 2 + CLEAR_OF_NOISE * noise)
    low, high = outside[outside < dip].max(initial=0), outside[outside > dip].min(initial=len(f) - 1)
    return any(f[low] <= resonance.frequency <= f[high] for resonance in found)


def _line(f: Array, s: Array, first: int, last: int, noise: float) -> tuple[complex, complex, float, float]:
    """Fits a line to the normalized impedance, over enough points around these to stand clear of noise.

    Returns its value at the first of them, its slope per hertz, and the first and last frequency.
    """
    while (
        abs(s[last] - s[first]) < 100 * noise
        and first > 0
        and last < len(f) - 1
        and last - first < len(f) // 20
    ):
        first, last = max(first - (last - first) // 2 - 1, 0), min(last + (last - first) // 2 + 1, len(f) - 1)
    near, width = slice(first, last + 1), f[last] - f[first]
    slope, start = np.polyfit((f[near] - f[first]) / width, impedance_of(s[near], 1.0), 1)
    return start, slope / width, f[first], f[last]


def _crossing(f: Array, s: Array, reference: float, first: int, last: int, noise: float) -> Resonance:
    """Near a parallel resonance it is the admittance that is linear in f. That is the impedance of -S."""
    kind = "series" if s[last].imag > 0 else "parallel"
    start, slope, low, high = _line(f, s if kind == "series" else -s, first, last, noise)
    offset = float(np.clip(-start.imag / (slope.imag or 1), 0, high - low))
    frequency, real = float(low + offset), float((start + offset * slope).real)
    resistance = reference * real if kind == "series" else reference / (real or 1e-12)
    step = float((f[last] - f[first]) / (last - first))
    bandwidth = _bandwidth(f, impedance_of(s, reference), frequency, resistance)
    return Resonance(frequency, kind, resistance, _quality(frequency, slope, real), step, bandwidth)


def _dip(f: Array, s: Array, reference: float, at: int, noise: float) -> Resonance:
    z, frequency = impedance_of(s, reference), float(f[at])
    resistance, slope = float(z[at].real), _line(f, s, at - 1, at + 1, noise)[1]
    q, step = _quality(frequency, slope, resistance / reference), float(f[at + 1] - f[at - 1]) / 2
    return Resonance(frequency, "dip", resistance, q, step, _bandwidth(f, z, frequency, resistance))


def _quality(frequency: float, slope: complex, resistance: float) -> float | None:
    """Q = w |dZ/dw| / 2R (Yaghjian and Best, IEEE Trans. AP 53, 2005)."""
    return float(frequency * abs(slope) / (2 * resistance)) if resistance > 1e-12 else None


def _bandwidth(f: Array, z: Array, frequency: float, resistance: float) -> float | None:
    """None if an edge lies beyond the sweep, or too few points lie between the edges to place them."""
    if resistance <= 0:
        return None
    size = np.abs(reflection_of(z, resistance))
    outside = np.flatnonzero(size > 1 / 3)
    below, above = outside[f[outside] <= frequency], outside[f[outside] >= frequency]
    if not len(below) or not len(above) or above[0] - below[-1] < 3:
        return None
    low, high = (
        np.interp(1 / 3, size[[inner, outer]], f[[inner, outer]])
        for inner, outer in ((below[-1] + 1, below[-1]), (above[0] - 1, above[0]))
    )
    return float(high - low)
