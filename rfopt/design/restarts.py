"""Least squares on the goals of a match, from many starts, to find the minima worth refining."""

import numpy as np

from rfopt.arrays import Array
from rfopt.goals.objective import Objective, hinges
from rfopt.parameters import Bounds
from rfopt.solvers.differences import Linearize
from rfopt.solvers.levenberg_marquardt import Runs, levenberg_marquardt
from rfopt.solvers.multistart import EXPLORE, SHARPEN, LocalMinima, multistart
from rfopt.solvers.protocol import Settings

MOST_SHARPENED = 48


def linearized(objective: Objective, bounds: Bounds, margin: float, power: int) -> Linearize:
    """The Gauss-Newton model of the sum of residuals ** power, with the goals' targets set by `margin`."""
    aims = hinges(objective.goals, margin)
    return lambda points, runs: objective.linearize(points, bounds.rows(runs), aims, power)


def least_squares(
    objective: Objective, starts: Array, bounds: Bounds, margin: float, power: int, settings: Settings
) -> Runs:
    return levenberg_marquardt(linearized(objective, bounds, margin, power), starts, bounds, settings)


def local_minima(
    objective: Objective, starts: Array, bounds: Bounds, margins: tuple[float, float], independent: int
) -> LocalMinima:
    """Minimizes the residuals' fourth power from every start, and their eighth from the best.

    Higher powers approximate the minimax better. On a ten-part ladder, squares led 0.2% of starts to
    the best minimum and fourth powers 5%. `margins` are the targets of the two stages. Only the last
    `independent` starts count as visits. The costs returned are negated merits.
    """
    first, second = margins
    counts = np.arange(len(starts)) >= len(starts) - independent
    rough = multistart(linearized(objective, bounds, first, 4), starts, bounds, EXPLORE, 4, counts)
    kept = min(MOST_SHARPENED, max(8, len(starts) // 6))
    points, visits = rough.points[:kept], rough.visits[:kept]
    second = max(second, float(objective.merit(points, lenient=True).max()))
    sharp = multistart(linearized(objective, bounds, second, 8), points, bounds, SHARPEN, 8, visits)
    costs = -objective.merit(sharp.points, lenient=True)
    order = np.argsort(costs)
    return LocalMinima(sharp.points[order], costs[order], sharp.visits[order])
