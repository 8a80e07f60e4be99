"""The modes of one network as one problem. They share the fixed values, and are otherwise apart.

`points` are (runs, modes, coordinates), and each mode's are ordinary points of the network's space.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array, combinations
from rfopt.circuit.elements import Network
from rfopt.circuit.tree import components
from rfopt.goals.goal import Goal
from rfopt.goals.objective import Objective, hinges
from rfopt.parameters import Bounds, Space
from rfopt.solvers.differences import Quadratic
from rfopt.solvers.levenberg_marquardt import levenberg_marquardt
from rfopt.solvers.multistart import EXPLORE
from rfopt.solvers.protocol import Settings

FEW_STEPS = 16  # more steps than this are tuned as a continuous value, and rounded at the end
SAMPLES = 6  # of each continuous setting, for a start
INNER = replace(EXPLORE, max_iterations=10, tolerance=1e-2)


class Layout(NamedTuple):
    """The coordinates that are `continuous` settings, and the `steps` of each of the other settings."""

    continuous: list[int]
    steps: dict[int, Array]

    @classmethod
    def of(cls, network: Network, space: Space) -> Layout:
        keys = {
            part.tuned()[key].column: key
            for _, part in components(network)
            if (key := part.setting_key) in part.tuned() and key and not part.tuned()[key].same_as
        }
        stocks = {column: space.parameters[column].stock for column in keys}
        few = [k for k, key in keys.items() if key == "position" or 0 < len(stocks[k]) <= FEW_STEPS]
        return cls([k for k in keys if k not in few], {k: stock_points(space, k) for k in few})

    def shared(self, width: int) -> list[int]:
        return [k for k in range(width) if k not in self.continuous and k not in self.steps]


def stock_points(space: Space, column: int) -> Array:
    stock = np.array(space.parameters[column].stock)
    return space.points(np.tile(stock[:, None], len(space)))[:, column]


@dataclass(frozen=True)
class Modes:
    """`bounds` and `carried` have a row for each run."""

    objectives: Sequence[Objective]
    layout: Layout
    bounds: Bounds
    carried: Array
    is_rough: bool = False  # a violated constraint only lowers the merit, since tuning can still mend it

    @cached_property
    def unrated(self) -> Modes:
        return replace(self, objectives=[own.on(own.grid.without_ratings()) for own in self.objectives])

    @cached_property
    def _are_alike(self) -> bool:
        """Whether all modes have one and the same goal, but for its band."""
        first, *others = (replace(goal, band=None) for own in self.objectives for goal in own.goals)
        return all(goal == first for goal in others)

    def _merit(self, mode: int, points: Array, runs: Array) -> Array:
        return self.objectives[mode].merit(np.column_stack([points, self.carried[runs]]), self.is_rough)

    def merits(self, points: Array) -> Array:
        """As (runs, modes)."""
        runs = np.arange(len(points))
        return np.column_stack([self._merit(m, points[:, m], runs) for m in range(points.shape[1])])

    def _quadratic(
        self, mode: int, points: Array, runs: Array, margin: float, power: int, moved: list[int]
    ) -> Quadratic:
        objective = self.objectives[mode]
        aims = hinges(objective.goals, margin, is_alone=self._are_alike)
        carried = self.carried[runs] if self.carried.shape[1] else None
        cost, gradient, hessian = objective.linearize(points, self.bounds.rows(runs), aims, power, carried)
        return Quadratic(cost, gradient[:, moved], hessian[:, moved][:, :, moved])

    def packing(self, width: int) -> tuple[list[int], Array]:
        """The coordinates that move, and for each mode their places in one vector: the shared ones first."""
        shared, own = self.layout.shared(width), self.layout.continuous
        places = np.tile(np.arange(len(shared) + len(own)), (len(self.objectives), 1))
        places[:, len(shared) :] += len(own) * np.arange(len(places))[:, None]
        return shared + own, places

    def packed(self, points: Array) -> Array:
        moved, places = self.packing(points.shape[2])
        vectors = np.empty((len(points), places.max(initial=-1) + 1))
        vectors[:, places] = points[:, :, moved]
        return vectors

    def packed_bounds(self) -> Bounds:
        ends = (
            np.repeat(end[:, None], len(self.objectives), axis=1)
            for end in (self.bounds.low, self.bounds.high)
        )
        return Bounds(*map(self.packed, ends))

    def unpacked(self, vectors: Array, points: Array) -> Array:
        """`points` gives the settings that do not move."""
        moved, places = self.packing(points.shape[2])
        whole = np.broadcast_to(points, (len(vectors), *points.shape[1:])).copy()
        whole[:, :, moved] = vectors[:, places]
        return whole

    def tuned(self, points: Array, margin: float, power: int, settings: Settings) -> Array:
        """Each mode is linearized in its own coordinates only, so the work grows as the count of modes."""
        moved, places = self.packing(points.shape[2])

        def linearize(vectors: Array, runs: Array) -> Quadratic:
            whole, size = self.unpacked(vectors, points[runs]), vectors.shape
            cost, gradient, hessian = np.zeros(len(runs)), np.zeros(size), np.zeros((*size, size[1]))
            for mode, own in enumerate(places):
                part = self._quadratic(mode, whole[:, mode], runs, margin, power, moved)
                cost += part.cost
                gradient[:, own] += part.gradient
                hessian[:, own[:, None], own] += part.hessian
            return Quadratic(cost, gradient, hessian)

        if not moved:
            return points
        ends = levenberg_marquardt(linearize, self.packed(points), self.packed_bounds(), settings).points
        return self.unpacked(ends, points)

    def chosen(self, points: Array, random: np.random.Generator, most: int) -> Array:
        """With each mode at the best of its present setting and of up to `most` combinations of steps."""
        steps = list(self.layout.steps.values())
        if math.prod(map(len, steps)) <= most:
            tried = combinations(steps)
        else:
            tried = np.column_stack([random.choice(own, most) for own in steps])
        return np.stack(
            [self._best_setting(m, points[:, m], tried, random) for m in range(points.shape[1])], 1
        )

    def _best_setting(self, mode: int, points: Array, steps: Array, random: np.random.Generator) -> Array:
        continuous, every = self.layout.continuous, np.arange(len(points))
        runs = np.repeat(every, len(steps))
        tried = points[runs]
        tried[:, list(self.layout.steps)] = np.tile(steps, (len(points), 1))
        if continuous:
            tried = self._sampled(mode, tried, runs, random)
        if len(continuous) > 1 or (continuous and len(steps) > 1):
            tried = self._settled(mode, tried, runs)
        return self._best_of(
            mode, np.concatenate([points[:, None], tried.reshape(len(points), len(steps), -1)], 1), every
        )

    def _best_of(self, mode: int, tried: Array, runs: Array) -> Array:
        """From (rows, tries, coordinates)."""
        rows, tries, width = tried.shape
        merits = self._merit(mode, tried.reshape(rows * tries, width), np.repeat(runs, tries))
        return np.asarray(tried[np.arange(rows), merits.reshape(rows, tries).argmax(axis=1)])

    def _sampled(self, mode: int, points: Array, runs: Array, random: np.random.Generator) -> Array:
        own, count = self.layout.continuous, SAMPLES * len(self.layout.continuous)
        low, high = (end[runs][:, None, own] for end in (self.bounds.low, self.bounds.high))
        strata = np.column_stack([random.permutation(count) for _ in own])
        tried = np.repeat(points[:, None], count + 1, axis=1)
        tried[:, 1:, own] = (
            low + (high - low) * (strata + random.random((len(points), count, len(own)))) / count
        )
        return self._best_of(mode, tried, runs)

    def _settled(self, mode: int, points: Array, runs: Array) -> Array:
        """With the continuous settings tuned, and all else held. Ratings are left to the joint tuning."""
        own, bounds = self.layout.continuous, self.bounds.rows(runs)

        def placed(values: Array, rows: Array | slice) -> Array:
            whole = points[rows].copy()
            whole[:, own] = values
            return whole

        def linearize(values: Array, rows: Array) -> Quadratic:
            return self.unrated._quadratic(mode, placed(values, rows), runs[rows], 0.0, 4, own)

        ends = levenberg_marquardt(
            linearize, points[:, own], Bounds(bounds.low[:, own], bounds.high[:, own]), INNER
        )
        return placed(ends.points, slice(None))


class JointObjective(Objective):
    """The goals of all modes, over the packed vector of one run."""

    def __init__(self, modes: Modes, points: Array) -> None:
        super().__init__(modes.objectives[0].network, modes.objectives[0].to_values, modes.objectives[0].grid)
        self.modes, self.points = modes, points

    @property
    def goals(self) -> tuple[Goal, ...]:
        return tuple(goal for own in self.modes.objectives for goal in own.goals)

    @property
    def residual_sizes(self) -> list[int]:
        return [size for own in self.modes.objectives for size in own.residual_sizes]

    def _joined(self, method: Callable[[Objective, Array], Array], vectors: Array) -> Array:
        """Most probes move another mode's setting, and need not be evaluated again."""
        found = []
        for own, points in zip(
            self.modes.objectives, self.modes.unpacked(vectors, self.points).swapaxes(0, 1), strict=True
        ):
            is_new = (points != points[0]).any(axis=1)
            is_new[0] = True
            found.append(method(own, points[is_new])[(np.cumsum(is_new) - 1) * is_new])
        return np.concatenate(found, axis=1)

    def residual(self, points: Array, size: int = 1) -> Array:
        return self._joined(Objective.residual, points)

    def figures(self, points: Array) -> Array:
        return self._joined(Objective.figures, points)
