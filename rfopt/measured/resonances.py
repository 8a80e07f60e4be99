"""Where a one-port's reactance crosses zero, and how sharply."""

from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.measured.measurement import impedance_of

CLEAR_OF_NOISE = 6.0  # standard deviations by which the curve must leave the real axis on each side
MOST_RESONANCES = 200


@dataclass(frozen=True)
class Resonance:
    """`kind` is "series" or "parallel". `q` is None where the load reads as lossless."""

    frequency: float
    kind: str
    resistance: float
    q: float | None
    step: float  # between the measured points there

    @property
    def bandwidth(self) -> float | None:
        """Within a VSWR of 2, once matched to its resistance."""
        return self.frequency / (self.q * 2**0.5) if self.q else None


def noise_of(s: Array) -> float:
    """From the fourth differences, in which a smooth curve leaves next to nothing."""
    return float(np.median(np.abs(np.diff(s, 4)))) / 10 if len(s) > 20 else 0.0


def resonances(f: Array, s: Array, reference: float) -> list[Resonance]:
    noise = noise_of(s)
    clear = np.flatnonzero(np.abs(s.imag) > CLEAR_OF_NOISE * noise + 1e-9)
    crossings = np.flatnonzero(np.diff(np.sign(s.imag[clear])))[:MOST_RESONANCES]
    return [_resonance(f, s, reference, clear[k], clear[k + 1], noise) for k in crossings]


def _resonance(f: Array, s: Array, reference: float, first: int, last: int, noise: float) -> Resonance:
    """Fits a line to the impedance, or to the admittance, over the points around the crossing."""
    kind = "series" if s[last].imag > 0 else "parallel"
    while (
        abs(s[last] - s[first]) < 100 * noise
        and first > 0
        and last < len(f) - 1
        and last - first < len(f) // 20
    ):
        first, last = max(first - (last - first) // 2 - 1, 0), min(last + (last - first) // 2 + 1, len(f) - 1)
    z = impedance_of(s[first : last + 1] * (1 if kind == "series" else -1), 1.0)
    width = f[last] - f[first]
    slope, start = np.polyfit((f[first : last + 1] - f[first]) / width, z, 1)
    share = float(np.clip(-start.imag / (slope.imag or 1), 0, 1))
    frequency, real = float(f[first] + share * width), float((start + share * slope).real)
    # Q = w |dZ/dw| / 2R (Yaghjian and Best, IEEE Trans. AP 53, 2005).
    q = frequency * abs(slope) / width / (2 * real) if real > 1e-12 else None
    resistance = reference * real if kind == "series" else reference / (real or 1e-12)
    return Resonance(frequency, kind, resistance, q, float(width / (last - first)))
