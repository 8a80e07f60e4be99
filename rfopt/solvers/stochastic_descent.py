"""Stochastic gradient descent: each update follows the slope of one random mini-batch.

An iteration is one pass of updates, and then the descent's divergence check on the whole cost: a
pass that fails it is made again at a lower rate. The dynamic rate first grows for as long as
passes are accepted, which keeps the steps as large as is stable and can escape a shallow local
minimum. Once the best cost has not improved for `patience` iterations, and each time that recurs,
the rate halves, which lets a noisy descent settle.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from rfopt.arrays import Array
from rfopt.parameters import Bounds
from rfopt.solvers.differences import finite_difference
from rfopt.solvers.gradient_descent import MEMORY, descend, stop_reason
from rfopt.solvers.outcome import Cost, Outcome, Step, Stop
from rfopt.solvers.protocol import Minimization, Settings, Solver

GROWTH = 1.2
TOLERANCE = 1e-6  # the noise of the mini-batches hides smaller changes in cost


class StochasticDescent(Solver):
    jobs = ("fit",)
    fit_iterations = 500
    has_learning_rate = True

    def minimize(self, problem: Minimization, settings: Settings) -> Outcome:
        assert problem.linearize
        assert problem.draw_pass
        # The Hessian's trace bounds its largest eigenvalue, so the first rate is stable.
        trace = problem.linearize(problem.start[None], np.arange(1)).hessian[0].trace()
        settings, rate = replace(settings, tolerance=TOLERANCE), 0.5 / (trace + 1e-100)
        return stochastic_descent(
            problem.cost, problem.draw_pass, problem.start, problem.bounds, settings, rate
        )


@np.errstate(all="ignore")
def stochastic_descent(
    cost: Cost,
    draw_pass: Callable[[], Sequence[Cost]],
    start: Array,
    bounds: Bounds,
    settings: Settings,
    first_rate: float,
    patience: int = 3,
) -> Outcome:
    """`draw_pass` gives the costs of the next pass's mini-batches."""
    steps = [Step(start, float(cost(start[None])[0]))]
    rate, least, idle = settings.learning_rate or first_rate, steps[0].cost, 0
    settling = False
    while True:
        steps[-1] = steps[-1].with_gradient(finite_difference(cost, steps[-1].point, bounds))
        if stop := stop_reason(steps, settings):
            return Outcome(steps, stop)
        step = descend(
            cost, partial(_one_pass, draw_pass(), steps[-1].point, bounds), rate, steps[-MEMORY:], settings
        )
        if step is None:
            return Outcome(steps, Stop.DIVERGED)
        steps.append(step)
        least, idle = (step.cost, 0) if step.cost < least else (least, idle + 1)
        if settings.learning_rate:
            continue
        if idle >= patience:
            rate, idle, settling = rate / 2, 0, True
        elif not settling:
            rate = rate * GROWTH if step.rate == rate else rate / GROWTH


def _one_pass(batches: Sequence[Cost], point: Array, bounds: Bounds, rate: float) -> Array:
    for batch in batches:
        point = bounds.clip(point - rate * finite_difference(batch, point, bounds))
    return point
