"""The minimax finish: a goal is judged at its worst frequency, and a least-squares optimum is not that."""

from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.tuned_values import filled
from rfopt.matching.bench import Bench
from rfopt.matching.goals import Rule
from rfopt.matching.landscape import Landscape, aimed_figure, level, merit
from rfopt.matching.verify import read_goals
from rfopt.parameters import Bounds
from rfopt.solvers.minimax import minimax
from rfopt.solvers.outcome import Stop

EXCHANGES = 8
HOLDS_WITHIN = 1e-3  # a margin that the dense grid lowers by no more than this is final


@dataclass(frozen=True)
class Finished:
    point: Array
    merit: float
    stop: Stop
    path: Array


def finish(landscape: Landscape, start: Array, bounds: Bounds, max_iterations: int) -> Finished:
    """Maximizes the least margin at the bench's points. The result is never worse than the start."""
    goals, sizes = landscape.goals, landscape.bench.sizes
    figures = landscape.bench.figures(landscape.network, landscape.to_values(start[None]))[0]
    traded = [
        (goal, figure) for goal, figure in zip(goals, figures, strict=True) if not isinstance(goal, Rule)
    ]
    margin = min(float(goal.margin(figure)) for goal, figure in traded)
    most = min(float(goal.margin(goal.kind.ideal)) for goal, _ in traded)
    # Each constraint is divided by its slope in the margin, so all are in the margin's units.
    at_start = [aimed_figure(goal, margin) for goal in goals]
    slopes = [
        abs(level(g, x) - level(g, x - 1e-4 * g.kind.sense)) for g, x in zip(goals, at_start, strict=True)
    ]
    scales = 1e-4 / np.maximum(slopes, 1e-18)
    point_scales = np.repeat(scales, sizes)

    def levels(t: float) -> Array:
        return np.repeat([level(goal, aimed_figure(goal, t)) for goal in goals] * scales, sizes)

    path, stop = minimax(
        lambda points: landscape.smooth(points) * point_scales,
        levels,
        start,
        bounds,
        (margin, most),
        max_iterations,
    )
    merits = landscape.merit(path)
    return Finished(path[merits.argmax()], float(merits.max()), stop, path[1 : merits.argmax() + 1])


def verified_merit(landscape: Landscape, point: Array, dense: Bench) -> tuple[float, list[Array]]:
    """The merit over the whole bands, and for each goal the frequencies where it is worst."""
    readings = read_goals(filled(landscape.network, landscape.to_values(point[None])[0]), dense)
    figures = np.array([[reading.figure for reading in readings]])
    return float(merit(dense.goals, figures)[0]), [reading.peaks for reading in readings]


def finish_verified(
    landscape: Landscape, found: Finished, bounds: Bounds, dense: Bench, max_iterations: int
) -> Finished:
    """Adds the frequencies that the bench missed and finishes again, until the dense grid agrees."""
    best, paths = None, []
    for _ in range(EXCHANGES):
        true_merit, peaks = verified_merit(landscape, found.point, dense)
        paths.append(found.path)
        if best is None or true_merit > best.merit:
            best = Finished(found.point, true_merit, found.stop, np.vstack(paths))
        if best.merit >= found.merit - HOLDS_WITHIN:
            break
        landscape = landscape.on(landscape.bench.with_points(peaks))
        found = finish(landscape, found.point, bounds, max_iterations)
    assert best is not None
    return best
