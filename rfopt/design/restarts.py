"""Levenberg-Marquardt from many seeded starts in one batch, to find the minima worth finishing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rfopt.arrays import Array
from rfopt.goals.objective import Objective, hinges
from rfopt.parameters import Bounds
from rfopt.solvers.levenberg_marquardt import MarquardtSettings, Runs, levenberg_marquardt

EXPLORE = MarquardtSettings(
    max_iterations=30, tolerance=2e-3, damping=0.3, longest_move=2.5, least_scale=1e-3, good_enough=1e-36
)
SHARPEN = replace(EXPLORE, max_iterations=20, tolerance=4e-3, damping=0.01, good_enough=1e-72)
SPREAD = 1.6  # of a random start about the usual value, in nepers
MOST_AT_ONCE = 1000
MOST_SHARPENED = 48
RECURRENCES = 4
SAME_MINIMUM = 0.01  # relative difference in cost
PATIENCE = 3  # rounds with no gain


@dataclass(frozen=True)
class LocalMinima:
    """Distinct rough optima, best first. `visits` counts the random starts that led to each."""

    points: Array
    merits: Array
    visits: Array


def random_starts(centres: Array, bounds: Bounds, logarithmic: Array, random: np.random.Generator) -> Array:
    """One for each centre. Most log values scatter about it; all others fill their ranges."""
    anywhere = bounds.low + (bounds.high - bounds.low) * random.random(centres.shape)
    near = centres + SPREAD * random.standard_normal(centres.shape)
    use_near = (
        logarithmic & (bounds.low < near) & (near < bounds.high) & (random.random((len(centres), 1)) < 0.8)
    )
    return np.where(use_near, near, anywhere)


def nearby_starts(parents: Array, bounds: Bounds, logarithmic: Array, random: np.random.Generator) -> Array:
    """Shakes each parent, and draws a few of its values afresh."""
    shaken = parents + random.standard_normal(parents.shape) * random.uniform(0.05, 0.8, (len(parents), 1))
    redrawn = random.random(parents.shape) < random.uniform(0, 0.4, (len(parents), 1))
    return bounds.clip(np.where(redrawn, random_starts(parents, bounds, logarithmic, random), shaken))


def least_squares(
    objective: Objective,
    starts: Array,
    bounds: Bounds,
    margin: float,
    power: int,
    settings: MarquardtSettings,
) -> Runs:
    aims = hinges(objective.goals, margin)
    return levenberg_marquardt(
        lambda points, runs: objective.linearize(points, bounds.rows(runs), aims, power),
        starts,
        bounds,
        settings,
    )


def distinct(costs: Array) -> tuple[Array, Array]:
    """The best run of each group of near-equal costs, best first, and the group of every run."""
    order = np.argsort(costs)
    ranked = np.log(np.clip(costs[order], 1e-300, 1e300))
    first, group, level = [0], np.zeros(len(costs), int), ranked[0]
    for place, cost in enumerate(ranked.tolist()):
        if cost - level > SAME_MINIMUM:
            first.append(place)
            level = cost
        group[order[place]] = len(first) - 1
    return order[first], group


def multistart(
    objective: Objective, starts: Array, bounds: Bounds, margins: tuple[float, float], fresh: int
) -> LocalMinima:
    """Minimizes the residuals' fourth power from every start, and their eighth from the best.

    Higher powers lie nearer the minimax. On a ten-part ladder, squares led 0.2% of starts to the
    best minimum and fourth powers 5%. The last `fresh` starts are independent of all others.
    `margins` are those at which the first and the second stage aim.
    """
    first, margin = margins
    rough = least_squares(objective, starts, bounds, first, 4, EXPLORE)
    leaders, group = distinct(rough.costs**0.5)
    visits = np.bincount(group[len(group) - fresh :], minlength=len(leaders))
    kept = min(MOST_SHARPENED, max(8, len(starts) // 6))
    points, visits = rough.points[leaders[:kept]], visits[:kept]
    margin = max(margin, float(objective.merit(points, lenient=True).max()))
    sharp = least_squares(objective, points, bounds, margin, 8, SHARPEN)
    leaders, group = distinct(sharp.costs**0.25)
    merits = objective.merit(sharp.points[leaders], lenient=True)
    order = np.argsort(-merits)
    return LocalMinima(sharp.points[leaders][order], merits[order], np.bincount(group, visits)[order])


def round_sizes(parameters: int, restarts: int | None) -> Iterator[int]:
    """The starts in each round. LocalMinima multiply with the number of values, and so do the starts."""
    size = int(min(12 * 1.5 ** min(parameters, 20), 400))
    left = 12 * size if restarts is None else restarts
    while left > 0:
        count = min(left, size if restarts is None else max(size, min(restarts // 4, MOST_AT_ONCE)))
        left -= count
        yield count
