"""Explores more topologies than can be listed: several searches and `any` parts in one circuit.

Each generation changes what fills one or two sites of a good design, keeps the other values as a warm
start, and tunes them all together. The best of every count of parts stay in the pool.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from math import prod
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.design.setup import Setup
from rfopt.design.topology.family import BoundOption, Family
from rfopt.design.topology.topologies import ArmOption, Stretch, Topology, size_of
from rfopt.goals.grids import Grids
from rfopt.goals.objective import hinges, is_exact
from rfopt.solvers.levenberg_marquardt import levenberg_marquardt
from rfopt.solvers.multistart import EXPLORE, SHARPEN, random_starts

FIRST_GENERATION, GENERATION = 500, 300  # runs
LEAST_SHARE = 0.25  # of those runs, where there is only one topology
MOST_GENERATIONS, PATIENCE = 16, 3
LEAST_GAIN_DB = 0.02
PARENTS, PARENTS_PER_SIZE, POLISHED = 10, 2, 40
ROUGH = replace(EXPLORE, max_iterations=22, tolerance=6e-3)
POLISH = replace(SHARPEN, tolerance=24 * 3e-4, good_enough=1e-9**24)


class Trial(NamedTuple):
    """A topology at a point of its family. A coordinate that is NaN is yet to be drawn."""

    merit: float
    topology: Topology
    point: Array
    in_modes: Array | None = None  # the point in each mode, where there are modes


class Evolution:
    """`pool` holds the best run of each topology so far, so an interrupted search still has them."""

    def __init__(
        self,
        setup: Setup,
        options: Mapping[ArmOption, BoundOption],
        by_site: Sequence[Sequence[Stretch]],
        grids: Grids,
    ) -> None:
        self.setup, self.options, self.by_site, self.grids = setup, options, by_site, grids
        self.allowed = [set(stretches) for stretches in by_site]
        self.site_options = [
            list(dict.fromkeys(o for stretch in stretches for o in stretch)) for stretches in by_site
        ]
        self.pool: dict[Topology, Trial] = {}

    def run(self, random: np.random.Generator, progress: Callable[[float], None]) -> None:
        share = min(LEAST_SHARE + prod(map(len, self.by_site)) / FIRST_GENERATION, 1)
        count, idle = self.setup.problem.solver.restarts or round(share * FIRST_GENERATION), 0
        self._tune([self._newcomer(random) for _ in range(count)], 0.0, random)
        self._tune([self._drawn(topology) for topology in self._one_of_each_size()], 0.0, random)
        for generation in range(MOST_GENERATIONS):
            before = self._best_merits()
            self._polish(max(before.values()))
            if idle >= PATIENCE or is_exact(self.grids.fine.goals, max(before.values())):
                return
            progress(generation / MOST_GENERATIONS)
            ranked = self._ranked()
            parents = [
                ranked[:PARENTS],
                [trial for size in before for trial in self.best(size, PARENTS_PER_SIZE)],
            ]
            children = [
                self._child(_pick(_pick(parents, random), random), random)
                for _ in range(round(share * GENERATION))
            ]
            self._tune(
                children + [self._newcomer(random) for _ in range(len(children) // 6)],
                ranked[0].merit,
                random,
            )
            has_gained = any(
                merit > before.get(size, -np.inf) + LEAST_GAIN_DB
                for size, merit in self._best_merits().items()
            )
            idle = 0 if has_gained else idle + 1

    def _ranked(self) -> list[Trial]:
        return sorted(self.pool.values(), key=lambda trial: -trial.merit)

    def best(self, size: int, count: int) -> list[Trial]:
        return [trial for trial in self._ranked() if size_of(trial.topology) == size][:count]

    def _best_merits(self) -> dict[int, float]:
        return {size_of(trial.topology): trial.merit for trial in reversed(self._ranked())}

    def values(self, trial: Trial) -> Array:
        family = Family(self.setup, self.options, [trial.topology])
        return np.ravel(family.values(trial.point[None], np.zeros(1, int)))

    def _one_of_each_size(self) -> list[Topology]:
        found: dict[int, Topology] = {0: ()}
        for stretches in self.by_site:
            by_size = {size_of((stretch,)): stretch for stretch in stretches}
            found = {
                size + more: (*start, stretch)
                for size, start in found.items()
                for more, stretch in by_size.items()
            }
        return list(found.values())

    def _width(self, options: Iterable[ArmOption]) -> int:
        return sum(len(self.options[option].space) for option in options)

    def _drawn(self, topology: Topology) -> Trial:
        return Trial(
            -np.inf, topology, np.full(len(self.setup.space) + sum(map(self._width, topology)), np.nan)
        )

    def _newcomer(self, random: np.random.Generator) -> Trial:
        return self._drawn(tuple(_pick(stretches, random) for stretches in self.by_site))

    def _child(self, parent: Trial, random: np.random.Generator) -> Trial:
        edges = np.cumsum([len(self.setup.space), *map(self._width, parent.topology)])
        outer, *points = np.split(parent.point, edges[:-1])
        topology = list(parent.topology)
        for site in random.integers(len(topology), size=1 + (random.random() < 0.35)) if topology else ():
            new = self._edited(site, topology[site], random) if random.random() < 0.6 else None
            topology[site], points[site] = (
                (new, self._inherited(topology[site], points[site], new))
                if new is not None
                else (fresh := _pick(self.by_site[site], random), np.full(self._width(fresh), np.nan))
            )
        point = np.concatenate([outer, *points])
        point[random.random(len(point)) < (0.08 if topology else 0.3)] = np.nan
        return Trial(-np.inf, tuple(topology), point)

    def _edited(self, site: int, stretch: Stretch, random: np.random.Generator) -> Stretch | None:
        """With one arm added, taken out or changed."""
        contents = [(), *((option,) for option in self.site_options[site])]
        edits = [
            stretch[:k] + new + stretch[k + cut :]
            for k in range(len(stretch) + 1)
            for cut in (0, 1)
            for new in contents
        ]
        allowed = [edit for edit in edits if edit != stretch and edit in self.allowed[site]]
        return _pick(allowed, random) if allowed else None

    def _inherited(self, old: Stretch, point: Array, new: Stretch) -> Array:
        """Each arm takes the values of the next arm of its kind in the old stretch."""
        left = list(
            zip(old, np.split(point, np.cumsum([self._width([o]) for o in old], dtype=int)), strict=False)
        )
        found = [np.empty(0)]
        for option in new:
            place = next((k for k, (kind, _) in enumerate(left) if kind is option), None)
            found.append(np.full(self._width([option]), np.nan) if place is None else left.pop(place)[1])
        return np.concatenate(found)

    def _polish(self, margin: float) -> None:
        leaders = {
            t.topology: t
            for t in [*self._ranked()[:POLISHED], *(t for s in self._best_merits() for t in self.best(s, 3))]
        }
        self._tune(list(leaders.values()), margin, None)

    def _tune(self, trials: Sequence[Trial], margin: float, random: np.random.Generator | None) -> None:
        """With no `random`, the trials are near their minima, and are brought nearer the minimax."""
        for width, group in groupby(
            sorted(trials, key=lambda trial: len(trial.point)), lambda trial: len(trial.point)
        ):
            alike = list(group)
            family = Family(self.setup, self.options, [trial.topology for trial in alike])
            points = np.array([trial.point for trial in alike])
            if width and random:
                drawn = random_starts(family.centres, family.bounds, family.logarithmic, random)
                points = np.where(np.isnan(points), drawn, points)
            for trial in self._tuned(family, alike, points, margin, random):
                if trial.merit >= self.pool.get(trial.topology, trial).merit:
                    self.pool[trial.topology] = trial

    def _tuned(
        self,
        family: Family,
        trials: Sequence[Trial],
        points: Array,
        margin: float,
        random: np.random.Generator | None,
    ) -> Iterable[Trial]:
        grid = self.grids.coarse
        if points.shape[1]:
            linearize = partial(family.linearize, grid, hinges(grid.goals, margin), 6 if random else 24)
            points = levenberg_marquardt(linearize, points, family.bounds, ROUGH if random else POLISH).points
        merits = family.merit(self.grids.fine, points, np.arange(len(trials)))
        return map(Trial, merits.tolist(), family.topologies, points, strict=True)


def _pick[T](items: Sequence[T], random: np.random.Generator) -> T:
    return items[int(random.integers(len(items)))]
