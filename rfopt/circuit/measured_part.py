"""A two-terminal part known by its measurement."""

import math
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
lazy from scipy.optimize import nnls

from rfopt.arrays import Array
from rfopt.circuit.catalogue import PartSpec
from rfopt.circuit.component import NO_VALUES, Batch, Component, SpiceBand, Sweep
from rfopt.circuit.data_file import FILE, TABLE_KEYS, DataFile
from rfopt.circuit.lumped import COIL, PLATES, Capacitor, Inductor, TwoTerminal, off_nominal
from rfopt.circuit.positions import MeasuredSettings, with_settings
from rfopt.errors import InputError
from rfopt.grammar import Style, choice, read_keys
from rfopt.measured.kits import KitPart
from rfopt.measured.measurement import Measurement
from rfopt.measured.parts import Nominal, evident_fixture, nominal_of, part_impedance, require_part
from rfopt.units import engineering


@dataclass(frozen=True)
class MeasuredPart(MeasuredSettings, PartSpec, Component, DataFile, TwoTerminal):
    """A one-port, or a two-port with the part in `series` (the default) or in `shunt` between its ports."""

    file_key = "file"
    file: Annotated[Measurement, with_settings(FILE)]
    fixture: Annotated[str | None, choice("series", "shunt")] = None

    @classmethod
    def prepared(cls, given: dict[str, Any], folder: Path) -> dict[str, Any]:
        if given.keys() & TABLE_KEYS:
            return super().prepared(given, folder)
        return cls.with_position(given | read_keys(cls, given, ["file"], folder))

    def to_grammar(self, style: Style) -> Any:
        return self.with_named_positions(super().to_grammar(style))

    def check(self) -> None:
        self.check_position()
        for data in self.choices.values():
            MeasuredPart(data, self.fixture).check()
        require_part(self.file)
        evident = evident_fixture(self.file)
        if evident and evident != (self.fixture or "series"):
            raise InputError(
                f"{self.file.name} holds a part that was measured in {evident}. Write 'fixture: {evident}'."
            )
        self.check_tolerance(self.nominal.unit)

    @classmethod
    def in_place_of(cls, part: Inductor | Capacitor, chosen: KitPart) -> MeasuredPart:
        kept = {field.name: getattr(part, field.name) for field in fields(PartSpec)}
        return cls(chosen.file, chosen.fixture, name=part.name, **kept)

    @property
    def designator(self) -> str:
        return "C" if self.is_capacitor else "L"

    @property
    def is_lossy(self) -> bool:
        return True

    @property
    def measurement(self) -> Measurement:
        return self.file

    @property
    def nominal(self) -> Nominal:
        return nominal_of(self.file, self.fixture)

    @property
    def is_capacitor(self) -> bool:
        return self.nominal.unit == "F"

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        if self.choices:
            parts = (replace(self, position=float(k)).expanded() for k in range(1, len(self.choices) + 1))
            key = self.file, self.fixture, self.name
            table = sweep.once(key, lambda: np.array([part.impedance(batch, sweep) for part in parts]))
            return self.picked(table, batch)
        z = sweep.once((self.file, self.fixture), lambda: part_impedance(self.file, sweep.f, self.fixture))
        if sweep.deviations is None and not self.reels:
            return z
        value, unit = self.nominal
        return off_nominal(z, value, self.within_tolerance(value, sweep), unit, sweep)

    @property
    def dc_resistance(self) -> float:
        return math.inf if self.is_capacitor else 0.0

    @property
    def description(self) -> str:
        return "capacitor" if self.is_capacitor else "inductor"

    @property
    def symbol(self) -> str:
        return PLATES if self.is_capacitor else COIL

    def value_text(self, digits: int) -> str:
        return engineering(*self.nominal, digits)

    def spice_note(self, at: str) -> str:
        return "the measured part is an R, L and C fitted over the bands"

    def spice_stand_in(self, band: SpiceBand) -> Component:
        """The value and the loss are fitted inside the bands."""
        f, parasitic = band.f, self._parasitic(band.f)
        inside = Sweep(f[f > 0] if f[-1] else f)
        if self.is_capacitor:
            z = self.impedance(NO_VALUES, inside) - inside.jw * parasitic
            elastance = max(float(np.mean(-z.imag * inside.w)), 1.0)
            return Capacitor(1 / elastance, esr=max(z.real.mean(), 0.0), esl=parasitic, name=self.name)
        z = 1 / (self.admittance(NO_VALUES, inside) - inside.jw * parasitic)
        henries = abs(np.mean(z.imag / inside.w))
        return Inductor(henries, esr=max(z.real.mean(), 0.0), cp=parasitic, name=self.name)

    def _parasitic(self, f: Array) -> float:
        """A capacitor's ESL or an inductor's parallel capacitance, from the reactance around the bands."""
        around = Sweep(np.clip(np.geomspace(0.9 * (f[0] or f[-1] / 10), 1.1 * f[-1], 15), *self.file.span))
        x = around.w / around.w.mean()
        immittance = (self.impedance if self.is_capacitor else self.admittance)(NO_VALUES, around)
        # Its imaginary part is parasitic * w - 1 / (value * w).
        (rising, _), _ = nnls(np.column_stack([x, -1 / x]), immittance.imag)
        return float(rising / around.w.mean())
