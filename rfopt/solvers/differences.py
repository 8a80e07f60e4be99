"""Finite differences. Every probe of every point goes to the function in one batch, so all
partial derivatives are taken before any value changes.

Steps are the usual balance of truncation against rounding (Nocedal and Wright, Numerical
Optimization, 8.1), scaled to each coordinate. No probe leaves the bounds.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.parameters import Bounds
from rfopt.solvers.outcome import Cost, Residuals

FORWARD_STEP = 1.5e-8
CENTRAL_STEP = 6e-6


class Quadratic(NamedTuple):
    """The cost of each point of a batch, with its gradient and an estimate of its Hessian."""

    cost: Array
    gradient: Array
    hessian: Array


# Takes points, and the index of the run that each belongs to.
Linearize = Callable[[Array, Array], Quadratic]


@cache
def _moves(parameters: int, central: bool) -> Array:
    """The direction in which each probe moves each coordinate. The first probe is the point itself."""
    ahead = np.eye(parameters)
    return np.vstack([np.zeros(parameters), ahead, -ahead] if central else [np.zeros(parameters), ahead])


def jacobian(
    function: Residuals, points: Array, bounds: Bounds, central: bool = False, carried: Array | None = None
) -> tuple[Array, Array]:
    """The function (points, outputs) and its slopes (points, parameters, outputs).

    `carried` holds further columns that are passed with each point and not differentiated.
    """
    count, n = points.shape
    step = (CENTRAL_STEP if central else FORWARD_STEP) * np.maximum(np.abs(points), 1.0)
    if not central:
        step = np.where(points + step <= bounds.high, step, -step)
    probes = points[:, None] + step[:, None] * _moves(n, central)
    if bounds.is_open:
        span = step + step if central else step
    else:
        probes = Bounds(bounds.low[..., None, :], bounds.high[..., None, :]).clip(probes)
        behind = probes[:, n + 1 :].diagonal(0, 1, 2) if central else points
        # A coordinate whose bounds are equal has no span, and so gets a slope of zero.
        span = probes[:, 1 : n + 1].diagonal(0, 1, 2) - behind + 1e-300
    if carried is not None:
        probes = np.concatenate([probes, np.repeat(carried[:, None], probes.shape[1], axis=1)], axis=2)
    outputs = function(probes.reshape(-1, probes.shape[2])).reshape(count, probes.shape[1], -1)
    slopes = outputs[:, 1 : n + 1] - (outputs[:, n + 1 :] if central else outputs[:, :1])
    slopes /= span[:, :, None]
    return outputs[:, 0], slopes


def finite_difference(cost: Cost, point: Array, bounds: Bounds) -> Array:
    """The gradient of a cost at one point."""
    return jacobian(cost, point[None], bounds, central=True)[1][0, :, 0]


def gauss_newton(residuals: Array, slopes: Array, power: int = 2) -> Quadratic:
    """The sum of residuals ** power, with the Hessian that ignores the residuals' own curvature."""
    if power == 2:
        weighted_residuals, weighted_slopes = residuals, slopes
    else:
        weight = residuals ** (power - 2)
        weighted_residuals, weighted_slopes = weight * residuals, slopes * weight[:, None]
    return Quadratic(
        np.vecdot(weighted_residuals, residuals),
        power * np.vecdot(slopes, weighted_residuals[:, None]),
        power * (power - 1) * (weighted_slopes @ slopes.mT),
    )
