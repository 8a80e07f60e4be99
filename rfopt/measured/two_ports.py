"""What a measured two-port is: measured both ways or one, and active or passive."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError
from rfopt.measured.measurement import CALIBRATION_NOISE, Measurement
from rfopt.units import engineering

ROUNDED_GAIN = 0.002  # what rounding to three digits can add to a singular value of S


def largest_gain(s: Array) -> Array:
    """The largest singular value of S at each point. Above 1, more power can come out than goes in."""
    return np.asarray(np.linalg.norm(s, 2, axis=(1, 2)))


@lru_cache(maxsize=64)
def has_gain(file: Measurement) -> bool:
    """Slight gain is real unless the two-port is reciprocal, as amplifiers are not."""
    is_reciprocal = np.abs(file.s - file.s.mT).max() <= CALIBRATION_NOISE
    return bool(largest_gain(file.s).max() > 1 + (CALIBRATION_NOISE if is_reciprocal else ROUNDED_GAIN))


def has_calibration_gain(file: Measurement) -> bool:
    return not has_gain(file) and bool(largest_gain(file.s).max() > 1 + ROUNDED_GAIN)


def without_false_gain(file: Measurement) -> Measurement:
    """A passive two-port, scaled back to lossless at the points where it reads as having gain."""
    if (file.ports == 2 and one_way_cause(file)) or has_gain(file):
        return file
    gain = largest_gain(file.s)
    if gain.max() <= 1 + 1e-12:
        return file
    note = (
        f"{file.name} is reciprocal and shows up to {20 * np.log10(gain.max()):.2f} dB of gain, at "
        f"{engineering(file.f[gain.argmax()], 'Hz')}. It is taken as a calibration error: such points are "
        "scaled back to lossless."
    )
    notes = (*file.notes, note) if has_calibration_gain(file) else file.notes
    return replace(file, s=file.s / np.maximum(gain, 1)[:, None, None], notes=notes)


def one_way_cause(file: Measurement) -> str:
    """Which S-parameters were not measured, or "" if all were.

    A model of an amplifier may be unilateral, or matched and unilateral, so its zeros are real.
    """
    s11, s12, s21, s22 = (file.was_measured(*entry) for entry in np.ndindex(2, 2))
    if not s21:
        return "S21"
    amplifies = np.abs(file.s[:, 1, 0]).max() > 1 + CALIBRATION_NOISE
    is_ideal = not (s11 or file.s[:, 0, 0].any()) and not file.s[:, :, 1].any()
    if s12 or (amplifies and (is_ideal or (s22 and np.abs(file.s[:, 0, 1]).max() < 1))):
        return ""
    return "S12" if s22 else "S12 and S22"


def require_both_ways(file: Measurement) -> None:
    if missing := one_way_cause(file):
        raise InputError(
            f"{file.name} holds only zeros or another filler for {missing}: it was measured one way, or not "
            "at all. Measure and export all four S-parameters."
        )
