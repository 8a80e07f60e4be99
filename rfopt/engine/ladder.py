"""A network between its source and load, for a batch of candidates over a sweep.

S-parameters are power waves (Kurokawa, IEEE Trans. MTT 13, 1965), so 1 - |S11|^2 is the share of
the available power that enters the network and |S21|^2 the share that reaches the load.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.circuit.component import NO_VALUES, Batch, Sweep
from rfopt.circuit.stages import Element, MatrixStage, Pair, matrix_of

T = TypeVar("T")


class _once(Generic[T]):
    """`functools.cached_property`, without the lock that on Python 3.11 makes threads take turns."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: Any = None) -> T:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


class Response:
    """Each property is computed when first asked for, as (candidates, frequencies) or (frequencies,)."""

    def __init__(
        self,
        network: Sequence[Element],
        sweep: Sweep,
        source: Array,
        load: Array,
        batch: Batch = NO_VALUES,
        power: float = 1.0,
    ) -> None:
        """`power` is what the source has available, in watts."""
        self.power = power
        self.network, self.sweep, self.source, self.load, self.batch = network, sweep, source, load, batch
        self.stages = [element.stage(batch, sweep) for element in network]
        self._shrinks: list[Array] = []
        if sweep.has_dc:
            self._keep_stages_small()

    def _keep_stages_small(self) -> None:
        """At 0 Hz, each series C or shunt L is so large that their product would overflow."""
        for k, stage in enumerate(self.stages):
            a, b, c, d = matrix_of([stage])
            shrink = 1 / np.maximum(1, 1e-6 * np.maximum(np.abs(b), np.abs(c)))
            self.stages[k] = MatrixStage(a * shrink, b * shrink, c * shrink, d * shrink)
            self._shrinks.append(shrink)

    @_once
    def input(self) -> Pair:
        """Voltage and current at the input, for one ampere in the load."""
        pair: Pair = (self.load, 1.0)
        for stage in reversed(self.stages):
            pair = stage.toward_source(*pair)
        return pair

    @_once
    def planes(self) -> list[Pair]:
        """The same before each element, and last at the load."""
        pairs: list[Pair] = [(self.load, 1.0)]
        for stage in reversed(self.stages):
            pairs.append(stage.toward_source(*pairs[-1]))
        return pairs[::-1]

    def drive(self, plane: int) -> Array:
        """The factor from the squares of a plane's pair to true rms values."""
        factor: Array = (
            4 * self.source.real * self.power * self._over_emf2 * math.prod(self._shrinks[:plane]) ** 2
        )
        return factor

    @_once
    def planes_back(self) -> list[Pair]:
        """Pairs for the impedance toward the source: before each element, and last at the load."""
        pairs: list[Pair] = [(self.source, 1.0)]
        for stage in self.stages:
            pairs.append(stage.toward_load(*pairs[-1]))
        return pairs

    @_once
    def emf(self) -> Array:
        """The source voltage that drives one ampere in the load: every S-parameter's denominator."""
        v, i = self.input
        emf: Array = v + self.source * i
        return emf

    @_once
    def _over_emf2(self) -> Array:
        return 1 / (abs2(self.emf) + 1e-300)

    @_once
    def _reflected_wave(self) -> Array:
        v, i = self.input
        wave: Array = v - self.source.conj() * i
        return wave

    @_once
    def _output_wave(self) -> Array:
        v, i = self.planes_back[-1]
        wave: Array = v - self.load.conj() * i
        return wave

    @_once
    def s11(self) -> Array:
        s11: Array = self._reflected_wave / (self.emf + 1e-150)
        return s11

    @_once
    def s22(self) -> Array:
        s22: Array = self._output_wave / (self.emf + 1e-150)
        return s22

    @_once
    def s21(self) -> Array:
        s21: Array = (
            2 * np.sqrt(self.source.real * self.load.real) * math.prod(self._shrinks) / (self.emf + 1e-150)
        )
        return s21

    @_once
    def s12(self) -> Array:
        s12: Array = self.s21 * math.prod(element.reverse_ratio(self.sweep) for element in self.network)
        return s12

    @_once
    def reflected(self) -> Array:
        """|S11|^2."""
        share: Array = abs2(self._reflected_wave) * self._over_emf2
        return share

    @_once
    def output_reflected(self) -> Array:
        """|S22|^2."""
        share: Array = abs2(self._output_wave) * self._over_emf2
        return share

    @_once
    def delivered(self) -> Array:
        """|S21|^2, the transducer gain."""
        share: Array = 4 * self.source.real * self.load.real * math.prod(self._shrinks) ** 2 * self._over_emf2
        return share
