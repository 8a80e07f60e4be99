"""A place in a ladder that each candidate fills in its own way, so that many topologies share a batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import Batch, Sweep
from rfopt.circuit.stages import Element, MatrixStage, Stage, matrix_of

EMPTY = -1
MOST_VALUES = 2  # of one choice


@dataclass(frozen=True)
class Slot(Element):
    """Its values start at `column`, and the code of each candidate's choice follows them."""

    choices: Sequence[Element]
    column: int

    def options(self, batch: Batch) -> Iterator[tuple[Element, Batch, Array]]:
        """Each choice that is present, with the values of the candidates that have it, and their rows."""
        own, codes = batch[self.column : self.column + MOST_VALUES], batch[self.column + MOST_VALUES, :, 0]
        for code in np.unique(codes[codes != EMPTY]):
            rows = np.flatnonzero(codes == code)
            yield self.choices[int(code)], own.take(rows, 1), rows

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        options = list(self.options(batch))
        if len(options) == 1 and len(options[0][2]) == batch.shape[1]:
            return options[0][0].stage(options[0][1], sweep)
        matrix = np.zeros((4, batch.shape[1], len(sweep)), complex)
        matrix[::3] = 1
        for choice, values, rows in options:
            for entry, value in zip(matrix, matrix_of([choice.stage(values, sweep)]), strict=True):
                if np.ndim(value):
                    entry[rows] = value
        return MatrixStage(*matrix)
