"""A goal on S-parameters as a ratio of two bilinear forms, for the search's kernel and the stock sieve.

Cut a chain anywhere. With (v, i) carried in from the source and (V, I) from the load, v I + i V
is the same at every cut. Started from the source's and load's impedances it is the denominator
of every S-parameter; with either one conjugated and negated, the numerator of S11 or of S22.
"""

from collections.abc import Sequence

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import NO_VALUES, Batch
from rfopt.circuit.stages import Element, Pair
from rfopt.goals.grids import GoalGrid


class BilinearForms:
    """One entry for each point of each goal on an S-parameter.

    A pair's arrays are (2, candidates, points): the denominator's form, then the numerator's. Where
    `wave` is "s21" the numerator is that of S11, and |S21|^2 = available / |denominator|^2.
    """

    def __init__(self, grid: GoalGrid, most_points: int | None = None) -> None:
        """With `most_points` for each goal, they are a sample from all over its bands and conditions."""
        every = np.arange(len(grid.sweep))
        own = [
            every[columns] if goal.wave else every[:0]
            for goal, columns in zip(grid.goals, grid.columns, strict=True)
        ]
        own = [np.sort(points[far_apart(len(points))[:most_points]]) for points in own]
        self.grid, self.columns = grid, np.concatenate(own)
        self.goal_index = np.repeat(np.arange(len(own)), list(map(len, own)))
        self.wave = np.array([goal.wave for goal in grid.goals])[self.goal_index]
        self.source, self.load = grid.ports.impedances
        self.available = (4 * self.source.real * self.load.real + 1e-100)[self.columns]
        # 0 for a reflection, 1 where power should get through, and -1 where it should not.
        signs = [
            0 if goal.kind.is_reflection else 1 if goal.kind.wants_delivery else -1 for goal in grid.goals
        ]
        self.sign = np.array(signs)[self.goal_index]

    def from_source(self, elements: Sequence[Element], batch: Batch = NO_VALUES) -> Pair:
        pair = _start(self.source)
        for element in elements:
            pair = element.stage(batch, self.grid.sweep).toward_load(*pair)
        return self._at_points(pair, self.wave != "s22")

    def from_load(self, elements: Sequence[Element], batch: Batch = NO_VALUES) -> Pair:
        pair = _start(self.load)
        for element in reversed(elements):
            pair = element.stage(batch, self.grid.sweep).toward_source(*pair)
        return self._at_points(pair, self.wave == "s22")

    def _at_points(self, pair: Pair, is_conjugated: Array) -> Pair:
        forms = np.array([np.zeros(len(self.columns), int), is_conjugated])
        v, i = (array[forms, :, self.columns].transpose(0, 2, 1) for array in np.broadcast_arrays(*pair))
        return v, i


def far_apart(count: int) -> Array:
    """An order of points in which each is far from the last, and so tells the most: by the golden ratio."""
    return np.argsort((np.arange(count)[::-1] * 0.618034) % 1)


def _start(z: Array) -> Pair:
    return np.array([z, -z.conj()])[:, None], np.ones((2, 1, len(z)), complex)
