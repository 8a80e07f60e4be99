"""A network with tuned values on a grid, as the functions that the solvers take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rfopt.arrays import Array, chunks, in_chunks
from rfopt.circuit.component import as_batch
from rfopt.circuit.elements import Network
from rfopt.circuit.netlist import is_circuit
from rfopt.engine.response import Response
from rfopt.goals.goal import Constraint, Goal
from rfopt.goals.grids import GoalGrid
from rfopt.parameters import Bounds
from rfopt.solvers.differences import Quadratic, gauss_newton, jacobian

FIRST_ORDER_FROM = 4000  # points over all probes; for fewer, solving again is quicker
SLOPES_AT_ONCE = 2_000_000
AIM_PAST_DB = 1.0  # a cost that ends at the goal only approaches it
AS_GOOD_AS_EXACT_DB = 60.0
CONSTRAINT_WEIGHT = 3.0  # of a violated constraint against a missed goal, in a least-squares cost
INFEASIBLE = -1e6  # every design that satisfies the constraints has more merit than this
_DB = 10 / np.log(10)


def merit(goals: Sequence[Goal], figures: Array, lenient: bool = False) -> Array:
    """The least margin of each candidate; one that violates a constraint ranks below all that do not.

    `lenient` only subtracts the violation, which suits rough designs that refinement can still mend.
    """
    least, violation = np.full(len(figures), -INFEASIBLE / 2), np.zeros(len(figures))
    for goal, figure in zip(goals, figures.T, strict=True):
        if isinstance(goal, Constraint):
            violation = np.maximum(violation, -goal.margin(figure) * goal.kind.db_per_unit)
        else:
            least = np.minimum(least, np.maximum(goal.margin(figure), INFEASIBLE / 2))
    return least - violation if lenient else np.where(violation > 1e-9, INFEASIBLE - violation, least)


def is_exact(goals: Sequence[Goal], reached: float) -> bool:
    """Whether the one goal is a reflection, and is met so well that no other design could be worth more."""
    goal, *others = goals
    if not goal.kind.is_reflection or not all(isinstance(other, Constraint) for other in others):
        return False
    return reached > max(float(goal.margin(goal.kind.figure(10 ** (-AS_GOOD_AS_EXACT_DB / 10)))), 0)


def aimed_figure(goal: Goal, margin: float, past_db: float = 0.0) -> float:
    """The goal's figure at a margin, and `past_db` beyond. A constraint's does not move with the margin."""
    kind = goal.kind
    if isinstance(goal, Constraint):
        return goal.limit + kind.sense * (goal.clearance + 0.1 * past_db / kind.db_per_unit)
    figure = goal.figure_at(margin) + kind.sense * past_db / kind.db_per_unit
    return min(figure, kind.ideal) if kind.at_least else max(figure, kind.ideal)


def level(goal: Goal, figure: float) -> float:
    """The residual at a figure."""
    return float(goal.kind.residual(goal.kind.to_ratio(np.float64(figure))))


@dataclass(frozen=True)
class Hinge:
    """A goal's least-squares residual: max(0, residual - offset) * scale, or the same of log(residual)."""

    offset: float
    scale: float
    logarithmic: bool

    def __call__(self, residual: Array) -> Array:
        if self is PLAIN:
            return residual
        shortfall: Array = np.maximum(
            (np.log(residual + 1e-30) if self.logarithmic else residual) - self.offset, 0
        )
        return shortfall * self.scale

    def slope(self, residual: Array) -> Array | float:
        return self.scale / (residual + 1e-30) if self.logarithmic else self.scale


PLAIN = Hinge(0.0, 1.0, False)


def hinges(goals: Sequence[Goal], margin: float, is_alone: bool = True) -> list[Hinge]:
    """Residuals that aim a little past `margin`.

    A lone goal of matching is simply driven to zero. Several goals are put on one scale, about
    that of dB of return loss, so that none swamps the rest. Without `is_alone`, there are others elsewhere.
    """
    if is_alone and len(goals) == 1 and goals[0].kind.is_matching:
        return [PLAIN]
    return [_hinge(goal, aimed_figure(goal, margin, 2 * AIM_PAST_DB)) for goal in goals]


def _hinge(goal: Goal, figure: float) -> Hinge:
    weight = CONSTRAINT_WEIGHT if isinstance(goal, Constraint) else goal.weight
    if goal.kind.is_reflection:
        return Hinge(float(np.log(level(goal, figure))), _DB * weight, True)
    per_unit = abs(level(goal, figure + 1e-3) - level(goal, figure)) / 1e-3
    return Hinge(level(goal, figure), weight * goal.kind.db_per_unit / max(per_unit, 1e-12), False)


@dataclass(frozen=True)
class Objective:
    """Every method takes a batch of points, in the solver's coordinates."""

    network: Network
    to_values: Callable[[Array], Array]
    grid: GoalGrid

    @property
    def goals(self) -> tuple[Goal, ...]:
        return self.grid.goals

    def on(self, grid: GoalGrid) -> Objective:
        return replace(self, grid=grid)

    def _evaluated(self, points: Array, size: int, read: Callable[[Response], list[Array]]) -> Array:
        """What `read` gives, side by side. The points are in groups of `size`: the probes of one point."""
        is_worth_it = len(points) * len(self.grid.sweep) >= FIRST_ORDER_FROM

        def evaluate(groups: Array) -> Array:
            batch = as_batch(self.to_values(groups.reshape(len(groups) * size, -1)))
            found = read(self.grid.respond(self.network, batch, size if is_worth_it else 1))
            return found[0] if len(found) == 1 else np.concatenate(found, axis=1)

        entries = len(self.grid.sweep) * (min(size, 2) if is_circuit(self.network) else max(size // 2, 1))
        return in_chunks(evaluate, points.reshape(len(points) // size, size, -1), entries)

    def _each_goal(self, points: Array, size: int, convert: Callable[[Goal, Array], Array]) -> Array:
        return self._evaluated(
            points,
            size,
            lambda response: list(map(convert, self.goals, self.grid.ratio(response), strict=True)),
        )

    def residual(self, points: Array, size: int = 1) -> Array:
        """A spread has a corner wherever its least point changes, so it is given as the gap of each pair."""

        def constraints(goal: Goal, ratio: Array) -> Array:
            residual: Array = goal.kind.residual(ratio)
            if goal.kind.is_spread:
                by_state = residual.reshape(len(residual), self.grid.conditions, -1, 1)
                residual = (by_state - by_state.mT).reshape(len(residual), -1)
            return residual

        return self._each_goal(points, size, constraints)

    def residual_and_slopes(self, point: Array, bounds: Bounds) -> tuple[Array, Array]:
        """At one point, as (residuals,) and (coordinates, residuals)."""
        values, slopes = jacobian(partial(self.residual, size=len(point) + 1), point[None], bounds)
        return values[0], slopes[0]

    @property
    def residual_sizes(self) -> list[int]:
        grid = self.grid
        return [
            grid.conditions * len(f) ** (1 + goal.kind.is_spread)
            for goal, f in zip(self.goals, grid.frequencies, strict=True)
        ]

    def cost(self, points: Array) -> Array:
        """The descent's cost: the mean square of the weighted shortfall from the goals, in dB."""

        def shortfall(goal: Goal, ratio: Array) -> Array:
            kind, weight = goal.kind, CONSTRAINT_WEIGHT if isinstance(goal, Constraint) else goal.weight
            short = np.maximum(kind.sense * (aimed_figure(goal, 0.0, AIM_PAST_DB) - kind.figure(ratio)), 0)
            scaled: Array = short * (weight * kind.db_per_unit / (ratio.shape[1] * len(self.goals)) ** 0.5)
            return scaled

        residuals = self._each_goal(points, 1, shortfall)
        cost: Array = np.vecdot(residuals, residuals)
        return cost

    def linearize(
        self, points: Array, bounds: Bounds, aims: Sequence[Hinge], power: int, carried: Array | None = None
    ) -> Quadratic:
        """The Gauss-Newton model of the sum of residuals ** power, with the curvature of each |S11|^2.

        Gauss-Newton alone sees only the size of a reflection, and so takes a step that moves it sideways to
        be free. On random ladders, the added curvature leads three times as many starts to the best minimum.
        """
        size, count = points.shape[1] + 1, self.grid.point_count
        outputs = partial(self._evaluated, size=size, read=partial(self._with_turns, aims, power, size))

        def quadratic(rows: slice) -> Quadratic:
            own = None if carried is None else carried[rows]
            values, slopes = jacobian(outputs, points[rows], bounds.rows(rows), carried=own)
            model, turns = gauss_newton(values[:, :count], slopes[..., :count], power), slopes[..., count:]
            return Quadratic(model.cost, model.gradient, model.hessian + turns @ turns.mT)

        first, *more = map(quadratic, chunks(len(points), size * count, SLOPES_AT_ONCE))
        return Quadratic(*map(np.concatenate, zip(first, *more, strict=True))) if more else first

    def _with_turns(self, aims: Sequence[Hinge], power: int, size: int, response: Response) -> list[Array]:
        """Each goal's residuals; then, for each goal of matching, the turns whose squares add to the cost."""
        residuals, turns = [], []
        each = zip(self.goals, aims, self.grid.ratio(response), self.grid.columns, strict=True)
        for goal, aim, ratio, columns in each:
            plain = goal.kind.residual(ratio)
            residuals.append(aim(plain))
            if goal.kind.is_matching:
                curvature = 2 * power * aim.slope(plain[::size]) * residuals[-1][::size] ** (power - 1)
                turn = response.reflection_turn(goal.driven, size)[..., columns]
                turns.append((turn * np.sqrt(np.abs(curvature))[:, None]).reshape(plain.shape))
        return residuals + turns

    def merit(self, points: Array, lenient: bool = False) -> Array:
        return merit(self.goals, self.figures(points), lenient)

    def figures(self, points: Array) -> Array:
        return self.grid.figures(self.network, self.to_values(points))
