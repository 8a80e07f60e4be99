"""Solves a problem: sets it up, tunes or searches under the constraints, and evaluates the outcome."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rfopt.analysis.sampling import check_sampling
from rfopt.analysis.yields import yield_of
from rfopt.circuit.block import Scattering
from rfopt.circuit.elements import Network
from rfopt.circuit.search import Search
from rfopt.circuit.tree import components, of_kind, walk
from rfopt.circuit.tuned_values import filled
from rfopt.circuit.wiring import require_real_coils
from rfopt.design.constraints import RELAX_ADVICE, RESISTOR_ADVICE, require_stabilizable
from rfopt.design.etching import etched
from rfopt.design.evaluation import Evaluator
from rfopt.design.optimizer import Optimizer
from rfopt.design.recommending import recommended
from rfopt.design.result import Design, Match, SolverRun
from rfopt.design.setup import Setup, set_up
from rfopt.design.stock.choosing import has_stock
from rfopt.design.topology.topologies import is_site, options_of, pad_contents, searches, spliced
from rfopt.design.tuning import Progress, SearchResult
from rfopt.errors import InputError
from rfopt.goals.problem import Problem, with_network
from rfopt.solvers.outcome import Stop


def no_progress(task: str, share: float) -> None:
    pass


def solve(problem: Problem, progress: Progress = no_progress) -> Match:
    began = time.perf_counter()
    setup = set_up(problem)
    if not len(setup.space) and not searches(setup.network):
        return _evaluated(setup, setup.network, began)
    optimizer = Optimizer(setup, progress)
    if problem.solver.maximize == "yield" and not optimizer.is_on_built_boards:
        raise InputError(
            "no part has a tolerance, so there is no yield to maximize. Add some, like 'tolerance: 5%'.",
            ("solver", "maximize"),
        )
    require_stabilizable(problem, optimizer.possible_parts, setup.constraints)
    found, on_heat = optimizer.optimize()
    evaluator = Evaluator(problem, [*setup.constraints, *on_heat])
    designs = [_design(setup, evaluator, size, best) for size, best in found.items()]
    design = recommended(designs, problem, optimizer.is_on_built_boards, optimizer.by_delivery)
    require_real_coils(design.network)
    stop = Stop.INTERRUPTED if optimizer.interrupted else found[design.size].best.stop
    warnings = (*setup.warnings, *found[design.size].warnings, *sampling_warnings(problem, design))
    if not optimizer.interrupted and len(problem.terminals) > 1:
        _require_gain(design)
    warnings += tuple(_unused_settings(problem, design))
    run = SolverRun(
        "auto" if optimizer.searcher else problem.solver.method, stop, time.perf_counter() - began
    )
    alternatives = tuple(designs) if optimizer.searcher else ()
    return Match(
        problem,
        design,
        _before(setup, evaluator),
        run,
        warnings,
        alternatives,
        by_delivery=optimizer.by_delivery,
    )


def _unused_settings(problem: Problem, design: Design) -> Iterator[str]:
    if searches(problem.netlist) and problem.solver.method != "auto":
        yield f"A search has its own methods, so {problem.solver.method} was not used."
    if problem.solver.maximize == "yield" and not design.met:
        yield "No design meets the goals even with exact parts, so the margin was maximized, not the yield."


def sampling_warnings(problem: Problem, design: Design) -> list[str]:
    return check_sampling(with_network(problem, design.network), design.goal_results, design.delivery)


def _require_gain(design: Design) -> None:
    """Shorting a device makes it stable, and is no design."""
    is_held_stable = any(constraint.goal.metric == "stability" for constraint in design.constraints)
    if is_held_stable and design.delivery.figure >= 0 and not design.met:
        raise InputError(
            f"no design found is both stable and has gain: the best gives {-design.delivery.figure:.1f} dB. "
            f"{RESISTOR_ADVICE} {RELAX_ADVICE}",
            ("network",),
        )


def _design(setup: Setup, evaluator: Evaluator, size: int, found: SearchResult) -> Design:
    best = etched(found.best)
    design = evaluator.tuned_design(best)
    return replace(
        design,
        size=size,
        pads=tuple(pad_contents(setup.network, best.topology, design.network)) if best.topology else (),
        solver_path=found.log.ending_at(best),
        tried_all=found.tried_all if has_stock(best.space) else None,
        boards=yield_of(setup.problem, setup.board_goals, design.network),
    )


def check(problem: Problem) -> Match:
    """Evaluates the design as written: a tuned value counts as its start."""
    began = time.perf_counter()
    setup = set_up(problem)
    return _evaluated(setup, as_written(setup), began)


def as_written(setup: Setup) -> Network:
    problem = setup.problem
    for where, _ in walk(setup.network, is_site, (problem.netlist_key,)):
        raise InputError(
            "there is no design to check yet. Write its network (`network: []` for none), "
            "or run 'rfopt match'.",
            where,
        )
    for where, component in components(setup.network, (problem.netlist_key,)):
        for key, tuned in component.tuned().items():
            if not setup.space.parameters[tuned.column].start_given:
                raise InputError(
                    f"{component.value_name(key)} has no value to check. Give it one, or run 'rfopt match'.",
                    (*where, key),
                )
    return _at_start(setup)


def _at_start(setup: Setup) -> Network:
    return filled(setup.network, np.array([parameter.start for parameter in setup.space.parameters]))


def _before(setup: Setup, evaluator: Evaluator) -> Design:
    """The starting design. If a tuned value lacks a start, it is the bare load with any blocks.

    A circuit has no bare form: its tuned values then take rfopt's own starts, and its searches no parts.
    """
    if setup.problem.circuit:
        bare = [
            [] if isinstance(site, Search) else [options_of(site)[-1].element]
            for site in searches(setup.network)
        ]
        return evaluator.design(spliced(_at_start(setup), bare))
    has_start = all(p.start_given for p in setup.space.parameters) and not searches(setup.network)
    return evaluator.design(_at_start(setup) if has_start else tuple(of_kind(_at_start(setup), Scattering)))


def _evaluated(setup: Setup, network: Network, began: float) -> Match:
    design = Evaluator(setup.problem, setup.constraints).design(network)
    design = replace(design, boards=yield_of(setup.problem, setup.board_goals, network))
    run = SolverRun(setup.problem.solver.method, Stop.EVALUATED, time.perf_counter() - began)
    return Match(
        setup.problem, design, design, run, (*setup.warnings, *sampling_warnings(setup.problem, design))
    )
