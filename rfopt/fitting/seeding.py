"""Starts from the data alone, for any model.

Parameters that enter linearly are solved by projection (Golub and Pereyra, SIAM J. Numer. Anal. 10, 1973).
The rest are drawn from what the data shows: its tones, the places and widths of its features, and their
inverses. Nothing says which parameter is which, so good draws are recombined for a few generations.
"""

from dataclasses import replace

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.fitting.data import Data
from rfopt.fitting.objective import Objective, as_real
from rfopt.fitting.restarts import relative
from rfopt.fitting.spectra import strongest_tones
from rfopt.parameters import Space
from rfopt.solvers.levenberg_marquardt import MarquardtSettings, levenberg_marquardt

POINTS, EXTREMES, MOST_READ = 96, 16, 30_000
FIRST_DRAWS, DRAWS, PARENTS, MOST_GENERATIONS = 600, 500, 30, 8
STARTS, FINALISTS, MOST_RETURNS = 30, 3, 3
LINEARITY_TRIALS = 24
SETTLE = MarquardtSettings(max_iterations=30, tolerance=1e-5)
SAME_COST = 1.01


class Draws:
    """Values of each kind that the data suggests."""

    def __init__(self, data: Data, random: np.random.Generator) -> None:
        self.random, self.kinds = random, [np.array([1, 1, 2, 0.5, -1]), np.linspace(-3, 3, 13) + 0.01]
        size = float(np.ptp(data.y.real) + np.ptp(data.y.imag)) or 1.0
        self.kinds.append(size * np.geomspace(0.03, 3, 5))
        for x in (np.real(own) for own in data.x.values() if np.ptp(np.real(own))):
            self.kinds += _along(x, data.y)

    def __call__(self, shape: tuple[int, ...]) -> Array:
        kinds = self.random.integers(len(self.kinds), size=shape)
        sizes = np.array(list(map(len, self.kinds)))
        places = (np.cumsum(sizes) - sizes)[kinds] + (self.random.random(shape) * sizes[kinds]).astype(int)
        return np.asarray(np.concatenate(self.kinds)[places])


def _along(x: Array, y: Array) -> list[Array]:
    """Places, widths, rates, tones as frequencies and periods, and quality factors."""
    order, span = np.argsort(x), float(np.ptp(x))
    departure = np.abs(y - np.median(y.real) - (1j * np.median(y.imag) if np.iscomplexobj(y) else 0))[order]
    blocks = np.array_split(np.arange(len(x)), min(len(x), 24))
    tops = np.array([block[departure[block].argmax()] for block in blocks])
    strongest = x[order][tops[np.argsort(-departure[tops])]]
    heights = np.pad(departure[tops], 1)
    summits = tops[(heights[1:-1] >= heights[:-2]) & (heights[1:-1] >= heights[2:])]
    peaks = x[order][summits[np.argsort(-departure[summits])]]
    widths = span * np.geomspace(max(1 / len(x), 1e-3), 2, 16)
    kinds = [
        peaks[:1],
        peaks[:3],
        peaks[:6],
        strongest,
        widths,
        widths,
        np.append(1 / widths, -1 / widths[4:]),
        1 / widths**2,
    ]
    if len(tones := strongest_tones(x, y, 4)):
        tones = tones[np.array([0, 0, 0, 1, 1, 2, 3]) % len(tones)]
        kinds += [tones, 2 * np.pi * tones, np.concatenate([1 / tones, -tones, -2 * np.pi * tones])]
    if abs(strongest[0]) > 2 * span:  # a narrow sweep far from zero, as of a resonator
        kinds.append(abs(strongest[0]) / (2 * widths))
    return kinds


def _sample(data: Data) -> Data:
    """A seeded sample, with the points that stand out most, so that it holds a narrow peak."""
    if len(data) <= POINTS + EXTREMES:
        return data
    extremes = np.argpartition(-np.abs(data.y - data.y.mean()), EXTREMES)[:EXTREMES]
    return data.rows(np.union1d(extremes, np.random.default_rng(0).choice(len(data), POINTS, replace=False)))


class _Projection:
    """Takes points, and gives them with their linear coordinates at their best."""

    def __init__(self, objective: Objective, space: Space, draws: Draws) -> None:
        self.objective, self.space, data = objective, space, objective.data
        roots = np.sqrt(np.ones(len(data)) if data.weights is None else data.weights)
        self.roots = roots / np.sqrt(roots @ roots)
        self.linear: list[int] = []
        trials = np.where(space.logarithmic, space.start, draws((LINEARITY_TRIALS, len(space))))
        for k in np.flatnonzero(~space.logarithmic).tolist():
            if self._is_linear_in([*self.linear, k], trials, draws.random):
                self.linear.append(k)

    def _predicted(self, points: Array) -> Array:
        data = self.objective.data
        predicted = self.objective.model(data.x, self.objective.to_values(points))
        return as_real((predicted * self.roots).astype(data.y.dtype))

    def _is_linear_in(self, columns: list[int], trials: Array, random: np.random.Generator) -> bool:
        points = np.tile(trials, (3, 1, 1))
        points[:, :, columns] = (
            np.array([-1, 0.5, 2])[:, None, None]
            * random.uniform(0.5, 2, (len(trials), len(columns)))
            * trials[:, columns]
        )
        low, middle, high = self._predicted(points.reshape(-1, trials.shape[1])).reshape(3, len(trials), -1)
        bend, rise = (np.abs(own).max(axis=1) for own in (low + high - 2 * middle, high - low))
        is_known = np.isfinite(bend)
        return bool(
            (rise[is_known] > 0).any()
            and (bend <= 1e-9 * np.abs([low, high]).max(axis=(0, 2)))[is_known].all()
        )

    def __call__(self, points: Array) -> tuple[Array, Array]:
        """The points, and their costs."""
        points, linear, y = points.copy(), self.linear, as_real(self.objective.data.y * self.roots)
        points[:, linear] = 0
        errors = self._predicted(points) - y
        if linear:
            # A step as large as what is there already keeps the difference clear of its rounding.
            step = np.maximum(np.abs(errors + y).max(axis=1, keepdims=True), 1.0)
            units = np.eye(points.shape[1])[linear]
            basis = np.stack(
                [(self._predicted(points + step * unit) - y - errors) / step for unit in units], 1
            )
            sizes = np.abs(basis).max(axis=2, keepdims=True) + 1e-300
            basis = np.nan_to_num(basis / sizes)
            shares = np.linalg.solve(
                basis @ basis.mT + 1e-9 * np.eye(len(linear)), -basis @ np.nan_to_num(errors)[..., None]
            )
            points[:, linear] = (shares / sizes)[..., 0]
            points = self.space.bounds.clip(points)
            errors = errors + ((points[:, linear][..., None] * sizes).mT @ basis)[:, 0]
        return points, np.nan_to_num(np.vecdot(errors, errors), nan=np.inf, posinf=np.inf)


def seeded_points(objective: Objective, space: Space, seed: int) -> list[Array]:
    """The best few local minima. A start that was given is one more value to draw."""
    random = np.random.default_rng(seed)
    draws = Draws(objective.data.thinned(MOST_READ), random)
    small = objective.on(_sample(objective.data)) if objective.model.pointwise else objective
    project, given = _Projection(small, space, draws), np.array([p.start_given for p in space.parameters])
    nonlinear = len(space) - len(project.linear)

    def drawn(count: int) -> Array:
        values = np.where(
            given & (random.random((count, len(space))) < 0.3),
            space.values(space.start),
            draws((count, len(space))),
        )
        points = space.points(np.where(space.logarithmic, np.abs(values), values))
        return np.where((space.bounds.low <= points) & (points <= space.bounds.high), points, space.start)

    def evolved(points: Array, generations: int) -> Array:
        points, costs = project(points)
        for _ in range(generations):
            parents = random.choice(points[_distinct_best(costs, PARENTS)], DRAWS)
            columns = random.choice(np.setdiff1d(np.arange(len(space)), project.linear), (2, DRAWS, 1))
            # Half of the children change one coordinate, and half change two.
            columns[1, ::2] = columns[0, ::2]
            is_redrawn = (columns == np.arange(len(space))).any(axis=0)
            more, their_costs = project(np.where(is_redrawn, drawn(DRAWS), parents))
            points, costs = np.vstack([points, more]), np.append(costs, their_costs)
        return np.asarray(points[_distinct_best(costs, STARTS)])

    generations = min(nonlinear + 1, MOST_GENERATIONS) if nonlinear > 1 else 0
    found = _settled(objective, space, evolved(drawn(FIRST_DRAWS if nonlinear else 1), generations))
    # A term that has settled lets the next one be found.
    for _ in range(min(nonlinear - 3, MOST_RETURNS)):
        found = _settled(objective, space, np.vstack([found, evolved(np.array(found), 2)]))
    return found


def _distinct_best(costs: Array, count: int) -> Array:
    return np.asarray(np.unique(np.log(costs + 1e-300).round(4), return_index=True)[1][:count])


def _settled(objective: Objective, space: Space, starts: Array) -> list[Array]:
    """Of minima that fit alike, the smoothest between the points comes first, since an alias is rough."""
    if objective.model.pointwise:
        objective = objective.on(objective.data.thinned(4 * POINTS))
    framed, frame = relative(objective, space, starts)
    runs = levenberg_marquardt(framed.linearize, starts / frame.scale, framed.bounds, SETTLE)
    points = objective.bounds.clip(frame.outward(runs.points))
    costs = np.nan_to_num(runs.costs, nan=np.inf, posinf=np.inf)
    ties = points[costs <= SAME_COST * costs.min() + 1e-24 * abs2(objective.data.y).mean()]
    negatives = 1e-3 * (ties < 0).sum(axis=1)
    first = ties[np.argmin(np.log(_roughness(objective, ties) + 1e-300).round(1) + negatives)]
    return [first, *points[_distinct_best(costs, FINALISTS)[1:]]]


def _roughness(objective: Objective, points: Array) -> Array:
    """How much the model changes over a small share of the mean spacing of its inputs."""
    data, values = objective.data, objective.to_values(points)
    moved = replace(data, x={name: x + 0.0137 * np.ptp(np.real(x)) / len(x) for name, x in data.x.items()})
    changes = abs2(objective.model(moved.x, values) - objective.model(data.x, values)).mean(axis=1)
    return np.asarray(np.nan_to_num(changes, nan=np.inf))
