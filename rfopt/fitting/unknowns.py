"""The free parameters of a fit, and the way from a solver's point to all of the model's values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rfopt.arrays import Array
from rfopt.fitting.data import Data
from rfopt.fitting.model import Model
from rfopt.fitting.objective import Objective
from rfopt.parameters import Parameter, Space


class Unknowns:
    """`solved` is the model that the solver sees: the user's, or its better-conditioned form.

    `space` holds its free parameters, and the matrix `to_plain` takes their values to the user's.
    """

    def __init__(
        self, model: Model, free: Sequence[Parameter], fixed: Mapping[str, float], may_condition: bool = False
    ) -> None:
        self.model, self.free, self.fixed = model, free, fixed
        self._is_free = [name not in fixed for name in model.names]
        if may_condition and model.conditioned:
            self.solved, self.to_plain = model.conditioned
            starts = np.linalg.solve(self.to_plain, [parameter.start for parameter in free])
            self.space = Space([replace(p, start=start) for p, start in zip(free, starts, strict=True)])
        else:
            self.solved, self.to_plain, self.space = model, np.eye(len(free)), Space(free)
        self._scales = np.array([parameter.scale or 1.0 for parameter in free])

    def with_fixed(self, values: Array) -> Array:
        """From a batch of the free values to a batch of all."""
        if not self.fixed:
            return values
        whole = np.tile([self.fixed.get(name, 0.0) for name in self.model.names], (len(values), 1))
        whole[:, self._is_free] = values
        return whole

    def slopes(self, values: Array) -> Array:
        """Of each free value in its own coordinate."""
        return np.where(self.space.logarithmic, values, self._scales)

    def objective(self, data: Data) -> Objective:
        space, places = self.space, np.eye(len(self._is_free))[self._is_free]

        def value_slopes(points: Array) -> Array:
            return np.asarray(self.slopes(space.values(points))[..., None] * places)

        return Objective(
            self.solved,
            data,
            (lambda points: self.with_fixed(space.values(points))) if self.fixed else space.values,
            space.bounds,
            value_slopes if space.logarithmic.any() else self._scales[:, None] * places,
        )

    def holding(self, name: str, value: float, starts: Mapping[str, float]) -> Unknowns:
        """With one more parameter fixed, and the others started anew."""
        others = [replace(p, start=starts[p.name]) for p in self.free if p.name != name]
        return Unknowns(self.model, others, {**self.fixed, name: value})
