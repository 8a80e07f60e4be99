"""Solves a problem with modes. Each mode of a design is then evaluated as an ordinary problem."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from rfopt.analysis.yields import Yield, wilson_interval, yield_of
from rfopt.arrays import one_blas_thread
from rfopt.circuit.component import Component
from rfopt.circuit.elements import Network
from rfopt.circuit.tree import map_components
from rfopt.circuit.tuned_values import filled, in_mode
from rfopt.circuit.wiring import require_real_coils
from rfopt.design.etching import etched_space
from rfopt.design.evaluation import Evaluator
from rfopt.design.modes.searching import ModesDesign, ModeSearcher
from rfopt.design.recommending import recommended
from rfopt.design.result import Change, Design, Match, SolverRun
from rfopt.design.setup import Setup, bound, bound_netlist, scale_of, set_up
from rfopt.design.solve import as_written, sampling_warnings
from rfopt.design.topology.topologies import network_of, pad_contents, searches
from rfopt.design.tuning import Progress
from rfopt.goals import heat
from rfopt.goals.goal import Constraint
from rfopt.goals.problem import Problem, in_the_mode
from rfopt.goals.verification import GoalResult
from rfopt.parameters import ByMode
from rfopt.solvers.outcome import Stop


def _set_up(problem: Problem) -> tuple[Setup, dict[str, Setup]]:
    """That of the hardware, and each mode's own."""
    scale, setups = scale_of(problem), {}
    for name, own in problem.by_mode.items():
        with in_the_mode(name):
            setups[name] = set_up(own, scale)
    network, space = bound_netlist(problem, scale)
    warnings = tuple(dict.fromkeys(warning for own in setups.values() for warning in own.warnings))
    return Setup(problem, network, space, scale, (), warnings), setups


def solve_modes(problem: Problem, progress: Progress) -> Match:
    began = time.perf_counter()
    setup, setups = _set_up(problem)
    if not len(setup.space) and not searches(setup.network):
        return _evaluated(setup, setups, setup.network, began)
    searcher = ModeSearcher(setup, progress)
    found, on_heat = _optimized(searcher, setups)
    designs = [_design(setup, setups, on_heat, size, best) for size, best in found.items()]
    design = recommended(designs, problem, any(design.boards for design in designs))
    warnings = [*setup.warnings, *_sampling_warnings(setups, design)]
    if problem.solver.method != "auto":
        warnings.append(f"Modes have their own methods, so {problem.solver.method} was not used.")
    if problem.solver.maximize == "yield":
        warnings.append(
            "With modes, the yield picks among the counts of parts. Values are tuned for the margin."
        )
    run = SolverRun(
        "auto", Stop.INTERRUPTED if searcher.interrupted else Stop.CONVERGED, time.perf_counter() - began
    )
    alternatives = tuple(designs) if searches(setup.network) else ()
    return Match(problem, design, replace(design), run, tuple(warnings), alternatives)


@one_blas_thread()
def _optimized(
    searcher: ModeSearcher, setups: Mapping[str, Setup]
) -> tuple[dict[int, ModesDesign], dict[str, list[Constraint]]]:
    """The designs, and each mode's constraint on heat."""
    parts = searcher.searcher.possible_parts
    guarded = [name for name, own in setups.items() if heat.applies(own.problem, parts)]
    efficient: dict[int, ModesDesign] = {}
    on_heat: dict[str, list[Constraint]] = {name: [] for name in setups}
    if guarded:
        for_delivery = {
            name: [heat.throughput_goal(own.problem), *own.constraints] for name, own in setups.items()
        }
        efficient = searcher.run(for_delivery, {})
        merits = [design.merit for design in efficient.values()]
        on_heat |= {name: heat.constraints(setups[name].problem, merits) for name in guarded}
    if searcher.interrupted:
        return efficient, on_heat
    goals = {name: [*own.board_goals, *on_heat[name]] for name, own in setups.items()}
    return searcher.run(goals, efficient), on_heat


def check_modes(problem: Problem) -> Match:
    began = time.perf_counter()
    setup, setups = _set_up(problem)
    return _evaluated(setup, setups, as_written(setup), began)


def _evaluated(setup: Setup, setups: Mapping[str, Setup], network: Network, began: float) -> Match:
    design = _in_all_modes(network, setups, {})
    run = SolverRun(setup.problem.solver.method, Stop.EVALUATED, time.perf_counter() - began)
    return Match(setup.problem, design, design, run, (*setup.warnings, *_sampling_warnings(setups, design)))


def _sampling_warnings(setups: Mapping[str, Setup], design: Design) -> list[str]:
    found = (w for name, own in design.modes.items() for w in sampling_warnings(setups[name].problem, own))
    return list(dict.fromkeys(found))


def _design(
    setup: Setup,
    setups: Mapping[str, Setup],
    on_heat: Mapping[str, list[Constraint]],
    size: int,
    found: ModesDesign,
) -> Design:
    first = found.candidates[0]
    values = {
        name: etched_space(own.objective.network, own.space, setup.problem.substrate).final_values(own.point)
        for name, own in zip(setups, found.candidates, strict=True)
    }
    whole, _ = bound(setup.problem, network_of(setup.network, first.topology), setup.scale)
    shared = found.layout.shared(len(first.space))

    def with_settings(part: Component) -> Component:
        settings = {key: tuned.column for key, tuned in part.tuned().items() if tuned.column not in shared}
        return part.with_values(
            {key: ByMode.of({n: float(v[k]) for n, v in values.items()}) for key, k in settings.items()}
        )

    fixed = next(iter(values.values()))
    network = filled(map_components(whole, with_settings), fixed)
    changes = [
        Change(p.name, p.unit, p.start if p.start_given else None, float(fixed[k]))
        for k, p in enumerate(first.space.parameters)
        if k in shared
    ]
    return replace(
        _in_all_modes(network, setups, on_heat),
        size=size,
        changes=tuple(changes),
        pads=tuple(pad_contents(setup.network, first.topology, network)),
    )


def _in_all_modes(
    network: Network, setups: Mapping[str, Setup], on_heat: Mapping[str, list[Constraint]]
) -> Design:
    modes = {}
    for name, setup in setups.items():
        own = in_mode(network, name)
        require_real_coils(own)
        design = Evaluator(setup.problem, [*setup.constraints, *on_heat.get(name, ())]).design(own)
        modes[name] = replace(design, boards=yield_of(setup.problem, setup.board_goals, own))
    warnings = (
        f"In {name}: {w}"
        for name, own in modes.items()
        for w in (*own.warnings, *heat.advice(own.constraints))
    )
    return Design(
        network,
        tuple(_marked(r, name) for name, own in modes.items() for r in own.goal_results),
        tuple(_marked(r, name) for name, own in modes.items() for r in own.constraints),
        max((own.delivery for own in modes.values()), key=lambda result: result.figure),
        warnings=tuple(warnings),
        boards=_yield_of_all(modes),
        digits=max(own.digits for own in modes.values()),
        modes=modes,
    )


def _marked(result: GoalResult, mode: str) -> GoalResult:
    return replace(result, goal=replace(result.goal, mode=mode))


def _yield_of_all(modes: Mapping[str, Design]) -> Yield | None:
    """Every mode is tried on the same boards, with its settings as they are. A board has to pass in all."""
    yields = {name: own.boards for name, own in modes.items() if own.boards}
    if len(yields) < len(modes):
        return None

    def in_order(rows: Mapping[str, Sequence[Any]]) -> list[Any]:
        """The goals of all modes, and then their constraints."""
        cuts = {name: len(own.goal_results) for name, own in modes.items()}
        return [x for n in modes for x in rows[n][: cuts[n]]] + [x for n in modes for x in rows[n][cuts[n] :]]

    worst = min(yields.values(), key=lambda own: (own.fraction, own.margin))
    passing = reduce(np.bitwise_and, [own.passing for own in yields.values()])
    fraction = int(np.bitwise_count(passing).sum()) / worst.trials
    return replace(
        worst,
        fraction=fraction,
        interval=wilson_interval(fraction, worst.trials),
        passing=passing,
        by_goal=in_order({name: own.by_goal for name, own in yields.items()}),
        corner=in_order({name: [_marked(r, name) for r in own.corner] for name, own in yields.items()}),
        as_built=in_order({name: own.as_built for name, own in yields.items()}),
        loss=max(own.loss for own in yields.values()),
        margin=min(own.margin for own in yields.values()),
    )
