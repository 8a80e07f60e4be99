"""From a problem as written to one that is ready to solve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rfopt import limits
from rfopt.circuit.component import Component, Scale
from rfopt.circuit.elements import Network
from rfopt.circuit.junctions import with_junctions, without_junctions
from rfopt.circuit.packages import PACKAGES
from rfopt.circuit.parts import with_named_switches
from rfopt.circuit.positions import Positioned
from rfopt.circuit.search import Search
from rfopt.circuit.tree import map_components, rewritten
from rfopt.circuit.tuned_values import bind, named, parameter_for
from rfopt.design.checks import check_data, check_ends, check_microstrip, check_units, check_windings
from rfopt.design.constraints import standing_constraints, unseen_gain
from rfopt.design.stock.values import kit_notes, listed_values, sold_values, stocked, with_usable_kit
from rfopt.errors import InputError, inside
from rfopt.goals.goal import Constraint, Goal
from rfopt.goals.grids import Terminations, crowded
from rfopt.goals.problem import Problem
from rfopt.parameters import Parameter, Space, Tuned


@dataclass(frozen=True)
class Setup:
    """`network` is named, has the defaults of `parts`, and its tuned values are bound to `space`."""

    problem: Problem
    network: Network
    space: Space
    scale: Scale
    constraints: tuple[Constraint, ...]
    warnings: tuple[str, ...]

    @property
    def board_goals(self) -> list[Goal]:
        """What a board that has been built has to pass."""
        return [*self.problem.banded_goals, *self.constraints]


def set_up(problem: Problem, scale: Scale | None = None) -> Setup:
    warnings = check_data(problem) + kit_notes(problem) + unseen_gain(problem)
    terminations = _sparse_terminations(problem)
    warnings += check_ends(terminations)
    scale = scale or _scale(terminations)
    check_units(problem, float(np.median(np.abs(terminations.ports.impedances[0]))))
    check_microstrip(problem)
    network, space = bound_netlist(problem, scale)
    check_windings(network)
    return Setup(problem, network, space, scale, tuple(standing_constraints(problem)), tuple(warnings))


def bound_netlist(problem: Problem, scale: Scale) -> tuple[Network, Space]:
    middle = float(f"{scale.w / (2 * np.pi):.4g}")
    elements = rewritten(
        problem.netlist, lambda e: isinstance(e, Search), lambda e: replace(e, at=e.at or middle)
    )
    with inside(problem.netlist_key):
        return bound(problem, elements, scale)


def bound(problem: Problem, network: Sequence[Any], scale: Scale) -> tuple[Network, Space]:
    def settle(component: Component, key: str, tuned: Tuned) -> Parameter:
        if key == "position" and isinstance(component, Positioned):
            places = tuple(map(float, range(1, len(component.positions) + 1)))
            return Parameter(
                component.value_name(key), 1, 1, places[-1], "", 1, start_given=False, stock=places
            )
        if key != component.main_key:
            return parameter_for(component, key, tuned, scale)
        allowed, values = problem.parts.setting(component, "range"), listed_values(problem, component)
        if package := getattr(component, "package", None):
            has_range = allowed or tuned.low is not None or getattr(component, "kit", None)
            sold = PACKAGES[package].values[key] if has_range else sold_values(component, scale)
            allowed = allowed or (None if isinstance(values, tuple) else _reach(sold, tuned))
            values = values or sold
        if isinstance(values, tuple) and not allowed:
            allowed = _reach(values, tuned)
        parameter = parameter_for(component, key, tuned, scale, allowed)
        return stocked(parameter, values) if values else parameter

    def completed(component: Component) -> Component:
        return with_usable_kit(problem, problem.parts.applied_to(component))

    whole, parameters = bind(
        named(map_components(with_named_switches(without_junctions(tuple(network))), completed)), settle
    )
    if len(parameters) > limits.TUNED_VALUES:
        raise InputError(
            f"{len(parameters)} tuned values are past the limit of {limits.TUNED_VALUES}. Fix some."
        )
    return with_junctions(whole) if problem.substrate else whole, Space(parameters)


def _reach(values: Sequence[float], tuned: Tuned) -> tuple[float, float]:
    reach = [*values, *filter(None, [tuned.start])]
    return min(reach), max(reach)


@np.errstate(all="ignore")
def _sparse_terminations(problem: Problem) -> Terminations:
    return Terminations(problem, crowded(problem.matched_bands, 7))


def scale_of(problem: Problem) -> Scale:
    """Over all of its modes."""
    scales = [_scale(_sparse_terminations(own)) for own in problem.by_mode.values()]
    low, high = np.min([own[:4] for own in scales], axis=0), np.max([own[:4] for own in scales], axis=0)
    return Scale(low[0], high[1], low[2], high[3], problem.substrate)


def _scale(terminations: Terminations) -> Scale:
    w_high = float(terminations.sweep.w.max()) if terminations.f.max() else 1.0
    w_low = max(float(terminations.sweep.w.min()), w_high / 10)
    first, *others = (float(np.median(np.abs(z))) for z in terminations.ports.impedances)
    sizes = [first, *np.clip(others, first / 1e3, first * 1e3).tolist()]
    return Scale(w_low, w_high, min(sizes), max(sizes), terminations.problem.substrate)
