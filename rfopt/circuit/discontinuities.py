"""Closed forms for what happens where a microstrip ends, steps, branches or goes to ground.

docs/models.md gives each one's range of validity.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rfopt.arrays import Array

LIGHT = 299_792_458.0
MU_0 = 1.25663706e-6
FREE_SPACE = MU_0 * LIGHT  # ohms
MOST_OF_CUTOFF = 0.5  # of f / cutoff: the tee's formulas fail above this, so the ratio is capped


@dataclass(frozen=True, eq=False)
class StripLine:
    """A strip of one `width` on a substrate of this `height` and `er`, at the angular frequencies `w`."""

    width: Any
    z0: Array
    gamma: Array
    w: Array
    height: Any
    er: Any

    @cached_property
    def effective_er(self) -> Array:
        return np.asarray(np.clip((self.gamma.imag * LIGHT / self.w) ** 2, 1, 1.2 * self.er))

    @cached_property
    def guide_width(self) -> Array:
        """That of the parallel plates with magnetic walls that have its impedance and speed."""
        return np.asarray(FREE_SPACE * self.height / (self.z0.real * np.sqrt(self.effective_er)))

    @cached_property
    def over_cutoff(self) -> Array:
        """The frequency over that of the first higher mode, Z0 / (2 mu0 h)."""
        return np.asarray(np.minimum(self.w * MU_0 * self.height / (np.pi * self.z0.real), MOST_OF_CUTOFF))


def open_end(line: StripLine) -> Array:
    """The length that its fringing field adds (Kirschning, Jansen and Koster, Electron. Lett. 17, 1981)."""
    u, er, effective = line.width / line.height, line.er, line.effective_er**0.81
    first = 0.434907 * (effective + 0.26) / (effective - 0.189) * (u**0.8544 + 0.236) / (u**0.8544 + 0.87)
    second = 1 + u**0.371 / (2.358 * er + 1)
    third = 1 + 0.5274 * np.arctan(0.084 * u ** (1.9413 / second)) / line.effective_er**0.9236
    fourth = 1 + 0.0377 * np.arctan(0.067 * u**1.456) * (6 - 5 * np.exp(0.036 * (1 - er)))
    fifth = 1 - 0.218 * np.exp(-7.5 * u)
    return np.asarray(line.height * first * third * fifth / fourth)


def via_inductance(height: float, diameter: float) -> float:
    """Goldfarb and Pucel, IEEE Microwave Guided Wave Lett. 1, 1991."""
    radius = diameter / 2
    slant = np.hypot(radius, height)
    return float(MU_0 / (2 * np.pi) * (height * np.log((height + slant) / radius) + 1.5 * (radius - slant)))


def step(first: StripLine, second: StripLine) -> tuple[Array, Array]:
    """Its series inductance (Altschuler and Oliner, IRE Trans. MTT 8, 1960), and its shunt capacitance.

    That is the wider strip's open end, over the share of its width that ends (Edwards, Foundations for
    Microstrip Circuit Design). The inductance holds at the wide strip's equivalent wall, which lies one open
    end beyond its copper. Over that length, wide line takes the place of narrow.
    """
    ratio = first.guide_width / second.guide_width
    henries = -MU_0 * first.height / np.pi * np.log(np.sin(np.pi / 2 * np.minimum(ratio, 1 / ratio)))
    wide_end = np.where(first.width > second.width, open_end(first), open_end(second))
    henries_per_metre = [line.z0.real * line.effective_er**0.5 / LIGHT for line in (first, second)]
    henries = np.maximum(henries - wide_end * np.abs(henries_per_metre[0] - henries_per_metre[1]), 0)
    farads = _end_capacitance(first, second) + _end_capacitance(second, first)
    return henries, np.asarray(farads)


def _end_capacitance(line: StripLine, other: StripLine) -> Array:
    """Of the part of its end that the other strip leaves open. Zero if the other is wider."""
    whole_end = open_end(line) * line.effective_er**0.5 / (LIGHT * line.z0.real)
    return np.asarray(whole_end * np.maximum(1 - other.width / line.width, 0))


class Tee(NamedTuple):
    """The lengths of line from the junction's edges to its node; a stub's may be negative.

    The through line sees `turns2` times the sum of the stub's admittance and j `susceptance`.
    """

    arms: tuple[Array, Array]
    stub: Array
    turns2: Array
    susceptance: Array


def tee(before: StripLine, after: StripLine, stub: StripLine) -> Tee:
    """Hammerstad, IEEE MTT-S Digest, 1981, with the geometric mean of the two through lines' turns."""
    lines, z_stub = dict.fromkeys((before, after)), stub.z0.real  # equal lines are worked out once
    ratios = [line.z0.real / z_stub for line in lines]
    shifts = [
        0.055 * stub.guide_width * r * (1 - 2 * r * line.over_cutoff**2)
        for r, line in zip(ratios, lines, strict=True)
    ]
    r, q = np.sqrt(ratios[0] * ratios[-1]), before.over_cutoff * after.over_cutoff
    guide = np.sqrt(before.guide_width * after.guide_width)
    stub_shift = guide * (0.5 - r * (0.05 + 0.7 * np.exp(-1.6 * r) + 0.25 * r * q - 0.17 * np.log(r)))
    turns2 = [
        np.maximum(
            1 - np.pi * line.over_cutoff**2 * (own**2 / 12 + (0.5 - stub_shift / line.guide_width) ** 2), 0.1
        )
        for own, line in zip(ratios, lines, strict=True)
    ]
    mean_turns2 = np.sqrt(turns2[0] * turns2[-1])
    per_wavelength = np.sqrt(before.gamma.imag * after.gamma.imag) / (2 * np.pi)
    shape = 1 + 0.9 * np.log(r) + 4.5 * r * q - 4.4 * np.exp(-1.3 * r) - 20 * (z_stub / FREE_SPACE) ** 2
    size = 5.5 * guide * per_wavelength * (stub.er + 2) / stub.er * np.sqrt(np.abs(shifts[0] * shifts[-1]))
    arms = [stub.width / 2 - shift for shift in shifts]
    return Tee(
        (arms[0], arms[-1]),
        np.maximum(before.width, after.width) / 2 - stub_shift,
        mean_turns2,
        size * shape / (z_stub * mean_turns2 * stub.guide_width),
    )
