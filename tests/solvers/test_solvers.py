import numpy as np
import pytest
from helpers import epigraph

from rfopt.parameters import Bounds
from rfopt.solvers.differences import finite_difference, gauss_newton, jacobian
from rfopt.solvers.gradient_descent import gradient_descent
from rfopt.solvers.levenberg_marquardt import MarquardtSettings, levenberg_marquardt
from rfopt.solvers.minimax import minimax
from rfopt.solvers.outcome import Stop
from rfopt.solvers.protocol import Minimization, Settings
from rfopt.solvers.table import SOLVERS

FREE = Bounds(np.full(2, -np.inf), np.full(2, np.inf))
START = np.array([-1.2, 1.0])


def rosenbrock(points):
    return np.stack([10 * (points[:, 1] - points[:, 0] ** 2), 1 - points[:, 0]], axis=1)


def cost(points):
    return (rosenbrock(points) ** 2).sum(axis=1)


def solve(method, residuals, start, bounds):
    problem = Minimization(
        lambda points: (residuals(points) ** 2).sum(axis=1),
        start,
        bounds,
        lambda points, _: gauss_newton(*jacobian(residuals, points, bounds)),
    )
    return SOLVERS[method].minimize(problem, Settings(5000, 1e-12, good_enough=1e-30))


METHODS = ["gradient-descent", "newton", "levenberg-marquardt"]


@pytest.mark.parametrize("seed", range(10))
def test_gradient_agrees_with_the_exact_one(seed):
    x, y = point = np.random.default_rng(seed).normal(size=2)
    exact = [-400 * x * (y - x * x) - 2 * (1 - x), 200 * (y - x * x)]
    assert finite_difference(cost, point, FREE) == pytest.approx(exact, rel=1e-7)
    assert jacobian(cost, point[None], FREE)[1].ravel() == pytest.approx(exact, rel=1e-5, abs=1e-5)


def test_every_partial_is_taken_at_the_same_point():
    batches = []
    finite_difference(lambda points: batches.append(points) or cost(points), START, FREE)
    assert len(batches) == 1
    assert ((batches[0] != START).sum(axis=1) <= 1).all()


@pytest.mark.parametrize("method", METHODS)
def test_finds_the_minimum(method):
    outcome = solve(method, rosenbrock, START, FREE)
    assert outcome.stop is Stop.CONVERGED
    assert outcome.best.point == pytest.approx([1, 1], abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_nothing_is_evaluated_outside_the_bounds(method):
    bounds = Bounds(np.array([-2, -2.0]), np.array([0.5, 2.0]))

    def guarded(points):
        assert (bounds.clip(points) == points).all()
        return rosenbrock(points)

    assert solve(method, guarded, START, bounds).best.point == pytest.approx([0.5, 0.25], abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_a_step_that_is_not_finite_is_rejected(method):
    outcome = solve(method, lambda points: np.log(points / 0.01), np.array([30.0, 5.0]), FREE)
    assert outcome.best.point == pytest.approx([0.01, 0.01], rel=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_a_start_that_is_not_finite_says_so(method):
    assert solve(method, np.log, START, FREE).stop is Stop.NOT_FINITE


def test_a_fixed_rate_is_never_cut_and_diverges_past_the_closed_form_limit():
    def bowl(points):  # curvature 2, so rates above 1 diverge
        return (points**2).sum(axis=1)

    steady = gradient_descent(bowl, START, FREE, Settings(20, learning_rate=0.1))
    assert steady.stop is Stop.MAX_ITERATIONS
    assert steady.best.point == pytest.approx(START * 0.8**20, rel=1e-6)
    assert {step.rate for step in steady.steps[1:]} == {0.1}
    wild = gradient_descent(bowl, START, FREE, Settings(20, learning_rate=1.01))
    assert wild.stop is Stop.DIVERGED
    assert (wild.best.point == START).all()


def test_batched_runs_do_not_affect_each_other():
    starts = np.random.default_rng(0).normal(size=(20, 2))

    def runs(chosen):
        return levenberg_marquardt(
            lambda points, _: gauss_newton(*jacobian(rosenbrock, points, FREE)),
            chosen,
            FREE,
            MarquardtSettings(8),
        ).points

    assert runs(starts) == pytest.approx(np.vstack([runs(start[None]) for start in starts]))


def test_minimax_finds_chebyshevs_line_through_a_parabola():
    x = np.linspace(0, 1, 41)

    def errors(points):
        error = x**2 - points[:, :1] * x - points[:, 1:]
        return np.hstack([error, -error])

    path, _, stop = minimax(
        epigraph(errors, lambda t: np.full(82, -t), FREE, (-1, 0)), np.zeros(2), FREE, 100
    )
    assert stop is Stop.CONVERGED
    assert path[-1] == pytest.approx([1, -1 / 8], abs=1e-6)
