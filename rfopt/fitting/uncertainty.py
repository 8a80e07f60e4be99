"""How well the data determines each direction in parameter space, from the Jacobian at the optimum."""

from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.fitting.objective import Objective

ILL_CONDITIONED = 1e-5  # below this ratio of singular values, their squares have lost too many digits
NOISE = 3e-10  # below this ratio, a singular value is the finite differences' own error
NO_EFFECT = 1e-9  # a sensitivity below this is rounding


@dataclass(frozen=True, eq=False)
class Spectrum:
    """A step along a row of `directions` raises the cost by one; along `null_space` it changes nothing."""

    directions: Array
    null_space: Array
    is_ill_conditioned: bool

    @property
    def undetermined(self) -> Array:
        return (np.abs(self.null_space) > 1e-4).any(axis=0)  # type: ignore[return-value]


def spectrum(objective: Objective, point: Array, hessian: Array, spread: float) -> Spectrum:
    size = np.sqrt(hessian.diagonal() / 2)
    size = np.where(size > NO_EFFECT * spread, size, np.inf)
    squares, axes = np.linalg.eigh(hessian / 2 / size / size[:, None])
    if squares[0] > ILL_CONDITIONED**2 * squares[-1]:
        return Spectrum(axes.T / np.sqrt(squares)[:, None] / size, axes[:0], False)
    triangle = np.zeros((len(size), len(size)))
    for _, slopes, _ in objective.weighted(point[None]):
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, slopes[0].T / size]), mode="r"))
    _, singular, rows = np.linalg.svd(triangle)
    seen = singular > NOISE * singular[0]
    return Spectrum(rows[seen] / singular[seen, None] / size, rows[~seen], True)
