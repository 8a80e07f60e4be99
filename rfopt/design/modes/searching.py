"""Finds the topology, the fixed values and every mode's setting together."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rfopt.arrays import Array, combinations
from rfopt.circuit.tuned_values import in_mode
from rfopt.design.modes.joint import JointObjective, Layout, Modes, stock_points
from rfopt.design.refinement import Candidate, refine_minimax, refine_verified, verified
from rfopt.design.setup import Setup
from rfopt.design.stock.choosing import has_stock
from rfopt.design.topology.evolution import POLISH, ROUGH, Evolution, Trial
from rfopt.design.topology.family import Family
from rfopt.design.topology.searcher import Searcher
from rfopt.design.tuning import Progress
from rfopt.goals.goal import Goal
from rfopt.goals.grids import GoalGrid, Grids, sparse_grid
from rfopt.goals.objective import Objective
from rfopt.parameters import Bounds, Space

ROUGH_STEPS, FINAL_STEPS = 32, 4096  # combinations of steps that are tried in each mode
FIRST, SECOND = replace(ROUGH, max_iterations=7), replace(ROUGH, max_iterations=14)
FINALISTS, WORTH_REFINING_DB = 4, 0.5
ALTERNATIONS, RUNS_PER_CHALLENGER = 3, 8
JITTER = 0.4  # of a value's logarithm
STOCK_DESIGNS, NEARBY_STEPS = 600, 5


class _ModeEvolution(Evolution):
    def __init__(self, searcher: Searcher, grids: Mapping[str, Grids]) -> None:
        super().__init__(searcher.setup, searcher.options, searcher.by_site, next(iter(grids.values())))
        self.by_mode, self.layout = grids, Layout.of(self.setup.network, self.setup.space)
        self.rough = {
            name: sparse_grid(own.fine.problem, own.fine.goals, 5, 4) for name, own in grids.items()
        }
        self.ratings_bind = False  # they are slow to explore under, and so left out until they matter

    def _modes(self, family: Family, grids: Mapping[str, GoalGrid]) -> Modes:
        objectives = [
            Objective(in_mode(family.network, name), family.columns, grid) for name, grid in grids.items()
        ]
        return Modes(objectives, self.layout, family.bounds, np.arange(len(family.topologies))[:, None], True)

    def _tuned(
        self,
        family: Family,
        trials: Sequence[Trial],
        points: Array,
        margin: float,
        random: np.random.Generator | None,
    ) -> Iterable[Trial]:
        coarse = self._modes(family, {name: own.coarse for name, own in self.by_mode.items()})
        if random:
            points = self._explored(self._modes(family, self.rough), points, margin, random)
        else:
            points = np.array([trial.in_modes for trial in trials])
            points = coarse.chosen(points, np.random.default_rng(len(self.pool)), ROUGH_STEPS)
            points = coarse.tuned(points, margin, 24, POLISH)
        merits = coarse.merits(points).min(axis=1)
        found = list(map(Trial, merits.tolist(), family.topologies, points[:, 0], points, strict=True))
        if not random or self.setup.problem.circuit:
            return found
        # A rough run may lie in a deeper minimum than the polished one of its topology. In a ladder, it is
        # cheap to see.
        leaders = sorted(found, key=lambda trial: -trial.merit)[: max(len(found) // RUNS_PER_CHALLENGER, 1)]
        family = Family(self.setup, self.options, [trial.topology for trial in leaders])
        return [*found, *self._tuned(family, leaders, points, margin, None)]

    def _explored(self, rated: Modes, starts: Array, margin: float, random: np.random.Generator) -> Array:
        # Coarse steps make many minima side by side, which a child at its parent's values never leaves.
        shifts = random.normal(0, JITTER, starts.shape) * (random.random((len(starts), 1)) < 0.5)
        points = np.repeat(rated.bounds.clip(starts + shifts)[:, None], len(self.by_mode), axis=1)
        for column, steps in self.layout.steps.items():
            points[:, :, column] = random.choice(steps, points.shape[:2])
        modes = rated if self.ratings_bind else rated.unrated
        for settings in (FIRST, SECOND):
            points = modes.tuned(modes.chosen(points, random, ROUGH_STEPS), margin, 6, settings)
        if not self.ratings_bind:
            with_ratings, without = (own.merits(points).min(axis=1).max() for own in (rated, modes))
            self.ratings_bind = with_ratings < without
        return points


@dataclass(frozen=True, eq=False)
class ModesDesign:
    """A candidate for each mode. They have one space, and differ in their settings."""

    candidates: Sequence[Candidate]
    layout: Layout

    @property
    def points(self) -> Array:
        return np.array([[own.point for own in self.candidates]])

    @property
    def merit(self) -> float:
        return min(own.merit for own in self.candidates)

    def modes(self, runs: int = 1) -> Modes:
        low, high = (
            np.tile(end, (runs, 1)) for end in (self.candidates[0].bounds.low, self.candidates[0].bounds.high)
        )
        return Modes(
            [own.objective for own in self.candidates], self.layout, Bounds(low, high), np.empty((runs, 0))
        )

    def at(self, points: Array) -> ModesDesign:
        moved = [
            replace(own, point=point, merit=float(own.objective.merit(point[None])[0]))
            for own, point in zip(self.candidates, points, strict=True)
        ]
        return replace(self, candidates=moved)

    def holding(self, columns: Sequence[int]) -> ModesDesign:
        def held(own: Candidate) -> Candidate:
            is_held = np.isin(np.arange(len(own.point)), columns)
            return replace(
                own,
                bounds=Bounds(
                    *(np.where(is_held, own.point, end) for end in (own.bounds.low, own.bounds.high))
                ),
            )

        return replace(self, candidates=list(map(held, self.candidates)))


def _minimax(design: ModesDesign) -> ModesDesign:
    modes, points = design.modes(), design.points
    start = replace(
        design.candidates[0],
        objective=JointObjective(modes, points),
        point=modes.packed(points)[0],
        path=(),
        bounds=Bounds(modes.packed_bounds().low[0], modes.packed_bounds().high[0]),
    )
    return design.at(modes.unpacked(refine_minimax(start).point[None], points)[0])


def _refined(design: ModesDesign, random: np.random.Generator) -> ModesDesign:
    stepped = list(design.layout.steps)
    for _ in range(ALTERNATIONS):
        tuned = _minimax(design)
        design = tuned.at(tuned.modes().chosen(tuned.points, random, FINAL_STEPS)[0])
        if (design.points[..., stepped] == tuned.points[..., stepped]).all():
            break
    return design


def _nearest(space: Space, column: int, coordinate: float, count: int) -> Array:
    stock = stock_points(space, column)
    return np.asarray(stock[np.argsort(np.abs(stock - coordinate))[:count]])


def _from_stock(design: ModesDesign, random: np.random.Generator) -> ModesDesign:
    """The best of the stock values around the fixed ones, each with its own best settings."""
    space = design.candidates[0].space
    columns = [k for k in design.layout.shared(len(space)) if space.parameters[k].stock]
    if not columns:
        return design
    count = max(int(STOCK_DESIGNS ** (1 / len(columns))), 2)
    choices = [_nearest(space, k, design.points[0, 0, k], count) for k in columns]
    is_listed = math.prod(map(len, choices)) <= 2 * STOCK_DESIGNS
    drawn = np.column_stack([np.append(own[0], random.choice(own, STOCK_DESIGNS)) for own in choices])
    values = combinations(choices) if is_listed else drawn
    points, modes = np.repeat(design.points, len(values), axis=0), design.modes(len(values))
    points[:, :, columns] = values[:, None]
    points = modes.chosen(points, random, 2 * ROUGH_STEPS)
    leaders = (design.at(points[k]) for k in np.argsort(-modes.merits(points).min(axis=1))[:FINALISTS])
    return _refined(max(leaders, key=lambda own: own.merit).holding(columns), random)


def _in_steps(design: ModesDesign) -> ModesDesign:
    """Each finely stepped setting goes to the best of the steps near it."""
    space = design.candidates[0].space
    columns = [k for k in design.layout.continuous if space.parameters[k].stock]

    def stepped(own: Candidate) -> Array:
        count = max(min(NEARBY_STEPS**2, int(FINAL_STEPS ** (1 / len(columns)))), 2)
        values = combinations([_nearest(space, k, own.point[k], count) for k in columns])
        points = np.tile(own.point, (len(values), 1))
        points[:, columns] = values
        return np.asarray(points[own.objective.merit(points).argmax()])

    if not columns:
        return design
    continuous = [k for k in design.layout.continuous if k not in columns]
    layout = Layout(continuous, design.layout.steps | {k: stock_points(space, k) for k in columns})
    return replace(design.at(np.array(list(map(stepped, design.candidates)))), layout=layout)


def _finished(design: ModesDesign, grids: Sequence[Grids], random: np.random.Generator) -> ModesDesign:
    """On the dense grids, and with each mode at its own best, and not only the worst one."""
    design = _in_steps(_from_stock(design, random))
    with_peaks = [
        replace(own, objective=verified(own, grid.dense)[1])
        for own, grid in zip(design.candidates, grids, strict=True)
    ]
    design = _refined(replace(design, candidates=with_peaks), random)
    apart = design.holding([k for k in range(design.points.shape[2]) if k not in design.layout.continuous])
    own_best = [
        refine_verified(refine_minimax(own), grid.dense)
        for own, grid in zip(apart.candidates, grids, strict=True)
    ]
    return replace(design, candidates=own_best)


class ModeSearcher:
    """`setup` has the network with all its modes."""

    def __init__(self, setup: Setup, progress: Progress) -> None:
        self.searcher, self.progress = Searcher(setup, progress), progress
        self.interrupted = False

    @np.errstate(all="ignore")
    def run(
        self, goals: Mapping[str, Sequence[Goal]], known: Mapping[int, ModesDesign]
    ) -> dict[int, ModesDesign]:
        """The best design of each size. `known` ones are tried besides."""
        problem = self.searcher.setup.problem
        grids = {name: Grids.of(problem.by_mode[name], own, 0) for name, own in goals.items()}
        random, evolution = np.random.default_rng(problem.solver.seed), _ModeEvolution(self.searcher, grids)
        try:
            evolution.run(random, partial(self.progress, "modes"))
        except KeyboardInterrupt:
            if not all(evolution.best(size, 1) for size in self.searcher.sizes):
                raise
            self.interrupted = True
        found = {}
        for size in self.searcher.sizes:
            trials = evolution.best(size, FINALISTS)
            worth_it = trials[0].merit - WORTH_REFINING_DB / evolution.grids.fine.goals[0].kind.db_per_unit
            starts = [self._design(evolution, trial, grids) for trial in trials if not trial.merit < worth_it]
            starts += [_on(known[size], grids)] if size in known else []
            refined = sorted((_refined(start, random) for start in starts), key=lambda own: -own.merit)
            kept = FINALISTS if has_stock(refined[0].candidates[0].space) else 1
            finished = [_finished(own, list(grids.values()), random) for own in refined[:kept]]
            found[size] = max(finished, key=lambda own: own.merit)
        return found

    def _design(self, evolution: Evolution, trial: Trial, grids: Mapping[str, Grids]) -> ModesDesign:
        assert trial.in_modes is not None
        first = self.searcher.candidate(trial.topology, evolution.grids)
        family = Family(evolution.setup, evolution.options, [trial.topology])
        values = family.values(trial.in_modes, np.zeros(len(grids), int))
        points = first.space.points(np.array([self.searcher.in_order_of(first.space, own) for own in values]))
        network = first.objective.network
        candidates = [
            replace(first, objective=Objective(in_mode(network, name), first.space.values, own.fine))
            for name, own in grids.items()
        ]
        return ModesDesign(candidates, Layout.of(network, first.space)).at(first.bounds.clip(points))


def _on(design: ModesDesign, grids: Mapping[str, Grids]) -> ModesDesign:
    candidates = [
        replace(own, objective=own.objective.on(grid.fine), bounds=own.space.bounds)
        for own, grid in zip(design.candidates, grids.values(), strict=True)
    ]
    return ModesDesign(candidates, Layout.of(candidates[0].objective.network, candidates[0].space))
