"""What a vendor's file says of a two-terminal part: its impedance, its kind and its nominal value."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array, reciprocal
from rfopt.errors import InputError
from rfopt.measured.measurement import CALIBRATION_NOISE, Measurement, impedance_of

# A value in a name counts if the data agrees with it this well: relatively, or within pads' parasitics.
# Three bare digits may be anything, so they must agree better than a code with a letter.
_AGREES_WITHIN, _DIGITS_AGREE_WITHIN = 0.2, 0.1
_SIZES = ("201", "402", "603", "805")  # packages, which look like codes of a value
_PARASITIC = {"H": 0.2e-9, "F": 0.1e-12}
_PREFIXES = {"P": 1e-12, "N": 1e-9, "U": 1e-6}
_CODE_UNITS = {"H": (1e-6, 1e-9), "F": (1e-12,)}  # of a code with no prefix, like 4R7 or 101
_VALUE_CODE = re.compile(r"(?<![\d.])(?=(\d\d?[PNUR]\d\d?|[1-9]\d{0,2}[PNU]|[PNR]\d\d|\d\d\d)(?!\d))")


class Nominal(NamedTuple):
    value: float
    unit: str


def _is_through(file: Measurement) -> bool:
    return file.ports > 1 and file.was_measured(1, 0)


def require_part(file: Measurement) -> None:
    """A part between two ports is known from S11 and S21, so it needs no reverse sweep."""
    if file.ports > 2:
        raise InputError(f"{file.name} has {file.ports} ports, and a part has one or two.")
    if file.ports == 1 or file.was_measured(0, 0):
        return
    is_wire = np.abs(file.s[:, 1, 0] - 1).max() < CALIBRATION_NOISE and file.was_measured(0, 1)
    if not is_wire:
        raise InputError(
            f"{file.name} holds only zeros or another filler for S11: it was measured one way, by "
            "transmission alone. Measure and export all four S-parameters."
        )


def part_impedance(file: Measurement, f: Array, fixture: str | None) -> Array:
    if not _is_through(file):
        return impedance_of(file.at(f), file.reference[0])
    near, far = file.reference
    # The ratio of S11 to S21 stays accurate whether the part is nearly a wire or nearly an open.
    ratio = file.at(f) * reciprocal(file.at(f, 1, 0))
    if fixture == "shunt":
        return reciprocal(1 / near - 1 / far - 2 * ratio / (near * far) ** 0.5)
    z: Array = near - far + 2 * (near * far) ** 0.5 * ratio
    return z


def evident_fixture(file: Measurement) -> str | None:
    """A part in series has S21 + S11 = 1, and one in shunt S21 - S11 = 1. None if neither stands out."""
    if not _is_through(file) or file.reference[0] != file.reference[1]:
        return None
    s11, s21 = file.s[:, 0, 0], file.s[:, 1, 0]
    series, shunt = (np.median(np.abs(s21 + sign * s11 - 1)) for sign in (1, -1))
    if 10 * series < shunt:
        return "series"
    return "shunt" if 10 * shunt < series else None


@lru_cache(maxsize=512)
def nominal_of(file: Measurement, fixture: str | None) -> Nominal:
    """The value in the file's name that the data clearly bears out, else the measured one."""
    measured, unit = _measured_value(file, fixture)
    agreeing = [
        value
        for value, within in _values_in(file.name.upper(), unit)
        if value and abs(value - measured) < max(within * value, _PARASITIC[unit])
    ]
    value = min(agreeing, key=lambda value: abs(value - measured), default=measured)
    return Nominal(float(f"{value:.3g}"), unit)


def _measured_value(file: Measurement, fixture: str | None) -> Nominal:
    """From the reactance at the lowest frequencies."""
    f = file.f[file.f > 0] if file.f[-1] else np.ones(1)
    f = f[: max(5, int(np.searchsorted(f, 2 * f[0])))]
    w, z = 2 * np.pi * f, part_impedance(file, f, fixture) + 1e-30j
    is_capacitive = np.median(z.imag[:5]) < 0
    if value := _value_below_resonance(w, (reciprocal(z) if is_capacitive else z).imag):
        return Nominal(value, "H" if is_capacitive else "F")
    w, x = w[:5], z.imag[:5]
    if is_capacitive:
        return Nominal(float(np.median(-1 / (w * x))), "F")
    return Nominal(float(np.median(x / w)), "H")


def _value_below_resonance(w: Array, y: Array) -> float | None:
    """The value of a part that was measured only above its self-resonance, else None.

    Above it, a choke's susceptance or a capacitor's reactance is y = a w - 1 / (value w). Below it, the
    other kind of part has 1 / y in that form. The data must fit the first, and clearly better.
    """
    if len(w) < 4 or not (y > 0).all() or not np.isfinite(y).all():
        return None
    terms = np.column_stack([w / w[0], -w[0] / w])
    designs = [terms / values[:, None] for values in (y / y[0], y[0] / y)]
    fits = [np.linalg.lstsq(design, np.ones(len(w)), rcond=None)[0] for design in designs]
    above, below = (np.abs(design @ fit - 1).max() for design, fit in zip(designs, fits, strict=True))
    rising, falling = fits[0]
    is_above = falling > 0.02 * rising > 0 and above < min(0.05, below / 3)
    return float(1 / (falling * y[0] * w[0])) if is_above else None


def _values_in(name: str, unit: str) -> Iterator[tuple[float, float]]:
    """Each value that a part number may hold, and how well it must agree.

    The forms are 4.7nH, 4N7, 47N, 4R7, R47, and 471 for 47 and one zero. None is part of a longer number.
    """
    for digits, prefix in re.findall(rf"(\d+(?:\.\d+)?) ?([PNU]){unit}", name):
        yield float(digits) * _PREFIXES[prefix], _AGREES_WITHIN
    for code in _VALUE_CODE.findall(name):
        if code in _SIZES:
            continue
        letter = code.strip("0123456789")
        number = float(code.replace(letter, ".")) if letter else int(code[:2]) * 10.0 ** int(code[2])
        for size in (_PREFIXES[letter],) if letter in _PREFIXES else _CODE_UNITS[unit]:
            yield number * size, _AGREES_WITHIN if letter else _DIGITS_AGREE_WITHIN


def part_number(file: Measurement) -> str:
    """The file's name, without the conditions of measurement that vendors append."""
    return re.sub(r"(_(series|shunt|DC[\d.]+V|-?\d+degC))+$", "", Path(file.name).stem, flags=re.IGNORECASE)
