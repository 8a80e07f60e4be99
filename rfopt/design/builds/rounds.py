"""One round at the bench: learn from the builds, then propose the next one, predict one, or say stop."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from rfopt.analysis.boards import board_figures, critical_grid
from rfopt.analysis.yields import yield_of
from rfopt.arrays import one_blas_thread
from rfopt.circuit.build import SPARE, Fitted, require_one_for_each_pad
from rfopt.circuit.deviations import Deviations
from rfopt.circuit.elements import Network
from rfopt.circuit.search import Search
from rfopt.circuit.tree import components
from rfopt.circuit.unfitted import Empty, Link
from rfopt.design.builds.bench import Bench, Observation, fitted_network, made_passive, pads_of
from rfopt.design.builds.diagnosis import explained, likely_slip
from rfopt.design.builds.learned import bench_of, de_embedded, learned_problem
from rfopt.design.builds.learning import LEAST_VISIBILITY, BoardFit, predicted
from rfopt.design.builds.proposing import FAIR_CHANCE, Option, Proposer, changes
from rfopt.design.builds.result import RANGE_HOLDS, BuildResult, Learned, Round
from rfopt.design.checks import check_units
from rfopt.design.evaluation import Evaluator
from rfopt.design.optimizer import Optimizer
from rfopt.design.result import Change, Design, Match, SolverRun
from rfopt.design.setup import set_up
from rfopt.design.solve import sampling_warnings
from rfopt.design.tuning import Progress
from rfopt.errors import InputError, inside
from rfopt.goals.grids import crowded, dense, dense_grid
from rfopt.goals.problem import Problem, with_network
from rfopt.goals.verification import read_goals
from rfopt.measured.measurement import REFERENCE
from rfopt.solvers.outcome import Stop

KNOWN_LAUNCH = 0.15  # radians of the round trip at the top of the bands: one standard error
WORTH_BUILDING_DB = 0.5  # what the median board has to gain over the best build
SEEDS = 2  # of the search's designs, whose neighbours are tried
RANGE_BOARDS = 1000
MOST_TRIALS = 2000  # a chance is no surer than the posterior that it comes from
SAME_READING = 1e-3


class _Rounds:
    def __init__(self, written: Problem) -> None:
        self.began, self.written = time.perf_counter(), written
        self.bench = bench_of(written)
        _check_measurements(self.bench)
        self.fit = explained(self.bench)
        _require_sight_of_load(self.fit)
        learned = learned_problem(self.fit)
        self.problem = replace(
            learned, solver=replace(learned.solver, trials=min(learned.solver.trials, MOST_TRIALS))
        )
        self.setup = set_up(self.problem)
        self.builds = list(map(self._build_result, self.bench.builds))

    def _as_measured(self, build: Observation) -> Problem | None:
        """The problem whose load makes the model reproduce this build's reading; None if no load does."""
        alone, f = self.bench.with_builds([build]), dense(self.problem, self.problem.bands, 2)
        box, readings = alone.error_box(f, self.fit.board), alone.readings(f)
        load = box.load(readings)
        error = np.abs(box.reading(made_passive(load)) - readings).max()
        if not build.covers(f).all() or not error < SAME_READING or np.abs(box.tracking).min() < SAME_READING:
            return None
        network = fitted_network(self.problem, build.fitted)
        return replace(self.problem, load=de_embedded(self.fit, [build]), network=network)

    def _build_result(self, build: Observation) -> BuildResult:
        is_explained, measured = build in self.fit.bench.builds, self._as_measured(build)
        f, prediction = predicted(self.fit, build)
        return BuildResult(
            build.number,
            build.fitted,
            build.measured,
            f,
            prediction,
            build.reflection(f) if len(f) else f,
            is_explained,
            None if is_explained else likely_slip(self.fit, build),
            read_goals(measured.netlist, dense_grid(measured, measured.banded_goals)) if measured else (),
        )

    @property
    def is_launch_known(self) -> bool:
        errors = {quantity.name: quantity.stderr for quantity in self._board()}
        return 4 * np.pi * self.problem.bands[-1][1] * errors.get("launch", 0.0) < KNOWN_LAUNCH

    def _board(self) -> list[Learned]:
        rows = zip(
            self.fit.unknowns.variations, self.fit.point.tolist(), self.fit.stderr.tolist(), strict=True
        )
        return [
            Learned(v.name, v.unit, v.typical + x * v.spread, error * v.spread, v.typical)
            for v, x, error in rows
            if v.name
        ]

    def _launch_standard(self) -> Fitted | None:
        """A short or an open on the first pad hides the load, and so shows the launch alone."""
        first, *others = pads_of(self.problem)
        standard = (Link() if first == "shunt" else Empty(), *(SPARE[pad] for pad in others))
        is_measured = any(build.fitted[0] == standard[0] for build in self.builds)
        return None if self.is_launch_known or is_measured else standard

    def _match(
        self, problem: Problem, design: Design, action: Literal["build", "stop", "predict"], fitted: Fitted
    ) -> Match:
        arms = design.network[_elements_before_pads(self.problem) :]
        names = [" ".join(str(part.name) for _, part in components(arm)) for arm in arms]
        design = replace(design, pads=tuple(zip(pads_of(self.problem), names, strict=False)))
        chance, ranges = float(design.met), [(r.figure, r.figure) for r in design.goal_results]
        if action != "stop":
            boards = yield_of(problem, self.setup.board_goals, design.network)
            design = replace(design, boards=boards and replace(boards, parts=()))
            chance, ranges = design.yield_fraction, _ranges(problem, design.network)
        shown = [build for build in self.builds if build.is_explained and build.figures] or self.builds
        before = design if action == "stop" else self._design(problem, shown[-1].fitted)
        found = Round(
            self.written,
            self.builds,
            self._board(),
            action,
            fitted,
            changes(fitted, self.builds[-1].fitted),
            chance,
            ranges,
            measure_first=None if action == "stop" else self._launch_standard(),
        )
        stop = Stop.CONVERGED if action == "build" else Stop.EVALUATED
        run = SolverRun("auto", stop, time.perf_counter() - self.began)
        warnings = (*self.setup.warnings, *sampling_warnings(problem, design))
        return Match(problem, design, before, run, warnings, round=found)

    def _design(self, problem: Problem, fitted: Fitted) -> Design:
        return Evaluator(problem, self.setup.constraints).design(fitted_network(self.problem, fitted))

    def prediction(self, fitted: Fitted) -> Match:
        return self._match(self.problem, self._design(self.problem, fitted), "predict", fitted)

    def stopped_at(self, build: BuildResult) -> Match:
        measured = self._as_measured(self.bench.builds[build.number - 1])
        assert measured
        match = self._match(measured, self._design(measured, build.fitted), "stop", build.fitted)
        return replace(match, round=match.round and replace(match.round, stop_at=build.number))

    def proposal(self, progress: Progress) -> Match:
        measured = [build for build in self.builds if build.figures]
        for build in reversed(measured):
            if build.met and (stopped := self.stopped_at(build)).design.met:
                return stopped
        trusted = sorted((build for build in measured if build.is_explained), key=lambda build: -build.margin)
        option = self._best_option(trusted, progress)
        if trusted and not (option and self._is_worth_building(option, trusted[0])):
            return self.stopped_at(trusted[0])
        if not option:
            raise InputError(
                "no parts on these pads keep the ratings and stability. Relax them.", ("network",)
            )
        design = self._design(self.problem, option.fitted)
        on_pads = design.network[_elements_before_pads(self.problem) :][: len(option.fitted)]
        values = [Change(str(p.name), p.nominal.unit, None, p.nominal.value) for _, p in components(on_pads)]
        return self._match(self.problem, replace(design, changes=tuple(values)), "build", option.fitted)

    def _is_worth_building(self, option: Option, best: BuildResult) -> bool:
        """While the launch is unknown, any build is, for what it teaches."""
        gain = float(np.median(option.margins)) - best.margin
        return not (self.is_launch_known and option.chance < FAIR_CHANCE and gain < WORTH_BUILDING_DB)

    def _best_option(self, trusted: Sequence[BuildResult], progress: Progress) -> Option | None:
        typical = replace(self.problem, solver=replace(self.problem.solver, maximize="margin"))
        optimizer = Optimizer(replace(self.setup, problem=typical), progress)
        found, on_heat = optimizer.optimize()
        if optimizer.interrupted:
            raise KeyboardInterrupt
        assert optimizer.searcher
        built = [build.fitted for build in self.builds if build.is_explained or build is self.builds[-1]]
        proposer = Proposer(optimizer.searcher, [*self.setup.board_goals, *on_heat], built)
        seeds = sorted(
            (c for result in found.values() for c in result.candidates[:2]), key=lambda c: -c.merit
        )
        near = [build.fitted for build in trusted[:1]] + built[-1:]
        options = proposer.options(seeds[:SEEDS], list(dict.fromkeys(near)))
        return proposer.best(options, self.is_launch_known)


def _elements_before_pads(problem: Problem) -> int:
    """How many fixed elements come before the pads."""
    return next(k for k, element in enumerate(problem.netlist) if isinstance(element, Search))


def _ranges(problem: Problem, network: Network) -> list[tuple[float, float]]:
    grid = critical_grid(with_network(problem, network), problem.banded_goals, network)
    figures = board_figures(grid, network, Deviations.random(RANGE_BOARDS, problem.solver.seed, 5))
    low, high = np.quantile(figures, [(1 - RANGE_HOLDS) / 2, (1 + RANGE_HOLDS) / 2], axis=0).tolist()
    return list(zip(low, high, strict=True))


def _check_measurements(bench: Bench) -> None:
    f = dense(bench.problem, bench.problem.bands, 2)
    for index, build in enumerate(bench.builds):
        with inside("builds", index):
            check_units(replace(bench.problem, network=build.network), REFERENCE)
            if build.covers(f).any():
                build.measured.doubts(f[build.covers(f)])  # for the errors that it raises


def _require_sight_of_load(fit: BoardFit) -> None:
    f = crowded(fit.bench.problem.bands, 5)
    box = fit.bench.error_box(f, fit.board)
    if not np.any([build.covers(f) for build in fit.bench.builds], axis=0).all():
        raise InputError("the band runs past every build's sweep. Check the band and its unit.", ("builds",))
    if np.abs(box.tracking).max() < LEAST_VISIBILITY:
        raise InputError(
            "in no build does the analyzer see the load. Add one with links in series and empty shunt pads.",
            ("builds",),
        )


@one_blas_thread()
def propose(problem: Problem, progress: Progress) -> Match:
    return _Rounds(problem).proposal(progress)


@one_blas_thread()
def predict(problem: Problem, fitted: Fitted | None) -> Match:
    """By default, the last build."""
    rounds = _Rounds(problem)
    fitted = fitted or rounds.builds[-1].fitted
    require_one_for_each_pad(fitted, pads_of(problem))
    check_units(replace(rounds.problem, network=fitted_network(rounds.problem, fitted)), REFERENCE)
    return rounds.prediction(fitted)
