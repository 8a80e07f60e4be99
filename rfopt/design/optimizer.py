"""Finds the best design of each size: under the constraints and the rule on heat, and on built boards."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from rfopt.analysis.boards import has_spread
from rfopt.analysis.yields import NINE_IN_TEN
from rfopt.arrays import one_blas_thread
from rfopt.circuit.deviations import Deviations
from rfopt.circuit.elements import Network
from rfopt.design.centering import Centering
from rfopt.design.history import StepLog
from rfopt.design.recommending import HALF
from rfopt.design.refinement import SMALL_BATCH
from rfopt.design.setup import Setup
from rfopt.design.stock.choosing import has_stock
from rfopt.design.topology.searcher import Searcher
from rfopt.design.topology.topologies import searches
from rfopt.design.tuning import Progress, SearchResult, Tuner
from rfopt.goals import heat
from rfopt.goals.goal import Constraint, Goal
from rfopt.goals.grids import Grids

SEARCH_BOARDS = 8  # the worst of eight is about what nine in ten reach
MOST_SPARE_POINTS = 101
HOPELESS = 0.1  # a yield that no small move raises to a half


class Optimizer:
    """Finds designs for any goals, by the size of what was searched. With no search, the one size is 0."""

    def __init__(self, setup: Setup, progress: Progress) -> None:
        self.setup, self.progress = setup, progress
        self.searcher = Searcher(setup, progress) if searches(setup.network) else None

    @property
    def interrupted(self) -> bool:
        return bool(self.searcher and self.searcher.interrupted)

    @property
    def possible_parts(self) -> Network:
        return self.searcher.possible_parts if self.searcher else self.setup.network

    @cached_property
    def is_on_built_boards(self) -> bool:
        problem = self.setup.problem
        return problem.solver.maximize != "margin" and has_spread(problem, self.possible_parts)

    @property
    def by_delivery(self) -> bool:
        """Whether the most delivered power is the next best thing to the goals."""
        problem = self.setup.problem
        on_reflection = all(goal.kind.is_reflection for goal in problem.goals)
        is_auto = self.is_on_built_boards and problem.solver.maximize == "auto"
        return is_auto and on_reflection and heat.applies(problem, self.possible_parts)

    def grids(self, goals: Sequence[Goal]) -> Grids:
        problem = self.setup.problem
        values = self.searcher.most_values if self.searcher else len(self.setup.space)
        boards = (
            Deviations.stratified(SEARCH_BOARDS, problem.solver.seed) if self.is_on_built_boards else None
        )
        return Grids.of(problem, goals, values, boards, self._spare_points(goals))

    def _spare_points(self, goals: Sequence[Goal]) -> int:
        """In a small ladder, points are so cheap that peaks are better sampled than sought."""
        problem, space = self.setup.problem, self.setup.space
        if self.searcher or problem.circuit or has_stock(space) or any(goal.kind.is_spread for goal in goals):
            return 0
        return min(SMALL_BATCH // ((len(space) + 1) * len(goals) * len(problem.states)), MOST_SPARE_POINTS)

    @cached_property
    def delivery_grids(self) -> Grids:
        return self.grids([heat.throughput_goal(self.setup.problem), *self.setup.constraints])

    def find(
        self, grids: Grids, method: str, incumbents: Mapping[int, SearchResult]
    ) -> dict[int, SearchResult]:
        if self.searcher:
            return self.searcher.run(grids, incumbents)
        points = [incumbent.best.point for incumbent in incumbents.values()]
        return {0: Tuner(self.setup, grids, self.progress, points).run(method)}

    @one_blas_thread()
    def optimize(self) -> tuple[dict[int, SearchResult], list[Constraint]]:
        """The designs, and the constraint on heat if one applies."""
        problem, constraints = self.setup.problem, self.setup.constraints
        efficient: dict[int, SearchResult] = {}
        on_heat = []
        if heat.applies(problem, self.possible_parts):
            efficient = self.find(self.delivery_grids, "auto", {})
            on_heat = heat.constraints(problem, (found.best.merit for found in efficient.values()))
        if self.interrupted:
            return efficient, on_heat
        grids = self.grids([*problem.banded_goals, *constraints, *on_heat])
        found = efficient | self.find(grids, problem.solver.method, efficient)
        if self.is_on_built_boards and not self.interrupted:
            centering = [
                Centering(grids, False),
                Centering(grids, True),
                Centering(self.delivery_grids, False),
            ]
            for index, size in enumerate(found):
                self.progress("built boards", index / len(found))
                found[size] = self._as_built(found[size], efficient.get(size), *centering)
        return found, on_heat

    def _as_built(
        self,
        found: SearchResult,
        efficient: SearchResult | None,
        margin: Centering,
        yields: Centering,
        delivery: Centering,
    ) -> SearchResult:
        """The best of one size: for the margin on nine boards in ten, else the yield, else the power."""
        best = found.best
        if not self.by_delivery or max(map(margin.yield_of, found.candidates)) >= HOPELESS:
            best = margin.centered(found.candidates)
        is_doubtful = HOPELESS <= margin.yield_of(best) < NINE_IN_TEN
        if is_doubtful or self.setup.problem.solver.maximize == "yield":
            best = yields.centered([best, *found.candidates])
        if efficient and self.by_delivery and margin.yield_of(best) < HALF:
            found, best = efficient, delivery.centered(efficient.candidates)
        log = found.log if best.topology == found.best.topology else StepLog()
        if log is not found.log or (best.point != found.best.point).any():
            log.add([best.point], "built boards")
        return SearchResult([best], log, found.warnings)
