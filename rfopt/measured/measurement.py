"""S-parameters over frequency, checked once and never extrapolated."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
lazy from skrf.network import renormalize_s

from rfopt import limits
from rfopt.arrays import Array
from rfopt.errors import InputError
from rfopt.measured.interpolation import Interpolant
from rfopt.measured.mixed_mode import single_ended_network
from rfopt.units import engineering, engineering_range

REFERENCE = 50.0
ROUNDING = 1e-8  # a band edge this close to a file's edge, relatively, is inside it
REPEAT_NOISE = 0.02  # two readings of one frequency may differ by this much in S
CALIBRATION_NOISE = 0.05  # a passive device may read this much above |S| = 1
LARGEST_FILLER = 1.001e-4  # -80 dB


@dataclass(frozen=True, eq=False)
class Noise:
    """A two-port's noise parameters: least noise factor, optimum source reflection (50 ohm), Rn in ohms."""

    f: Array
    least_factor: Array
    optimum: Array
    resistance: Array


@dataclass(frozen=True, eq=False)
class Measurement:
    """`s` is (frequencies, ports, ports) at rising `f`, against one real `reference` per port."""

    name: str
    f: Array
    s: Array
    reference: Array
    noise: Noise | None = None
    path: Path | None = None
    notes: tuple[str, ...] = ()

    @property
    def ports(self) -> int:
        return int(self.s.shape[1])

    @property
    def span(self) -> tuple[float, float]:
        return float(self.f[0]), float(self.f[-1])

    def was_measured(self, row: int, column: int) -> bool:
        """False for a column that an instrument filled with zeros, 0 dB or some other constant."""
        values = self.s[:, row, column]
        if np.abs(values).max() <= 2e-10:
            return False
        is_constant = self.ports == 2 and (values == values[0]).all()
        return not (is_constant and self._is_filler(values[0], row, column))

    def _is_filler(self, value: complex, row: int, column: int) -> bool:
        """Of a constant column of a two-port. A resistor's columns are constant too, but symmetric."""
        s11, s12, s21, s22 = self.s.reshape(-1, 4).T
        is_reciprocal = (s12 == s21).all()
        is_usual = value == 1 or abs(value) <= LARGEST_FILLER
        if (s12 == value).all() and (s22 == value).all() and not (is_reciprocal and (s11 == s22).all()):
            is_model_with_gain = (s21 == s21[0]).all() and abs(s21[0]) > 1 + CALIBRATION_NOISE
            return bool(is_usual or not is_model_with_gain)
        if row == column:  # a port that reflects everything transmits nothing
            return bool(value == 1 and np.abs(s21).max() > CALIBRATION_NOISE)
        return bool(is_usual and (row, column) == (0, 1) and not is_reciprocal)

    def at(self, f: Array, row: int = 0, column: int = 0) -> Array:
        return self.curve(row, column).at(f)

    def curve(self, row: int = 0, column: int = 0) -> Interpolant:
        if (row, column) not in self._curves:
            self._curves[row, column] = Interpolant(self.f, self.s[:, row, column])
        return self._curves[row, column]

    @cached_property
    def _curves(self) -> dict[tuple[int, int], Interpolant]:
        return {}


def with_rounding(span: tuple[float, float]) -> tuple[float, float]:
    return span[0] * (1 - ROUNDING), span[1] * (1 + ROUNDING)


def covers(span: tuple[float, float], low: float, high: float) -> bool:
    first, last = with_rounding(span)
    return first <= low and high <= last


def require_band(name: str, span: tuple[float, float], low: float, high: float) -> None:
    if not covers(span, low, high):
        first, last = (engineering(edge, "Hz", 6) for edge in span)
        raise InputError(
            f"the band {engineering_range(low, high, 'Hz')} runs past {name}, "
            f"which covers {first} to {last}. Check the band and its unit, or measure a wider sweep."
        )


def impedance_of(reflection: Array, reference: float = REFERENCE) -> Array:
    """A perfect open comes out very large, and finite."""
    impedance: Array = reference * (1 + reflection) / (1 - reflection + 1e-20)
    return impedance


def reflection_of(impedance: Array, reference: float = REFERENCE) -> Array:
    reflection: Array = (impedance - reference) / (impedance + reference)
    return reflection


def checked(
    name: str,
    f: Array,
    s: Array,
    z0: Array,
    *,
    wave_definition: str = "power",
    noise: Noise | None = None,
    path: Path | None = None,
    notes: tuple[str, ...] = (),
) -> Measurement:
    """The one check on all measured data, from a file or from Python. `z0` is (frequencies, ports)."""
    if not len(f):
        raise InputError(f"{name} has no data. Export it again.")
    if len(f) > limits.POINTS:
        raise InputError(f"{name} is past the limit of {limits.POINTS:,} points. Export fewer.")
    usable = (np.abs(s) < 1e30).all(axis=(1, 2)) & (f >= 0) & (f < 1e18)
    if not usable.all():
        raise InputError(
            f"{name} has a negative frequency or a value that is not finite at point "
            f"{usable.argmin() + 1}. Export it again."
        )
    if not ((z0.real > 1e-9) & (np.abs(z0) < 1e12)).all():
        raise InputError(f"{name} has a reference impedance that is not positive. Export it against 50 ohm.")
    if z0.imag.any() or (z0 != z0[0]).any():
        s, z0 = renormalize_s(s, z0, REFERENCE, "power", wave_definition), np.full(z0.shape, REFERENCE)
        notes += (f"{name} has a complex or varying reference impedance; it is renormalized to 50 ohm.",)
    if (np.diff(f) <= 0).any():
        f, s, repeats = _in_order(name, f, s)
        notes += repeats
    return Measurement(name, f, s, z0[0].real.copy(), noise, path, notes)


def _in_order(name: str, f: Array, s: Array) -> tuple[Array, Array, tuple[str, ...]]:
    """Sorts by frequency, and averages the readings of a repeated one."""
    unique, group, counts = np.unique(f, return_inverse=True, return_counts=True)
    mean = np.zeros((len(unique), *s.shape[1:]), complex)
    np.add.at(mean, group, s / counts[group, None, None])
    spread = 2 * (np.abs(s - mean[group]) / np.maximum(np.abs(s), 1)).max(axis=(1, 2))
    found = f"{name} repeats {engineering(f[spread.argmax()], 'Hz', 9)} with values {spread.max():.2g} apart"
    if spread.max() > REPEAT_NOISE:
        raise InputError(
            f"{found}, too far for noise. Keep one sweep per file, with enough digits of frequency."
        )
    return unique, mean, (f"{found}; their mean is used.",) if spread.max() > 1e-9 else ()


def from_skrf(network: Any) -> Measurement:
    name = str(network.name or "the network")
    notes: tuple[str, ...] = ()
    if set(network.port_modes) - {"S"}:
        network, note = single_ended_network(name, network)
        notes = (note,)
    noise = None
    if network.noisy:
        # scikit-rf gives noise parameters only at a network's own frequencies.
        at_noise = type(network)(frequency=network.noise_freq, s=np.zeros((len(network.noise), 2, 2)))
        at_noise.noise, at_noise.noise_freq = network.noise, network.noise_freq
        noise = Noise(at_noise.f, at_noise.nfmin.real, reflection_of(at_noise.z_opt), at_noise.rn.real)
    f, s, z0 = (np.array(values) for values in (network.f, network.s, network.z0))
    return checked(name, f, s, z0, wave_definition=network.s_def, noise=noise, notes=notes)
