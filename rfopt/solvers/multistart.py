"""Multistart: drawing starts, running Levenberg-Marquardt from all at once, and grouping the minima."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.parameters import Bounds
from rfopt.solvers.differences import Linearize
from rfopt.solvers.levenberg_marquardt import MarquardtSettings, levenberg_marquardt
from rfopt.solvers.protocol import Settings

EXPLORE = MarquardtSettings(
    max_iterations=30, tolerance=2e-3, damping=0.3, longest_move=2.5, least_scale=1e-3, good_enough=1e-36
)
RACE = replace(EXPLORE, horizon=15)
SHARPEN = replace(EXPLORE, max_iterations=20, tolerance=4e-3, damping=0.01, good_enough=1e-72)
SPREAD = 1.6  # standard deviation of a random start about its centre, in nepers
MOST_AT_ONCE = 1000
SAME_MINIMUM = 0.01  # relative difference in cost


class LocalMinima(NamedTuple):
    """Distinct minima, best first. `visits` counts the starts that led to each."""

    points: Array
    costs: Array
    visits: Array

    def rows(self, chosen: Array | slice) -> LocalMinima:
        return LocalMinima(self.points[chosen], self.costs[chosen], self.visits[chosen])


def multistart(
    linearize: Linearize,
    starts: Array,
    bounds: Bounds,
    settings: Settings,
    power: int = 2,
    counts: Array | None = None,
    tie_break: Callable[[Array], Array] | None = None,
) -> LocalMinima:
    """The minima of a sum of residuals ** power. Each start adds its `counts`, or one, to the visits.

    Runs of near-equal cost are one minimum. Its point is that of the least `tie_break`, or else cost.
    """
    runs = levenberg_marquardt(linearize, starts, bounds, settings)
    squares = runs.costs ** (2 / power)
    group = _groups(squares)
    order = np.lexsort((tie_break(runs.points), group)) if tie_break else np.argsort(squares)
    best = order[np.unique(group[order], return_index=True)[1]]
    return LocalMinima(runs.points[best], runs.costs[best], np.bincount(group, counts))


def _groups(costs: Array) -> Array:
    """For each cost, the rank of its group of near-equal costs."""
    order = np.argsort(costs)
    ranked = np.log(np.clip(costs[order], 1e-300, 1e300))
    groups, rank, level = np.zeros(len(costs), int), 0, ranked[0]
    for run, cost in zip(order.tolist(), ranked.tolist(), strict=True):
        if cost - level > SAME_MINIMUM:
            rank, level = rank + 1, cost
        groups[run] = rank
    return groups


def random_starts(centres: Array, bounds: Bounds, logarithmic: Array, random: np.random.Generator) -> Array:
    """One for each centre. Most log values are normal about it; the rest are uniform within the bounds."""
    anywhere = bounds.low + (bounds.high - bounds.low) * random.random(centres.shape)
    near = centres + SPREAD * random.standard_normal(centres.shape)
    use_near = (
        logarithmic & (bounds.low < near) & (near < bounds.high) & (random.random((len(centres), 1)) < 0.8)
    )
    return np.where(use_near, near, anywhere)


def nearby_starts(parents: Array, bounds: Bounds, logarithmic: Array, random: np.random.Generator) -> Array:
    """Perturbs each parent, and redraws a few of its values."""
    perturbed = parents + random.standard_normal(parents.shape) * random.uniform(0.05, 0.8, (len(parents), 1))
    redrawn = random.random(parents.shape) < random.uniform(0, 0.4, (len(parents), 1))
    return bounds.clip(np.where(redrawn, random_starts(parents, bounds, logarithmic, random), perturbed))


def screened_starts(samples: Array, costs: Array, best: int, others: int) -> Array:
    """The `best` samples by cost, which find narrow minima cheaply, and `others` regardless of cost."""
    return np.vstack([samples[np.argsort(costs)[:best]], samples[:others]])


def round_sizes(parameters: int, restarts: int | None) -> Iterator[int]:
    """The starts in each round. Their number grows with the parameters, as that of local minima does."""
    size = int(min(10 * 1.45 ** min(parameters, 20), 400))
    left = 12 * size if restarts is None else restarts
    while left > 0:
        count = min(left, size if restarts is None else max(size, min(restarts // 4, MOST_AT_ONCE)))
        left -= count
        yield count
