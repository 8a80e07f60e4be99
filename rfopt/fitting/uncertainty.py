"""How well the data determines each direction in parameter space, from the Jacobian at the optimum."""

from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.fitting.frame import Frame
from rfopt.fitting.objective import Objective
from rfopt.solvers.differences import CENTRAL_STEP

ILL_CONDITIONED = 1e-5  # below this ratio of singular values, their squares have lost too many digits
NOISE = 3e-10  # below this ratio, a singular value is the finite differences' own error
EXACT_NOISE = 1e-13  # the same, of exact slopes
CLEAR_OF_ROUNDING = 1e-11  # the least change of the model in a difference, as a share of the data's size
NO_EFFECT = 1e-9  # a sensitivity below this is rounding


@dataclass(frozen=True, eq=False)
class Spectrum:
    """A step along a row of `directions` raises the cost by one; along `null_space` it changes nothing."""

    directions: Array
    null_space: Array
    is_ill_conditioned: bool
    remaining: float  # by how much a full Gauss-Newton step would lower the cost

    @property
    def undetermined(self) -> Array:
        return (np.abs(self.null_space) > 1e-4).any(axis=0)


def spectrum(objective: Objective, point: Array, hessian: Array, spread: float) -> Spectrum:
    """By QR and SVD of the Jacobian with columns of one size. The Hessian only gives those sizes."""
    size = np.sqrt(hessian.diagonal() / 2)
    size = np.where(size > NO_EFFECT * spread, size, np.inf)
    singular, rows, along = _singular(objective, point, size)
    seen = singular > (EXACT_NOISE if objective.model.with_slopes else NOISE) * singular[0]
    directions = rows[seen] / singular[seen, None] / size
    step = CLEAR_OF_ROUNDING * float(np.abs(objective.data.y).max())
    if seen.all() and not objective.model.with_slopes and step > NOISE * spread:
        # Where the data lies far from zero, a coordinate's difference is mostly rounding. These are not.
        frame = Frame(point, directions * max(step, CENTRAL_STEP * spread) / CENTRAL_STEP)
        own, turned, _ = _singular(frame.around(objective), 0 * point, 1.0)
        directions = turned / own[:, None] @ frame.scale if own[-1] > NOISE * own[0] else directions
    return Spectrum(
        directions,
        rows[~seen],
        not singular[-1] > ILL_CONDITIONED * singular[0],
        float(along[seen] @ along[seen]),
    )


def _singular(objective: Objective, point: Array, size: Array | float) -> tuple[Array, Array, Array]:
    """The singular values and right vectors, and the residuals along the left vectors."""
    n = len(point)
    triangle = np.zeros((n + 1, n + 1))
    for residuals, slopes, _ in objective.weighted(point):
        columns = np.column_stack([slopes[0].T / size, residuals[0]])
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, columns]), mode="r"))
    left, singular, rows = np.linalg.svd(np.where(np.isfinite(triangle[:n, :n]), triangle[:n, :n], 0))
    return singular, rows, triangle[:n, n] @ left
