"""Solves a problem: sets it up, tunes or searches under the rules, and judges the outcome."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rfopt.circuit.elements import Network, components
from rfopt.circuit.tuned_values import filled
from rfopt.errors import InputError
from rfopt.matching import heat
from rfopt.matching.bench import Benches
from rfopt.matching.goals import Goal
from rfopt.matching.judge import Judge, recommended
from rfopt.matching.problem import Problem
from rfopt.matching.result import Design, Match, SolverRun
from rfopt.matching.search.searcher import Searcher
from rfopt.matching.search.topologies import pad_contents, searches
from rfopt.matching.setup import Setup, set_up
from rfopt.matching.tuning import Found, Progress, Tuner
from rfopt.solvers.outcome import Stop


def no_progress(task: str, share: float) -> None:
    pass


class _Finder:
    """Finds designs for any goals, by the size of what was searched. A network with no search has one
    size, 0.
    """

    def __init__(self, setup: Setup, progress: Progress) -> None:
        self.setup, self.progress = setup, progress
        self.searcher = Searcher(setup, progress) if searches(setup.network) else None

    @property
    def interrupted(self) -> bool:
        return bool(self.searcher and self.searcher.interrupted)

    @property
    def possible_parts(self) -> Network:
        rungs = self.searcher.rungs.values() if self.searcher else ()
        return (*self.setup.network, *(rung.element for rung in rungs))

    def find(self, goals: Sequence[Goal], method: str, anchors: Mapping[int, Found]) -> dict[int, Found]:
        problem = self.setup.problem
        if self.searcher:
            return self.searcher.run(Benches.of(problem, goals, self.searcher.most_values), anchors)
        benches, points = (
            Benches.of(problem, goals, len(self.setup.space)),
            [a.best.point for a in anchors.values()],
        )
        return {0: Tuner(self.setup, benches, self.progress, points).run(method)}


def solve(problem: Problem, progress: Progress = no_progress) -> Match:
    began = time.perf_counter()
    setup = set_up(problem)
    if not len(setup.space) and not searches(setup.network):
        return _evaluated(setup, setup.network, began)
    finder = _Finder(setup, progress)
    rules: list[Goal] = []
    found: dict[int, Found] = {}
    if heat.applies(problem, finder.possible_parts):
        found = finder.find([heat.delivery_goal(problem)], "auto", {})
        rules.append(heat.rule(problem, -max(efficient.best.merit for efficient in found.values())))
    if not finder.interrupted:
        found |= finder.find([*problem.banded_goals, *rules], problem.solver.method, found)
    judge = Judge(problem, rules)
    designs = [_design(setup, judge, size, best) for size, best in found.items()]
    design = recommended(designs)
    stop = Stop.INTERRUPTED if finder.interrupted else found[design.size].best.stop
    warnings = (*setup.warnings, *found[design.size].warnings)
    if finder.searcher and problem.solver.method != "auto":
        warnings += (f"A search has its own methods, so {problem.solver.method} was not used.",)
    run = SolverRun("auto" if finder.searcher else problem.solver.method, stop, time.perf_counter() - began)
    return Match(
        problem, design, _before(setup, judge), run, warnings, tuple(designs) if finder.searcher else ()
    )


def _design(setup: Setup, judge: Judge, size: int, found: Found) -> Design:
    best = found.best
    design = judge.tuned_design(best)
    pads = pad_contents(setup.network, best.topology, design.network) if best.topology else []
    return replace(design, size=size, pads=tuple(pads), course=found.trail.ending_at(best))


def check(problem: Problem) -> Match:
    """Evaluates the design as written: a tuned value counts as its start."""
    began = time.perf_counter()
    setup = set_up(problem)
    for search in searches(setup.network):
        raise InputError(
            "there is no design to check yet. Write its network (`network: "
            "[]` for none), or run 'rfopt match'.",
            ("network", setup.network.index(search)),
        )
    for where, component in components(setup.network, ("network",)):
        for key, tuned in component.tuned().items():
            if not setup.space.parameters[tuned.column].start_given:
                raise InputError(
                    f"{component.value_name(key)} has no value to check. Give it one, or run 'rfopt match'.",
                    (*where, key),
                )
    return _evaluated(setup, _at_start(setup), began)


def _at_start(setup: Setup) -> Network:
    return filled(setup.network, np.array([parameter.start for parameter in setup.space.parameters]))


def _before(setup: Setup, judge: Judge) -> Design:
    """The starting design, or the bare load if any tuned value lacks a start."""
    has_start = all(p.start_given for p in setup.space.parameters) and not searches(setup.network)
    return judge.design(_at_start(setup) if has_start else ())


def _evaluated(setup: Setup, network: Network, began: float) -> Match:
    design = Judge(setup.problem).design(network)
    run = SolverRun(setup.problem.solver.method, Stop.EVALUATED, time.perf_counter() - began)
    return Match(setup.problem, design, design, run, setup.warnings)
