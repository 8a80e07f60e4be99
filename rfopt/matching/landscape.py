"""A network with tuned values on a bench, as the functions that the solvers take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rfopt.arrays import Array, chunks, in_chunks
from rfopt.circuit.component import as_batch
from rfopt.circuit.elements import Network
from rfopt.matching.bench import Bench
from rfopt.matching.goals import Goal, Rule
from rfopt.parameters import Bounds
from rfopt.solvers.differences import Quadratic, gauss_newton, jacobian

SLOPES_AT_ONCE = 2_000_000
AIM_PAST_DB = 1.0  # a cost that ends at the goal only approaches it
AS_GOOD_AS_EXACT_DB = 60.0
RULE_WEIGHT = 3.0  # of a broken rule against a missed goal, in a least-squares cost
BROKEN = -1e6  # every design that keeps the rules has more merit than this
_DB = 10 / np.log(10)


def merit(goals: Sequence[Goal], figures: Array, lenient: bool = False) -> Array:
    """The least margin of each candidate; one that breaks a rule ranks below all that do not.

    `lenient` only fines a broken rule, which suits rough designs that a finish can still mend.
    """
    least, broken = np.full(len(figures), -BROKEN / 2), np.zeros(len(figures))
    for goal, figure in zip(goals, figures.T, strict=True):
        if isinstance(goal, Rule):
            broken = np.maximum(broken, -goal.margin(figure) * goal.kind.db_per_unit)
        else:
            least = np.minimum(least, np.maximum(goal.margin(figure), BROKEN / 2))
    return least - broken if lenient else np.where(broken > 1e-9, BROKEN - broken, least)


def is_exact(goals: Sequence[Goal], reached: float) -> bool:
    """Whether the one goal is a reflection, and is met so well that no other design could be worth more."""
    goal, *others = goals
    if not goal.kind.is_reflection or not all(isinstance(other, Rule) for other in others):
        return False
    return reached > max(float(goal.margin(goal.kind.figure(10 ** (-AS_GOOD_AS_EXACT_DB / 10)))), 0)


def aimed_figure(goal: Goal, margin: float, past_db: float = 0.0) -> float:
    """The goal's figure at a margin, and `past_db` beyond. A rule's does not move with the margin."""
    kind = goal.kind
    if isinstance(goal, Rule):
        return goal.limit + kind.sense * (goal.clearance + 0.1 * past_db / kind.db_per_unit)
    figure = goal.figure_at(margin) + kind.sense * past_db / kind.db_per_unit
    return min(figure, kind.ideal) if kind.at_least else max(figure, kind.ideal)


def level(goal: Goal, figure: float) -> float:
    """The smooth form of a figure."""
    return float(goal.kind.smooth(goal.kind.to_badness(np.float64(figure))))


@dataclass(frozen=True)
class Hinge:
    """A goal's least-squares residual: max(0, smooth - offset) * scale, or the same of log(smooth)."""

    offset: float
    scale: float
    logarithmic: bool

    def __call__(self, smooth: Array) -> Array:
        if self == PLAIN:
            return smooth
        shortfall: Array = np.maximum(
            (np.log(smooth + 1e-30) if self.logarithmic else smooth) - self.offset, 0
        )
        return shortfall * self.scale


PLAIN = Hinge(0.0, 1.0, False)


def hinges(goals: Sequence[Goal], margin: float) -> list[Hinge]:
    """Residuals that aim a little past `margin`.

    A lone goal of matching is simply driven to zero. Several goals are put on one scale, about
    that of dB of return loss, so that none swamps the rest.
    """
    if len(goals) == 1 and (goals[0].kind.is_reflection or goals[0].metric == "insertion_loss"):
        return [PLAIN]
    return [_hinge(goal, aimed_figure(goal, margin, 2 * AIM_PAST_DB)) for goal in goals]


def _hinge(goal: Goal, figure: float) -> Hinge:
    weight = RULE_WEIGHT if isinstance(goal, Rule) else goal.weight
    if goal.kind.is_reflection:
        return Hinge(float(np.log(level(goal, figure))), _DB * weight, True)
    per_unit = abs(level(goal, figure + 1e-3) - level(goal, figure)) / 1e-3
    return Hinge(level(goal, figure), weight * goal.kind.db_per_unit / max(per_unit, 1e-12), False)


@dataclass(frozen=True)
class Landscape:
    """Every method takes a batch of points, in the solver's coordinates."""

    network: Network
    to_values: Callable[[Array], Array]
    bench: Bench

    @property
    def goals(self) -> tuple[Goal, ...]:
        return self.bench.goals

    def on(self, bench: Bench) -> "Landscape":
        return replace(self, bench=bench)

    def _each_goal(self, points: Array, convert: Callable[[int, Array], Array]) -> Array:
        def evaluate(rows: Array) -> Array:
            response = self.bench.respond(self.network, as_batch(self.to_values(rows)))
            found = [convert(index, badness) for index, badness in enumerate(self.bench.badness(response))]
            return found[0] if len(found) == 1 else np.concatenate(found, axis=1)

        return in_chunks(evaluate, points, len(self.bench.sweep))

    def smooth(self, points: Array) -> Array:
        """A spread has a corner wherever its least point changes, so it is given as the gap of each pair."""

        def constraints(index: int, badness: Array) -> Array:
            smooth: Array = self.goals[index].kind.smooth(badness)
            if self.goals[index].kind.is_spread:
                by_state = smooth.reshape(len(smooth), self.bench.conditions, -1, 1)
                smooth = (by_state - by_state.mT).reshape(len(smooth), -1)
            return smooth

        return self._each_goal(points, constraints)

    @property
    def smooth_sizes(self) -> list[int]:
        bench = self.bench
        return [
            bench.conditions * len(f) ** (1 + goal.kind.is_spread)
            for goal, f in zip(self.goals, bench.frequencies, strict=True)
        ]

    def cost(self, points: Array) -> Array:
        """The descent's cost: the mean square of the weighted shortfall from the goals, in dB."""

        def shortfall(index: int, badness: Array) -> Array:
            goal = self.goals[index]
            kind, weight = goal.kind, RULE_WEIGHT if isinstance(goal, Rule) else goal.weight
            short = np.maximum(kind.sense * (aimed_figure(goal, 0.0, AIM_PAST_DB) - kind.figure(badness)), 0)
            scaled: Array = short * (weight * kind.db_per_unit / (badness.shape[1] * len(self.goals)) ** 0.5)
            return scaled

        residuals = self._each_goal(points, shortfall)
        cost: Array = np.vecdot(residuals, residuals)
        return cost

    def linearize(
        self, points: Array, bounds: Bounds, aims: Sequence[Hinge], power: int, carried: Array | None = None
    ) -> Quadratic:
        def residuals(probes: Array) -> Array:
            return self._each_goal(probes, lambda k, badness: aims[k](self.goals[k].kind.smooth(badness)))

        def quadratic(rows: slice) -> Quadratic:
            own = None if carried is None else carried[rows]
            return gauss_newton(*jacobian(residuals, points[rows], bounds.rows(rows), carried=own), power)

        size = (points.shape[1] + 1) * len(self.bench.sweep) * len(self.goals)
        first, *more = map(quadratic, chunks(len(points), size, SLOPES_AT_ONCE))
        return Quadratic(*map(np.concatenate, zip(first, *more, strict=True))) if more else first

    def merit(self, points: Array, lenient: bool = False) -> Array:
        return merit(self.goals, self.bench.figures(self.network, self.to_values(points)), lenient)
