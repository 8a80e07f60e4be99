"""A two-terminal part known by its measurement."""

from dataclasses import dataclass
from typing import Annotated

from rfopt.arrays import Array
from rfopt.circuit.component import FILE, Batch, Component, Sweep, reciprocal
from rfopt.circuit.lumped import TwoTerminal
from rfopt.errors import InputError
from rfopt.grammar import choice
from rfopt.measured.measurement import Measurement, impedance_of


@dataclass(frozen=True)
class MeasuredPart(Component, TwoTerminal):
    """A one-port, or a two-port with the part in `series` (the default) or in `shunt` between its ports."""

    letter = "Z"
    file: Annotated[Measurement, FILE]
    fixture: Annotated[str | None, choice("series", "shunt")] = None

    def check(self) -> None:
        if self.file.ports > 2:
            raise InputError(f"{self.file.name} has {self.file.ports} ports. A part has one or two.")

    @property
    def is_lossy(self) -> bool:
        return True

    @property
    def measurement(self) -> Measurement:
        return self.file

    @property
    def is_capacitor(self) -> bool:
        return bool(self._impedance(self.file.f[:2]).imag[-1] < 0)

    def measured_impedance(self, sweep: Sweep) -> Array:
        return sweep.once((self.file, self.fixture), lambda: self._impedance(sweep.f))

    def _impedance(self, f: Array) -> Array:
        file = self.file
        if file.ports == 1 or not file.was_measured(1, 0):
            return impedance_of(file.at(f), file.reference[0])
        near, far = file.reference
        s11, s21 = file.at(f), file.at(f, 1, 0)
        # The ratio of S11 to S21 stays accurate whether the part is nearly a wire or nearly an open.
        z: Array
        if self.fixture == "shunt":
            z = reciprocal(1 / near - 1 / far - 2 * s11 * reciprocal(s21) / (near * far) ** 0.5)
        else:
            z = near - far + 2 * (near * far) ** 0.5 * s11 * reciprocal(s21)
        return z

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        return self.measured_impedance(sweep)
