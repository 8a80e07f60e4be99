"""Newton-Raphson, with the Hessian taken by finite differences of the gradient.

Where the Hessian is not positive definite, its eigenvalues are replaced by their magnitudes, so that
the step still descends (Nocedal and Wright, Numerical Optimization, 3.4). The learning rate is the
share of the full step, and the descent's divergence check cuts it.
"""

import numpy as np

from rfopt.arrays import Array
from rfopt.parameters import Bounds
from rfopt.solvers.differences import jacobian
from rfopt.solvers.gradient_descent import along, descend, is_free, stop_reason
from rfopt.solvers.outcome import Cost, Outcome, Step, Stop
from rfopt.solvers.protocol import Minimization, Settings, Solver

FLATTEST = 1e-7  # an eigenvalue below this share of the largest is lost in the differences' noise


class Newton(Solver):
    jobs = ("fit",)
    has_learning_rate = True

    def minimize(self, problem: Minimization, settings: Settings) -> Outcome:
        return newton(problem.cost, problem.start, problem.bounds, settings)


@np.errstate(all="ignore")
def newton(cost: Cost, start: Array, bounds: Bounds, settings: Settings) -> Outcome:
    def gradients(points: Array) -> Array:
        return jacobian(cost, points, bounds, central=True)[1][:, :, 0]

    steps = [Step(start, float(cost(start[None])[0]))]
    while True:
        point = steps[-1].point
        gradient, hessian = (batch[0] for batch in jacobian(gradients, point[None], bounds, central=True))
        steps[-1] = steps[-1].with_gradient(gradient)
        if stop := stop_reason(steps, settings) if np.isfinite(hessian).all() else Stop.NOT_FINITE:
            return Outcome(steps, stop)
        direction = _direction(gradient, hessian, is_free(point, gradient, bounds))
        if -direction @ gradient <= settings.tolerance * abs(steps[-1].cost):
            return Outcome(steps, Stop.CONVERGED)
        step = descend(
            cost, along(point, direction, bounds), settings.learning_rate or 1.0, steps[-1:], settings
        )
        if step is None:
            return Outcome(steps, Stop.DIVERGED)
        steps.append(step)


def _direction(gradient: Array, hessian: Array, free: Array) -> Array:
    direction = np.zeros_like(gradient)
    if free.any():
        curvatures, axes = np.linalg.eigh((hessian + hessian.T)[np.ix_(free, free)] / 2)
        sizes = np.maximum(np.abs(curvatures), FLATTEST * np.abs(curvatures).max() + 1e-100)
        direction[free] = -axes @ (axes.T @ gradient[free] / sizes)
    return direction
