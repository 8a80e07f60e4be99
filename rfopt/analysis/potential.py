"""What matching could make of an antenna: its bandwidth at each frequency, and its ports' isolation."""

from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.circuit.component import Sweep
from rfopt.circuit.terminations import Measured, passive_impedance
from rfopt.goals.metrics import minus_db
from rfopt.measured.measurement import REFERENCE, Measurement
from rfopt.measured.two_ports import largest_gain

CENTRES = 48
OFFSETS = np.geomspace(2e-4, 0.95, 90)  # from the centre, as a share of it
LEAST_POINTS = 10  # of a sweep
MATCHING_STEPS = 300
# Of the reflections that an L-section gives at the centre. The radii are shares of the goal's.
TARGET_RADII = np.array([0.3, 0.5, 0.62, 0.74, 0.86, 0.98])
TARGET_DIRECTIONS = np.exp(2j * np.pi * np.arange(24) / 24)


class Potential(NamedTuple):
    """Bandwidths in hertz at `return_loss`, symmetric about `f`. NaN where the sweep does not show one."""

    return_loss: float
    f: Array
    two_parts: Array
    limit: Array


def bandwidth_potential(load: Measured, centres: Array, return_loss: float) -> Potential:
    most = 10 ** (-return_loss / 20)
    found = np.array([(_with_two_parts(load, f, most), _bode_fano(load, f, most)) for f in centres])
    # The bound is that of one resonance. With another nearby, two parts can pass it, and it says nothing.
    return Potential(
        return_loss, centres, found[:, 0], np.where(found[:, 0] > found[:, 1], np.nan, found[:, 1])
    )


def _normalized(load: Measured, f: Array) -> Array:
    return np.asarray(passive_impedance(load, Sweep(f)) / REFERENCE)


def _scaled(immittance: Array, ratio: Array) -> Array:
    """A reactance or susceptance at `ratio` times the centre: it rises with frequency if it is positive."""
    return np.where(immittance[:, None] > 0, ratio, 1 / ratio) * 1j * immittance[:, None]


def _l_sections(load: Array, at_centre: complex, targets: Array, ratio: Array) -> Array:
    """|S11| of each lossless L-section with its series part at the load that gives a target at the centre.

    With admittances in place of impedances, these are the sections that have their shunt part there.
    """
    wanted = np.tile(1 / targets, 2)
    root = np.sqrt(at_centre.real / wanted.real - at_centre.real**2) * np.repeat([1, -1], len(targets))
    shunt = wanted.imag - (1 / (at_centre.real + 1j * root)).imag
    y = 1 / (load + _scaled(root - at_centre.imag, ratio)) + _scaled(shunt, ratio)
    return np.asarray(np.abs((1 - y) / (1 + y)))


def _with_two_parts(load: Measured, centre: float, most: float) -> float:
    """The widest band of any L-section. It is not that of an exact match, so the centre takes many values."""
    low, high = load.file.span
    offsets = OFFSETS[min(centre - low, high - centre) / centre >= OFFSETS]
    if len(offsets) < 2:
        return np.nan
    ratio = np.concatenate([1 - offsets, 1 + offsets])
    z = _normalized(load, centre * ratio)
    at_centre = complex(_normalized(load, np.array([centre]))[0]) + 1e-12
    inside = np.append(0, np.outer(most * TARGET_RADII, TARGET_DIRECTIONS))
    targets = (1 + inside) / (1 - inside)
    sizes = np.vstack(
        [_l_sections(z, at_centre, targets, ratio), _l_sections(1 / z, 1 / at_centre, targets, ratio)]
    )
    worst = np.maximum.accumulate(
        np.nan_to_num(sizes, nan=1).reshape(-1, 2, len(offsets)).max(axis=1), axis=1
    )
    if (worst[:, -1] <= most).any():
        return np.nan
    widest = worst[np.argsort(-(worst <= most).sum(axis=1))[:20]]
    return 2 * centre * max(float(np.interp(most, row, offsets, left=0)) for row in widest)


def _bode_fano(load: Measured, centre: float, most: float) -> float:
    """pi f / (Q ln(1 / |S11|)).

    Q is that of the load once tuned (Yaghjian and Best, IEEE Trans. AP 53, 2005).
    """
    f = load.file.f
    step = max(2 * float(np.median(np.diff(f))), 0.004 * centre)
    if not f[0] <= centre - step < centre + step <= f[-1]:
        return np.nan
    z = _normalized(load, centre + step * np.array([-1, 0, 1]))
    # Near a parallel resonance, it is the admittance that is straight enough for a difference.
    w = min(z, 1 / z, key=lambda own: abs(np.diff(own, 2)[0] / (own[2] - own[0] + 1e-30)))
    q = abs(centre * (w[2] - w[0]) / (2 * step) + 1j * abs(w[1].imag)) / (2 * w[1].real + 1e-30)
    width = np.pi * centre / (q * -np.log(most) + 1e-30)
    return float(width) if width < centre else np.nan


def matched_isolation(file: Measurement, f: Array) -> Array:
    """In dB, the least between any two ports once each has its own lossless match, with the others matched.

    Each step renormalizes every port to half of its own reflection, until none is left. NaN if some is.
    """
    ports = list(range(file.ports))
    s = np.stack([np.stack([file.at(f, j, k) for k in ports], -1) for j in ports], -2)
    s, identity = s / np.maximum(largest_gain(s) * (1 + 1e-9), 1)[:, None, None], np.eye(file.ports)
    for _ in range(MATCHING_STEPS):
        step = s[:, ports, ports] / 2
        if np.abs(step).max() < 1e-6:
            break
        root = np.sqrt(1 - abs2(step))
        turned = (s - step[:, None] * identity) @ np.linalg.inv(identity - step.conj()[:, :, None] * s)
        s = turned / root[:, :, None] * root[:, None, :]
    isolation = minus_db((abs2(s) * (1 - identity)).max(axis=(1, 2)))
    return np.where(np.abs(s[:, ports, ports]).max(axis=1) < 1e-3, isolation, np.nan)
