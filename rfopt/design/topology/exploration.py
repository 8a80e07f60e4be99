"""Tunes every topology of a family roughly. Each round gives more starts to fewer of them."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from rfopt.arrays import Array, chunks
from rfopt.design.topology.compiled import Linearizer, can_compile, linearizer
from rfopt.design.topology.family import Family
from rfopt.goals.grids import Grids
from rfopt.goals.objective import hinges
from rfopt.solvers import multistart as restarts
from rfopt.solvers.levenberg_marquardt import MarquardtSettings, levenberg_marquardt

# The share of the topologies kept, the fewest kept, and the starts for each per value that it has.
ROUNDS = ((1.0, 1, 3.0), (0.4, 80, 6.0), (0.08, 30, 16.0))
FIRST_LOOK = replace(restarts.EXPLORE, max_iterations=32, tolerance=2e-3)
CLOSER_LOOK = replace(restarts.EXPLORE, max_iterations=50, tolerance=1e-3)
PASSES = 5
SAME_COST = 0.99
SHARPENED = 120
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


class FamilyMultistart:
    """`found` grows as the rounds go on, so an interrupted search still has the best so far."""

    def __init__(self, family: Family, grids: Grids, margin: float, compiled: bool, is_brief: bool) -> None:
        self.family, self.grids, self.margin = family, grids, margin
        self.compiled = compiled and can_compile(family, grids.coarse)
        self.rounds, self.powers = ROUNDS[: 1 if is_brief else None], [] if is_brief else [8, 24]
        self.size = family.centres.shape[1]
        self.found = FamilyRuns(np.empty((0, self.size)), np.empty(0, int), np.empty(0))

    def explore(
        self,
        random: np.random.Generator,
        effort: float,
        progress: Callable[[float], None],
        may_stop_early: bool,
    ) -> None:
        """Where a start is dear, the effort is spent in passes, which end when one finds nothing better."""
        passes = PASSES if may_stop_early and effort == 1 and not self.compiled else 1
        for done in range(passes):
            best = self.found.scores.min(initial=np.inf)
            self._one_pass(random, effort / passes, lambda share: progress((done + share) / passes))  # noqa: B023
            if self.found.scores.min() >= best * SAME_COST:
                break

    def _one_pass(
        self, random: np.random.Generator, effort: float, progress: Callable[[float], None]
    ) -> None:
        family, grid = self.family, self.grids.coarse
        linearize = linearizer(family, grid, hinges(grid.goals, max(self.margin, 0.0)), 4, self.compiled)
        for index, (share, fewest, per_value) in enumerate(self.rounds):
            each = max(1, round(per_value * effort * self.size))
            if index:
                leaders = self.found.best_of_each().rows(
                    slice(max(fewest, round(share * len(family.topologies))))
                )
                members, centres = np.repeat(leaders.members, each), np.repeat(leaders.points, each, axis=0)
            else:
                members = np.repeat(np.arange(len(family.topologies)), each)
            where = family.bounds.rows(members), family.logarithmic[members], random
            starts = restarts.random_starts(family.centres[members], *where)
            if index:
                starts[::3] = restarts.nearby_starts(centres, *where)[::3]
            done = 0
            for runs in self._solve(linearize, starts, members, CLOSER_LOOK if index else FIRST_LOOK):
                self.found, done = self.found.joined(runs), done + len(runs.members)
                progress((index + done / len(members)) / len(self.rounds))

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
        for power in self.powers:
            linearize = linearizer(self.family, grid, hinges(grid.goals, margin), power, self.compiled)
            settings = replace(restarts.SHARPEN, tolerance=power * 3e-4, good_enough=1e-9**power)
            rough = next(self._solve(linearize, rough.points, rough.members, settings))
        rough = _distinct(rough, max([4, *self.powers]))
        merits = self.family.merit(grid, rough.points, rough.members)
        return FamilyRuns(rough.points, rough.members, merits).rows(np.argsort(-merits, kind="stable"))


def _distinct(runs: FamilyRuns, power: int) -> FamilyRuns:
    """One run for each minimum of each topology, and at most three minima of one topology, cheapest first."""
    runs = runs.rows(np.argsort(runs.scores, kind="stable")[: 50 * SHARPENED])
    levels: dict[int, list[float]] = {}
    kept = []
    for place, (member, level) in enumerate(
        zip(runs.members.tolist(), runs.scores ** (1 / power), strict=True)
    ):
        seen = levels.setdefault(member, [])
        if not seen or (len(seen) < 3 and level > seen[-1] * 1.02 + 1e-7):
            seen.append(level)
            kept.append(place)
    return runs.rows(np.array(kept))
