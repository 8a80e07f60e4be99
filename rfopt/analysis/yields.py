"""How many boards pass, by Monte Carlo; the worst corner; and which part's tolerance matters most."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rfopt.analysis.boards import (
    Variation,
    board_figures,
    critical_grid,
    scaled_margins,
    variations,
    worst_corners,
)
from rfopt.arrays import Array, chunks
from rfopt.circuit.deviations import Deviations, Quantity
from rfopt.circuit.elements import Network
from rfopt.goals.goal import Goal
from rfopt.goals.grids import GoalGrid, dense_grid
from rfopt.goals.heat import delivery_goal
from rfopt.goals.problem import Problem, with_network
from rfopt.goals.verification import ROUNDING, GoalResult, read_goals

Z_95 = 1.959964
TRIALS_AT_ONCE = 10_000
SHARE_BOARDS = 2000  # over all parts
NINE_IN_TEN = 0.9


class Contribution(NamedTuple):
    """A part's share of the spread, and its value at the worst corner of the goal that fails most."""

    name: str
    unit: str
    share: float
    corner: float
    is_high: bool
    is_value: bool  # a part's own value, and not a parasitic


@dataclass(frozen=True)
class Yield:
    """For each goal: the share of boards that pass it, its figure at its own worst corner, and `as_built`.

    That is the figure that nine boards in ten reach, or for stability the least on any board. `loss` is
    the same for the loss to the load, and `margin` for the least margin of the goals.
    """

    fraction: float
    interval: tuple[float, float]
    trials: int
    by_goal: Sequence[float]
    corner: Sequence[GoalResult]
    parts: Sequence[Contribution]
    as_built: Sequence[float]
    loss: float
    margin: float
    passing: Array = field(compare=False, repr=False)  # a bit for each board, packed


def wilson_interval(fraction: float, trials: int) -> tuple[float, float]:
    """At 95% (Wilson, JASA 22, 1927). Unlike the normal interval, it is right when all boards pass."""
    pull = Z_95**2 / trials
    middle = (fraction + pull / 2) / (1 + pull)
    half = Z_95 * ((fraction * (1 - fraction) + pull / 4) / trials) ** 0.5 / (1 + pull)
    return max(min(middle - half, fraction), 0.0), min(max(middle + half, fraction), 1.0)


@np.errstate(all="ignore")
def yield_of(problem: Problem, goals: Sequence[Goal], design: Network) -> Yield | None:
    if not (varied := variations(problem, design)):
        return None
    problem = with_network(problem, design)
    grid, trials = critical_grid(problem, [*goals, delivery_goal(problem)], design), problem.solver.trials
    passing, by_goal, sample = _trials(grid, design)
    passed = int(np.bitwise_count(passing).sum())
    quantities = [variation.quantity for variation in varied]
    grid = grid.with_goals(goals, grid.frequencies[:-1])
    corners = worst_corners(grid, design, quantities)
    at_corner = [
        read_goals(design, dense_grid(problem, [goal]).on(Deviations.listed(quantities, own[None])))[0]
        for goal, own in zip(goals, corners, strict=True)
    ]
    margins = np.array([result.margin * result.goal.kind.db_per_unit for result in at_corner])
    fails_most = np.lexsort((margins, by_goal))[0]
    least_margins = scaled_margins(goals[: len(problem.banded_goals)], sample).min(axis=1)
    return Yield(
        fraction=passed / trials,
        interval=wilson_interval(passed / trials, trials),
        trials=trials,
        by_goal=(by_goal / trials).tolist(),
        corner=at_corner,
        parts=list(
            map(
                _contribution,
                varied,
                _shares(grid, design, quantities),
                corners[fails_most].tolist(),
                strict=True,
            )
        ),
        as_built=list(map(_as_built, at_corner, sample.T[:-1], strict=True)),
        loss=float(np.quantile(sample[:, -1], NINE_IN_TEN)),
        margin=float(np.quantile(least_margins, 1 - NINE_IN_TEN)),
        passing=passing,
    )


def _contribution(variation: Variation, share: float, side: float) -> Contribution:
    is_value = variation.quantity[1] in ("value", "reel")
    return Contribution(variation.name, variation.unit, share, variation.value(side), side > 0, is_value)


def _trials(grid: GoalGrid, design: Network) -> tuple[Array, Array, Array]:
    """The boards that pass all goals but the last, those that pass each, and the first boards' figures."""
    solver, goals = grid.problem.solver, grid.goals[:-1]
    passing, by_goal, sample = [], np.zeros(len(goals)), np.empty(0)
    for rows in chunks(solver.trials, 1, TRIALS_AT_ONCE):
        figures = board_figures(
            grid, design, Deviations.random(rows.stop - rows.start, solver.seed, 1, rows.start)
        )
        passes = scaled_margins(goals, figures) >= -ROUNDING
        passing.append(np.packbits(passes.all(axis=1)))
        by_goal = by_goal + passes.sum(axis=0)
        sample = sample if rows.start else figures
    return np.concatenate(passing), by_goal, sample


def _as_built(corner: GoalResult, figures: Array) -> float:
    goal = corner.goal
    if goal.metric == "stability":
        return min(corner.figure, float(figures.min()))
    return goal.kind.sense * float(np.quantile(goal.kind.sense * figures, 1 - NINE_IN_TEN, method="lower"))


def _shares(grid: GoalGrid, design: Network, quantities: Sequence[Quantity]) -> list[float]:
    """Each quantity's total effect on the least margin, by drawing it alone again (Jansen, 1999)."""
    size, random = len(quantities), np.random.default_rng([grid.problem.solver.seed, 4])
    count, own = max(SHARE_BOARDS // (size + 1), 100), np.eye(size + 1, size, -1, bool)
    again, first = random.uniform(-1, 1, (2, count, size))
    rows = np.where(own[:, None], again, first).reshape(-1, size)
    figures = board_figures(grid, design, Deviations.listed(quantities, rows))
    margins = scaled_margins(grid.goals, figures).min(axis=1).reshape(-1, count)
    effects = np.mean((margins[1:] - margins[0]) ** 2, axis=1)
    return [float(effect / (effects.sum() or 1)) for effect in effects]
