"""A goal on S-parameters as a ratio of two bilinear forms, for the search's kernel and the stock sieve.

Cut a chain anywhere. With (v, i) carried in from the source and (V, I) from the load, v I + i V
is the same at every cut. Started from the source's and load's impedances it is the denominator
of every S-parameter; with either one conjugated and negated, the numerator of S11 or of S22.
"""

from collections.abc import Sequence

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import NO_VALUES, Batch
from rfopt.circuit.stages import Element, Pair, Stage, taken
from rfopt.goals.grids import GoalGrid


class BilinearForms:
    """One entry for each point of each goal on an S-parameter.

    A pair's arrays are (forms, candidates, points). The first form is the denominator's and the last the
    numerator's; where they are the same, there is one. Where `wave` is "s21" the numerator is that of S11,
    and |S21|^2 = available / |denominator|^2.
    """

    def __init__(self, grid: GoalGrid, most_points: Sequence[int] | None = None) -> None:
        """With `most_points` for each goal, they are a sample from all over its bands and conditions."""
        every = np.arange(len(grid.sweep))
        own = [
            every[columns] if goal.wave else every[:0]
            for goal, columns in zip(grid.goals, grid.columns, strict=True)
        ]
        if most_points:
            own = [
                np.sort(each[far_apart(len(each))[:most]])
                for each, most in zip(own, most_points, strict=True)
            ]
        self.grid, self.columns = grid, np.concatenate(own)
        self.goal_index = np.repeat(np.arange(len(own)), list(map(len, own)))
        self.wave = np.array([goal.wave for goal in grid.goals])[self.goal_index]
        self.source, self.load = grid.ports.impedances
        self.needs_numerator = np.full(len(self.wave), not most_points) | (self.wave != "s21")
        self.available = (4 * self.source.real * self.load.real + 1e-100)[self.columns]
        # 0 for a reflection, 1 where power should get through, and -1 where it should not.
        signs = [
            0 if goal.kind.is_reflection else 1 if goal.kind.wants_delivery else -1 for goal in grid.goals
        ]
        self.sign = np.array(signs)[self.goal_index]

    def from_source(self, elements: Sequence[Element], batch: Batch = NO_VALUES) -> Pair:
        pair = self._start(self.source, self.wave != "s22")
        for element in elements:
            pair = self._at_points(element.stage(batch, self.grid.sweep)).toward_load(*pair)
        return _whole(pair)

    def from_load(self, elements: Sequence[Element], batch: Batch = NO_VALUES) -> Pair:
        pair = self._start(self.load, self.wave == "s22")
        for element in reversed(elements):
            pair = self._at_points(element.stage(batch, self.grid.sweep)).toward_source(*pair)
        return _whole(pair)

    def _start(self, impedance: Array, is_conjugated: Array) -> Pair:
        z, differs = impedance[self.columns], is_conjugated & self.needs_numerator
        forms = np.array([z, np.where(differs, -z.conj(), z)] if differs.any() else [z])[:, None]
        return forms, np.ones(forms.shape, complex)

    def _at_points(self, stage: Stage) -> Stage:
        is_whole = np.array_equal(self.columns, np.arange(len(self.grid.sweep)))
        return stage if is_whole else taken(stage, self.columns, -1)


def far_apart(count: int) -> Array:
    """An order of points in which each is far from the last, and so tells the most: by the golden ratio."""
    return np.argsort((np.arange(count)[::-1] * 0.618034) % 1)


def _whole(pair: Pair) -> Pair:
    v, i = np.broadcast_arrays(*pair)
    return v, i
