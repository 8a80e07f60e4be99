import numpy as np
import pytest

from rfopt.parameters import Bounds
from rfopt.solvers.differences import gauss_newton, jacobian
from rfopt.solvers.levenberg_marquardt import MarquardtSettings
from rfopt.solvers.multistart import multistart

FREE = Bounds(np.full(1, -np.inf), np.full(1, np.inf))
STARTS = np.array([[-1.3], [-0.9], [-1.1], [0.8], [1.2]])


def double_well(tilt, **options):
    """The minima are near 1 and -1, with costs near (1 - tilt) ** 2 and (1 + tilt) ** 2."""

    def residuals(x):
        return np.hstack([10 * (x * x - 1), 1 - tilt * x])

    def linearize(points, _):
        return gauss_newton(*jacobian(residuals, points, FREE))

    return multistart(linearize, STARTS, FREE, MarquardtSettings(tolerance=1e-10), **options)


def test_minima_come_best_first_with_their_visits():
    minima = double_well(0.2)
    assert minima.points.ravel() == pytest.approx([1, -1], abs=1e-2)
    assert minima.costs == pytest.approx([0.64, 1.44], rel=1e-3)
    assert minima.visits.tolist() == [2, 3]
    assert double_well(0.2, counts=np.array([1, 0, 0, 0, 0])).visits.tolist() == [0, 1]


@pytest.mark.parametrize("side", [-1, 1])
def test_of_equal_minima_the_tie_break_chooses(side):
    minima = double_well(0.0, tie_break=lambda points: np.abs(points[:, 0] - side))
    assert minima.points.ravel() == pytest.approx([side], abs=1e-4)
