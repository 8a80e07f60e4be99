"""The best design for each count of parts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from math import prod

import numpy as np

from rfopt import limits
from rfopt.arrays import Array
from rfopt.circuit.elements import Network
from rfopt.design.history import StepLog
from rfopt.design.refinement import Candidate, best_verified, refine_minimax
from rfopt.design.setup import Setup, bound
from rfopt.design.stock.choosing import EXACT_PARTS, best_of_all, has_stock, is_all_stock, stock_designs
from rfopt.design.topology.evolution import Evolution
from rfopt.design.topology.exploration import FIRST_STARTS, FamilyMultistart
from rfopt.design.topology.family import Family, bind_options
from rfopt.design.topology.starts import Parent
from rfopt.design.topology.topologies import (
    Topology,
    network_of,
    plain_topologies,
    searches,
    size_of,
    stretches_by_site,
    topologies_by_size,
)
from rfopt.design.tuning import Progress, SearchResult, Tuner
from rfopt.errors import inside
from rfopt.goals.grids import Grids
from rfopt.goals.objective import INFEASIBLE, is_exact
from rfopt.parameters import Space

BRIEF_FINALISTS, FINALISTS, VARIED_FINALISTS = 3, 5, 12
WORTH_REFINING_DB = 0.7

FEW_VALUES = 3  # with no more, a topology has too few starts to spare any
LISTED_IN_A_CIRCUIT = 200  # topologies; more are explored by evolution
MICROSTRIP_COST = 8  # of a topology, over one of lumped parts
COMPILE_FROM = 100  # topologies; for fewer, NumPy is done before Numba has loaded


class Searcher:
    """After `run`, `interrupted` says whether Ctrl-C cut it short."""

    def __init__(self, setup: Setup, progress: Progress) -> None:
        self.setup, self.progress = setup, progress
        self.on_board = setup.problem.actual_board is not None
        with inside(setup.problem.netlist_key):
            self.by_site = stretches_by_site(setup.network, self.on_board)
        self.count = prod(map(len, self.by_site))
        self.is_listed = self.count <= (LISTED_IN_A_CIRCUIT if setup.problem.circuit else limits.TOPOLOGIES)
        self.by_size = topologies_by_size(self.by_site) if self.is_listed else {}
        site_sizes = ({size_of((stretch,)) for stretch in stretches} for stretches in self.by_site)
        self.sizes = sorted(reduce(lambda some, more: {a + b for a in some for b in more}, site_sizes, {0}))
        self.evolution: Evolution | None = None
        self.options = bind_options(setup)
        self.parents: dict[int, list[Parent]] = {}  # by size
        self.interrupted = False
        # The best stock values, and the best yield, may lie in a minimum that is not the deepest.
        spaces = [setup.space, *(option.space for option in self.options.values())]
        for_yield = setup.problem.solver.maximize == "yield"
        self.wants_variety = any(map(has_stock, spaces)) or for_yield
        # Up to this size, the exploration only supplies a bound for the enumeration.
        self.has_sieve = self.is_listed and not setup.problem.circuit
        self.enumerated = (
            EXACT_PARTS if all(map(is_all_stock, spaces)) and self.has_sieve and not for_yield else 0
        )

    @property
    def possible_parts(self) -> Network:
        return (*self.setup.network, *(option.element for option in self.options.values()))

    @property
    def most_values(self) -> int:
        return len(self.setup.space) + max(self.sizes)

    @np.errstate(all="ignore")
    def run(self, grids: Grids, incumbents: Mapping[int, SearchResult]) -> dict[int, SearchResult]:
        """`incumbents` are designs to try besides, by size."""
        found: dict[int, SearchResult] = {}
        random = np.random.default_rng(self.setup.problem.solver.seed)
        self.evolution = None if self.is_listed else self._evolved(grids, random)
        try:
            for size in self.sizes:
                margin = max(
                    [0.0 if not found else INFEASIBLE, *(earlier.best.merit for earlier in found.values())]
                )
                known = incumbents[size].candidates[:2] if size in incumbents else []
                found[size] = self._best_of_size(
                    size, grids, known, margin if margin > INFEASIBLE else 0.0, random
                )
                if self.interrupted and self.is_listed:
                    break
        except KeyboardInterrupt:
            if not found:
                raise
            self.interrupted = True
        return found

    def _evolved(self, grids: Grids, random: np.random.Generator) -> Evolution:
        typical = Grids.of(self.setup.problem, grids.fine.goals, self.most_values)
        evolution = Evolution(self.setup, self.options, self.by_site, typical)
        try:
            evolution.run(random, partial(self.progress, "topologies"))
        except KeyboardInterrupt:
            if not all(evolution.best(size, 1) for size in self.sizes):
                raise
            self.interrupted = True
        return evolution

    def _best_of_size(
        self,
        size: int,
        grids: Grids,
        known: Sequence[Candidate],
        margin: float,
        random: np.random.Generator,
    ) -> SearchResult:
        if size == 0 and len(self.setup.space) and len(self.by_size.get(0, ())) == 1:
            return self._with_no_parts(grids, known)
        incumbents = [
            replace(c, objective=c.objective.on(grids.fine), bounds=c.space.bounds, path=()) for c in known
        ]
        if self.evolution:
            trials = self.evolution.best(size, BRIEF_FINALISTS)
            rough = [self.candidate(trial.topology, grids, self.evolution.values(trial)) for trial in trials]
        elif size or len(self.setup.space):
            rough = self._rough(size, grids, margin, random)
        else:
            rough = [self.candidate(topology, grids) for topology in self.by_size[0]]
        if 0 < size <= self.enumerated:  # a window around a rough design holds nearly all of the stock
            minima = [replace(start, merit=np.inf) for start in rough]
            return self._from_stock(size, stock_designs(minima, incumbents, grids), grids)
        refined = []
        for start in [*incumbents, *rough]:
            refined.append(refine_minimax(replace(start, path=(start.point,))))
            if is_exact(grids.fine.goals, refined[-1].merit) and not self.wants_variety:
                break
        if any(has_stock(found.space) for found in refined):
            return self._from_stock(size, stock_designs(refined, incumbents, grids), grids)
        candidates = best_verified(refined, grids.dense)
        return SearchResult(candidates, _log_of(candidates[0]))

    def _with_no_parts(self, grids: Grids, known: Sequence[Candidate]) -> SearchResult:
        (topology,) = self.by_size[0]
        bare = self.candidate(topology, grids)
        setup = replace(self.setup, network=bare.objective.network, space=bare.space)
        tuned = Tuner(setup, grids, self.progress, [incumbent.point for incumbent in known]).run("auto")
        return replace(tuned, candidates=[replace(found, topology=topology) for found in tuned.candidates])

    def _from_stock(self, size: int, designs: list[Candidate], grids: Grids) -> SearchResult:
        best, tried_all = designs[0], False
        like_parts = grids.fine.boards is None  # the value between two stock ones is lost in the tolerance
        if size <= EXACT_PARTS and self.has_sieve and not self.interrupted:
            networks = [
                (self.candidate(topology, grids), list(map(id, network_of(self.setup.network, topology))))
                for topology in plain_topologies(self.setup.network, size, self.on_board, like_parts)
            ]
            try:
                best, tried_all = best_of_all(
                    best, networks, grids, partial(self.progress, f"{size} stock parts")
                )
            except KeyboardInterrupt:
                self.interrupted = True
        log = _log_of(best)
        log.add([best.point], "stock")
        return SearchResult(list(dict.fromkeys([best, *designs])), log, tried_all=tried_all)

    def _rough(self, size: int, grids: Grids, margin: float, random: np.random.Generator) -> list[Candidate]:
        """On the typical board.

        Ratings are slow to explore under and seldom bind, so the first try omits them.
        """
        goals, self.parents[size] = grids.fine.goals, []
        unrated = [goal for goal in goals if goal.metric != "overload"]
        for tried in [unrated, goals] if len(unrated) < len(goals) else [goals]:
            is_same = tried is goals and not grids.fine.boards
            typical = grids if is_same else Grids.of(self.setup.problem, tried, self.most_values)
            found = [
                replace(c, objective=c.objective.on(grids.fine))
                for c in self._explored(size, typical, margin, random)
            ]
            if (
                self.interrupted
                or tried is goals
                or found[0].objective.merit(found[0].point[None])[0] > INFEASIBLE
            ):
                break
        return found

    def _explored(
        self, size: int, grids: Grids, margin: float, random: np.random.Generator
    ) -> list[Candidate]:
        """The few rough designs of this size that are worth refining."""

        finalists = VARIED_FINALISTS if self.wants_variety else FINALISTS
        finalists = BRIEF_FINALISTS if size <= self.enumerated else finalists
        rough: list[tuple[float, Topology, Array]] = []
        has_looked = bool(self.parents[size])  # without the ratings
        parents = [parent for own in (size, size - 1, size - 2) for parent in self.parents.get(own, ())]
        restarts = self.setup.problem.solver.restarts
        for topologies in self._families(size):
            family = Family(self.setup, self.options, topologies)
            multistart = FamilyMultistart(family, grids, margin, self._is_worth_compiling, random)
            effort = self._effort(multistart.size, is_exact(grids.fine.goals, margin), has_looked)
            try:
                for share in multistart.explore(effort, parents, may_stop_early=restarts is None):
                    self.progress(f"{size}-part ladders", share)
            except KeyboardInterrupt:
                if not (len(multistart.found.members) or rough):
                    raise
                self.interrupted = True
            self.parents[size] += multistart.parents()
            leaders = multistart.leaders().rows(slice(finalists))
            values = family.values(leaders.points, leaders.members)
            rough += zip(
                leaders.scores, [topologies[member] for member in leaders.members], values, strict=True
            )
            if self.interrupted:
                break
        rough = sorted(rough, key=lambda entry: -entry[0])[:finalists]
        worth_it = rough[0][0] - WORTH_REFINING_DB / grids.fine.goals[0].kind.db_per_unit
        worth_it = -np.inf if self.wants_variety else worth_it
        return [
            self.candidate(topology, grids, values)
            for merit, topology, values in rough
            if not merit < worth_it
        ]

    @property
    def _is_worth_compiling(self) -> bool:
        has_strips = any(getattr(site, "width", None) for site in searches(self.setup.network))
        return self.count * (MICROSTRIP_COST if has_strips else 1) >= COMPILE_FROM

    def _effort(self, values: int, smaller_is_exact: bool, has_looked: bool) -> float:
        """As a share of the usual starts."""
        if (restarts := self.setup.problem.solver.restarts) is not None:
            return restarts / (FIRST_STARTS * values)
        if smaller_is_exact:
            return 0.1
        if has_looked and values > FEW_VALUES:
            return 0.2
        return 0.3 if values <= self.enumerated else 1.0

    def _families(self, size: int) -> list[list[Topology]]:
        by_values: dict[int, list[Topology]] = {}
        for topology in self.by_size[size]:
            values = sum(len(self.options[option].space) for ladder in topology for option in ladder)
            by_values.setdefault(values, []).append(topology)
        return list(by_values.values())

    def candidate(self, topology: Topology, grids: Grids, values: Array | None = None) -> Candidate:
        """From a family's values: those outside the searches, then the options'."""
        network, space = bound(self.setup.problem, network_of(self.setup.network, topology), self.setup.scale)
        point = (
            space.start
            if values is None
            else space.bounds.clip(space.points(self.in_order_of(space, values)))
        )
        return replace(Candidate.at(network, space, grids.fine, point), topology=topology)

    def in_order_of(self, space: Space, values: Array) -> Array:
        outside = dict(zip(self.setup.space.names, values, strict=False))
        inside = iter(values[len(outside) :])
        return np.array([outside[name] if name in outside else next(inside) for name in space.names])


def _log_of(found: Candidate) -> StepLog:
    log = StepLog()
    log.add(found.path[:1], "levenberg-marquardt")
    log.add(found.path[1:], "minimax")
    return log
