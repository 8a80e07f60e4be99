"""Tunes the values of one network, by one solver or by the `auto` sequence of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rfopt.arrays import Array
from rfopt.design.history import StepLog
from rfopt.design.refinement import EXCHANGES, SAME_MERIT, Candidate, best_verified, refine_minimax, verified
from rfopt.design.restarts import Restarts, linearized
from rfopt.design.setup import Setup
from rfopt.design.stock.choosing import best_of_all, has_stock, stock_designs
from rfopt.goals.goal import Constraint
from rfopt.goals.grids import Grids
from rfopt.goals.objective import INFEASIBLE, Objective, is_exact
from rfopt.solvers.gradient_descent import DescentSettings
from rfopt.solvers.multistart import EXPLORE, LocalMinima, round_sizes
from rfopt.solvers.outcome import Outcome, Stop
from rfopt.solvers.protocol import Minimization
from rfopt.solvers.table import SOLVERS

# What is being done, and the share of it that is finished.
Progress = Callable[[str, float], None]

FINALISTS = 3
WORTH_REFINING_DB = 1.0  # how far below the best unrefined minimum another may lie
GAIN_DB, SAME_DB = 0.01, 0.02
FEW_VALUES = 4  # with no more, a minimum that has recurred needs no further round
RECURRENCES = 4  # starts that must reach the best minimum
PATIENCE = 3  # rounds with no gain
SQUARES_TOLERANCE = 1e-7


@dataclass(frozen=True)
class SearchResult:
    """Good designs of one size. The first is the best, and `log` is the path to it."""

    candidates: Sequence[Candidate]
    log: StepLog
    warnings: tuple[str, ...] = ()
    tried_all: bool = False  # every combination of stock values

    @property
    def best(self) -> Candidate:
        return self.candidates[0]


class Tuner:
    """One run. `incumbents` are points that are known to satisfy the constraints."""

    def __init__(
        self, setup: Setup, grids: Grids, progress: Progress, incumbents: Sequence[Array] = ()
    ) -> None:
        self.space, self.settings = setup.space, setup.problem.solver
        self.progress, self.incumbents = progress, incumbents
        self.start = Candidate.at(setup.network, setup.space, grids.fine, setup.space.start)
        self.restarts, self.dense = Restarts(setup, grids.coarse), grids.dense
        self.unit = 1 / self.dense.goals[0].kind.db_per_unit  # of merit, per dB
        self.grids, self.log = grids, StepLog()
        self.warnings: list[str] = []
        self.refined: list[Candidate] = []
        self.outcomes: dict[float, float] = {}  # each minimum's merit before refinement, and after

    @np.errstate(all="ignore")
    def run(self, method: str) -> SearchResult:
        if method == "auto":
            best, *others = self._auto()
        elif SOLVERS[method].minimizes == "epigraph":
            best, *others = self._worst_case(method)
        else:
            best, others = self._exchange(method), []
        if has_stock(self.space):
            return self._from_stock([best, *others])
        if best.merit <= INFEASIBLE and self.incumbents:
            best = self._within_constraints(best)
        return SearchResult([best, *others], self.log, tuple(self.warnings))

    def _from_stock(self, minima: list[Candidate]) -> SearchResult:
        incumbents = [replace(self.start, point=point) for point in self.incumbents]
        designs = stock_designs(minima, incumbents, self.grids)
        best, tried_all = best_of_all(
            designs[0], [(designs[0], ())], self.grids, partial(self.progress, "stock values")
        )
        self.log.add([best.point], "stock")
        return SearchResult(list(dict.fromkeys([best, *designs])), self.log, tuple(self.warnings), tried_all)

    def _ranked(self) -> list[Candidate]:
        """Continuous values that will be replaced by stock ones need no verification."""
        return self.refined if has_stock(self.space) else best_verified(self.refined, self.dense)

    def _auto(self) -> list[Candidate]:
        has_start = any(parameter.start_given for parameter in self.space.parameters)
        if descends := has_start or self.settings.restarts == 0 or len(self.dense.f) == 1:
            self._refine(self._descended())
        else:
            self.log.add([self.space.start], "levenberg-marquardt")
        for start in self.incumbents:
            self._refine(start)
        self._restart()
        if self._is_exact and not descends:
            self._prefer_descent()
        return self._ranked()

    def _prefer_descent(self) -> None:
        """Where many designs are exact, a descent from the middle of the ranges finds moderate values."""
        earlier, self.log, self.refined = (self.log, self.refined), StepLog(), []
        self._refine(self._descended())
        if not self._is_exact:
            self.log, self.refined = earlier

    def _descended(self) -> Array:
        descent = self._minimize_cost("gradient-descent", self.start.objective, self.space.start, 30, 1e-3)
        if descent.stop is Stop.DIVERGED:
            self.warnings.append(
                f"The descent diverged, and the later stages went on. {descent.stop.advice('auto')}"
            )
        return descent.best.point

    def _worst_case(self, method: str) -> list[Candidate]:
        self.log.add([self.space.start], method)
        for start in (self.space.start, *self.incumbents):
            self._refine(start, method)
        return self._ranked()

    def _exchange(self, method: str) -> Candidate:
        """Runs one solver. While the goals hold only on its grid, adds the worst frequencies and goes on."""
        solver, found, objective = SOLVERS[method], self.start, self.start.objective
        minimize = self._minimize_cost if solver.minimizes == "cost" else self._minimize_squares
        for _ in range(EXCHANGES):
            outcome = minimize(method, objective, found.point, solver.match_iterations)
            seems_met = objective.merit(outcome.best.point[None])[0] >= 0
            ended = replace(found, objective=objective, point=outcome.best.point, stop=outcome.stop)
            found, objective = verified(ended, self.dense)
            if found.merit >= 0 or not seems_met or outcome.stop is not Stop.CONVERGED:
                break
        if has_stock(self.space):
            return replace(found, merit=float(objective.merit(found.point[None])[0]))
        return found

    def _minimize_cost(
        self,
        method: str,
        objective: Objective,
        start: Array,
        iterations: int,
        tolerance: float = DescentSettings.tolerance,
    ) -> Outcome:
        """Continues the logged run, so its steps count against the iteration limit."""
        made, rate = self.log.steps, self.settings.learning_rate
        left = (self.settings.max_iterations or iterations) - len(made[1:])
        settings = DescentSettings(left, tolerance, good_enough=1e-6, longest_move=0.5, learning_rate=rate)
        outcome = SOLVERS[method].minimize(Minimization(objective.cost, start, self.space.bounds), settings)
        self.log.add(outcome.steps[1 if made else 0 :], method)
        return outcome

    def _minimize_squares(self, method: str, objective: Objective, start: Array, iterations: int) -> Outcome:
        bounds, margin = self.space.bounds, max(float(objective.merit(start[None], lenient=True)[0]), 0.0)
        linearize = linearized(objective, bounds, margin, 2)
        problem = Minimization(objective.cost, start, bounds, linearize, self._requested_restarts())
        limit = self.settings.max_iterations or iterations
        outcome = SOLVERS[method].minimize(
            problem, replace(EXPLORE, max_iterations=limit, tolerance=SQUARES_TOLERANCE)
        )
        self.log.add([step.point for step in outcome.steps], method)
        return outcome

    def _requested_restarts(self) -> Iterator[Array]:
        return map(self.restarts.random_starts, round_sizes(len(self.space), self.settings.restarts or 0))

    def _restart(self) -> None:
        """Rounds of restarts, until the best minimum has recurred or has stopped improving."""
        is_auto, elite = self.settings.restarts is None, np.empty((0, len(self.space)))
        if self._is_exact or (is_auto and self._first_look_settles_it()):
            return
        sizes, rounds, idle = list(round_sizes(len(self.space), self.settings.restarts)), [], 0
        for index, count in enumerate(sizes):
            self.progress("restarts", index / len(sizes))
            before = self._best_merit
            rounds.append(self.restarts.round(count, elite, self._targets(index % 2 == 0)))
            self._refine_new(rounds[-1], FINALISTS)
            idle = 0 if self._best_merit > before + GAIN_DB * self.unit else idle + 1
            elite = np.vstack([self._best.point, self._best.point, rounds[-1].points[:6]])
            is_confirmed = idle or (len(self.space) <= FEW_VALUES and (index or not self._targets_differ))
            has_recurred = is_confirmed and sum(map(self._visits, rounds)) >= RECURRENCES
            if self._is_exact or (is_auto and self._is_feasible and (has_recurred or idle >= PATIENCE)):
                return

    def _first_look_settles_it(self) -> bool:
        point, is_dominant = self.restarts.first_look(self._targets(False)[0])
        # With many values or several goals, the rounds have to confirm this design, and aim at its margin.
        may_settle = len(self.space) <= FEW_VALUES and not self._has_several_goals
        if is_dominant or not may_settle:
            self._refine(point, came_from="levenberg-marquardt")
        return self._is_exact or (
            is_dominant and may_settle and self._is_feasible and not self._targets_differ
        )

    def _targets(self, at_margin: bool) -> tuple[float, float]:
        """Limits that are out of reach weight several goals differently from the least margin, and can lead
        every start away from the best minimum. So every other round aims at the margin already reached.
        """
        margin = self._best_merit if self._is_feasible else 0.0
        return margin if at_margin else max(margin, 0.0), margin

    @property
    def _has_several_goals(self) -> bool:
        return sum(not isinstance(goal, Constraint) for goal in self.dense.goals) > 1

    @property
    def _targets_differ(self) -> bool:
        return self._best_merit < 0 and len(self.dense.goals) > 1

    def _visits(self, minima: LocalMinima) -> float:
        """The starts that led to the best design. A minimum counts as the refined one nearest in merit."""
        rough, refined = np.array(list(self.outcomes.items())).T
        merits, is_best = -minima.costs, refined >= self._best_merit - GAIN_DB * self.unit
        nearest = np.abs(merits[:, None] - rough).argmin(axis=1)
        return float(minima.visits[is_best[nearest] & (merits >= rough.min() - SAME_DB * self.unit)].sum())

    def _refine_new(self, minima: LocalMinima, most: int) -> None:
        """Refines the best few minima that are new."""
        merits, budget = (-minima.costs).tolist(), len(self.outcomes) + most
        cutoff = max([merits[0], *self.outcomes]) - WORTH_REFINING_DB * self.unit
        for point, merit in zip(minima.points, merits, strict=True):
            if len(self.outcomes) == budget or merit < cutoff or (self.outcomes and self._is_exact):
                break
            if not any(abs(merit - other) < SAME_MERIT for other in self.outcomes):
                self.outcomes[merit] = self._refine(point, came_from="levenberg-marquardt")

    def _refine(self, start: Array, method: str = "minimax", came_from: str = "") -> float:
        found = refine_minimax(replace(self.start, point=start), method)
        lead = found.merit - self._best_merit if self.refined else np.inf
        if lead > SAME_MERIT / 10:
            self.log.add([start] if came_from else [], came_from)
            self.log.add(found.path, method)
        if abs(lead) > SAME_MERIT / 10:  # a tie goes to the earlier one, which is nearer the user's start
            self.refined.append(found)
        return found.merit

    @property
    def _best(self) -> Candidate:
        return max(self.refined, key=lambda found: found.merit)

    @property
    def _best_merit(self) -> float:
        return self._best.merit if self.refined else -np.inf

    @property
    def _is_feasible(self) -> bool:
        return self._best_merit > INFEASIBLE

    @property
    def _is_exact(self) -> bool:
        return is_exact(self.dense.goals, self._best_merit)

    def _within_constraints(self, found: Candidate) -> Candidate:
        """The best feasible point on the lines from the incumbents to an infeasible design."""
        shares = np.linspace(0, 1, 33)[:, None]
        points = np.vstack([incumbent + shares * (found.point - incumbent) for incumbent in self.incumbents])
        return max(
            (verified(replace(found, point=point), self.dense)[0] for point in points), key=lambda c: c.merit
        )
