"""A place in a network that each candidate fills in its own way, so that many topologies share a batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import Batch, Sweep
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.stages import Element, MatrixStage, Stage, matrix_of
from rfopt.circuit.tree import Tree, components, of_kind

EMPTY = -1
MOST_VALUES = 2  # of one choice


@dataclass(frozen=True)
class Slot(Element, TwoTerminal):
    """Its values start at `column`, and the code of each candidate's choice follows them.

    The choices that a slot's candidates have are all elements, or all two-terminal parts.
    """

    choices: Sequence[Any]
    column: int

    def options(self, batch: Batch) -> Iterator[tuple[Any, Batch, Array]]:
        """Each choice that is present, with the values of the candidates that have it, and their rows."""
        own, codes = batch[self.column : self.column + MOST_VALUES], batch[self.column + MOST_VALUES, :, 0]
        for code in sorted(set(codes.tolist()) - {EMPTY}):
            (rows,) = (codes == code).nonzero()
            yield self.choices[int(code)], own.take(rows, 1), rows

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        z = np.empty((batch.shape[1], len(sweep)), complex)
        for choice, values, rows in self.options(batch):
            z[rows] = choice.impedance(values, sweep)
        return z

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        options = list(self.options(batch))
        if len(options) == 1 and len(options[0][2]) == batch.shape[1]:
            stage: Stage = options[0][0].stage(options[0][1], sweep)
            return stage
        matrix = np.zeros((4, batch.shape[1], len(sweep)), complex)
        matrix[::3] = 1  # A = D = 1, so an empty slot is a through
        for choice, values, rows in options:
            for entry, value in zip(matrix, matrix_of([choice.stage(values, sweep)]), strict=True):
                if np.ndim(value):
                    entry[rows] = value
        return MatrixStage(*matrix)


def columns_of(tree: Tree) -> list[int]:
    """The columns of a batch that these parts depend on."""
    tuned = {value.column for _, part in components(tree) for value in part.tuned().values()}
    return sorted(tuned | {slot.column + k for slot in of_kind(tree, Slot) for k in range(MOST_VALUES)})
