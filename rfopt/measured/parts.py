"""What a vendor's file says of a two-terminal part: its impedance, its kind and its nominal value."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array, reciprocal
from rfopt.measured.measurement import Measurement, impedance_of

# A value in a name counts if the data agrees with it this well: relatively, or within pads' parasitics.
_AGREES_WITHIN = 0.3
_PARASITIC = {"H": 0.2e-9, "F": 0.1e-12}
_PREFIXES = {"P": 1e-12, "N": 1e-9, "U": 1e-6}
_CODE_UNITS = {"H": (1e-6, 1e-9), "F": (1e-12,)}  # of a code with no prefix, like 4R7 or 101


class Nominal(NamedTuple):
    value: float
    unit: str


def _is_through(file: Measurement) -> bool:
    return file.ports > 1 and file.was_measured(1, 0)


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
    return "series" if 10 * series < shunt else "shunt" if 10 * shunt < series else None


@lru_cache(maxsize=512)
def nominal_of(file: Measurement, fixture: str | None) -> Nominal:
    """The value in the file's name that the data bears out, else that of the low-frequency reactance."""
    f = file.f[file.f > 0][:5] if file.f[-1] else np.ones(1)
    w, x = 2 * np.pi * f, part_impedance(file, f, fixture).imag + 1e-30
    unit = "F" if np.median(x) < 0 else "H"
    measured = float(np.median(-1 / (w * x) if unit == "F" else x / w))
    named = min(_values_in(file.name.upper(), unit), key=lambda value: abs(value - measured), default=0.0)
    agrees = named and abs(named - measured) < max(_AGREES_WITHIN * named, _PARASITIC[unit])
    return Nominal(float(f"{named if agrees else measured:.3g}"), unit)


def _values_in(name: str, unit: str) -> Iterator[float]:
    """Every way to read a value in a part number: 4.7nH, 4N7, 47N, 4R7, R47, or 471 for 47 and one zero."""
    for digits, prefix in re.findall(rf"(\d+(?:\.\d+)?) ?([PNU]){unit}", name):
        yield float(digits) * _PREFIXES[prefix]
    for code in re.findall(r"(?=(\d[PNUR]\d|\d\d[PNU]|[PNR]\d\d|\d\d\d))", name):
        letter = code.strip("0123456789")
        number = float(code.replace(letter, ".")) if letter else int(code[:2]) * 10.0 ** int(code[2])
        yield from (
            number * size for size in ((_PREFIXES[letter],) if letter in _PREFIXES else _CODE_UNITS[unit])
        )


def part_number(file: Measurement) -> str:
    """The file's name, without the conditions of measurement that vendors append."""
    return re.sub(r"(_(series|shunt|DC[\d.]+V|-?\d+degC))+$", "", Path(file.name).stem, flags=re.IGNORECASE)
