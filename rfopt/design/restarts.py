"""Least squares on the goals of a match, from many starts, to find the minima worth refining."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from rfopt.arrays import Array
from rfopt.design.setup import Setup
from rfopt.design.topology.compiled import can_compile, linearizer
from rfopt.design.topology.family import Family
from rfopt.goals.grids import GoalGrid
from rfopt.goals.objective import Objective, hinges
from rfopt.parameters import Bounds
from rfopt.solvers.differences import Linearize
from rfopt.solvers.levenberg_marquardt import AGREEING
from rfopt.solvers.multistart import (
    RACE,
    SHARPEN,
    LocalMinima,
    multistart,
    nearby_starts,
    random_starts,
    screened_starts,
)
from rfopt.solvers.protocol import Settings

SCREENED_PER_START = 20
FIRST_STARTS = 24
FIRST_LOOK = replace(RACE, max_iterations=15, tolerance=1e-2, quorum=15)
FEWEST_SHARPENED, MOST_SHARPENED = 8, 48
MANY_VALUES = 10
COMPILE_FROM = 500_000  # starts times values squared times points: NumPy then takes longer than loading Numba


def linearized(objective: Objective, bounds: Bounds, margin: float, power: int) -> Linearize:
    """The Gauss-Newton model of the sum of residuals ** power, with the goals' targets set by `margin`."""
    aims = hinges(objective.goals, margin)
    return lambda points, runs: objective.linearize(points, bounds.rows(runs), aims, power)


class Restarts:
    """Draws starts for one network, and takes them to its minima on a coarse grid."""

    def __init__(self, setup: Setup, grid: GoalGrid) -> None:
        self.setup, self.space, self.grid = setup, setup.space, grid
        self.objective = Objective(setup.network, setup.space.values, grid)
        self._longer = max(len(self.space) / MANY_VALUES, 1)  # more values make longer valleys
        self.random = np.random.default_rng(setup.problem.solver.seed)

    def random_starts(self, count: int) -> Array:
        centres = np.tile(self.space.start, (count, 1))
        return random_starts(centres, self.space.bounds, self.space.logarithmic, self.random)

    def first_look(self, margin: float) -> tuple[Array, bool]:
        """The best point from a few starts, and whether most of them led there."""
        starts = np.vstack([self.space.start, self.random_starts(FIRST_STARTS - 1)])
        found = self._multistart(starts, margin, 4, FIRST_LOOK, None)
        agreeing = found.visits[found.costs <= AGREEING * found.costs[0]].sum()
        return found.points[0], bool(agreeing >= FIRST_LOOK.quorum)

    def round(self, count: int, elite: Array, margins: tuple[float, float]) -> LocalMinima:
        """Minimizes the residuals' fourth power from every start, and their eighth from the best.

        Higher powers approximate the minimax better, and lead more starts to its best minimum than squares
        do. `margins` are the targets of the two stages. Half the starts are near the `elite` points, if there
        are any, and only the others count as visits. The costs returned are negated merits.
        """
        parents = self.random.choice(elite, count // 2) if len(elite) else elite
        nearby = nearby_starts(parents, self.space.bounds, self.space.logarithmic, self.random)
        starts = np.vstack([nearby, self._independent_starts(count - len(nearby))])
        rough = self._multistart(starts, margins[0], 4, RACE, np.arange(count) >= len(nearby))
        kept = min(round(MOST_SHARPENED / self._longer), count // 6)
        rough = rough.rows(slice(max(kept, FEWEST_SHARPENED)))
        margin = max(margins[1], float(self.objective.merit(rough.points, lenient=True).max()))
        sharp = self._multistart(rough.points, margin, 8, SHARPEN, rough.visits)
        costs = -self.objective.merit(sharp.points, lenient=True)
        return sharp._replace(costs=costs).rows(np.argsort(costs, kind="stable"))

    def _independent_starts(self, count: int) -> Array:
        samples = self.random_starts(SCREENED_PER_START * count)
        costs = -self.objective.merit(samples, lenient=True)
        return screened_starts(samples, costs, count // 3, count - count // 3)

    def _multistart(
        self, starts: Array, margin: float, power: int, settings: Settings, visits: Array | None
    ) -> LocalMinima:
        longer = self._longer if power == 4 else self._longer**2
        settings = replace(
            settings,
            max_iterations=round(settings.max_iterations * longer),
            tolerance=settings.tolerance / longer,
            horizon=settings.horizon * longer,
        )
        linearize = self._linearized(margin, power, len(starts))
        return multistart(linearize, starts, self.space.bounds, settings, power, visits)

    @cached_property
    def _family(self) -> Family:
        return Family(self.setup, {}, [()])

    def _linearized(self, margin: float, power: int, starts: int) -> Linearize:
        work = starts * len(self.space) ** 2 * self.grid.point_count
        if work < COMPILE_FROM or not can_compile(self._family, self.grid):
            return linearized(self.objective, self.space.bounds, margin, power)
        linearize = linearizer(self._family, self.grid, hinges(self.grid.goals, margin), power, True)
        return lambda points, runs: linearize(points, np.zeros(len(runs), int))
