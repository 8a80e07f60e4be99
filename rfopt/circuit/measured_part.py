"""A two-terminal part known by its measurement."""

from dataclasses import dataclass, fields
from typing import Annotated

from rfopt.arrays import Array
from rfopt.circuit.catalogue import PartSpec
from rfopt.circuit.component import Batch, Component, Sweep
from rfopt.circuit.data_file import DataFile
from rfopt.circuit.lumped import Capacitor, Inductor, TwoTerminal, off_nominal
from rfopt.errors import InputError
from rfopt.grammar import choice
from rfopt.measured.kits import KitPart
from rfopt.measured.measurement import Measurement
from rfopt.measured.parts import Nominal, evident_fixture, nominal_of, part_impedance, require_part


@dataclass(frozen=True)
class MeasuredPart(PartSpec, Component, DataFile, TwoTerminal):
    """A one-port, or a two-port with the part in `series` (the default) or in `shunt` between its ports."""

    fixture: Annotated[str | None, choice("series", "shunt")] = None

    def check(self) -> None:
        require_part(self.file)
        evident = evident_fixture(self.file)
        if evident and evident != (self.fixture or "series"):
            raise InputError(
                f"{self.file.name} holds a part that was measured in {evident}. Write 'fixture: {evident}'."
            )
        self.check_tolerance(self.nominal.unit)

    @classmethod
    def in_place_of(cls, part: Inductor | Capacitor, chosen: KitPart) -> "MeasuredPart":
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
        z = sweep.once((self.file, self.fixture), lambda: part_impedance(self.file, sweep.f, self.fixture))
        if sweep.deviations is None:
            return z
        value, unit = self.nominal
        return off_nominal(z, value, self.within_tolerance(value, sweep), unit, sweep)
