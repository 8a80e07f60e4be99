"""Solves a problem: sets it up, tunes or searches under the rules, and judges the outcome."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rfopt.arrays import one_blas_thread
from rfopt.circuit.block import Block
from rfopt.circuit.elements import Network, components
from rfopt.circuit.tuned_values import filled
from rfopt.errors import InputError
from rfopt.matching import heat
from rfopt.matching.bench import Benches
from rfopt.matching.centering import best_yield
from rfopt.matching.goals import Goal, Rule
from rfopt.matching.judge import Judge, recommended
from rfopt.matching.landscape import BROKEN
from rfopt.matching.problem import Problem
from rfopt.matching.result import Design, Match, SolverRun
from rfopt.matching.search.searcher import Searcher
from rfopt.matching.search.topologies import pad_contents, searches
from rfopt.matching.setup import Setup, set_up
from rfopt.matching.stock.choosing import has_stock
from rfopt.matching.trail import Trail
from rfopt.matching.tuning import Found, Progress, Tuner
from rfopt.matching.yields import yield_of
from rfopt.solvers.outcome import Stop


def no_progress(task: str, share: float) -> None:
    pass


class _Finder:
    """Finds designs for any goals, by the size of what was searched. With no search, the one size is 0."""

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

    def benches(self, goals: Sequence[Goal]) -> Benches:
        values = self.searcher.most_values if self.searcher else len(self.setup.space)
        return Benches.of(self.setup.problem, goals, values)

    def find(self, benches: Benches, method: str, anchors: Mapping[int, Found]) -> dict[int, Found]:
        if self.searcher:
            return self.searcher.run(benches, anchors)
        points = [anchor.best.point for anchor in anchors.values()]
        return {0: Tuner(self.setup, benches, self.progress, points).run(method)}

    @one_blas_thread()
    def under_the_rules(self) -> tuple[dict[int, Found], list[Rule]]:
        """The designs, and the rule on heat if one applies."""
        problem, rules = self.setup.problem, self.setup.rules
        found: dict[int, Found] = {}
        on_heat = []
        if heat.applies(problem, self.possible_parts):
            found = self.find(self.benches([heat.delivery_goal(problem), *rules]), "auto", {})
            most = max(efficient.best.merit for efficient in found.values())
            on_heat = [heat.rule(problem, -most)] if most > BROKEN else []
        benches = self.benches([*problem.banded_goals, *rules, *on_heat])
        if not self.interrupted:
            found |= self.find(benches, problem.solver.method, found)
        if problem.solver.maximize == "yield" and not self.interrupted:
            found = {size: self._centred(size, best, benches) for size, best in found.items()}
        return found, on_heat

    def _centred(self, size: int, found: Found, benches: Benches) -> Found:
        self.progress("yield", size / (max(self.searcher.by_size) + 1) if self.searcher else 0)
        best = best_yield(found.candidates, benches, self.setup.board_goals)
        if best.topology == found.best.topology and (best.point == found.best.point).all():
            return replace(found, tried_all=found.tried_all and best.merit < 0)
        trail = found.trail if best.topology == found.best.topology else Trail()
        trail.add([best.point], "yield")
        return Found([best], trail, found.warnings)


def solve(problem: Problem, progress: Progress = no_progress) -> Match:
    began = time.perf_counter()
    setup = set_up(problem)
    if not len(setup.space) and not searches(setup.network):
        return _evaluated(setup, setup.network, began)
    finder = _Finder(setup, progress)
    if problem.solver.maximize == "yield" and not any(
        getattr(part, "tolerance", None) for _, part in components(finder.possible_parts)
    ):
        raise InputError(
            "no part has a tolerance, so there is no yield to maximize. Add some, like 'tolerance: 5%'.",
            ("solver", "maximize"),
        )
    found, on_heat = finder.under_the_rules()
    judge = Judge(problem, [*setup.rules, *on_heat])
    designs = [_design(setup, judge, size, best) for size, best in found.items()]
    design = recommended(designs)
    stop = Stop.INTERRUPTED if finder.interrupted else found[design.size].best.stop
    warnings = (*setup.warnings, *found[design.size].warnings)
    if finder.searcher and problem.solver.method != "auto":
        warnings += (f"A search has its own methods, so {problem.solver.method} was not used.",)
    if problem.solver.maximize == "yield" and not design.met:
        warnings += (
            "No design meets the goals even with exact parts, so the margin was maximized, not the yield.",
        )
    run = SolverRun("auto" if finder.searcher else problem.solver.method, stop, time.perf_counter() - began)
    return Match(
        problem, design, _before(setup, judge), run, warnings, tuple(designs) if finder.searcher else ()
    )


def _design(setup: Setup, judge: Judge, size: int, found: Found) -> Design:
    best = found.best
    design = judge.tuned_design(best)
    return replace(
        design,
        size=size,
        pads=tuple(pad_contents(setup.network, best.topology, design.network)) if best.topology else (),
        course=found.trail.ending_at(best),
        tried_all=found.tried_all if has_stock(best.space) else None,
        boards=yield_of(setup.problem, setup.board_goals, design.network),
    )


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
    """The starting design, or the bare load, with any blocks, if a tuned value lacks a start."""
    has_start = all(p.start_given for p in setup.space.parameters) and not searches(setup.network)
    return judge.design(
        _at_start(setup) if has_start else tuple(e for e in setup.network if isinstance(e, Block))
    )


def _evaluated(setup: Setup, network: Network, began: float) -> Match:
    design = Judge(setup.problem, setup.rules).design(network)
    design = replace(design, boards=yield_of(setup.problem, setup.board_goals, network))
    run = SolverRun(setup.problem.solver.method, Stop.EVALUATED, time.perf_counter() - began)
    return Match(setup.problem, design, design, run, setup.warnings)
