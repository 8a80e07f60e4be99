"""A stage is an element at given values and frequencies: an ABCD matrix, kept sparse where it is.

A pair (v, i) stands for the impedance v / i. `toward_source` carries the load's pair one stage
back, and `toward_load` carries the source's pair one stage on. Neither divides, so opens and
shorts need no special care.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rfopt.circuit.component import Batch, Sweep
from rfopt.grammar import Node

Pair = tuple[Any, Any]


class SeriesStage(NamedTuple):
    z: Any

    def toward_source(self, v: Any, i: Any) -> Pair:
        return v + self.z * i, i

    def toward_load(self, v: Any, i: Any) -> Pair:
        return self.toward_source(v, i)


class ShuntStage(NamedTuple):
    y: Any

    def toward_source(self, v: Any, i: Any) -> Pair:
        return v, i + self.y * v

    def toward_load(self, v: Any, i: Any) -> Pair:
        return self.toward_source(v, i)


class MatrixStage(NamedTuple):
    a: Any
    b: Any
    c: Any
    d: Any

    def toward_source(self, v: Any, i: Any) -> Pair:
        return self.a * v + self.b * i, self.c * v + self.d * i

    def toward_load(self, v: Any, i: Any) -> Pair:
        return self.d * v + self.b * i, self.c * v + self.a * i


Stage = SeriesStage | ShuntStage | MatrixStage


@dataclass(frozen=True)
class Element(Node):
    """A two-port of the chain from source to load."""

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        raise NotImplementedError

    def reverse_ratio(self, sweep: Sweep) -> Any:
        """S12 / S21."""
        return 1.0

    def added_noise(self, sweep: Sweep, near: Pair, far: Pair) -> Any:
        """Its noise factor less one, times Re(v i*) of the source's pair before it.

        Re(v i*) is the source's resistance over the available gain so far, so the terms of Friis's
        formula simply add. A passive element at 290 K has the noise factor of its available loss.
        """
        return np.real(far[0] * np.conj(far[1]) - near[0] * np.conj(near[1]))


def matrix_of(stages: Sequence[Stage]) -> MatrixStage:
    """The ABCD matrix of stages in cascade."""
    first: Pair = (1.0, 0.0)
    second: Pair = (0.0, 1.0)
    for stage in reversed(stages):
        first, second = stage.toward_source(*first), stage.toward_source(*second)
    return MatrixStage(first[0], second[0], first[1], second[1])
