"""Moves a design to where built boards do best: the margin that nine in ten reach, or the yield.

Every design is tried on the same boards, so that differences between designs are not noise. The
figures that are reported come from fresh boards, which this has not fitted.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from rfopt.analysis.boards import critical_grid, scaled_margins, variations, worst_corners
from rfopt.analysis.yields import NINE_IN_TEN
from rfopt.arrays import Array, chunks, combinations
from rfopt.circuit.deviations import TYPICAL, Deviations
from rfopt.design.refinement import Candidate, refine_minimax, refine_verified, verified
from rfopt.design.stock.choosing import has_stock, held, is_all_stock, stock_designs, window
from rfopt.goals.goal import Constraint
from rfopt.goals.grids import Grids, dense_grid, sparse_grid
from rfopt.goals.objective import INFEASIBLE
from rfopt.goals.verification import read_goals
from rfopt.solvers.differences import gauss_newton, jacobian
from rfopt.solvers.levenberg_marquardt import MarquardtSettings, levenberg_marquardt

MARGIN_BOARDS, YIELD_BOARDS = 400, 3000
FIRST_BOARDS = 48
MOVED = 2  # of the designs given
NEIGHBOURS, MOST_TRIED, MOST_MOVES = 350, 40, 3
MOST_CORNERS = 5
SOFTNESS = 0.12  # of the sigmoid that stands for a pass, as a share of the margins' standard deviation
SETTINGS = MarquardtSettings(max_iterations=20, tolerance=3e-4, good_enough=0.1, longest_move=0.3)
PENALTY_PER_DB = 300.0
LAST_TENTH_DB = 1.0  # of margin, that a yield of 100% is worth over one of 90%
CLEARANCE_DB = 0.05  # of the typical board from a goal's limit, while the yield is raised


class Centering:
    """`grids` hold the goals and constraints on the few boards that the designs were found on."""

    def __init__(self, grids: Grids, for_yield: bool, count: int | None = None) -> None:
        self.grids, self.for_yield = grids, for_yield
        problem, goals = grids.fine.problem, grids.fine.goals
        self.typical, self.dense = sparse_grid(problem, goals, 9, 5), dense_grid(problem, goals)
        self.count = count or (YIELD_BOARDS if for_yield else MARGIN_BOARDS)
        boards = Deviations.random(self.count, problem.solver.seed, 2)
        self.grid_for = lru_cache(8)(lambda first, last: self.typical.on(boards.rows(slice(first, last))))

    def margins(self, design: Candidate, points: Array, count: int) -> Array:
        """As (points, boards). A constraint counts only on a board that violates it; that on heat never."""
        goals = self.typical.goals
        network, values = design.objective.network, design.space.values(points)
        grids = (
            self.grid_for(rows.start, rows.stop) for rows in chunks(count, len(self.typical.sweep), 30_000)
        )
        figures = np.concatenate([grid.figures_by_board(network, values) for grid in grids], axis=1)
        margins = scaled_margins(goals, figures)
        for k, goal in enumerate(goals):
            if isinstance(goal, Constraint):
                margins[..., k][(margins[..., k] >= 0) | goal.kind.wants_delivery] = np.inf
        least: Array = margins.min(axis=2)
        return least

    def scores(self, design: Candidate, points: Array, count: int) -> Array:
        margins = self.margins(design, points, count)
        if not self.for_yield:
            # The quantile ignores the last tenth, which may pass, or may burn a part.
            failing = np.minimum(np.mean(margins < 0, axis=1) / (1 - NINE_IN_TEN), 1)
            return np.asarray(np.quantile(margins, 1 - NINE_IN_TEN, axis=1) - LAST_TENTH_DB * failing)
        log_passes = -np.logaddexp(0, -margins / (SOFTNESS * margins.std(axis=1, keepdims=True) + 1e-9))
        return np.asarray(np.logaddexp.reduce(log_passes, axis=1)).round(5)

    def yield_of(self, design: Candidate) -> float:
        return float(np.mean(self.margins(design, design.point[None], self.count) >= 0))

    def best_of(self, designs: Sequence[Candidate], kept: int) -> list[Candidate]:
        """A tie goes to the earlier one."""
        return sorted(designs, key=lambda d: -self.scores(d, d.point[None], self.count)[0])[:kept]

    def is_allowed(self, design: Candidate) -> bool:
        """Whether it satisfies the constraints, and, for yield, meets the goals on the typical board."""
        least = 0.0 if self.for_yield else INFEASIBLE
        return verified(design, self.dense)[0].merit >= least and self.unstable_corner(design) is None

    def unstable_corner(self, design: Candidate) -> Deviations | None:
        problem, network = self.dense.problem, design.network
        goals = [
            replace(goal, limit=min(goal.limit, 1.0))
            for goal in self.dense.goals
            if goal.metric == "stability"
        ]
        quantities = [variation.quantity for variation in variations(problem, network)]
        if not goals or not quantities:
            return None
        corners = Deviations.listed(
            quantities, worst_corners(critical_grid(problem, goals, network), network, quantities)
        )
        is_stable = all(
            goal_result.met for goal_result in read_goals(network, dense_grid(problem, goals).on(corners))
        )
        return None if is_stable else corners

    def stabilized(self, design: Candidate) -> Candidate:
        """Adds the least stable corner to the boards and tunes again, until no corner is unstable."""
        grids, boards = self.grids, self.grids.fine.boards or TYPICAL
        for _ in range(MOST_CORNERS):
            if design.merit <= INFEASIBLE or (corner := self.unstable_corner(design)) is None:
                break
            boards = boards.joined(corner)
            grids = Grids(grids.coarse.on(boards), grids.fine.on(boards), self.dense.on(boards))
            minimum = refine_minimax(
                replace(design, objective=design.objective.on(grids.fine), bounds=design.space.bounds)
            )
            if has_stock(design.space):
                design = next(iter(stock_designs([minimum], [], grids)), design)
            else:
                design = refine_verified(minimum, grids.dense)
        return design

    def among_neighbours(self, design: Candidate) -> Candidate:
        """By successive halving: more boards for fewer of the stock values around the design."""
        for _ in range(MOST_MOVES):
            points = design.space.points(combinations(window(design, NEIGHBOURS)))
            merits = design.objective.merit(points)
            points = points[np.argsort(-merits)[: min(MOST_TRIED, max(np.sum(merits > INFEASIBLE), 1))]]
            count = FIRST_BOARDS
            while count < self.count:
                points = points[np.argsort(-self.scores(design, points, count))[: max(4, len(points) // 5)]]
                count *= 9
            if (moved := self._first_allowed(design, points)) is design:
                break
            design = moved
        return design

    def _first_allowed(self, design: Candidate, points: Array) -> Candidate:
        """The best of the points that beats the design and is allowed; else the design."""
        points = points[design.objective.merit(points) >= min(design.merit, INFEASIBLE)]
        own, *scores = self.scores(design, np.vstack([design.point, points]), self.count)
        rivals = (
            replace(design, point=points[k]) for k in np.argsort(scores)[::-1] if scores[k] > own + 1e-6
        )
        return next(filter(self.is_allowed, rivals), design)

    def descended(self, design: Candidate) -> Candidate:
        """A board's residual is the root of its chance to fall short, so the squares count such boards."""
        margins = self.margins(design, design.point[None], self.count)[0]
        level = 0.0 if self.for_yield else np.quantile(margins, 1 - NINE_IN_TEN)
        softness, bounds = SOFTNESS * float(margins.std()) + 1e-9, held(design.space, design.point)

        def residuals(points: Array) -> Array:
            excess = (self.margins(design, points, self.count) - level) / softness
            penalties = PENALTY_PER_DB * self._shortfall(design, points)
            return np.column_stack([np.exp(-np.logaddexp(0, excess) / 2), penalties])

        steps = levenberg_marquardt(
            lambda points, _: gauss_newton(*jacobian(residuals, points, bounds)),
            design.point[None],
            bounds,
            SETTINGS,
        ).steps
        return self._first_allowed(design, np.array([step.point for step in steps]))

    def _shortfall(self, design: Candidate, points: Array) -> Array:
        """In dB: from the constraints on its own boards and, for yield, from the goals on the typical one."""
        objective = design.objective
        broken = np.maximum(INFEASIBLE - objective.merit(points), 0)
        if not self.for_yield:
            return np.asarray(broken)
        figures = self.typical.figures(objective.network, objective.to_values(points))
        return np.asarray(
            broken + np.maximum(0, CLEARANCE_DB - scaled_margins(self.typical.goals, figures).min(axis=1))
        )

    @np.errstate(all="ignore")
    def centered(self, designs: Sequence[Candidate]) -> Candidate:
        """The best design near any of these; the first, if none is allowed."""
        leaders = [self.stabilized(design) for design in self.best_of(designs, MOVED)]
        moved: list[Candidate] = []
        for design in list(filter(self.is_allowed, leaders)) or filter(self.is_allowed, designs):
            if not len(design.space):
                return design
            neighbour = self.among_neighbours(design) if has_stock(design.space) else design
            # Stock values that lost may yet win once the continuous ones have moved.
            both = dict.fromkeys([neighbour, design])
            moved += [neighbour] if is_all_stock(design.space) else map(self.descended, both)
        return self.best_of(moved, 1)[0] if moved else designs[0]
