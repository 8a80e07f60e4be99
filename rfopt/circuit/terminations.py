"""Sources and loads: an impedance, a measurement or an equivalent circuit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import FILE, NO_VALUES, Batch, Sweep
from rfopt.circuit.elements import components
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.parts import read_part
from rfopt.errors import InputError
from rfopt.grammar import NUMBER_OR_TEXT, Form, Style, plain_key, read_node, reference_to, write_node
from rfopt.measured.files import is_network, names_data_file
from rfopt.measured.measurement import CALIBRATION_NOISE, Measurement, impedance_of
from rfopt.units import engineering, engineering_impedance, parse_impedance


@dataclass(frozen=True)
class Measured(TwoTerminal):
    """A measured termination."""

    file: Annotated[Measurement, FILE]

    def check(self) -> None:
        if self.file.ports > 1:
            raise InputError(f"{self.file.name} has {self.file.ports} ports. Use a one-port file.")

    def reflection(self, f: Array) -> Array:
        """Against the file's own reference."""
        return self.file.at(f)

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        return impedance_of(self.reflection(sweep.f), self.file.reference[0])

    def doubts(self, f: Array) -> list[str]:
        """A little |S11| above 1 at these frequencies is a warning, and a lot an error."""
        magnitude = np.abs(self.reflection(f))
        if magnitude.max() <= 1 + 1e-9:
            return []
        at = engineering(f[magnitude.argmax()], "Hz")
        found = f"{self.file.name} has |S11| = {magnitude.max():.4f} at {at}, above the 1 of a passive load"
        if magnitude.max() > 1 + CALIBRATION_NOISE:
            raise InputError(f"{found}. Check the file's format and the calibration, or move the band.")
        return [f"{found}. It is taken as calibration noise: such points count as lossless."]

    def to_grammar(self, style: Style) -> Any:
        written = super().to_grammar(style)
        return written["file"] if len(written) == 1 else written


Termination = complex | TwoTerminal


def read_termination(written: object, folder: Path) -> Termination:
    if isinstance(written, Measured) or (isinstance(written, Mapping) and "file" in map(plain_key, written)):
        return read_node(Measured, written, folder)
    if isinstance(written, Mapping | TwoTerminal):
        return _fixed(read_part(written, folder))
    if isinstance(written, Path | Measurement) or is_network(written) or names_data_file(written):
        return read_node(Measured, {"file": written}, folder)
    return read_impedance(written)


def read_impedance(written: object) -> complex:
    z = parse_impedance(written)
    if z.real < 0 or abs(z) > 1e18:
        raise InputError(
            f"{engineering_impedance(z)} is not a passive impedance. Give a positive resistance."
        )
    return z


def _fixed(part: TwoTerminal) -> TwoTerminal:
    for where, component in components(part):
        if component.tuned():
            raise InputError(
                "a source or load cannot be tuned. Fix this value, or move it to network.", where
            )
    return part


def _write(termination: Termination, style: Style) -> Any:
    if isinstance(termination, complex):
        return engineering_impedance(termination, None)
    return write_node(termination, style)


TERMINATION = Form(read_termination, {"anyOf": [NUMBER_OR_TEXT, reference_to("part", Measured)]}, _write)


def impedance(termination: Termination, sweep: Sweep) -> Array:
    if isinstance(termination, TwoTerminal):
        return termination.impedance(NO_VALUES, sweep)
    return np.full(len(sweep), termination, complex)


def passive_impedance(termination: Termination, sweep: Sweep) -> Array:
    """Calibration noise can read a negative resistance, which would show as gain."""
    z = impedance(termination, sweep)
    passive: Array = np.maximum(z.real, 0) + 1j * z.imag
    return passive


def measurements(termination: Termination) -> Iterator[Measurement]:
    if isinstance(termination, Measured):
        yield termination.file
    elif isinstance(termination, TwoTerminal):
        yield from (part.measurement for _, part in components(termination) if part.measurement)
