"""Minimax refinement. A goal is evaluated at its worst frequency, which least squares does not optimize."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.elements import Network
from rfopt.circuit.tuned_values import filled
from rfopt.design.topology.topologies import Topology
from rfopt.goals.goal import Constraint
from rfopt.goals.grids import GoalGrid
from rfopt.goals.objective import Objective, aimed_figure, level, merit
from rfopt.goals.verification import read_goals
from rfopt.parameters import Bounds, Space
from rfopt.solvers.outcome import Stop
from rfopt.solvers.protocol import Epigraph, Minimization, Settings
from rfopt.solvers.table import SOLVERS

RETRIES = 2  # after SLSQP fails
CHECK_EVERY, LEAST_PATIENCE = 6, 12  # iterations
LEAST_GAIN_DB = 2e-3
EXCHANGES = 8
SMALL_BATCH = 800  # entries, which NumPy evaluates in little more time than it takes for a few
HOLDS_WITHIN = 2e-3  # a margin that the dense grid lowers by no more than this is final
SAME_MERIT, SAME_POINT = 2e-3, 2e-3


@dataclass(frozen=True, eq=False)
class Candidate:
    """A network at a point of its space. `path` holds the iterates, and `bounds` limit further tuning."""

    objective: Objective
    space: Space
    bounds: Bounds
    point: Array
    merit: float = -np.inf
    stop: Stop = Stop.CONVERGED
    path: tuple[Array, ...] = ()
    topology: Topology = ()

    @classmethod
    def at(cls, network: Network, space: Space, grid: GoalGrid, point: Array) -> Candidate:
        return cls(Objective(network, space.values, grid), space, space.bounds, point)

    @property
    def network(self) -> Network:
        """With every value fixed."""
        return filled(self.objective.network, self.space.final_values(self.point))


def refine_minimax(start: Candidate, method: str = "minimax") -> Candidate:
    """Maximizes the least margin at the grid's points. The result is never worse than the start."""
    found = _minimax(start, method)
    for _ in range(RETRIES):
        if found.stop is not Stop.STALLED or not len(found.path) > len(start.path):
            break
        start, found = found, _minimax(found, method)
    return found


def _minimax(start: Candidate, method: str) -> Candidate:
    objective, solver = start.objective, SOLVERS[method]
    if not (start.bounds.low < start.bounds.high).any():
        return replace(start, merit=float(objective.merit(start.point[None])[0]))
    epigraph = _epigraph(objective, start.point, start.bounds)
    problem = Minimization(lambda x: -objective.merit(x), start.point, start.bounds, epigraph=epigraph)
    iterations = objective.grid.problem.solver.max_iterations or solver.match_iterations
    outcome = solver.minimize(problem, Settings(iterations))
    best = int(np.argmin([step.cost for step in outcome.steps]))
    point, cost = outcome.steps[best][:2]
    path = (*start.path, *(step.point for step in outcome.steps[1 : best + 1]))
    return replace(start, point=point, merit=-cost, stop=outcome.stop, path=path)


def _epigraph(objective: Objective, start: Array, bounds: Bounds) -> Epigraph:
    goals, sizes = objective.goals, np.array(objective.residual_sizes)
    figures = objective.figures(start[None])[0]
    with_margin = [
        (goal, figure)
        for goal, figure in zip(goals, figures, strict=True)
        if not isinstance(goal, Constraint)
    ]
    margin = min(float(goal.margin(figure)) for goal, figure in with_margin)
    most = min(float(goal.margin(goal.kind.ideal)) for goal, _ in with_margin)
    scales = _per_unit_of_margin(objective, margin)
    residuals = _ScaledResiduals(objective, bounds, scales.repeat(sizes))

    @lru_cache(2)
    def levels(margin: float) -> Array:
        return np.repeat(scales * [level(goal, aimed_figure(goal, margin)) for goal in goals], sizes)

    is_stalled = _StallDetector(objective).is_stalled
    return Epigraph(residuals.at, residuals.with_slopes, levels, (margin, most), is_stalled)


class _ScaledResiduals:
    """The residuals in units of the margin. In a small problem their slopes are found in the same batch."""

    def __init__(self, objective: Objective, bounds: Bounds, scales: Array) -> None:
        self.objective, self.bounds, self.scales = objective, bounds, scales
        self.is_small = (len(bounds.low) + 1) * len(scales) <= SMALL_BATCH
        self._latest: dict[bytes, tuple[Array, Array]] = {}

    def at(self, point: Array) -> Array:
        if self.is_small:
            return self.with_slopes(point)[0]
        return np.asarray(self.objective.residual(point[None])[0] * self.scales)

    def with_slopes(self, point: Array) -> tuple[Array, Array]:
        if (key := point.tobytes()) not in self._latest:
            values, slopes = self.objective.residual_and_slopes(point, self.bounds)
            self._latest = {key: (values * self.scales, slopes * self.scales)}
        return self._latest[key]


class _StallDetector:
    """Checks the latest iterates periodically. A gain in either the strict or the penalized merit counts."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.best, self.idle = objective, np.full(2, -np.inf), 0

    def is_stalled(self, visited: list[Array]) -> bool:
        if len(visited) % CHECK_EVERY:
            return False
        goals, points = self.objective.goals, np.array(visited[-CHECK_EVERY:])
        figures = self.objective.figures(points)
        merits = np.array([merit(goals, figures, lenient).max() for lenient in (False, True)])
        has_gained = (merits > self.best + LEAST_GAIN_DB / goals[0].kind.db_per_unit).any()
        self.best, self.idle = np.maximum(self.best, merits), 0 if has_gained else self.idle + CHECK_EVERY
        return self.idle >= max(LEAST_PATIENCE, 1.5 * points.shape[1])


def _per_unit_of_margin(objective: Objective, margin: float) -> Array:
    """Scales each goal's residuals by their inverse slope in its value, so that all are of one size."""
    figures = [(goal, aimed_figure(goal, margin)) for goal in objective.goals]
    slopes = [abs(level(goal, x) - level(goal, x - 1e-4 * goal.kind.sense)) for goal, x in figures]
    scales: Array = 1e-4 / np.maximum(slopes, 1e-18)
    return scales


def verified(candidate: Candidate, dense: GoalGrid) -> tuple[Candidate, Objective]:
    """With its merit over the whole bands; and its objective with the worst frequencies added."""
    goal_results = read_goals(candidate.network, dense)
    true_merit = float(
        merit(dense.goals, np.array([[goal_result.figure for goal_result in goal_results]]))[0]
    )
    grid = candidate.objective.grid.with_points([goal_result.peaks for goal_result in goal_results])
    return replace(candidate, merit=true_merit), candidate.objective.on(grid)


def refine_verified(found: Candidate, dense: GoalGrid) -> Candidate:
    """Adds the frequencies that the grid missed and refines again, until the dense grid agrees."""
    best = replace(found, merit=-np.inf)
    for _ in range(EXCHANGES):
        checked, objective = verified(found, dense)
        best = checked if checked.merit > best.merit else best
        if best.merit >= found.merit - HOLDS_WITHIN:
            break
        found = refine_minimax(replace(found, objective=objective))
    return best


def distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Without those that repeat an earlier one."""
    kept: list[Candidate] = []
    for found in candidates:
        same_parts = (other for other in kept if other.topology == found.topology)
        if not any(np.allclose(found.point, other.point, 0, SAME_POINT) for other in same_parts):
            kept.append(found)
    return kept


def best_verified(refined: Iterable[Candidate], dense: GoalGrid) -> list[Candidate]:
    """The winner over the whole bands first, then the rest. A tie goes to the earlier one.

    The dense grid can only lower a merit, so candidates are verified until no other could win.
    """
    ranked = sorted(refined, key=lambda found: -round(found.merit / SAME_MERIT * 10))
    winner = 0
    for place, found in enumerate(ranked):
        if place and found.merit <= ranked[winner].merit + SAME_MERIT:
            break
        ranked[place] = refine_verified(found, dense)
        winner = place if ranked[place].merit > ranked[winner].merit else winner
    return [ranked.pop(winner), *ranked]
