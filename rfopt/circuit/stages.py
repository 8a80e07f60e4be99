"""A stage is an element at given values and frequencies: an ABCD matrix, kept sparse where it is.

A pair (v, i) stands for the impedance v / i. `toward_source` carries the load's pair one stage
back, and `toward_load` carries the source's pair one stage on. Neither divides, so opens and
shorts need no special care.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import Batch, Sweep
from rfopt.grammar import Node
from rfopt.measured.measurement import REFERENCE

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


class MountedStage(NamedTuple):
    """An arm on a board, with its pad and trace on the source's side."""

    arm: SeriesStage | ShuntStage
    copper: MatrixStage

    def toward_source(self, v: Any, i: Any) -> Pair:
        return self.copper.toward_source(*self.arm.toward_source(v, i))

    def toward_load(self, v: Any, i: Any) -> Pair:
        return self.arm.toward_load(*self.copper.toward_load(v, i))


Stage = SeriesStage | ShuntStage | MatrixStage | MountedStage


def trace_and_pad(sweep: Sweep) -> MatrixStage:
    def matrix() -> MatrixStage:
        angle = sweep.of_board("trace") * sweep.w
        cos, j_sin, y = np.cos(angle) + 0j, 1j * np.sin(angle), sweep.of_board("pad") * sweep.jw
        return MatrixStage(cos + j_sin * REFERENCE * y, j_sin * REFERENCE, j_sin / REFERENCE + cos * y, cos)

    return sweep.once("trace and pad", matrix)


@dataclass(frozen=True)
class Element(Node):
    """An entry of a design: a two-port of a ladder, or an entry of a circuit, which need have no stage."""

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        raise NotImplementedError

    def reverse_ratio(self, batch: Batch, sweep: Sweep) -> Any:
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
    if stages and isinstance(last := stages[-1], MatrixStage):
        first, second, stages = (last.a, last.c), (last.b, last.d), stages[:-1]
    for stage in reversed(stages):
        first, second = stage.toward_source(*first), stage.toward_source(*second)
    return MatrixStage(first[0], second[0], first[1], second[1])


def taken(stage: Stage, places: Array, axis: int) -> Stage:
    """At some of its candidates (axis -2) or points (axis -1)."""
    if isinstance(stage, MountedStage):
        return MountedStage(*(taken(part, places, axis) for part in stage))  # type: ignore[arg-type]
    varies = (np.ndim(entry) >= -axis and entry.shape[axis] > 1 for entry in stage)
    return type(stage)(
        *(entry.take(places, axis) if v else entry for entry, v in zip(stage, varies, strict=True))
    )


def planes_from_load(stages: Sequence[Stage], far: Pair) -> list[Pair]:
    """The pair before each stage, and last `far` itself."""
    pairs = [far]
    for stage in reversed(stages):
        pairs.append(stage.toward_source(*pairs[-1]))
    return pairs[::-1]


def planes_from_source(stages: Sequence[Stage], near: Pair) -> list[Pair]:
    """`near`, and then the pair after each stage."""
    pairs = [near]
    for stage in stages:
        pairs.append(stage.toward_load(*pairs[-1]))
    return pairs


def immittances_of(stages: Sequence[Stage]) -> Iterator[Any]:
    for whole in stages:
        stage = whole.arm if isinstance(whole, MountedStage) else whole
        yield from (stage.b, stage.c) if isinstance(stage, MatrixStage) else stage
