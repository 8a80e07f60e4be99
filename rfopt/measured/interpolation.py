"""One S-parameter between its measured points, and how far off that may be.

Interpolation is linear in the real and imaginary parts. A long cable turns S round the origin, and
chords would cut that circle short, so such a rotation is taken out first and put back after.
"""

from functools import cached_property

import numpy as np

from rfopt.arrays import Array

WORTH_UNWINDING = 1e-3  # the typical error of a chord, in S
FOLLOWED = 0.03  # between points this close in S, the curve is as good as straight
MOST_NOISE = 0.003  # in S: anything rougher is taken for a curve that the sweep does not follow
MOST_TURN = 2.5  # radians from one point to the next; nearer a half turn, its direction is a guess


class Interpolant:
    def __init__(self, f: Array, s: Array) -> None:
        self.f, self.slope = f, _rotation(f, s)
        self.unwound = s * np.exp(-1j * self.slope * f) if self.slope else s

    def at(self, f: Array) -> Array:
        near = slice(max(int(np.searchsorted(self.f, f.min())) - 1, 0), np.searchsorted(self.f, f.max()) + 1)
        values: Array = np.interp(f, self.f[near], self.unwound[near])
        return values * np.exp(1j * self.slope * f) if self.slope else values

    def error(self, f: Array) -> Array:
        """An estimate: zero at the measured points, and most midway between them."""
        if len(self.f) < 3:
            return np.zeros(len(f))
        k = np.clip(np.searchsorted(self.f, f) - 1, 0, len(self.f) - 2)
        share = np.clip((f - self.f[k]) / (self.f[k + 1] - self.f[k]), 0, 1)
        errors: Array = 4 * share * (1 - share) * self._errors_midway[k]
        return errors

    @cached_property
    def _errors_midway(self) -> Array:
        s = self.unwound
        # Noise adds to the second differences, and is no error of interpolation.
        noise = min(noise_of(s), MOST_NOISE)
        steps = np.pad(np.abs(np.diff(s)), 1, "edge")
        is_coarse = np.maximum(steps[1:-1], np.maximum(steps[2:], steps[:-2])) > FOLLOWED
        errors = np.where(is_coarse, np.maximum(_chord_errors(self.f, s) - noise, 0), 0)
        return np.asarray(np.where(np.abs(self.slope) * np.diff(self.f) > MOST_TURN, np.abs(s[1:]), errors))


def noise_of(s: Array) -> float:
    """The standard deviation, from the fourth differences, in which a smooth curve leaves next to nothing."""
    return float(np.median(np.abs(np.diff(s, 4)))) / 10 if len(s) > 20 else 0.0


def _chord_errors(f: Array, s: Array) -> Array:
    """For each gap h, h^2 |s''| / 8, with the larger curvature of its two ends."""
    gaps = np.diff(f)
    curvature = np.pad(np.abs(np.diff(np.diff(s) / gaps)) * 2 / (gaps[1:] + gaps[:-1]), 1, "edge")
    errors: Array = gaps**2 / 8 * np.maximum(curvature[1:], curvature[:-1])
    return errors


def _rotation(f: Array, s: Array) -> float:
    """In radians per hertz; 0 unless taking it out leaves a far straighter curve."""
    if len(f) < 8 or np.median(np.abs(np.diff(s))) < FOLLOWED:
        return 0.0
    turns = np.angle(s[1:] * s[:-1].conj())
    turns = np.where(turns > 1, turns - 2 * np.pi, turns)  # a delay turns clockwise
    slope = float(np.median(turns / np.diff(f)))
    plain, unwound = (np.median(_chord_errors(f, curve)) for curve in (s, s * np.exp(-1j * slope * f)))
    return slope if plain > max(WORTH_UNWINDING, 2 * unwound) else 0.0
