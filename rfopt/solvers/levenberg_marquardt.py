"""Levenberg-Marquardt on a batch of independent runs, with bounds.

Each step solves (H + damping * D) step = -gradient, where D holds the largest curvature that each
coordinate has shown (More, 1978). The damping follows the ratio of the gain made to the gain
predicted (Nielsen, IMM-REP-1999-05). A coordinate that is pressed against a bound is held for
that step, and a trial that is not finite is rejected like any worse one.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.parameters import Bounds
from rfopt.solvers.differences import Quadratic
from rfopt.solvers.gradient_descent import is_free
from rfopt.solvers.outcome import Outcome, Step, Stop

# Points, and the index of the run that each belongs to.
Linearize = Callable[[Array, Array], Quadratic]

LEAST_DAMPING = 1e-15


@dataclass(frozen=True)
class MarquardtSettings:
    max_iterations: int = 100
    tolerance: float = 1e-4  # the relative gain, predicted or made, that counts as none
    good_enough: float = 0.0
    damping: float = 1e-2
    longest_move: float = np.inf


@dataclass(frozen=True)
class Runs:
    """Where each run ended. `steps` is the way of the first."""

    points: Array
    costs: Array
    converged: Array
    steps: list[Step]

    @property
    def first(self) -> Outcome:
        unfinished = Stop.MAX_ITERATIONS if np.isfinite(self.costs[0]) else Stop.NOT_FINITE
        return Outcome(self.steps, Stop.CONVERGED if self.converged[0] else unfinished)


@np.errstate(all="ignore")
def levenberg_marquardt(
    linearize: Linearize, starts: Array, bounds: Bounds, settings: MarquardtSettings
) -> Runs:
    runs = np.arange(len(starts))
    points, here = starts, linearize(starts, runs)
    ends = Runs(starts.copy(), np.full(len(runs), np.inf), np.zeros(len(runs), bool), [])
    damping, scale = np.full(len(runs), settings.damping), np.zeros_like(starts)
    bounded = bool(np.isfinite(bounds.low).any() or np.isfinite(bounds.high).any())
    _record(ends.steps, points, here)
    usable = _is_finite(here)
    done = ~usable
    for _ in range(settings.max_iterations):
        if done.any():
            finished = done & usable
            _finish(ends, runs[finished], points[finished], here.cost[finished], converged=True)
            if done.all():
                return ends
            keep = np.flatnonzero(~done)
            runs, points, damping, scale, usable = (a[keep] for a in (runs, points, damping, scale, usable))
            here, bounds = Quadratic(*(a[keep] for a in here)), bounds.rows(keep)
        scale = np.maximum(scale, here.hessian.diagonal(axis1=1, axis2=2))
        step = _step(
            here, damping[:, None] * scale, is_free(points, here.gradient, bounds) if bounded else None
        )
        if settings.longest_move < np.inf:
            step *= np.minimum(1, settings.longest_move / np.abs(step).max(axis=1, keepdims=True))
        predicted = -np.vecdot(step, here.gradient + 0.5 * np.vecdot(here.hessian, step[:, None]))
        trials = bounds.clip(points + step) if bounded else points + step
        there = linearize(trials, runs)
        gain = here.cost - there.cost
        better = (gain > 0) & _is_finite(there)
        damping = _next_damping(damping, better, gain / predicted)
        points, here = _accept(better, trials, there, points, here)
        done = ~(predicted > settings.tolerance * here.cost) | (here.cost <= settings.good_enough)
        if runs[0] == 0 and better[0]:
            _record(ends.steps, points, here)
    _finish(ends, runs[usable], points[usable], here.cost[usable], done[usable])
    return ends


def _is_finite(model: Quadratic) -> Array:
    finite: Array = np.isfinite(model.cost + model.hessian.trace(axis1=1, axis2=2))
    return finite


def _step(model: Quadratic, damping: Array, free: Array | None) -> Array:
    if free is None:
        matrix, gradient = model.hessian.copy(), model.gradient
    else:
        matrix, gradient = model.hessian * (free[:, None] & free[:, :, None]), model.gradient * free
    n = gradient.shape[1]
    matrix.reshape(-1, n * n)[:, :: n + 1] += damping + 1e-280
    step: Array = -np.linalg.solve(matrix, gradient[:, :, None])[:, :, 0]
    return step


def _next_damping(damping: Array, better: Array, ratio: Array) -> Array:
    miss = 2 * ratio - 1
    factor = np.where(better, np.fmax(0.2, 1 - miss * miss * miss), 5.0)
    next_damping: Array = np.maximum(damping * factor, LEAST_DAMPING)
    return next_damping


def _accept(
    better: Array, trials: Array, there: Quadratic, points: Array, here: Quadratic
) -> tuple[Array, Quadratic]:
    if not better.all():
        worse = np.flatnonzero(~better)
        for new, old in zip((trials, *there), (points, *here), strict=True):
            new[worse] = old[worse]
    return trials, there


def _record(steps: list[Step], points: Array, model: Quadratic) -> None:
    gradient = model.gradient[0]
    steps.append(Step(points[0].copy(), float(model.cost[0]), np.nan, float(gradient @ gradient) ** 0.5))


def _finish(ends: Runs, runs: Array, points: Array, costs: Array, converged: Array | bool) -> None:
    ends.points[runs], ends.costs[runs], ends.converged[runs] = points, costs, converged
