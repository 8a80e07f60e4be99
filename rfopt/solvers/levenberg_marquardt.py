"""Levenberg-Marquardt on a batch of independent runs, with bounds.

Each step solves (H + damping * D) step = -gradient, where D holds the largest curvature that each
coordinate has shown (More, 1978). The damping follows the ratio of the actual to the predicted
decrease (Nielsen, IMM-REP-1999-05). A coordinate that is on an active bound is held for
that step, and a trial that is not finite is rejected like any worse one.
"""

from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.parameters import Bounds
from rfopt.solvers.differences import Linearize, Quadratic
from rfopt.solvers.gradient_descent import is_free
from rfopt.solvers.outcome import Outcome, Step, Stop
from rfopt.solvers.protocol import Minimization, Settings, Solver

LEAST_DAMPING = 1e-15
MOST_GROWTH = 6.0
AGREEING = 1.05  # times the least cost
FAST_PACE = 0.1  # a run whose steps promise this share of its cost goes on, however far behind it is


@dataclass(frozen=True)
class MarquardtSettings(Settings):
    """Looser defaults, for batches of runs."""

    max_iterations: int = 100
    tolerance: float = 1e-4
    good_enough: float = 0.0


@dataclass(frozen=True)
class Runs:
    """Where each run ended, with its cost and Hessian there. `steps` is the path of the first run."""

    points: Array
    costs: Array
    hessians: Array
    converged: Array
    steps: list[Step]

    def agreeing(self) -> int:
        """The count of runs that have about the least cost, once the run that has it has converged."""
        best = self.costs.argmin()
        return int(np.count_nonzero(self.costs <= AGREEING * self.costs[best])) if self.converged[best] else 0

    @property
    def first(self) -> Outcome:
        unfinished = Stop.MAX_ITERATIONS if np.isfinite(self.costs[0]) else Stop.NOT_FINITE
        return Outcome(self.steps, Stop.CONVERGED if self.converged[0] else unfinished, self.hessians[0])


class LevenbergMarquardt(Solver):
    match_iterations = 200
    minimizes = "linearize"

    def minimize(self, problem: Minimization, settings: Settings) -> Outcome:
        """A batch of restarts that finds a lower cost adds its best point as one step."""
        assert problem.linearize
        outcome = levenberg_marquardt(problem.linearize, problem.start[None], problem.bounds, settings).first
        for starts in problem.restarts:
            runs = levenberg_marquardt(problem.linearize, starts, problem.bounds, settings)
            best = runs.costs.argmin()
            if runs.costs[best] < outcome.best.cost:
                stop = Stop.CONVERGED if runs.converged[best] else Stop.MAX_ITERATIONS
                outcome = Outcome([*outcome.steps, Step(runs.points[best], runs.costs[best])], stop)
        return outcome


@np.errstate(all="ignore")
def levenberg_marquardt(linearize: Linearize, starts: Array, bounds: Bounds, settings: Settings) -> Runs:
    runs = np.arange(len(starts))
    points, here = starts, linearize(starts, runs)
    ends = Runs(starts.copy(), here.cost.copy(), here.hessian.copy(), np.zeros(len(runs), bool), [])
    damping, scale = np.full((len(runs), 1), settings.damping), np.zeros_like(starts)
    path = [(points[0], here.cost[0], here.gradient[0])]

    for _ in range(settings.max_iterations):
        scale = np.maximum(scale, here.hessian.diagonal(0, 1, 2))
        if settings.least_scale:
            scale = np.maximum(scale, settings.least_scale * scale.max(axis=1, keepdims=True))
        step, predicted = _step(points, here, damping * scale, bounds, settings)

        pace = _least_pace(here.cost, ends.costs, settings)
        active = predicted > np.maximum(pace * here.cost, settings.good_enough)
        if np.count_nonzero(active) < len(runs):
            _record_ends(ends, runs, points, here, ~active)
            if not active.any() or ends.agreeing() >= settings.quorum:
                break
            keep = np.flatnonzero(active)
            runs, points, step, predicted, damping, scale = (
                array[keep] for array in (runs, points, step, predicted, damping, scale)
            )
            here, bounds = Quadratic(*(array[keep] for array in here)), bounds.rows(keep)
        trials = points + step if bounds.is_open else bounds.clip(points + step)
        there = linearize(trials, runs)
        ratio = (here.cost - there.cost + 0 * there.hessian.trace(0, 1, 2)) / predicted  # NaN if not finite
        better = ratio > 0
        damping = _next_damping(damping, ratio, settings)
        points, here = _accept(better, trials, there, points, here)
        if better[0] and runs[0] == 0:
            path.append((points[0], here.cost[0], here.gradient[0]))
    else:
        _record_ends(ends, runs, points, here, False)
    ends.steps.extend(Step(point.copy(), float(cost)).with_gradient(slope) for point, cost, slope in path)
    return ends


def _least_pace(costs: Array, earlier: Array, settings: Settings) -> Array | float:
    """The relative decrease that a step has to promise. The further behind a run is, the more."""
    if settings.horizon == np.inf:
        return settings.tolerance
    least = np.fmin.reduce(costs, initial=np.fmin.reduce(earlier))
    to_catch_up = np.log(costs / (least + 1e-300)) / settings.horizon
    return np.asarray(settings.tolerance + np.minimum(to_catch_up, FAST_PACE))


def _step(
    points: Array, model: Quadratic, damping: Array, bounds: Bounds, settings: Settings
) -> tuple[Array, Array]:
    """The step, and the decrease that the quadratic model predicts for it."""
    count, n = points.shape
    if bounds.is_open:
        matrix, gradient = model.hessian.copy(), model.gradient
    else:
        free = is_free(points, model.gradient, bounds)
        matrix, gradient = model.hessian * (free[:, None] & free[:, :, None]), model.gradient * free
    matrix.reshape(count, -1)[:, :: n + 1] += damping + 1e-280
    step = -_solve(matrix, gradient)
    slope, predicted = np.vecdot(step, gradient), np.vecdot(step, damping * step - gradient) / 2
    if settings.longest_move == np.inf:
        return step, predicted
    share = np.minimum(1, settings.longest_move / np.abs(step).max(axis=1))
    return step * share[:, None], share * (share * (predicted + slope) - slope)


def _solve(matrix: Array, vector: Array) -> Array:
    """Rounding can leave a lightly damped matrix exactly singular. More damping makes it regular."""
    try:
        return np.linalg.solve(matrix, vector[:, :, None])[:, :, 0]
    except np.linalg.LinAlgError:
        return _solve(matrix + (1e-9 * np.abs(matrix) + 1e-100) * np.eye(vector.shape[1]), vector)


def _next_damping(damping: Array, ratio: Array, settings: Settings) -> Array:
    miss = 2 * ratio - 1
    factor = np.maximum(np.fmin(1 - miss * miss * miss, MOST_GROWTH), settings.least_damping_factor)
    next_damping: Array = np.maximum(damping * factor[:, None], LEAST_DAMPING)
    return next_damping


def _accept(
    better: Array, trials: Array, there: Quadratic, points: Array, here: Quadratic
) -> tuple[Array, Quadratic]:
    if np.count_nonzero(better) < len(better):
        worse = np.flatnonzero(~better)
        for new, old in zip((trials, *there), (points, *here), strict=True):
            new[worse] = old[worse]
    return trials, there


def _record_ends(ends: Runs, runs: Array, points: Array, model: Quadratic, converged: Array | bool) -> None:
    finite = np.isfinite(model.cost + model.hessian.trace(0, 1, 2))
    ends.points[runs], ends.hessians[runs] = points, model.hessian
    ends.costs[runs], ends.converged[runs] = np.where(finite, model.cost, np.inf), converged & finite
