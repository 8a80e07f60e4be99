"""Tunes every topology of a family roughly. Each round gives more starts to fewer of them."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array, chunks
from rfopt.design.topology import starts
from rfopt.design.topology.compiled import Linearizer, can_compile, linearizer
from rfopt.design.topology.family import Family
from rfopt.design.topology.starts import Parent, Starts
from rfopt.goals.grids import Grids
from rfopt.goals.objective import aimed_figure, hinges, level
from rfopt.solvers.levenberg_marquardt import MarquardtSettings, levenberg_marquardt
from rfopt.solvers.multistart import RACE, SHARPEN


class Round(NamedTuple):
    """The `share` of the topologies that it keeps, within two counts, and its starts for each value of
    each.
    """

    share: float
    fewest: int
    most: int
    starts: float


FIRST_STARTS, MOST_FIRST_RUNS = 3.0, 16_000  # for each value of each topology, and in one pass
LATER_ROUNDS = (Round(0.4, 80, 250, 6.0), Round(0.08, 30, 40, 16.0))
PARENTS, MOST_CHILDREN = 40, 6000
FIRST_LOOK = replace(RACE, max_iterations=45)
CLOSER_LOOK = replace(RACE, max_iterations=50, tolerance=1e-3)
RECURRENCES, SAME_DB = 8, 0.04  # random starts that have to come this close to the best design
PASSES = 5  # into which the effort is divided where a start is dear
SAME_COST = 0.02  # as a share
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

    def rows(self, chosen: Array | slice) -> FamilyRuns:
        return FamilyRuns(self.points[chosen], self.members[chosen], self.scores[chosen])

    def joined(self, other: FamilyRuns) -> FamilyRuns:
        return FamilyRuns(
            *(np.concatenate(pair) for pair in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def best_of_each(self) -> FamilyRuns:
        """The cheapest run of each topology, cheapest first."""
        order = np.argsort(self.scores, kind="stable")
        return self.rows(order[np.sort(np.unique(self.members[order], return_index=True)[1])])


class FamilyMultistart:
    """`found` grows as the rounds go on, so an interrupted search still has the best so far."""

    def __init__(
        self, family: Family, grids: Grids, margin: float, compiled: bool, random: np.random.Generator
    ) -> None:
        self.family, self.grids, self.margin, self.random = family, grids, margin, random
        self.compiled = compiled and can_compile(family, grids.coarse)
        self.aims = hinges(grids.coarse.goals, max(margin, 0.0))
        self.size = family.centres.shape[1]
        self.found = FamilyRuns(np.empty((0, self.size)), np.empty(0, int), np.empty(0))
        self._random_costs = np.empty(0)  # of the runs that owe nothing to others

    def explore(self, effort: float, parents: Sequence[Parent], may_stop_early: bool) -> Iterator[float]:
        """Spends the effort in passes, until the best design has recurred. Yields the share that is done.

        Where a start is dear, it is enough that a pass finds nothing better.
        """
        is_dear = may_stop_early and effort == 1 and not self.compiled
        runs = effort * FIRST_STARTS * self.size * len(self.family.topologies)
        passes = max(round(runs / MOST_FIRST_RUNS), 1) if may_stop_early else 1
        passes, later_effort = (PASSES, effort / PASSES) if is_dear else (passes, effort)
        linearize = linearizer(self.family, self.grids.coarse, self.aims, 4, self.compiled)
        for done in range(passes):
            best = self.found.scores.min(initial=np.inf)
            self._first_round(linearize, effort / passes, parents)
            for index, later in enumerate(LATER_ROUNDS, 1):
                yield (done + index / (len(LATER_ROUNDS) + 1)) / passes
                self._later_round(linearize, later_effort, later)
            if self._has_recurred() or (is_dear and self.found.scores.min() >= best * (1 - SAME_COST / 2)):
                break

    def _first_round(self, linearize: Linearizer, effort: float, parents: Sequence[Parent]) -> None:
        family, known = self.family, len(self.found.scores)
        members = np.repeat(np.arange(len(family.topologies)), self._each(FIRST_STARTS * effort))
        drawn = starts.at_random(family, members, self.random)
        grown = starts.from_parents(family, parents, min(len(members) // 2, MOST_CHILDREN), self.random)
        self._run(linearize, Starts(*map(np.concatenate, zip(drawn, grown, strict=True))), FIRST_LOOK)
        self._random_costs = np.append(self._random_costs, self.found.scores[known : known + len(members)])

    def _later_round(self, linearize: Linearizer, effort: float, later: Round) -> None:
        kept = np.clip(later.share * len(self.family.topologies), later.fewest, later.most * max(effort, 1))
        best = self.found.best_of_each().rows(slice(round(kept)))
        leaders, each = Starts(best.points, best.members), self._each(later.starts * effort)
        self._run(linearize, starts.around(self.family, leaders, each, self.random), CLOSER_LOOK)

    def _each(self, per_value: float) -> int:
        return max(1, round(per_value * self.size))

    def _run(self, linearize: Linearizer, begun: Starts, settings: MarquardtSettings) -> None:
        for runs in self._solve(linearize, *begun, settings):
            self.found = self.found.joined(runs)

    def _has_recurred(self) -> bool:
        best, grid = self.found.best_of_each().rows(slice(1)), self.grids.coarse
        goal, nearness = grid.goals[0], 1.01  # in residual
        if len(grid.goals) == 1:
            (merit,) = self.family.merit(grid, best.points, best.members)
            near = merit - (SAME_DB if goal.kind.unit else SAME_DB / goal.kind.db_per_unit)
            at_near, at_best = self.aims[0](
                np.array([level(goal, aimed_figure(goal, m)) for m in (near, merit)])
            )
            nearness = at_near / at_best
        return bool(np.count_nonzero(self._random_costs <= best.scores[0] * nearness**4) >= RECURRENCES)

    def parents(self) -> list[Parent]:
        """Many topologies hold one design with some part left idle, so only distinct costs count."""
        ranked = self.found.best_of_each()
        distinct = np.unique(np.log(ranked.scores + 1e-300) // SAME_COST, return_index=True)[1]
        best = ranked.rows(distinct[:PARENTS])
        return list(map(Parent, self.family.roles[best.members], best.points, strict=True))

    def _solve(
        self, linearize: Linearizer, points: Array, members: Array, settings: MarquardtSettings
    ) -> Iterator[FamilyRuns]:
        """In tasks whose results do not depend on how many threads share them."""

        def task(rows: slice) -> FamilyRuns:
            own = members[rows]
            bounds = self.family.bounds.rows(own)
            runs = levenberg_marquardt(
                lambda trials, alive: linearize(trials, own[alive]), points[rows], bounds, settings
            )
            return FamilyRuns(runs.points, own, runs.costs)

        tasks = 2 * ceil(len(points) / (2 * RUNS_PER_TASK)) if len(points) > RUNS_PER_TASK / 3 else 1
        # NumPy's small calls would only compete for the interpreter's lock.
        pool = ThreadPoolExecutor(workers() if self.compiled else 1)
        try:
            yield from pool.map(task, chunks(len(points), 1, ceil(len(points) / tasks)))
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
            settings = replace(SHARPEN, tolerance=power * 3e-4, good_enough=1e-9**power)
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
