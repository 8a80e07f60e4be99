"""Restarts for a fit, drawn about its start and from the scales of its data."""

import numpy as np

from rfopt.arrays import Array
from rfopt.fitting.data import Data
from rfopt.fitting.frame import Frame
from rfopt.fitting.objective import Objective
from rfopt.parameters import Space
from rfopt.solvers.levenberg_marquardt import MarquardtSettings
from rfopt.solvers.multistart import multistart, screened_starts

COARSE = MarquardtSettings(max_iterations=50, tolerance=1e-6)
COARSE_POINTS = 250
WORK = 6e5  # runs times points times parameters, per iteration
SAMPLES_PER_START = 8
FINALISTS = 3


def restart_points(objective: Objective, space: Space, found: Array, seed: int) -> list[Array]:
    """The best few local minima. Of equally good ones, that nearest the start is kept."""
    if objective.model.pointwise:
        objective = objective.on(objective.data.thinned(COARSE_POINTS))
    count = int(np.clip(WORK / (len(objective.data) * len(space) ** 1.5), 4, 160))
    drawn = _draw(space, found, objective.data, SAMPLES_PER_START * count, np.random.default_rng(seed))
    starts = screened_starts(drawn, objective.cost(drawn), count // 2, count // 2)
    framed, frame = relative(objective, space, starts)

    def outward(x: Array) -> Array:
        return objective.bounds.clip(frame.outward(x))

    def distance(x: Array) -> Array:
        ends = outward(x)
        relative = (ends - space.start) / (np.abs(ends) + np.abs(space.start) + 1e-300)
        return np.asarray(np.linalg.norm(relative, axis=1))

    minima = multistart(framed.linearize, starts / frame.scale, framed.bounds, COARSE, tie_break=distance)
    return list(outward(minima.points[np.isfinite(minima.costs)][:FINALISTS]))


def relative(objective: Objective, space: Space, starts: Array) -> tuple[Objective, Frame]:
    """With scales this small, every finite-difference step is relative to its own value."""
    least = np.where(np.isfinite(starts) & (starts != 0), np.abs(starts), np.inf).min(axis=0)
    scales = np.where(np.isfinite(least), np.maximum(least, 1e-60) * 1e-3, 1.0)
    frame = Frame(np.zeros(len(space)), np.where(space.logarithmic, 1.0, scales))
    return frame.around(objective), frame


def _draw(space: Space, found: Array, data: Data, count: int, random: np.random.Generator) -> Array:
    shape = (count, len(space))
    given = np.array([parameter.start_given for parameter in space.parameters])
    centre = np.where(random.random((count, 1)) < 0.75, space.start, found)
    offset = random.standard_normal(shape) * np.exp(random.uniform(np.log(0.1), np.log(4), (count, 1)))
    near = np.where(space.logarithmic, centre + offset, centre * np.exp(offset))
    redrawn = ~space.logarithmic & (random.random(shape) < np.where(given & (space.start != 0), 0.05, 0.9))
    starts = np.where(redrawn, _from_the_data(data, shape, random), near)
    low, high = space.bounds.low, space.bounds.high
    inside = np.where(np.isfinite(high - low), low + (high - low) * random.random(shape), centre)
    return np.where((low <= starts) & (starts <= high), starts, inside)


def _from_the_data(data: Data, shape: tuple[int, int], random: np.random.Generator) -> Array:
    """A parameter is usually a position, width or rate along an input, a height, a slope, or about one."""
    y = np.abs(data.y) if np.iscomplexobj(data.y) else data.y
    height = np.ptp(y) or 1.0
    sizes, places = [1.0, height, height], [y]
    for x in map(np.real, data.x.values()):
        width = np.ptp(x) or 1.0
        sizes += [width / 5, 3 / width, 30 / width, height / width]
        places.append(x)
    scattered = random.choice(sizes, shape) * np.exp(random.standard_normal(shape))
    signed = np.where(random.random(shape) < 0.15, -scattered, scattered)
    return np.where(random.random(shape) < 0.25, random.choice(np.concatenate(places), shape), signed)
