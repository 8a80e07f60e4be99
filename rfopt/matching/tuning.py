"""Tunes the values of one network, by one method or by all three in turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.elements import Network
from rfopt.matching import restarts
from rfopt.matching.bench import dense_bench, sparse_bench
from rfopt.matching.finish import EXCHANGES, Finished, finish, finish_verified, verified_merit
from rfopt.matching.goals import Goal
from rfopt.matching.landscape import BROKEN, Landscape
from rfopt.matching.problem import Problem
from rfopt.parameters import Space
from rfopt.solvers.differences import jacobian
from rfopt.solvers.gradient_descent import DescentSettings, gradient_descent
from rfopt.solvers.outcome import History, Outcome, Step, Stop

# What is being done, and the share of it that is finished.
Progress = Callable[[str, float], None]

AS_GOOD_AS_EXACT_DB = 60.0
FINALISTS = 3
WORTH_FINISHING_DB = 1.0  # how far a rough design may trail the best rough one
SAME_MERIT = 2e-3


@dataclass(frozen=True)
class Tuning:
    """`others` are further good points, best first."""

    point: Array
    stop: Stop
    history: History
    landscape: Landscape
    others: Array
    warnings: tuple[str, ...] = ()


@dataclass
class Tuner:
    """One run. `anchors` are points known to keep the rules."""

    problem: Problem
    network: Network
    space: Space
    goals: Sequence[Goal]
    progress: Progress
    anchors: Sequence[Array] = ()
    steps: list[Step] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    finished: list[Finished] = field(default_factory=list)

    def __post_init__(self) -> None:
        n = len(self.space)
        coarse = sparse_bench(self.problem, self.goals, max(9, 3 * n // 2), 5)
        self.coarse = Landscape(self.network, self.space.values, coarse)
        self.fine = self.coarse.on(sparse_bench(self.problem, self.goals, max(25, 4 * n + 1), 13))
        self.dense = dense_bench(self.problem, self.goals)
        self.settings, self.bounds = self.problem.solver, self.space.bounds

    @np.errstate(all="ignore")
    def run(self, method: str) -> Tuning:
        solve = {
            "auto": self.auto,
            "gradient-descent": lambda: self.alone(self.descend),
            "levenberg-marquardt": lambda: self.alone(self.marquardt),
            "minimax": self.minimax,
        }
        point, stop = solve[method]()
        others = np.array([point, *(found.point for found in sorted(self.finished, key=lambda f: -f.merit))])
        history = History.of(self.steps, self.space, self.methods)
        return Tuning(
            point, stop, history, replace(self.fine, to_values=np.asarray), others[1:], tuple(self.warnings)
        )

    def auto(self) -> tuple[Array, Stop]:
        descent = self.descend(self.fine, self.space.start, iterations=30, tolerance=1e-3)
        if descent.stop is Stop.DIVERGED:
            self.warnings.append(f"The descent diverged, and the later stages went on. {descent.stop.advice}")
        self._finish(descent.best.point, "minimax")
        for anchor in self.anchors:
            self._finish(anchor, "minimax")
        self._restart()
        return self._best_verified()

    def minimax(self) -> tuple[Array, Stop]:
        self._record(self.space.start[None], "minimax")
        for start in (self.space.start, *self.anchors):
            self._finish(start, "minimax")
        return self._best_verified()

    def alone(self, solve: Callable[[Landscape, Array], Outcome]) -> tuple[Array, Stop]:
        """A least-squares method by itself. It goes on if the goals hold only at its own points."""
        landscape, point = self.fine, self.space.start
        for _ in range(EXCHANGES):
            outcome = solve(landscape, point)
            point = outcome.best.point
            true_merit, peaks = verified_merit(landscape, point, self.dense)
            if true_merit >= 0 or landscape.merit(point[None])[0] < 0 or outcome.stop is not Stop.CONVERGED:
                break
            landscape = landscape.on(landscape.bench.with_points(peaks))
        return self._within_rules(point) if true_merit <= BROKEN else point, outcome.stop

    def descend(
        self, landscape: Landscape, start: Array, iterations: int = 1000, tolerance: float = 1e-7
    ) -> Outcome:
        most = (self.settings.max_iterations or iterations) - max(len(self.steps) - 1, 0)
        settings = DescentSettings(
            most, self.settings.learning_rate, tolerance, good_enough=1e-6, longest_move=0.5
        )
        outcome = gradient_descent(landscape.cost, start, self.bounds, settings)
        new = outcome.steps[1 if self.steps else 0 :]
        self.steps += new
        self.methods += ["gradient-descent"] * len(new)
        return outcome

    def marquardt(self, landscape: Landscape, start: Array) -> Outcome:
        """From the start, and from `restarts` more if the spec asks for them."""
        random = np.random.default_rng(self.settings.seed)
        margin = max(float(landscape.merit(start[None], lenient=True)[0]), 0.0)
        settings = replace(restarts.SCOUT, max_iterations=self.settings.max_iterations or 200, tolerance=1e-7)
        outcome = restarts.least_squares(landscape, start[None], self.bounds, margin, 2, settings).first
        for count in restarts.round_sizes(len(self.space), self.settings.restarts or 0):
            starts = restarts.random_starts(self.space, self.space.start, count, random)
            runs = restarts.least_squares(landscape, starts, self.bounds, margin, 2, settings)
            if runs.costs.min() < outcome.best.cost:
                outcome.steps.append(Step(runs.points[runs.costs.argmin()], runs.costs.min()))
        self._record(np.array([step.point for step in outcome.steps]), "levenberg-marquardt")
        return outcome

    def _restart(self) -> None:
        """Rounds of restarts, some near the best so far, until the best valley has recurred."""
        random = np.random.default_rng(self.settings.seed)
        sizes = list(restarts.round_sizes(len(self.space), self.settings.restarts))
        elite, tried = np.empty((0, len(self.space))), np.empty(0)
        visits, idle = 0.0, 0
        for index, count in enumerate(sizes):
            if self._is_exact():
                return
            self.progress("restarts", index / len(sizes))
            before = self._best().merit
            nearby = count // 2 if len(elite) else 0
            starts = restarts.random_starts(self.space, self.space.start, count - nearby, random)
            if nearby:
                starts = np.vstack([restarts.nearby_starts(self.space, elite, nearby, random), starts])
            margin = before if before > BROKEN else 0.0
            valleys = restarts.scout(self.coarse, starts, self.bounds, margin, count - nearby)
            tried = self._finish_new(valleys, tried)
            gained = self._best().merit > before + 0.01 / self.goals[0].kind.db_per_unit
            top = valleys.merits >= tried.max() - 0.02 / self.goals[0].kind.db_per_unit
            visits, idle = (0.0, 0) if gained else (visits, idle + 1)
            visits += valleys.visits[top].sum()
            elite = np.vstack([self._best().point, self._best().point, valleys.points[:6]])
            settled = visits >= restarts.RECURRENCES and (idle or len(self.space) <= 4)
            if self.settings.restarts is None and (settled or idle >= restarts.PATIENCE):
                return

    def _finish_new(self, valleys: restarts.Valleys, tried: Array) -> Array:
        """Finishes the best few valleys that are new. `tried` holds the rough merits of earlier ones."""
        lead = max(valleys.merits[0], tried.max(initial=-np.inf))
        reach = WORTH_FINISHING_DB / max(goal.kind.db_per_unit for goal in self.goals[:1])
        budget = len(tried) + FINALISTS
        for point, rough in zip(valleys.points, valleys.merits, strict=True):
            if len(tried) == budget or rough < lead - reach or self._is_exact():
                break
            if not (np.abs(tried - rough) < SAME_MERIT).any():
                self._finish(point, "levenberg-marquardt")
                tried = np.append(tried, rough)
        return tried if len(tried) else valleys.merits[:1]

    def _finish(self, start: Array, method: str) -> None:
        found = finish(self.fine, start, self.bounds, self.settings.max_iterations or 150)
        if not self.finished or found.merit > self._best().merit + SAME_MERIT / 10:
            if method != "minimax":
                self._record(start[None], method)
            self._record(found.path, "minimax")
        elif found.merit > self._best().merit - SAME_MERIT / 10:
            return  # a tie goes to the earlier one, which is nearer the user's start
        self.finished.append(found)

    def _best(self) -> Finished:
        return max(self.finished, key=lambda found: found.merit)

    def _is_exact(self) -> bool:
        goal = self.goals[0]
        exact = goal.kind.figure(10 ** (-AS_GOOD_AS_EXACT_DB / 10))
        return (
            len(self.goals) == 1
            and goal.kind.is_reflection
            and self._best().merit > max(goal.margin(exact), 0)
        )

    def _best_verified(self) -> tuple[Array, Stop]:
        """The dense grid can only lower a merit, so rivals are verified until none could still win."""
        best = None
        for found in sorted(self.finished, key=lambda found: -found.merit):
            if best is not None and found.merit <= best.merit + SAME_MERIT:
                break
            iterations = self.settings.max_iterations or 150
            start = replace(found, path=found.path[:0])
            verified = finish_verified(self.fine, start, self.bounds, self.dense, iterations)
            best = verified if best is None or verified.merit > best.merit else best
        assert best is not None
        if (best.point != self.steps[-1].point).any():
            self._record(best.path if len(best.path) else best.point[None], "minimax")
        return self._within_rules(best.point) if best.merit <= BROKEN else best.point, best.stop

    def _within_rules(self, point: Array) -> Array:
        """The best point that keeps the rules, on the way from an anchor to one that breaks them."""
        shares = np.linspace(0, 1, 33)[:, None]
        way = np.vstack([point, *(anchor + shares * (point - anchor) for anchor in self.anchors)])
        best: Array = way[np.argmax([verified_merit(self.fine, step, self.dense)[0] for step in way])]
        return best

    def _record(self, points: Array, method: str) -> None:
        """Enters another method's points under the descent's cost, so that the history has one scale."""
        if len(points):
            costs, gradients = jacobian(self.fine.cost, points, self.bounds)
            norms = np.linalg.norm(gradients[:, :, 0], axis=1)
            self.steps += map(Step, points, costs[:, 0], np.full(len(points), np.nan), norms)
            self.methods += [method] * len(points)
