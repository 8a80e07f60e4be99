"""Minimax by sequential quadratic programming (SciPy's SLSQP).

The maximum of many functions is not smooth, so it is posed in epigraph form: maximize one
margin t, such that every function of the point stays at or below its own level at t.
"""

import warnings
from contextlib import suppress

import numpy as np
lazy from scipy.optimize import minimize

from rfopt.arrays import Array
from rfopt.parameters import Bounds
from rfopt.solvers.outcome import Outcome, Step, Stop
from rfopt.solvers.protocol import Epigraph, Minimization, Settings, Solver

CURVATURE = 0.1  # of a function, over the square of its slope
TOLERANCE = 1e-5
FEASIBLE, AGREES = 1e-2, 0.1  # in units of the margin
# By SLSQP's exit mode; any other is a failure. Mode 8, a search direction that is not downhill, is
# how it ends at an optimum whose slopes are finite differences.
_STOPS = {0: Stop.CONVERGED, 8: Stop.CONVERGED, 9: Stop.MAX_ITERATIONS}
_MARGIN_STEP = 1e-6


class _Stalled(Exception):
    pass


class Minimax(Solver):
    jobs = ("match",)
    match_iterations = 150
    minimizes = "epigraph"

    def minimize(self, problem: Minimization, settings: Settings) -> Outcome:
        """The cost is the negated margin."""
        assert problem.epigraph
        path, margin, stop = minimax(problem.epigraph, problem.start, problem.bounds, settings.max_iterations)
        costs = problem.cost(path)
        # The scales are set at the start. Far from it they can lead t astray, and a fresh run goes further.
        is_astray = abs(margin + costs.min()) > AGREES and costs.min() < costs[0] - AGREES
        stop = Stop.STALLED if is_astray and stop is Stop.CONVERGED else stop
        return Outcome(list(map(Step, path, costs.tolist(), strict=True)), stop)


@np.errstate(all="ignore")
def minimax(
    epigraph: Epigraph, start: Array, bounds: Bounds, max_iterations: int
) -> tuple[Array, float, Stop]:
    """Every point visited, the last t, and why it stopped.

    SLSQP's iterates need not be feasible, so the caller picks the best of them by its own measure.
    It can oscillate about an optimum for a hundred iterations, so `is_stalled` may also end it.
    """
    functions, with_slopes, levels, margins, is_stalled = epigraph
    visited, units, margin = [start], _units(with_slopes(start)[1]), margins[0]

    def point_at(x: Array) -> Array:
        return bounds.clip(x[:-1] * units)

    def slack(x: Array) -> Array:
        room = levels(x[-1]) - functions(point_at(x))
        return np.where(np.isfinite(room), room, -1e6)

    def slack_slopes(x: Array) -> Array:
        nonlocal margin
        margin = x[-1]
        visited.append(point_at(x))
        if is_stalled(visited):
            raise _Stalled
        by_point = with_slopes(visited[-1])[1]
        slopes = np.empty((by_point.shape[1], len(x)))
        slopes[:, :-1] = by_point.T * -units
        slopes[:, -1] = (levels(x[-1]) - levels(x[-1] - _MARGIN_STEP)) / _MARGIN_STEP
        return np.where(np.isfinite(slopes), slopes, 0.0)

    objective_slope = np.append(np.zeros(len(start)), -1.0)
    stop = Stop.CONVERGED
    with warnings.catch_warnings(), suppress(_Stalled):
        warnings.filterwarnings("ignore", "Values in x were outside bounds")
        found = minimize(
            lambda x: -x[-1],
            np.append(start / units, margins[0]),
            jac=lambda x: objective_slope.copy(),
            method="SLSQP",
            bounds=[*zip(bounds.low / units, bounds.high / units, strict=True), (None, max(margins))],
            constraints={"type": "ineq", "fun": slack, "jac": slack_slopes},
            options={"maxiter": max_iterations, "ftol": TOLERANCE},
        )
        visited.append(point_at(found.x))
        margin, stop = found.x[-1], _STOPS.get(found.status, Stop.STALLED)
        # Mode 8 also occurs far from an optimum, where a restart makes progress.
        stop = Stop.STALLED if found.status == 8 and slack(found.x).min() < -FEASIBLE else stop
    points = np.array(visited[2:])
    return np.vstack([start, points[np.isfinite(points).all(axis=1)]]), margin, stop


def _units(slopes: Array) -> Array:
    """Scales for the coordinates. Without them, SLSQP's unit initial Hessian overshoots a narrow minimum.

    They are powers of two, so that scaling the start does not round it.
    """
    squares = np.where(np.isfinite(slopes), np.minimum(slopes * slopes, 1e12), 0)
    return np.asarray(2 ** np.rint(np.log2(1 + CURVATURE * squares.mean(axis=1)) / -2))
