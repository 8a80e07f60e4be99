"""A vendor's kit: a folder of S-parameter files, one for each part."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rfopt import limits
from rfopt.arrays import Array
from rfopt.errors import InputError
from rfopt.measured.files import holds_s_parameters, locate, matching_files, open_measurement
from rfopt.measured.measurement import Measurement
from rfopt.measured.parts import Nominal, evident_fixture, nominal_of, part_impedance, require_part

_APART = 1e-6  # the relative step between parts of equal nominal value


class KitPart(NamedTuple):
    file: Measurement
    fixture: str | None
    nominal: Nominal


@dataclass(frozen=True, eq=False)
class Kit:
    """`path` is the folder or pattern. The parts are of one kind, by rising value."""

    path: Path
    parts: tuple[KitPart, ...]
    notes: tuple[str, ...] = ()

    @cached_property
    def values(self) -> Array:
        """The nominal values, with equal ones moved slightly apart, so that a value names one part."""
        values = np.array([part.nominal.value for part in self.parts])
        repeats = np.arange(len(values)) - np.searchsorted(values, values)
        return np.asarray(values * (1 + _APART * repeats))

    def nearest(self, value: float) -> KitPart:
        return self.parts[int(np.abs(np.log(self.values / value)).argmin())]

    def impedances(self, f: Array) -> Array:
        """As (parts, frequencies)."""
        return np.array([part_impedance(part.file, f, part.fixture) for part in self.parts])


def open_kit(written: object, folder: Path, unit: str) -> Kit:
    if isinstance(written, Kit):
        return written
    path = locate(written, folder)
    files = [file for file in matching_files(path) if holds_s_parameters(file)]
    if len(files) > limits.STOCK_VALUES:
        raise InputError(f"{path} is past the limit of {limits.STOCK_VALUES:,} parts. Narrow the pattern.")
    found = [_read_part(file) for file in files]
    parts = sorted((part for part in found if part.nominal.unit == unit), key=lambda part: part.nominal.value)
    kind = "inductors" if unit == "H" else "capacitors"
    if not parts:
        raise InputError(f"{path} holds no Touchstone files of {kind}. Check the folder or the pattern.")
    others = len(found) - len(parts)
    note = f"Of the {len(found)} files in {path.name}, {others} are not {kind}, and are left out of that kit."
    return Kit(path, tuple(parts), (note,) if others else ())


def _read_part(path: Path) -> KitPart:
    file = open_measurement(path, path.parent)
    require_part(file)
    fixture = "shunt" if evident_fixture(file) == "shunt" else None
    return KitPart(file, fixture, nominal_of(file, fixture))
