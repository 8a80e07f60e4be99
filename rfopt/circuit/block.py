"""Components that are known by their S-parameters: a transistor, a filter, a layout, an antenna."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from rfopt import limits
from rfopt.arrays import Array, abs2
from rfopt.circuit.component import BOX, NO_VALUES, Batch, Sweep
from rfopt.circuit.data_file import FILE
from rfopt.circuit.multiport import Multiport, stacked
from rfopt.circuit.positions import MeasuredSettings, with_settings
from rfopt.circuit.radiation import EFFICIENCY, Efficiency
from rfopt.circuit.stages import Element, MatrixStage, Pair, Stage
from rfopt.circuit.tree import of_kind
from rfopt.errors import InputError
from rfopt.grammar import Form, Style, list_of, read_keys
from rfopt.measured.measurement import Measurement, impedance_of
from rfopt.measured.two_ports import has_gain, largest_gain, require_both_ways, without_false_gain

_BLOCK_FILE = with_settings(
    Form(lambda written, folder: without_false_gain(FILE.read(written, folder)), FILE.schema, FILE.write)
)


@dataclass(frozen=True)
class Scattering(Multiport):
    """A component given by its S-parameters. In a ladder it has two ports, and port 1 faces the source."""

    letter = "U"

    @property
    def measurement(self) -> Measurement:
        raise NotImplementedError

    @property
    def ports(self) -> int:
        return self.measurement.ports

    @property
    def is_lossy(self) -> bool:
        return True

    @property
    def is_active(self) -> bool:
        return has_gain(self.measurement)

    @property
    def has_own_noise(self) -> bool:
        return self.is_active or self.measurement.noise is not None

    @property
    def description(self) -> str:
        return "two-port" if self.ports == 2 else f"{self.ports}-port"

    @property
    def symbol(self) -> str:
        return "M-20-12h40v24h-40zM-8-6 8 0-8 6z" if self.is_active else BOX

    def value_text(self, digits: int) -> str:
        return self.measurement.name

    def s_matrix(self, batch: Batch, sweep: Sweep) -> Array:
        """As (..., points, ports, ports)."""
        return _s_matrix(self.measurement, sweep)

    def equations(self, batch: Batch, sweep: Sweep) -> tuple[Array, Array]:
        s, identity, root = self.s_matrix(batch, sweep), np.eye(self.ports), self.measurement.reference**0.5
        return (identity - s) / root, -(identity + s) * root

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        if self.tuned():
            return self._abcd(self.s_matrix(batch, sweep))
        return sweep.once((self.measurement, "stage"), lambda: self._abcd(self.s_matrix(batch, sweep)))

    def _abcd(self, s: Array) -> MatrixStage:
        """Frickey, IEEE Trans. MTT 42, 1994, for real references."""
        (s11, s12), (s21, s22) = np.moveaxis(s, (-2, -1), (0, 1))
        near, far = self.measurement.reference
        s12_s21, denominator = s12 * s21, 2 * (s21 + 1e-30) * (near * far) ** 0.5
        return MatrixStage(
            ((1 + s11) * (1 - s22) + s12_s21) * near / denominator,
            ((1 + s11) * (1 + s22) - s12_s21) * near * far / denominator,
            ((1 - s11) * (1 - s22) - s12_s21) / denominator,
            ((1 - s11) * (1 + s22) + s12_s21) * far / denominator,
        )

    def reverse_ratio(self, batch: Batch, sweep: Sweep) -> Any:
        s = self.s_matrix(batch, sweep)
        return s[..., 0, 1] / (s[..., 1, 0] + 1e-30)

    def input_noise(self, sweep: Sweep) -> Array | None:
        """Hillbrand and Russer, IEEE Trans. CAS 23, 1976."""
        data = self.measurement
        if data.noise is None:
            return None
        least, optimum, resistance = sweep.once((data, "noise"), lambda: noise_at(data, sweep.f))
        cross = (least - 1) / 2 - resistance * optimum
        return stacked([[resistance, cross.conj()], [cross, resistance * abs2(optimum)]])

    def added_noise(self, sweep: Sweep, near: Pair, far: Pair) -> Any:
        """F - 1 = Fmin - 1 + Rn |Ys - Yopt|^2 / Gs, with Ys = i / v."""
        data = self.measurement
        if data.noise is None:
            return super().added_noise(sweep, near, far)
        least, optimum, resistance = sweep.once((data, "noise"), lambda: noise_at(data, sweep.f))
        v, i = near
        return (least - 1) * np.real(v * np.conj(i)) + resistance * abs2(i - optimum * v)


def _s_matrix(data: Measurement, sweep: Sweep) -> Array:
    ports = range(data.ports)
    return sweep.once(
        data, lambda: stacked([[sweep.measured(data.curve(j, k)) for k in ports] for j in ports])
    )


@dataclass(frozen=True)
class Block(MeasuredSettings, Scattering):
    """A measured or simulated network. In a ladder it has two ports, and port 1 faces the source."""

    file_key = "block"
    block: Annotated[Measurement, _BLOCK_FILE]

    @classmethod
    def prepared(cls, given: dict[str, Any], folder: Path) -> dict[str, Any]:
        return cls.with_position(given | read_keys(cls, given, ["block"], folder))

    def check(self) -> None:
        self.check_position()
        if self.ports == 2:
            for data in self.choices.values() or [self.block]:
                require_both_ways(data)

    def s_matrix(self, batch: Batch, sweep: Sweep) -> Array:
        if not self.choices:
            return _s_matrix(self.block, sweep)
        choices = self.choices.values()
        table = sweep.once(self.block, lambda: np.array([_s_matrix(data, sweep) for data in choices]))
        return self.picked(table, batch)

    def to_grammar(self, style: Style) -> Any:
        return self.with_named_positions(super().to_grammar(style))

    @property
    def measurement(self) -> Measurement:
        return self.block


@dataclass(frozen=True)
class Antenna(Scattering):
    """A block that radiates what it absorbs, times `radiation_efficiency`: one, or one for each port."""

    letter = "ANT"
    symbol = "M-20 0H0v-32m0 16-11-16h22L0-16"
    antenna: Annotated[Measurement, FILE]
    radiation_efficiency: Annotated[Sequence[Efficiency] | None, list_of(EFFICIENCY, limits.PORTS)] = None

    def check(self) -> None:
        if (given := len(self.radiation_efficiency or [None])) not in (1, self.ports):
            raise InputError(
                f"{given} efficiencies are given for {self.ports} ports. Give one, or one for each.",
                ("radiation_efficiency",),
            )
        if self.ports == 2 and self.antenna.was_measured(1, 0):
            require_both_ways(self.antenna)

    @property
    def measurement(self) -> Measurement:
        return self.antenna

    @property
    def is_active(self) -> bool:
        return False

    @property
    def is_lossy(self) -> bool:
        return False  # what it absorbs is the purpose of the circuit

    def s_matrix(self, batch: Batch, sweep: Sweep) -> Array:
        """Calibration noise can show as gain, so such points count as lossless."""
        s = Scattering.s_matrix(self, batch, sweep)
        return sweep.once(
            (self.antenna, "passive"), lambda: s / np.maximum(largest_gain(s), 1)[:, None, None]
        )

    def radiation(self, sweep: Sweep, with_efficiency: bool) -> Array:
        """R, such that a* R a is the power that it takes from incident waves a."""
        s = self.s_matrix(NO_VALUES, sweep)
        absorbed: Array = np.eye(self.ports) - s.conj().mT @ s
        if not (with_efficiency and self.radiation_efficiency):
            return absorbed
        roots = np.stack([efficiency.at(sweep.f) for efficiency in self.radiation_efficiency], axis=-1) ** 0.5
        return np.asarray(absorbed * roots[:, :, None] * roots[:, None, :])


def noise_at(file: Measurement, f: Array) -> list[Array]:
    """The least noise factor, the optimum source admittance and Rn, each interpolated linearly."""
    assert file.noise is not None
    columns = (file.noise.least_factor, 1 / impedance_of(file.noise.optimum), file.noise.resistance)
    return [np.interp(f, file.noise.f, column) for column in columns]


def noise_span(network: Sequence[Element]) -> tuple[float, float]:
    """Where the noise of every block is known. If it is nowhere, the low end is above the high one."""
    low, high = 0.0, np.inf
    for block in of_kind(network, Scattering):
        if block.has_own_noise:
            f = block.measurement.noise.f if block.measurement.noise else [np.inf, 0.0]
            low, high = max(low, f[0]), min(high, f[-1])
    return low, high
