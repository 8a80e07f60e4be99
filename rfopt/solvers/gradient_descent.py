"""Finite-difference gradient descent, projected onto the bounds.

The dynamic learning rate is Barzilai and Borwein's (IMA J. Numer. Anal. 8, 1988): the inverse of
the curvature met on the last step. Such rates do not lower the cost at every step, so the
divergence check is the non-monotone one of Grippo, Lampariello and Lucidi (SIAM J. Numer. Anal.
23, 1986): a step is rejected if its cost is not finite, or is above all of the last few.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.parameters import Bounds
from rfopt.solvers.differences import finite_difference
from rfopt.solvers.outcome import Cost, Outcome, Step, Stop
from rfopt.solvers.protocol import Minimization, Settings, Solver

MEMORY = 10  # recent costs in the divergence check
RATE_CUT = 0.25
MOST_CUTS = 40
FIRST_MOVE = 0.1
ROUNDING = 1e-14

Move = Callable[[float], Array]  # from a learning rate to a trial point


@dataclass(frozen=True)
class DescentSettings(Settings):
    """A looser tolerance, since a descent nears its minimum slowly."""

    tolerance: float = 1e-7


class GradientDescent(Solver):
    fit_iterations = 10_000
    has_learning_rate = True

    def minimize(self, problem: Minimization, settings: Settings) -> Outcome:
        return gradient_descent(problem.cost, problem.start, problem.bounds, settings)


@np.errstate(all="ignore")
def gradient_descent(cost: Cost, start: Array, bounds: Bounds, settings: Settings) -> Outcome:
    steps = [Step(start, float(cost(start[None])[0]))]
    last_gradient = None
    while True:
        gradient = finite_difference(cost, steps[-1].point, bounds)  # every partial before any update
        steps[-1] = steps[-1].with_gradient(gradient)
        if stop := stop_reason(steps, settings):
            return Outcome(steps, stop)
        rate = settings.learning_rate or _dynamic_rate(steps, gradient, last_gradient, bounds, settings)
        step = descend(cost, along(steps[-1].point, -gradient, bounds), rate, steps[-MEMORY:], settings)
        if step is None:
            return Outcome(steps, Stop.DIVERGED)
        steps.append(step)
        last_gradient = gradient


def along(point: Array, direction: Array, bounds: Bounds) -> Move:
    return lambda rate: bounds.clip(point + rate * direction)


def descend(cost: Cost, move: Move, rate: float, recent: list[Step], settings: Settings) -> Step | None:
    """Backtracks to a step that costs no more than the worst of the `recent` ones, or returns None.

    This is the divergence check. A fixed rate is never cut.
    """
    ceiling = max(step.cost for step in recent)
    for _ in range(1 if settings.learning_rate else MOST_CUTS):
        trial = move(rate)
        trial_cost = float(cost(trial[None])[0])
        if np.isfinite(trial_cost) and trial_cost <= ceiling + ROUNDING * abs(ceiling):
            return Step(trial, trial_cost, rate)
        rate *= RATE_CUT
    return None


def _dynamic_rate(
    steps: list[Step], gradient: Array, last_gradient: Array | None, bounds: Bounds, settings: Settings
) -> float:
    point = steps[-1].point
    steepest = float(np.abs(gradient * is_free(point, gradient, bounds)).max()) + 1e-100
    if last_gradient is None:
        return FIRST_MOVE / steepest
    moved = point - steps[-2].point
    curvature = float(moved @ (gradient - last_gradient))
    rate = float(moved @ moved) / curvature if curvature > 0 else steps[-1].rate / RATE_CUT
    return min(rate, settings.longest_move / steepest)


def is_free(points: Array, gradient: Array, bounds: Bounds) -> Array:
    """False where a coordinate is on a bound and the descent direction points outward."""
    return np.where(gradient > 0, points > bounds.low, points < bounds.high)


def stop_reason(steps: list[Step], settings: Settings) -> Stop | None:
    last = steps[-1]
    if not np.isfinite(last.cost + last.gradient_norm):
        return Stop.NOT_FINITE
    if last.cost <= settings.good_enough or last.gradient_norm == 0:
        return Stop.CONVERGED
    if len(steps) > 1 and (last.point == steps[-2].point).all():
        return Stop.CONVERGED
    recent = [step.cost for step in steps[-MEMORY - 1 :]]
    if len(recent) > MEMORY and max(recent) - min(recent) <= settings.tolerance * abs(last.cost):
        return Stop.CONVERGED
    return Stop.MAX_ITERATIONS if len(steps) > settings.max_iterations else None
