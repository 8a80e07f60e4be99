"""A fit that outliers hardly move: the Cauchy loss by reweighting, with its width from the median error."""

from dataclasses import replace

import numpy as np

from rfopt.arrays import abs2
from rfopt.fitting.estimate import Estimate
from rfopt.fitting.minimize import Minimizer
from rfopt.fitting.settings import FitSettings

CAUCHY_WIDTH = 2.385  # in standard deviations: 95% as efficient as least squares on clean data
REWEIGHTINGS = 40
MEDIAN_SQUARE, MEDIAN_COMPLEX_SQUARE = 0.455, 1.386  # of a normal error, in variances


def robust_estimate(least_squares: Estimate, settings: FitSettings) -> Estimate:
    unknowns, objective, found = least_squares.unknowns, least_squares.objective, least_squares.found
    data, steps = objective.data, found.steps
    given = np.ones(len(data)) if data.weights is None else data.weights
    median_square = MEDIAN_COMPLEX_SQUARE if data.is_complex else MEDIAN_SQUARE
    for _ in range(REWEIGHTINGS):
        squares = given * abs2(objective.model(data.x, objective.to_values(found.point[None]))[0] - data.y)
        variance = max(float(np.median(squares)) / median_square, 1e-30 * squares.max(), 1e-300)
        weights = given / (1 + squares / (CAUCHY_WIDTH**2 * variance))
        objective = objective.on(replace(data, weights=weights))
        last, found = found, Minimizer(objective, unknowns.space, settings).from_start(found.point)
        steps = steps + found.steps[1:]
        if abs(found.cost - last.cost) <= 1e-5 * found.cost:
            break
    return Estimate(unknowns, objective, replace(found, steps=steps), variance / float(weights.sum()))
