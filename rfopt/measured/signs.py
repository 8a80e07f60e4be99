"""Finds a phase or reactance that was saved without its sign, as scalar analyzers do."""

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError

FEWEST_POINTS = 5
CLEAR_OF_AXIS = 0.02  # in S
LEAST_AREA = 1e-4  # in the plane of S


def turns_back_at_axis(f: Array, s: Array) -> bool:
    """Whether a reflection meets the real axis, and leaves it on the side that it came from."""
    if len(f) < FEWEST_POINTS or s.imag.min() < -1e-9 < 1e-9 < s.imag.max():
        return False
    y = np.abs(s.imag[np.argsort(f)])
    before, at, after = y[:-2], y[1:-1], y[2:]
    # A straight crossing has a point within half a step of the axis; the rest allows for curvature.
    meets = (at <= np.minimum(before, after)) & (at <= 0.75 * (np.maximum(before, after) - at))
    reach = np.minimum(np.maximum.accumulate(y)[:-2], np.maximum.accumulate(y[::-1])[::-1][2:])
    return bool((meets & (reach > CLEAR_OF_AXIS)).any())


def is_mirrored(f: Array, s: Array) -> bool:
    """A passive load's reflection curves clockwise. A capacitive one with no sign curves the other way."""
    if len(f) < FEWEST_POINTS or s.imag.min() < -1e-9:
        return False
    path = s[np.argsort(f)] - s.mean()
    area = (path.conj() * np.roll(path, -1)).imag.sum() / 2  # the shoelace formula
    return bool(area > max(LEAST_AREA, 0.005 * np.abs(np.diff(path)).sum() ** 2))


def unsigned_error(name: str) -> InputError:
    return InputError(
        f"the phase or reactance in {name} has no sign: it turns back where it should cross zero or 180 "
        "degrees, so inductive and capacitive cannot be told apart. Measure with a vector analyzer."
    )
