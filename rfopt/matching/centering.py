"""Moves a design to where the most boards pass.

Every design is tried on the same draws, so that differences between designs are not noise. The
count of passes is a staircase, so the solver sees each board's pass as a sigmoid of its margin.
The yield that is reported comes from fresh draws, which this has not fitted.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.elements import components
from rfopt.matching.bench import Bench, Benches, sparse_bench
from rfopt.matching.boards import Boards
from rfopt.matching.finish import Candidate, verified
from rfopt.matching.goals import Goal
from rfopt.matching.stock.choosing import has_stock, held, is_all_stock, window
from rfopt.matching.stock.enumeration import combinations
from rfopt.solvers.differences import gauss_newton, jacobian
from rfopt.solvers.levenberg_marquardt import MarquardtSettings, levenberg_marquardt

BOARDS = 3000
FIRST_BOARDS = 100
MOVED = 3  # of the designs given
NEIGHBOURS, MOST_TRIED, MOST_MOVES = 20_000, 200, 3
SOFTNESS = 0.12  # of the sigmoid, as a share of the margins' standard deviation
SETTINGS = MarquardtSettings(max_iterations=25, tolerance=3e-4, good_enough=0.1, longest_move=0.3)
FINE_PER_DB = 300.0  # on a nominal design that comes nearer than CLEARANCE_DB to breaking a goal or a rule
CLEARANCE_DB = 0.05


class Centring:
    """`goals` are what a board has to pass; `benches` also hold the rules for the nominal design."""

    def __init__(self, benches: Benches, goals: Sequence[Goal], designs: Sequence[Candidate]) -> None:
        self.benches, problem = benches, benches.fine.problem
        self.bench: Bench = sparse_bench(problem, goals, 15, 7)
        parts = max(sum(1 for _ in components(design.network)) for design in designs)
        self.draws = np.random.default_rng([problem.solver.seed, 2]).uniform(-1, 1, (BOARDS, parts))

    def margins(self, design: Candidate, count: int) -> Array:
        boards = Boards(design.network)
        margins: Array = boards.margins(self.bench, self.draws[:count, : len(boards)]).min(axis=1)
        return margins

    def cost(self, design: Candidate, count: int) -> float:
        """Minus the logarithm of the smoothed yield."""
        margins = self.margins(design, count)
        log_passes = -np.logaddexp(0, -margins / (SOFTNESS * margins.std() + 1e-9))
        return float(-np.log(np.mean(np.exp(log_passes - log_passes.max()))) - log_passes.max())

    def leaders(self, designs: Sequence[Candidate], kept: int) -> list[Candidate]:
        """By successive halving: more boards for fewer designs. A tie goes to the earlier one."""
        count, ranked = FIRST_BOARDS if len(designs) > 20 else BOARDS, list(designs)
        while True:
            ranked.sort(key=lambda design: round(self.cost(design, count), 5))
            if count == BOARDS:
                return ranked[:kept]
            count, ranked = min(6 * count, BOARDS), ranked[: max(2 * kept, len(ranked) // 5)]

    def meeting(self, designs: Sequence[Candidate]) -> list[Candidate]:
        checked = [verified(design, self.benches.dense)[0] for design in designs]
        return [design for design in checked if design.merit >= 0]

    def among_neighbours(self, design: Candidate) -> Candidate:
        for _ in range(MOST_MOVES):
            points = design.space.points(combinations(window(design, NEIGHBOURS)))
            merits = design.landscape.merit(points)
            best = np.argsort(-merits)[: min(MOST_TRIED, np.count_nonzero(merits >= 0))]
            rivals = self.meeting(self.leaders([replace(design, point=points[k]) for k in best], MOVED))
            moved = self.leaders([design, *rivals], 1)[0]
            if moved is design:
                break
            design = moved
        return design

    def descended(self, design: Candidate) -> Candidate:
        """A board's residual is the root of its chance to fail, so the sum of squares counts the failures."""
        softness = SOFTNESS * float(self.margins(design, BOARDS).std()) + 1e-9
        bounds = held(design.space, design.point)

        def residuals(points: Array) -> Array:
            margins = np.array([self.margins(replace(design, point=point), BOARDS) for point in points])
            fines = FINE_PER_DB * _shortfall(design, points)
            return np.column_stack([np.exp(-np.logaddexp(0, margins / softness) / 2), fines])

        outcome = levenberg_marquardt(
            lambda points, _: gauss_newton(*jacobian(residuals, points, bounds)),
            design.point[None],
            bounds,
            SETTINGS,
        ).first
        way = [
            replace(design, point=step.point) for step in sorted(outcome.steps, key=lambda step: step.cost)
        ]
        return self.leaders([design, *self.meeting(way)[:1]], 1)[0]


def _shortfall(design: Candidate, points: Array) -> Array:
    landscape = design.landscape
    figures = landscape.bench.figures(landscape.network, landscape.to_values(points)).T
    margins = [
        goal.margin(figure) * goal.kind.db_per_unit
        for goal, figure in zip(landscape.goals, figures, strict=True)
    ]
    shortfall: Array = np.maximum(0, CLEARANCE_DB - np.min(margins, axis=0))
    return shortfall


@np.errstate(all="ignore")
def best_yield(designs: Sequence[Candidate], benches: Benches, goals: Sequence[Goal]) -> Candidate:
    """The design with the highest yield near any of these that meet the goals; the first, if none does."""
    centring = Centring(benches, goals, designs)
    moved = []
    for design in centring.leaders(centring.meeting(designs), MOVED):
        design = centring.among_neighbours(design) if has_stock(design.space) else design
        moved.append(design if is_all_stock(design.space) else centring.descended(design))
    return centring.leaders(moved, 1)[0] if moved else designs[0]
