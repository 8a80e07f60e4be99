"""Sources and loads: an impedance, a measurement or an equivalent circuit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from rfopt import limits
from rfopt.arrays import Array, abs2
from rfopt.circuit.component import NO_VALUES, Batch, Sweep
from rfopt.circuit.data_file import DataFile
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.parts import read_part
from rfopt.circuit.radiation import EFFICIENCY, Efficiency
from rfopt.circuit.tree import components, of_kind
from rfopt.circuit.unfitted import AnyPart
from rfopt.errors import InputError, inside
from rfopt.grammar import (
    FLAG,
    NUMBER_OR_TEXT,
    Form,
    Style,
    integer,
    is_list,
    plain_key,
    quantity,
    read_node,
    reference_to,
    write_node,
)
from rfopt.measured.files import is_network, names_data_file
from rfopt.measured.interpolation import Interpolant
from rfopt.measured.measurement import CALIBRATION_NOISE, REFERENCE, Measurement, impedance_of, reflection_of
from rfopt.measured.two_ports import require_both_ways
from rfopt.parameters import Uncertain
from rfopt.units import engineering, engineering_impedance, parse_impedance

MOST_TURNS = 1e5  # of phase, that a port extension may take out
_MEASURED_KEYS = {"file", "port", "delay", "columns", "balanced"}
_NETWORK_KEYS = ("width", "kit", "tolerance", "package")  # which no part of a termination may have


@dataclass(frozen=True)
class Measured(DataFile, TwoTerminal):
    """A measured termination: one `port` of a file, with the others ended in their references.

    `delay` is the one-way port extension to take out.
    If `balanced`, it floats between the two ports of a file.
    """

    port: Annotated[int | None, integer(1, limits.PORTS)] = None
    delay: Annotated[float | None, quantity("s", "any")] = None
    balanced: Annotated[bool, FLAG] = False
    radiation_efficiency: Annotated[Efficiency | None, EFFICIENCY] = None

    def check(self) -> None:
        file = self.file
        if self.balanced and (file.ports != 2 or self.port or file.reference[0] != file.reference[1]):
            raise InputError(
                "a balanced load is a whole two-port file, with one reference impedance.", ("balanced",)
            )
        if self.balanced:
            require_both_ways(file)
        if self.port is not None and self.port > file.ports:
            raise InputError(f"{file.name} has no port {self.port}. Choose 1 to {file.ports}.", ("port",))
        has_others = any(file.was_measured(k, k) or file.was_measured(k, 0) for k in range(1, file.ports))
        if self.port is None and not self.balanced and has_others:
            raise InputError(
                f"{file.name} has {file.ports} ports. Write {{file: {file.name}, port: 1}} for the "
                "reflection of one; add 'fixture: series' if the file is a part between two ports, or "
                "'balanced: true' if they are the two terminals of one load."
            )
        if self._index and not file.was_measured(self._index, self._index):
            raise InputError(
                f"port {self.port} of {file.name} holds only zeros: it was not measured.", ("port",)
            )
        if self.delay and abs(self.delay) * file.span[1] > MOST_TURNS:
            raise InputError(
                f"a delay of {engineering(self.delay, 's')} is far too long. Write its unit, like 42 ps.",
                ("delay",),
            )

    @property
    def _index(self) -> int:
        return (self.port or 1) - 1

    @property
    def reference(self) -> float:
        return float(self.file.reference[self._index]) * (2 if self.balanced else 1)

    def retained(self, f: Array) -> Array:
        """Of the power that it takes in, the share that does not leave by the file's other ports."""
        others = [] if self.balanced else [k for k in range(self.file.ports) if k != self._index]
        if not others:
            return np.ones(len(f))
        leaving = sum(abs2(self.file.at(f, k, self._index)) for k in others)
        return np.asarray(np.clip(1 - leaving / np.maximum(1 - abs2(self.reflection(f)), 1e-12), 0, 1))

    def reflection(self, f: Array) -> Array:
        """Against the file's own reference."""
        return self.curve.at(f)

    @cached_property
    def curve(self) -> Interpolant:
        """The delay comes out at the measured points, before anything is interpolated."""
        f, s = self.file.f, self.file.s[:, self._index, self._index]
        s = _differential(self.file.s) if self.balanced else s
        return Interpolant(f, s * np.exp(4j * np.pi * f * self.delay) if self.delay else s)

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        return impedance_of(sweep.measured(self.curve), self.reference)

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


def _differential(s: Array) -> Array:
    """Sdd of a two-port whose common mode is left open.

    The modes are those of Bockelman and Eisenstadt, IEEE Trans. MTT 43, 1995.
    """
    modes = np.array([[1, -1], [1, 1]]) / 2**0.5
    (dd, dc), (cd, cc) = np.moveaxis(modes @ s @ modes.T, 0, -1)
    return np.asarray(dd + dc * cd / (1 - cc + 1e-9))


def _read_rows(written: Any, folder: Path) -> tuple[tuple[float, complex], ...]:
    pairs = list(written.items()) if isinstance(written, Mapping) else written
    if not is_list(pairs) or not all(is_list(pair) and len(pair) == 2 for pair in pairs) or not len(pairs):
        raise InputError("write a table as frequencies and impedances, like {900 MHz: 2.1-3.4j ohm}.")
    rows: dict[float, complex] = {}
    for index, (at, z) in enumerate(pairs):
        with inside(str(at) if isinstance(written, Mapping) else index):
            f = quantity("Hz", "not negative").read(at, folder)
            if f in rows:
                raise InputError(f"{engineering(f, 'Hz')} is in the table twice. Keep one.")
            rows[f] = read_impedance(z)
    return tuple(sorted(rows.items()))


_ROWS = Form(
    _read_rows,
    {"type": ["object", "array"]},
    lambda rows, _: {engineering(f, "Hz", None): engineering_impedance(z, None) for f, z in rows},
)


@dataclass(frozen=True)
class Tabulated(TwoTerminal):
    """Impedances by frequency, as data sheets print them.

    With `conjugate`, the table holds what the device wants to see, so the device is its conjugate.
    """

    table: Annotated[Any, _ROWS]
    conjugate: Annotated[bool, FLAG] = False

    @cached_property
    def data(self) -> Measurement:
        f, z = (np.array(column) for column in zip(*self.table, strict=True))
        s = reflection_of(z.conj() if self.conjugate else z)
        return Measurement("the table", f, s.reshape(-1, 1, 1), np.array([REFERENCE]))

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        return impedance_of(self.data.at(sweep.f))


Termination = complex | TwoTerminal


def read_termination(written: object, folder: Path) -> Termination:
    keys = set(map(plain_key, written)) if isinstance(written, Mapping) else set()
    if isinstance(written, Measured) or (keys & _MEASURED_KEYS and "fixture" not in keys):
        return read_node(Measured, written, folder)
    if isinstance(written, Tabulated) or keys & {"table", "conjugate"}:
        return read_node(Tabulated, written, folder)
    if isinstance(written, Mapping | TwoTerminal):
        return _fixed(read_part(written, folder))
    is_named = isinstance(written, str) and (names_data_file(written) or names_data_file(folder / written))
    if isinstance(written, Path | Measurement) or is_network(written) or is_named:
        return read_node(Measured, {"file": written}, folder)
    return read_impedance(written)


def read_impedance(written: object) -> complex:
    z = parse_impedance(written)
    quantity("ohm", "any").read(abs(z), Path())  # refuses a size beyond any real circuit
    if z.real < 0:
        raise InputError(
            f"{engineering_impedance(z)} is not a passive impedance. Give a positive resistance."
        )
    return z


def _fixed(part: TwoTerminal) -> TwoTerminal:
    if of_kind(part, AnyPart):
        raise InputError("a source or load cannot be picked by rfopt. Move `any` to the network.")
    for where, component in components(part):
        if component.tuned():
            raise InputError(
                "a source or load cannot be tuned. Fix this value, or move it to network.", where
            )
        has_spread = any(isinstance(value, Uncertain) for value in vars(component).values())
        if has_spread or any(getattr(component, key, None) for key in _NETWORK_KEYS):
            raise InputError(
                "microstrip, kits, packages and tolerances belong to the network. Move this part there.",
                where,
            )
    return part


def _write(termination: Termination, style: Style) -> Any:
    if isinstance(termination, complex):
        return engineering_impedance(termination, None)
    return write_node(termination, style)


TERMINATION = Form(
    read_termination, {"anyOf": [NUMBER_OR_TEXT, reference_to("part", Measured, Tabulated)]}, _write
)


def impedance(termination: Termination, sweep: Sweep) -> Array:
    if isinstance(termination, TwoTerminal):
        return termination.impedance(NO_VALUES, sweep)
    return np.full(len(sweep), termination, complex)


def passive_impedance(termination: Termination, sweep: Sweep) -> Array:
    """Calibration noise can read a negative resistance, which would show as gain.

    Beyond its data a termination is 50 ohm. Only the test of stability goes there.
    """
    z = impedance(termination, sweep)
    for low, high in (data.span for data in measurements(termination)):
        z = np.where((sweep.f < low * (1 - 1e-7)) | (sweep.f > high * (1 + 1e-7)), REFERENCE, z)
    passive: Array = np.maximum(z.real, 0) + 1j * z.imag
    return passive


def measurements(termination: Termination) -> Iterator[Measurement]:
    if isinstance(termination, Measured):
        yield termination.file
    elif isinstance(termination, Tabulated):
        yield termination.data
    elif isinstance(termination, TwoTerminal):
        yield from (part.measurement for _, part in components(termination) if part.measurement)


def retained_share(termination: Termination, f: Array, with_efficiency: bool) -> Array:
    """Of the power that it takes in, what stays in it; or, `with_efficiency`, what it radiates."""
    if not isinstance(termination, Measured):
        return np.ones(len(f))
    efficiency = termination.radiation_efficiency if with_efficiency else None
    return termination.retained(f) * efficiency.at(f) if efficiency else termination.retained(f)
