"""A measured two-port in the chain: a transistor, an amplifier, a filter or a length of board."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.circuit.component import Batch, Component, Sweep
from rfopt.circuit.data_file import FILE
from rfopt.circuit.stages import Element, MatrixStage, Pair, Stage
from rfopt.errors import InputError
from rfopt.grammar import Form
from rfopt.measured.measurement import Measurement, impedance_of
from rfopt.measured.two_ports import has_gain, require_both_ways, without_false_gain

_TWO_PORT = Form(
    lambda written, folder: without_false_gain(FILE.read(written, folder)), FILE.schema, FILE.write
)


@dataclass(frozen=True)
class Block(Component, Element):
    """Port 1 faces the source."""

    letter = "U"
    block: Annotated[Measurement, _TWO_PORT]

    def check(self) -> None:
        file = self.block
        if file.ports != 2:
            raise InputError(f"{file.name} is a {file.ports}-port, and a block has two. Export a .s2p file.")
        require_both_ways(file)

    @property
    def is_lossy(self) -> bool:
        return True

    @property
    def is_active(self) -> bool:
        return has_gain(self.block)

    @property
    def measurement(self) -> Measurement:
        return self.block

    def _s(self, sweep: Sweep) -> list[Array]:
        return sweep.once(
            self.block, lambda: [sweep.measured(self.block.curve(*port)) for port in np.ndindex(2, 2)]
        )

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        return sweep.once((self.block, "stage"), lambda: self._matrix(*self._s(sweep)))

    def _matrix(self, s11: Array, s12: Array, s21: Array, s22: Array) -> MatrixStage:
        """Frickey, IEEE Trans. MTT 42, 1994, for real references."""
        near, far = self.block.reference
        loop, below = s12 * s21, 2 * (s21 + 1e-30) * (near * far) ** 0.5
        return MatrixStage(
            ((1 + s11) * (1 - s22) + loop) * near / below,
            ((1 + s11) * (1 + s22) - loop) * near * far / below,
            ((1 - s11) * (1 - s22) - loop) / below,
            ((1 - s11) * (1 + s22) + loop) * far / below,
        )

    def reverse_ratio(self, sweep: Sweep) -> Any:
        _, s12, s21, _ = self._s(sweep)
        return s12 / (s21 + 1e-30)

    def added_noise(self, sweep: Sweep, near: Pair, far: Pair) -> Any:
        """F - 1 = Fmin - 1 + Rn |Ys - Yopt|^2 / Gs, with Ys = i / v."""
        if self.block.noise is None:
            return super().added_noise(sweep, near, far)
        least, optimum, resistance = sweep.once((self.block, "noise"), lambda: noise_at(self.block, sweep.f))
        v, i = near
        return (least - 1) * np.real(v * np.conj(i)) + resistance * abs2(i - optimum * v)


def noise_at(file: Measurement, f: Array) -> list[Array]:
    """The least noise factor, the optimum source admittance and Rn, each interpolated linearly."""
    assert file.noise is not None
    columns = (file.noise.least_factor, 1 / impedance_of(file.noise.optimum), file.noise.resistance)
    return [np.interp(f, file.noise.f, column) for column in columns]


def noise_span(network: Sequence[Element]) -> tuple[float, float]:
    """Where the noise of every block is known. If it is nowhere, the low end is above the high one."""
    low, high = 0.0, np.inf
    for block in network:
        if isinstance(block, Block) and (block.block.noise or block.is_active):
            f = block.block.noise.f if block.block.noise else [np.inf, 0.0]
            low, high = max(low, f[0]), min(high, f[-1])
    return low, high
