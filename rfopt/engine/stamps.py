"""A circuit's branches as admittance matrices between pairs of nodes.

A link, a half-wave line or a transformer has no admittance matrix. Such a port gets a series resistance of
`wire` ohms, which is so small that it moves S by about 1e-7.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from rfopt.arrays import Array, reciprocal
from rfopt.circuit.block import Antenna
from rfopt.circuit.board import Board
from rfopt.circuit.component import Batch, Sweep, number
from rfopt.circuit.elements import Series, Shunt, is_mounted, is_spare_pad
from rfopt.circuit.ladder import Ladder
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.multiport import ControlledSource, Matrix, Multiport, stacked
from rfopt.circuit.netlist import GROUND, Branch, Coupling, NodePair
from rfopt.circuit.slot import columns_of
from rfopt.circuit.stages import (
    Element,
    MatrixStage,
    immittances_of,
    matrix_of,
    planes_from_load,
    planes_from_source,
)
from rfopt.circuit.tree import of_kind
from rfopt.circuit.unfitted import Empty
from rfopt.circuit.wiring import merged_sets
from rfopt.engine.flows import flows_in_element, flows_in_part
from rfopt.engine.response import Flow
from rfopt.measured.measurement import REFERENCE

# For one column of a batch: its index, and the batch with that column moved.
Moves = Mapping[int, Batch]
# A column, and two arrays (observed, candidates, points). Their outer product is a term of the change in Z.
Term = tuple[int, Any, Any]


@dataclass(frozen=True, eq=False)
class Stamp:
    pairs: Sequence[NodePair]
    parts: Sequence[Any]

    @cached_property
    def columns(self) -> list[int]:
        return columns_of(self.parts)

    @property
    def multiport(self) -> Multiport | None:
        return None

    def paths(self, board: Board | None) -> Sequence[NodePair]:
        """The pairs of nodes between which it can carry a current."""
        return self.pairs

    def evaluate(self, batch: Batch, sweep: Sweep, wire: float) -> tuple[Matrix, Any]:
        """Its admittance matrix, and whatever else its other methods need again."""
        raise NotImplementedError

    def changes(
        self, state: tuple[Matrix, Any], moves: Moves, sweep: Sweep, wire: float, v: list[Any], t: list[Any]
    ) -> Iterator[Term]:
        """To first order, Z changes by -t dY v, for its ports' voltages v and their adjoints t."""
        for column in (column for column in self.columns if column in moves):
            for old, new, adjoint in zip(
                state[0], self.evaluate(moves[column], sweep, wire)[0], t, strict=True
            ):
                yield (
                    column,
                    adjoint,
                    sum((a - b) * voltage for a, b, voltage in zip(old, new, v, strict=True)),
                )

    def flows(self, state: tuple[Matrix, Any], batch: Batch, sweep: Sweep, v: list[Any]) -> Iterator[Flow]:
        raise NotImplementedError

    def immittances(self, state: tuple[Matrix, Any]) -> Iterator[Any]:
        yield from ()


def currents(y: Matrix, v: list[Any]) -> list[Any]:
    return [sum(entry * voltage for entry, voltage in zip(row, v, strict=True)) for row in y]


class PartStamp(Stamp):
    """A two-terminal part. On a board, one that goes to ground has its via and its pad."""

    def paths(self, board: Board | None) -> Sequence[NodePair]:
        return [] if isinstance(self.parts[0], Empty) and not (board and board.pad) else self.pairs

    def evaluate(self, batch: Batch, sweep: Sweep, wire: float) -> tuple[Matrix, Any]:
        arm = Shunt(self.parts[0])
        is_on_board = GROUND in self.pairs[0] and is_mounted(arm, sweep.board)
        y = arm.admittance(batch, sweep) if is_on_board else arm.part.admittance(batch, sweep)
        y = np.where(np.abs(y) * wire > 1, 1 / wire, y)
        return [[y + sweep.of_board("pad") * sweep.jw if is_on_board else y]], (y, is_on_board)

    def flows(self, state: tuple[Matrix, Any], batch: Batch, sweep: Sweep, v: list[Any]) -> Iterator[Flow]:
        y, is_on_board = state[1]
        across_via = sweep.of_board("via") * sweep.jw * y * v[0] if is_on_board else 0
        return flows_in_part(self.parts[0], batch, sweep, v[0] - across_via, y * v[0])

    def immittances(self, state: tuple[Matrix, Any]) -> Iterator[Any]:
        yield from (state[1][0], reciprocal(state[1][0]))


class CascadeStamp(Stamp):
    """Two-ports in cascade."""

    def paths(self, board: Board | None) -> Sequence[NodePair]:
        (near, reference), (far, far_reference) = self.pairs
        is_in_series = all(isinstance(element, Series) or is_spare_pad(element) for element in self.parts)
        has_copper = board and (board.pad or board.trace)
        return [(near, far)] if is_in_series and reference == far_reference and not has_copper else self.pairs

    def evaluate(self, batch: Batch, sweep: Sweep, wire: float) -> tuple[Matrix, Any]:
        stages = [element.stage(batch, sweep) for element in self.parts]
        a, b, c, d = matrix_of(stages)
        if np.any(is_link := 2 * np.abs(b) < wire * np.abs(d)):
            a, b = a + is_link * wire * c, b + is_link * wire * d
        over_b = 1 / b
        forward = -over_b
        ratio = math.prod(element.reverse_ratio(batch, sweep) for element in self.parts)
        return [[d * over_b, ratio * forward], [forward, a * over_b]], stages

    def changes(
        self, state: tuple[Matrix, Any], moves: Moves, sweep: Sweep, wire: float, v: list[Any], t: list[Any]
    ) -> Iterator[Term]:
        """Stage by stage, since the entries of Y can be so large that their differences are rounding."""
        y, stages = state
        planes = planes_from_load(stages, (v[1], -currents(y, v)[1]))
        adjoints = planes_from_source(stages, (t[0], -(y[0][0] * t[0] + y[1][0] * t[1])))
        for element, stage, far, (voltage, current) in zip(
            self.parts, stages, planes[1:], adjoints, strict=False
        ):
            for column in (column for column in columns_of(element) if column in moves):
                old, new = matrix_of([stage]), matrix_of([element.stage(moves[column], sweep)])
                dv, di = MatrixStage(*(a - b for a, b in zip(old, new, strict=True))).toward_source(*far)
                yield from ((column, current, dv), (column, voltage, di))

    def flows(self, state: tuple[Matrix, Any], batch: Batch, sweep: Sweep, v: list[Any]) -> Iterator[Flow]:
        planes = planes_from_load(state[1], (v[1], -currents(state[0], v)[1]))
        for element, near, far in zip(self.parts, planes, planes[1:], strict=False):
            yield from flows_in_element(element, batch, sweep, near, far)

    def immittances(self, state: tuple[Matrix, Any]) -> Iterator[Any]:
        return immittances_of(state[1])


def _admittances(p: Array, q: Array, wire: float) -> Matrix:
    """From P v + Q i = 0."""
    return _entries(np.linalg.solve(*np.broadcast_arrays(wire * p - q, p)))


def _entries(matrix: Array) -> Matrix:
    return [list(row) for row in np.moveaxis(matrix, (-2, -1), (0, 1))]


class MultiportStamp(Stamp):
    @property
    def multiport(self) -> Multiport:
        part: Multiport = self.parts[0]
        return part

    def evaluate(self, batch: Batch, sweep: Sweep, wire: float) -> tuple[Matrix, Any]:
        return _admittances(*self.multiport.equations(batch, sweep), wire), None

    def flows(self, state: tuple[Matrix, Any], batch: Batch, sweep: Sweep, v: list[Any]) -> Iterator[Flow]:
        if not isinstance(self.multiport, Antenna):
            ends = list(zip(v, currents(state[0], v), strict=True))
            yield Flow(self.multiport, ends[: self.multiport.ports])


class SourceStamp(MultiportStamp):
    """A controlled source, by modified nodal analysis (Ho, Ruehli and Brennan, IEEE Trans. CAS 22, 1975).

    Its ports are followed by an inner node for each, whose voltage is REFERENCE times that port's current.
    Series resistances would give entries of r / wire^2, which swamp the rest of the circuit in rounding.
    """

    def evaluate(self, batch: Batch, sweep: Sweep, wire: float) -> tuple[Matrix, Any]:
        p, q = np.broadcast_arrays(*self.multiport.equations(batch, sweep))
        # With this sign, the leak at an inner node is a positive resistance in series with the port.
        to_amperes = np.where(np.diagonal(p, axis1=-2, axis2=-1) != 0, -1 / REFERENCE, 1)[..., None]
        zeros = np.zeros(p.shape)
        rows = [[zeros, zeros + np.eye(2) / REFERENCE], [to_amperes * p, to_amperes * q / REFERENCE]]
        return _entries(np.block(rows)), None


class WindingsStamp(Stamp):
    """An inductor for each pair of nodes, and then their couplings.

    The current in a coil's own capacitance makes no flux, so that lies across the coupled windings.
    """

    def evaluate(self, batch: Batch, sweep: Sweep, wire: float) -> tuple[Matrix, Any]:
        z = self._impedances(batch, sweep)
        windings = _admittances(np.eye(len(z)), -stacked(z), wire)
        y = [list(row) for row in windings]
        for k, coil in enumerate(self.parts[: len(z)]):
            y[k][k] = y[k][k] + coil.capacitance_across(batch, sweep) * sweep.jw
        return y, (z, windings)

    @cached_property
    def _windings(self) -> list[Any]:
        return [replace(coil, cp=None, srf=None) for coil in self.parts[: len(self.pairs)]]

    def _impedances(self, batch: Batch, sweep: Sweep) -> Matrix:
        coils = self._windings
        place = {coil.name.lower(): k for k, coil in enumerate(coils)}
        z: Matrix = [
            [coil.impedance(batch, sweep) if coil is other else 0 for other in coils] for coil in coils
        ]
        for coupling in self.parts[len(coils) :]:
            j, k = (place[name.lower()] for name in coupling.couple)
            product = coils[j].actual("L", batch, sweep) * coils[k].actual("L", batch, sweep)
            z[j][k] = z[k][j] = number(coupling.k, batch) * np.sqrt(product) * sweep.jw
        return z

    def flows(self, state: tuple[Matrix, Any], batch: Batch, sweep: Sweep, v: list[Any]) -> Iterator[Flow]:
        y, (z, windings) = state
        for k, (current, in_winding) in enumerate(zip(currents(y, v), currents(windings, v), strict=True)):
            yield Flow(self.parts[k], [(v[k], current)], winding=(z[k][k] * in_winding, in_winding))


def stamps_of(circuit: Sequence[Element], sweep: Sweep) -> list[Stamp]:
    couplings, branches = of_kind(circuit, Coupling), of_kind(circuit, Branch)
    found: list[Stamp] = []
    for names in merged_sets({name.lower() for name in coupling.couple} for coupling in couplings):
        coils = [branch for branch in branches if str(getattr(branch.part, "name", "")).lower() in names]
        own = [coupling for coupling in couplings if coupling.couple[0].lower() in names]
        found.append(WindingsStamp([coil.pairs[0] for coil in coils], [*(coil.part for coil in coils), *own]))
        branches = [branch for branch in branches if all(branch is not coil for coil in coils)]
    for index, branch in enumerate(branches):
        found += _stamps_of_branch(branch, sweep, index)
    return found


def _stamps_of_branch(branch: Branch, sweep: Sweep, index: int) -> Iterator[Stamp]:
    part, pairs = branch.part, branch.pairs
    if isinstance(part, ControlledSource):
        yield SourceStamp([*pairs, *_inner_pairs(index, len(pairs))], [part])
    elif isinstance(part, Multiport):
        yield MultiportStamp(pairs, [part])
    elif not isinstance(part, TwoTerminal):
        pieces = _pieces(part.network if isinstance(part, Ladder) else [part], sweep)
        planes = [pairs[0], *_inner_pairs(index, len(pieces) - 1), pairs[1]]
        for piece, ends in zip(pieces, pairwise(planes), strict=True):
            yield (MultiportStamp if piece and isinstance(piece[0], Multiport) else CascadeStamp)(ends, piece)
    elif GROUND not in pairs[0] and is_mounted(Series(part), sweep.board):
        yield CascadeStamp([(node, GROUND) for node in pairs[0]], [Series(part)])
    else:
        yield PartStamp(pairs, [part])


def _inner_pairs(index: int, count: int) -> list[NodePair]:
    """Nodes within one branch. No name that a user can write has a line break."""
    return [(f"\n{index}.{k}", GROUND) for k in range(count)]


def _pieces(elements: Sequence[Element], sweep: Sweep) -> list[list[Element]]:
    """The runs of a ladder that get nodes between them.

    A block stands alone, since noise and stability need the voltages at its ports. At 0 Hz every element
    does, since the product of several opens and shorts would overflow.
    """
    pieces: list[list[Element]] = []
    for stands_alone, run in groupby(
        elements, lambda element: sweep.has_dc or isinstance(element, Multiport)
    ):
        alike = list(run)
        pieces += [[element] for element in alike] if stands_alone else [alike]
    return pieces or [[]]
