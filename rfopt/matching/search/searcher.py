"""The best design for each count of parts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rfopt.arrays import Array
from rfopt.matching.bench import Benches
from rfopt.matching.finish import Candidate, best_verified, finish
from rfopt.matching.landscape import BROKEN, is_exact
from rfopt.matching.search.compiled import can_compile
from rfopt.matching.search.family import Family, bind_rungs
from rfopt.matching.search.scouting import Scout
from rfopt.matching.search.topologies import Topology, network_of, topologies_by_size
from rfopt.matching.setup import Setup, bound
from rfopt.matching.trail import Trail
from rfopt.matching.tuning import Found, Progress, Tuner
from rfopt.parameters import Space

FINALISTS = 5
WORTH_FINISHING_DB = 0.7
NUMPY_WORK = 2e5
COMPILE_FROM = 100  # topologies; for fewer, NumPy is done before Numba has loaded


class Searcher:
    """After `run`, `interrupted` says whether Ctrl-C cut it short."""

    def __init__(self, setup: Setup, progress: Progress) -> None:
        self.setup, self.progress = setup, progress
        self.by_size = topologies_by_size(setup.network)
        self.rungs = bind_rungs(setup)
        self.interrupted = False

    @property
    def most_values(self) -> int:
        return len(self.setup.space) + max(self.by_size)

    @np.errstate(all="ignore")
    def run(self, benches: Benches, anchors: Mapping[int, Found]) -> dict[int, Found]:
        """`anchors` are designs to try besides, by size."""
        found: dict[int, Found] = {}
        random = np.random.default_rng(self.setup.problem.solver.seed)
        try:
            for size in self.by_size:
                margin = max(
                    [0.0 if not found else BROKEN, *(earlier.best.merit for earlier in found.values())]
                )
                known = anchors[size].candidates[:2] if size in anchors else []
                found[size] = self._best_of_size(
                    size, benches, known, margin if margin > BROKEN else 0.0, random
                )
                if self.interrupted:
                    break
        except KeyboardInterrupt:
            if not found:
                raise
            self.interrupted = True
        return found

    def _best_of_size(
        self,
        size: int,
        benches: Benches,
        known: Sequence[Candidate],
        margin: float,
        random: np.random.Generator,
    ) -> Found:
        if size == 0:
            network, space = bound(
                self.setup.problem, network_of(self.setup.network, self.by_size[0][0]), self.setup.scale
            )
            if len(space):
                tuned = Tuner(replace(self.setup, network=network, space=space), benches, self.progress).run(
                    "auto"
                )
                return replace(
                    tuned, candidates=[replace(c, topology=self.by_size[0][0]) for c in tuned.candidates]
                )
            starts = [self.candidate(self.by_size[0][0], np.empty(0), benches)]
        else:
            starts = [
                replace(c, landscape=c.landscape.on(benches.fine), bounds=c.space.bounds, path=())
                for c in known
            ]
            starts += self._scouted(size, benches, margin, random)
        finished = []
        for start in starts:
            finished.append(finish(replace(start, path=(start.point,))))
            if is_exact(benches.fine.goals, finished[-1].merit):
                break
        candidates, trail = best_verified(finished, benches.dense), Trail()
        trail.add(candidates[0].path[:1], "levenberg-marquardt")
        trail.add(candidates[0].path[1:], "minimax")
        return Found(candidates, trail)

    def _scouted(
        self, size: int, benches: Benches, margin: float, random: np.random.Generator
    ) -> list[Candidate]:
        """The few rough designs of this size that are worth finishing."""
        compiled = sum(map(len, self.by_size.values())) >= COMPILE_FROM
        restarts = self.setup.problem.solver.restarts
        rough: list[tuple[float, Topology, Array]] = []
        for topologies in self._families(size):
            family = Family(self.setup, self.rungs, topologies)
            scout = Scout(family, benches, margin, compiled)
            try:
                effort = (
                    self._effort(family, benches, compiled, margin)
                    if restarts is None
                    else restarts / (3 * scout.size)
                )
                scout.explore(random, effort, lambda share: self.progress(f"{size}-part ladders", share))
            except KeyboardInterrupt:
                if not (len(scout.found.members) or rough):
                    raise
                self.interrupted = True
            leaders = scout.leaders().rows(slice(FINALISTS))
            values = family.values(leaders.points, leaders.members)
            rough += zip(
                leaders.scores, [topologies[member] for member in leaders.members], values, strict=True
            )
            if self.interrupted:
                break
        rough = sorted(rough, key=lambda entry: -entry[0])[:FINALISTS]
        worth_it = rough[0][0] - WORTH_FINISHING_DB / benches.fine.goals[0].kind.db_per_unit
        return [
            self.candidate(topology, values, benches)
            for merit, topology, values in rough
            if not merit < worth_it
        ]

    def _effort(self, family: Family, benches: Benches, compiled: bool, margin: float) -> float:
        """Full, unless a smaller network is already as good as exact, or finite differences would take
        too long.
        """
        if is_exact(benches.fine.goals, margin):
            return 0.1
        if compiled and can_compile(family, benches.coarse):
            return 1.0
        values = family.centres.shape[1]
        work = len(family.topologies) * values**3 * len(benches.coarse.sweep)
        return min(0.5, max(0.05, NUMPY_WORK / work))

    def _families(self, size: int) -> list[list[Topology]]:
        by_values: dict[int, list[Topology]] = {}
        for topology in self.by_size[size]:
            values = sum(len(self.rungs[rung].space) for ladder in topology for rung in ladder)
            by_values.setdefault(values, []).append(topology)
        return list(by_values.values())

    def candidate(self, topology: Topology, values: Array, benches: Benches) -> Candidate:
        """From a family's values: those outside the searches, then the rungs'."""
        network, space = bound(self.setup.problem, network_of(self.setup.network, topology), self.setup.scale)
        point = space.bounds.clip(space.points(self._in_order_of(space, values)))
        return replace(Candidate.at(network, space, benches.fine, point), topology=topology)

    def _in_order_of(self, space: Space, values: Array) -> Array:
        outside = dict(zip(self.setup.space.names, values, strict=False))
        inside = iter(values[len(outside) :])
        return np.array([outside[name] if name in outside else next(inside) for name in space.names])
