"""Tunes every topology of a family roughly. Each round gives more starts to fewer of them."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array, chunks
from rfopt.design.topology.compiled import Linearizer, can_compile, linearizer
from rfopt.design.topology.family import Family
from rfopt.goals.grids import Grids
from rfopt.goals.objective import aimed_figure, hinges, level
from rfopt.solvers import multistart as restarts
from rfopt.solvers.levenberg_marquardt import MarquardtSettings, levenberg_marquardt

FIRST_PER_VALUE, MOST_FIRST_RUNS = 3.0, 16_000  # starts for each value of each topology, and in one pass
# Of each later round: the share of the topologies kept, the fewest and the most, and the starts for each
# value.
ROUNDS = ((0.4, 80, 250, 6.0), (0.08, 30, 40, 16.0))
PARENTS, MOST_CHILDREN = 40, 6000
FIRST_LOOK = replace(restarts.RACE, max_iterations=45)
CLOSER_LOOK = replace(restarts.RACE, max_iterations=50, tolerance=1e-3)
RECURRENCES, SAME_DB = 8, 0.04  # random starts that have to come this close to the best design
PASSES = 5  # into which the effort is divided where a start is dear
SAME_COST = 0.99
SHARPENED, POWERS = 120, (8, 24)
RUNS_PER_TASK = 1500


def workers() -> int:
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 8)


@dataclass(frozen=True)
class FamilyRuns:
    """Runs of the solver: each point with its topology, and its cost or merit."""

    points: Array
    members: Array
    scores: Array

    def rows(self, chosen: Array | slice) -> "FamilyRuns":
        return FamilyRuns(self.points[chosen], self.members[chosen], self.scores[chosen])

    def joined(self, other: "FamilyRuns") -> "FamilyRuns":
        return FamilyRuns(
            *(np.concatenate(pair) for pair in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def best_of_each(self) -> "FamilyRuns":
        """The cheapest run of each topology, cheapest first."""
        order = np.argsort(self.scores, kind="stable")
        return self.rows(order[np.sort(np.unique(self.members[order], return_index=True)[1])])


class Parent(NamedTuple):
    """A good design of a smaller size."""

    roles: Array
    point: Array


class FamilyMultistart:
    """`found` grows as the rounds go on, so an interrupted search still has the best so far."""

    def __init__(self, family: Family, grids: Grids, margin: float, compiled: bool) -> None:
        self.family, self.grids, self.margin = family, grids, margin
        self.compiled = compiled and can_compile(family, grids.coarse)

        self.size = family.centres.shape[1]
        self.found = FamilyRuns(np.empty((0, self.size)), np.empty(0, int), np.empty(0))
        self.first_costs = np.empty(0)  # of the runs that did not start from a leader

    def explore(
        self,
        random: np.random.Generator,
        effort: float,
        progress: Callable[[float], None],
        may_stop_early: bool,
        parents: Sequence[Parent],
    ) -> None:
        """The effort is spent in passes, which end early once the best design has recurred.

        Where a start is dear, it is enough that a pass finds nothing better.
        """
        is_dear = may_stop_early and effort == 1 and not self.compiled
        runs = effort * FIRST_PER_VALUE * self.size * len(self.family.topologies)
        passes = PASSES if is_dear else max(round(runs / MOST_FIRST_RUNS), 1) if may_stop_early else 1
        for done in range(passes):
            best = self.found.scores.min(initial=np.inf)
            for share in self._one_pass(
                random, effort / passes, effort / PASSES if is_dear else effort, parents
            ):
                progress((done + share) / passes)
            if self._has_recurred() or (is_dear and self.found.scores.min() >= best * SAME_COST):
                break

    def _has_recurred(self) -> bool:
        best, grid = self.found.best_of_each().rows(slice(1)), self.grids.coarse
        (merit,), goal = self.family.merit(grid, best.points, best.members), grid.goals[0]
        aim, near = (
            hinges(grid.goals, max(self.margin, 0.0))[0],
            SAME_DB / (goal.kind.db_per_unit if not goal.kind.unit else 1),
        )
        at_best, at_near = (aim(np.array(level(goal, aimed_figure(goal, merit - k * near)))) for k in (0, 1))
        most = best.scores[0] * (at_near / at_best if len(grid.goals) == 1 else 1.01) ** 4
        return bool(np.count_nonzero(self.first_costs <= most) >= RECURRENCES)

    def _one_pass(
        self, random: np.random.Generator, effort: float, later_effort: float, parents: Sequence[Parent]
    ) -> Iterator[float]:
        """Yields the share of it that is done."""
        grid = self.grids.coarse
        linearize = linearizer(self.family, grid, hinges(grid.goals, max(self.margin, 0.0)), 4, self.compiled)
        for index, later in enumerate([None, *ROUNDS]):
            starts, members = (
                self._later_starts(random, later_effort, *later)
                if later
                else self._first_starts(random, effort, parents)
            )
            done = 0
            for runs in self._solve(linearize, starts, members, CLOSER_LOOK if later else FIRST_LOOK):
                self.found, done = self.found.joined(runs), done + len(runs.members)
                self.first_costs = np.append(self.first_costs, [] if later else runs.scores)
                yield (index + done / len(members)) / (1 + len(ROUNDS))

    def _first_starts(
        self, random: np.random.Generator, effort: float, parents: Sequence[Parent]
    ) -> tuple[Array, Array]:
        """Random ones for every topology, and then those that grow a parent. With the topology of each."""
        count = len(self.family.topologies)
        each = max(1, round(effort * FIRST_PER_VALUE * self.size))
        drawn = np.repeat(np.arange(count), each)
        inherited, children = self._children(parents, min(len(drawn) // 2, MOST_CHILDREN), random)
        members = np.append(drawn, children)
        starts = self._random_starts(members, random)
        starts[len(drawn) :] = np.where(np.isnan(inherited), starts[len(drawn) :], inherited)
        return self.family.bounds.rows(members).clip(starts), members

    def _children(
        self, parents: Sequence[Parent], count: int, random: np.random.Generator
    ) -> tuple[Array, Array]:
        """Topologies that hold all of a parent's values in their order, with NaN for the values that they
        add.
        """
        roles, points, members = self.family.roles, [np.empty((0, self.size))], [np.empty(0, int)]
        for parent in parents:
            matched, point = np.zeros(len(roles), int), np.full(roles.shape, np.nan)
            wanted, values = np.append(parent.roles, -1), np.append(parent.point, np.nan)
            for column in range(self.size):
                fits = roles[:, column] == wanted[matched]
                point[fits, column] = values[matched[fits]]
                matched += fits
            if len(holding := np.flatnonzero(matched == len(parent.roles))):
                members.append(random.choice(holding, count // len(parents)))
                points.append(point[members[-1]])
        return np.concatenate(points), np.concatenate(members)

    def _later_starts(
        self,
        random: np.random.Generator,
        effort: float,
        share: float,
        fewest: int,
        most: int,
        per_value: float,
    ) -> tuple[Array, Array]:
        """For the leading topologies. A third are near each one's best so far."""
        family, each = self.family, max(1, round(per_value * effort * self.size))
        kept = np.clip(round(share * len(family.topologies)), fewest, most * max(effort, 1))
        leaders = self.found.best_of_each().rows(slice(int(kept)))
        members, centres = np.repeat(leaders.members, each), np.repeat(leaders.points, each, axis=0)
        starts, near = self._random_starts(members, random), members[::3]
        starts[::3] = restarts.nearby_starts(
            centres[::3], family.bounds.rows(near), family.logarithmic[near], random
        )
        return starts, members

    def _random_starts(self, members: Array, random: np.random.Generator) -> Array:
        family = self.family
        return restarts.random_starts(
            family.centres[members], family.bounds.rows(members), family.logarithmic[members], random
        )

    def parents(self) -> list[Parent]:
        ranked = self.found.best_of_each()
        distinct = np.unique(np.log(ranked.scores + 1e-300) // 0.02, return_index=True)[1]
        best = ranked.rows(distinct[:PARENTS])
        return list(map(Parent, self.family.roles[best.members], best.points))

    def _solve(
        self, linearize: Linearizer, starts: Array, members: Array, settings: MarquardtSettings
    ) -> Iterator[FamilyRuns]:
        """In tasks whose results do not depend on how many threads share them."""

        def task(rows: slice) -> FamilyRuns:
            own = members[rows]
            bounds = self.family.bounds.rows(own)
            runs = levenberg_marquardt(
                lambda points, alive: linearize(points, own[alive]), starts[rows], bounds, settings
            )
            return FamilyRuns(runs.points, own, runs.costs)

        tasks = 2 * -(-len(starts) // (2 * RUNS_PER_TASK)) if len(starts) > 500 else 1
        pool = ThreadPoolExecutor(
            workers() if self.compiled else 1
        )  # small NumPy calls only fight for the lock
        try:
            yield from pool.map(task, chunks(len(starts), 1, -(-len(starts) // tasks)))
        finally:
            pool.shutdown(cancel_futures=True)

    def leaders(self) -> FamilyRuns:
        """The best distinct minima, brought nearer the minimax, by falling merit."""
        if not len(self.found.members):
            return self.found
        grid = self.grids.fine
        rough = _distinct(self.found, 4).rows(slice(SHARPENED))
        margin = max(self.margin, float(self.family.merit(grid, rough.points, rough.members).max()))
        for power in POWERS:
            linearize = linearizer(self.family, grid, hinges(grid.goals, margin), power, self.compiled)
            settings = replace(restarts.SHARPEN, tolerance=power * 3e-4, good_enough=1e-9**power)
            rough = next(self._solve(linearize, rough.points, rough.members, settings))
        rough = _distinct(rough, POWERS[-1])
        merits = self.family.merit(grid, rough.points, rough.members)
        return FamilyRuns(rough.points, rough.members, merits).rows(np.argsort(-merits, kind="stable"))


def _distinct(runs: FamilyRuns, power: int) -> FamilyRuns:
    """One run for each minimum of each topology, and at most three minima of one topology, cheapest first."""
    runs = runs.rows(np.argsort(runs.scores, kind="stable")[: 50 * SHARPENED])
    levels: dict[int, list[float]] = {}
    kept = []
    for place, (member, norm) in enumerate(
        zip(runs.members.tolist(), runs.scores ** (1 / power), strict=True)
    ):
        seen = levels.setdefault(member, [])
        if not seen or (len(seen) < 3 and norm > seen[-1] * 1.02 + 1e-7):
            seen.append(norm)
            kept.append(place)
    return runs.rows(np.array(kept))
