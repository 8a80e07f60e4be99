"""Tunes the values of one network, by one method or by all three in turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rfopt.arrays import Array
from rfopt.design import restarts
from rfopt.design.history import StepLog
from rfopt.design.refinement import EXCHANGES, SAME_MERIT, Candidate, best_verified, refine_minimax, verified
from rfopt.design.setup import Setup
from rfopt.design.stock.choosing import best_of_all, has_stock, stock_designs
from rfopt.goals.grids import Grids
from rfopt.goals.objective import INFEASIBLE, Objective, is_exact
from rfopt.solvers.gradient_descent import DescentSettings, gradient_descent
from rfopt.solvers.outcome import Outcome, Step, Stop

# What is being done, and the share of it that is finished.
Progress = Callable[[str, float], None]

FINALISTS = 3
SCREENED_PER_START = 20
WORTH_REFINING_DB = 1.0  # how far a rough design may log the best rough one


@dataclass(frozen=True)
class SearchResult:
    """Good designs of one size. The first is the best, and `log` is the way to it."""

    candidates: Sequence[Candidate]
    log: StepLog
    warnings: tuple[str, ...] = ()
    tried_all: bool = False  # every combination of stock values

    @property
    def best(self) -> Candidate:
        return self.candidates[0]


class Tuner:
    """One run. `incumbents` are points that are known to keep the rules."""

    def __init__(
        self, setup: Setup, grids: Grids, progress: Progress, incumbents: Sequence[Array] = ()
    ) -> None:
        self.space, self.settings, self.progress, self.incumbents = (
            setup.space,
            setup.problem.solver,
            progress,
            incumbents,
        )
        self.start = Candidate.at(setup.network, setup.space, grids.fine, setup.space.start)
        self.coarse, self.dense = self.start.objective.on(grids.coarse), grids.dense
        self.unit = 1 / self.dense.goals[0].kind.db_per_unit  # of merit, per dB
        self.grids, self.log = grids, StepLog()
        self.warnings: list[str] = []
        self.refined: list[Candidate] = []

    @np.errstate(all="ignore")
    def run(self, method: str) -> SearchResult:
        solve = {
            "auto": self.auto,
            "gradient-descent": lambda: self.alone(self.descend),
            "levenberg-marquardt": lambda: self.alone(self.marquardt),
            "minimax": self.minimax,
        }
        best, *others = solve[method]()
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
        """Continuous values on the way to stock ones need not be verified."""
        return self.refined if has_stock(self.space) else best_verified(self.refined, self.dense)

    def auto(self) -> list[Candidate]:
        descent = self.descend(self.start.objective, self.space.start, iterations=30, tolerance=1e-3)
        if descent.stop is Stop.DIVERGED:
            self.warnings.append(f"The descent diverged, and the later stages went on. {descent.stop.advice}")
        for start in (descent.best.point, *self.incumbents):
            self._refine(start)
        self._restart()
        return self._ranked()

    def minimax(self) -> list[Candidate]:
        self.log.add([self.space.start], "minimax")
        for start in (self.space.start, *self.incumbents):
            self._refine(start)
        return self._ranked()

    def alone(self, solve: Callable[[Objective, Array], Outcome]) -> list[Candidate]:
        """A least-squares method by itself. It goes on if the goals hold only at its own points."""
        found, objective = self.start, self.start.objective
        for _ in range(EXCHANGES):
            outcome = solve(objective, found.point)
            seems_met = objective.merit(outcome.best.point[None])[0] >= 0
            ended = replace(found, objective=objective, point=outcome.best.point, stop=outcome.stop)
            found, objective = verified(ended, self.dense)
            if found.merit >= 0 or not seems_met or outcome.stop is not Stop.CONVERGED:
                break
        return [
            replace(found, merit=float(objective.merit(found.point[None])[0]))
            if has_stock(self.space)
            else found
        ]

    def descend(
        self, objective: Objective, start: Array, iterations: int = 1000, tolerance: float = 1e-7
    ) -> Outcome:
        made = self.log.steps
        most = (self.settings.max_iterations or iterations) - len(made[1:])
        settings = DescentSettings(
            most, self.settings.learning_rate, tolerance, good_enough=1e-6, longest_move=0.5
        )
        outcome = gradient_descent(objective.cost, start, self.space.bounds, settings)
        self.log.add(outcome.steps[1 if made else 0 :], "gradient-descent")
        return outcome

    def marquardt(self, objective: Objective, start: Array) -> Outcome:
        """From the start, and from `restarts` more if the spec asks for them."""
        random, bounds = np.random.default_rng(self.settings.seed), self.space.bounds
        margin = max(float(objective.merit(start[None], lenient=True)[0]), 0.0)
        settings = replace(
            restarts.EXPLORE, max_iterations=self.settings.max_iterations or 200, tolerance=1e-7
        )
        outcome = restarts.least_squares(objective, start[None], bounds, margin, 2, settings).first
        for count in restarts.round_sizes(len(self.space), self.settings.restarts or 0):
            runs = restarts.least_squares(
                objective, self._random_starts(count, random), bounds, margin, 2, settings
            )
            if runs.costs.min() < outcome.best.cost:
                best = runs.costs.argmin()
                stop = Stop.CONVERGED if runs.converged[best] else Stop.MAX_ITERATIONS
                outcome = Outcome([*outcome.steps, Step(runs.points[best], runs.costs[best])], stop)
        self.log.add([step.point for step in outcome.steps], "levenberg-marquardt")
        return outcome

    def _random_starts(self, count: int, random: np.random.Generator) -> Array:
        centres = np.tile(self.space.start, (count, 1))
        return restarts.random_starts(centres, self.space.bounds, self.space.logarithmic, random)

    def _screened_starts(self, count: int, random: np.random.Generator) -> Array:
        """A third are the best of many points, which finds a narrow minimum for the price of a few steps."""
        many = self._random_starts(SCREENED_PER_START * count, random)
        best = many[np.argsort(-self.coarse.merit(many, lenient=True))[: count // 3]]
        return np.vstack([best, many[: count - len(best)]])

    def _restart(self) -> None:
        """Rounds of restarts, some near the best so far, until the best minimum has recurred."""
        random, space = np.random.default_rng(self.settings.seed), self.space
        sizes = list(restarts.round_sizes(len(space), self.settings.restarts))
        elite, tried = np.empty((0, len(space))), np.empty(0)
        visits, idle = 0.0, 0
        for index, count in enumerate(sizes):
            before = self._best().merit
            if is_exact(self.dense.goals, before):
                return
            self.progress("restarts", index / len(sizes))
            parents = random.choice(elite, count // 2) if len(elite) else elite
            nearby = restarts.nearby_starts(parents, space.bounds, space.logarithmic, random)
            starts = np.vstack([nearby, self._screened_starts(count - len(nearby), random)])
            # Aiming at limits that are out of reach weighs the goals otherwise than the least margin does,
            # and can lead every start past the best minimum. So every other round aims at the margin reached.
            margin = before if before > INFEASIBLE else 0.0
            needs_both_aims = margin < 0 and len(self.dense.goals) > 1
            margins = margin if index % 2 else max(margin, 0.0), margin
            minima = restarts.multistart(self.coarse, starts, space.bounds, margins, count - len(nearby))
            tried = self._refine_new(minima, tried)
            visits, idle = (0.0, 0) if self._best().merit > before + 0.01 * self.unit else (visits, idle + 1)
            visits += minima.visits[minima.merits >= tried.max() - 0.02 * self.unit].sum()
            elite = np.vstack([self._best().point, self._best().point, minima.points[:6]])
            settled = (
                visits >= restarts.RECURRENCES
                and (idle or len(space) <= 4)
                and (index or not needs_both_aims)
            )
            keeps_constraints = self._best().merit > INFEASIBLE
            if (
                self.settings.restarts is None
                and keeps_constraints
                and (settled or idle >= restarts.PATIENCE)
            ):
                return

    def _refine_new(self, minima: restarts.LocalMinima, tried: Array) -> Array:
        """Finishes the best few minima that are new. `tried` holds the rough merits of earlier ones."""
        worth_it = max(minima.merits[0], tried.max(initial=-np.inf)) - WORTH_REFINING_DB * self.unit
        budget = len(tried) + FINALISTS
        for point, rough in zip(minima.points, minima.merits, strict=True):
            if len(tried) == budget or rough < worth_it or is_exact(self.dense.goals, self._best().merit):
                break
            if not (np.abs(tried - rough) < SAME_MERIT).any():
                self._refine(point, came_from="levenberg-marquardt")
                tried = np.append(tried, rough)
        return tried if len(tried) else minima.merits[:1]

    def _refine(self, start: Array, came_from: str = "") -> None:
        found = refine_minimax(replace(self.start, point=start))
        lead = found.merit - self._best().merit if self.refined else np.inf
        if lead > SAME_MERIT / 10:
            self.log.add([start] if came_from else [], came_from)
            self.log.add(found.path, "minimax")
        if abs(lead) > SAME_MERIT / 10:  # a tie goes to the earlier one, which is nearer the user's start
            self.refined.append(found)

    def _best(self) -> Candidate:
        return max(self.refined, key=lambda found: found.merit)

    def _within_constraints(self, found: Candidate) -> Candidate:
        """The best point that keeps the rules, on the way from an incumbent to one that breaks them."""
        shares = np.linspace(0, 1, 33)[:, None]
        way = np.vstack([incumbent + shares * (found.point - incumbent) for incumbent in self.incumbents])
        return max(
            (verified(replace(found, point=point), self.dense)[0] for point in way), key=lambda c: c.merit
        )
