"""How many boards pass, by Monte Carlo; the worst corner; and which part's tolerance matters most."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array, chunks
from rfopt.circuit.elements import Network
from rfopt.circuit.tuned_values import filled
from rfopt.matching.bench import Bench, dense_bench
from rfopt.matching.boards import Boards
from rfopt.matching.goals import Goal
from rfopt.matching.problem import Problem
from rfopt.matching.verify import ROUNDING, Reading, read_goals

Z_95 = 1.959964
TRIALS_AT_ONCE = 20_000
SHARE_BOARDS = 2000  # over all parts
ALL_CORNERS_UP_TO = 10  # parts


class Contribution(NamedTuple):
    """A part's share of the spread, and its value at the worst corner of the goal that fails most."""

    name: str
    unit: str
    share: float
    corner: float
    is_high: bool


@dataclass(frozen=True)
class Yield:
    """`corner` has each goal at its own worst corner, and `by_goal` the share of boards that pass it."""

    fraction: float
    interval: tuple[float, float]
    trials: int
    by_goal: Sequence[float]
    corner: Sequence[Reading]
    parts: Sequence[Contribution]


def wilson_interval(fraction: float, trials: int) -> tuple[float, float]:
    """At 95% (Wilson, JASA 22, 1927). Unlike the normal interval, it is right when all boards pass."""
    pull = Z_95**2 / trials
    middle = (fraction + pull / 2) / (1 + pull)
    half = Z_95 * ((fraction * (1 - fraction) + pull / 4) / trials) ** 0.5 / (1 + pull)
    return max(min(middle - half, fraction), 0.0), min(max(middle + half, fraction), 1.0)


@np.errstate(all="ignore")
def yield_of(problem: Problem, goals: Sequence[Goal], design: Network) -> Yield | None:
    boards = Boards(design)
    if not len(boards):
        return None
    problem = replace(problem, network=design)
    random, trials = np.random.default_rng([problem.solver.seed, 1]), problem.solver.trials
    bench = boards.critical_bench(problem, goals, random)
    passed, by_goal = 0, np.zeros(len(goals))
    for rows in chunks(trials, 1, TRIALS_AT_ONCE):
        passes = boards.margins(bench, boards.draw(rows.stop - rows.start, random)) >= -ROUNDING
        passed, by_goal = passed + int(passes.all(axis=1).sum()), by_goal + passes.sum(axis=0)
    corners = _worst_corners(boards, bench, random)
    corner = corners[np.lexsort((boards.margins(bench, corners).diagonal(), by_goal))[0]]
    values = boards.values(corner)
    parts = zip(
        boards.names,
        boards.units,
        _shares(boards, bench, random).tolist(),
        values.tolist(),
        (corner > 0).tolist(),
        strict=True,
    )
    return Yield(
        passed / trials,
        wilson_interval(passed / trials, trials),
        trials,
        (by_goal / trials).tolist(),
        [
            read_goals(filled(boards.network, own), dense_bench(problem, [goal]))[0]
            for goal, own in zip(goals, boards.values(corners), strict=True)
        ],
        [Contribution(*part) for part in parts],
    )


def _shares(boards: Boards, bench: Bench, random: np.random.Generator) -> Array:
    """Each part's total effect on the least margin, by drawing it alone again (Jansen, 1999)."""
    count, own = max(SHARE_BOARDS // (len(boards) + 1), 100), np.eye(len(boards) + 1, len(boards), -1, bool)
    deviations = np.where(own[:, None], boards.draw(count, random), boards.draw(count, random))
    margins = boards.margins(bench, deviations.reshape(-1, len(boards))).min(axis=1).reshape(-1, count)
    effects: Array = np.mean((margins[1:] - margins[0]) ** 2, axis=1)
    return effects / (effects.sum() or 1)


def _worst_corners(boards: Boards, bench: Bench, random: np.random.Generator) -> Array:
    """For each goal. Of all corners; or with many parts, of a sample, and then by flipping one at a time."""
    if len(boards) <= ALL_CORNERS_UP_TO:
        corners = np.array(list(product((-1.0, 1.0), repeat=len(boards))))
    else:
        corners = np.sign(boards.draw(2**ALL_CORNERS_UP_TO, random))
    flips = 1 - 2 * np.eye(len(boards) + 1, len(boards), -1)
    worst: Array = corners[boards.margins(bench, corners).argmin(axis=0)]
    for goal, corner in enumerate(worst):
        while flip := boards.margins(bench, corner * flips)[:, goal].argmin():
            corner *= flips[flip]
    return worst
