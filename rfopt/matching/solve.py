"""Solves a problem: sets it up, tunes it under the rules, and judges the outcome."""

import time

import numpy as np

from rfopt.circuit.elements import Network, components
from rfopt.circuit.tuned_values import filled
from rfopt.errors import InputError
from rfopt.matching import heat
from rfopt.matching.goals import Goal
from rfopt.matching.judge import Judge
from rfopt.matching.problem import Problem
from rfopt.matching.result import Design, Match, SolverRun
from rfopt.matching.setup import Setup, set_up
from rfopt.matching.tuning import Progress, Tuner
from rfopt.solvers.outcome import History, Stop


def no_progress(task: str, share: float) -> None:
    pass


def solve(problem: Problem, progress: Progress = no_progress) -> Match:
    began = time.perf_counter()
    setup = set_up(problem)
    if not len(setup.space):
        return _evaluated(setup, setup.network, began)
    rules: list[Goal] = []
    anchors = []
    if heat.applies(problem, setup.network):
        efficient = Tuner(problem, setup.network, setup.space, [heat.delivery_goal(problem)], progress).run(
            "auto"
        )
        anchors.append(efficient.point)
        least_loss = (
            Judge(problem).design(filled(setup.network, setup.space.values(efficient.point))).delivery
        )
        rules.append(heat.rule(problem, least_loss.figure))
    goals = [*problem.banded_goals, *rules]
    tuning = Tuner(problem, setup.network, setup.space, goals, progress, anchors).run(problem.solver.method)
    judge = Judge(problem, rules)
    design = judge.tuned_design(setup.network, setup.space, tuning.point)
    run = SolverRun(problem.solver.method, tuning.stop, len(tuning.history) - 1, time.perf_counter() - began)
    return Match(
        problem,
        design,
        _before(setup, judge),
        run,
        tuning.history,
        tuning.landscape,
        setup.warnings + tuning.warnings,
    )


def check(problem: Problem) -> Match:
    """Evaluates the design as written: a tuned value counts as its start."""
    began = time.perf_counter()
    setup = set_up(problem)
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
    has_start = all(parameter.start_given for parameter in setup.space.parameters)
    return judge.design(_at_start(setup) if has_start else ())


def _evaluated(setup: Setup, network: Network, began: float) -> Match:
    design = Judge(setup.problem).design(network)
    run = SolverRun(setup.problem.solver.method, Stop.EVALUATED, 0, time.perf_counter() - began)
    return Match(setup.problem, design, design, run, History.of([], setup.space, []), None, setup.warnings)
