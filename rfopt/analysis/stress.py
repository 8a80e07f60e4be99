"""What the source's power does to each part, and where it goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rfopt.analysis.budget import Budget, budgets
from rfopt.arrays import Array
from rfopt.circuit.elements import Network
from rfopt.circuit.tree import components
from rfopt.engine.response import Flow
from rfopt.goals.grids import Terminations, dense
from rfopt.goals.problem import Problem
from rfopt.goals.verification import GoalResult

STRESS_POINTS = 4001  # per band


class Peak(NamedTuple):
    """The most of something in the matched bands, its frequency, and the part's rating if it has one."""

    value: float
    at: float
    rating: float | None

    @property
    def is_over(self) -> bool:
        return self.rating is not None and self.value > self.rating * (1 + 1e-6)


class PartStress(NamedTuple):
    name: str
    voltage: Peak  # peak volts
    current: Peak  # rms amperes
    heat: Peak  # watts


@dataclass(frozen=True)
class Stress:
    power: float
    parts: Sequence[PartStress]
    budget: Budget  # of the first port


@np.errstate(all="ignore")
def stress_of(problem: Problem, network: Network, goal_results: Sequence[GoalResult]) -> Stress | None:
    """With `power` at each driven port in turn. `goal_results` name further frequencies to look at."""
    if problem.power is None:
        return None
    by_port = []
    for driven in problem.driven_ports:
        worst = [result.worst_at for result in goal_results if result.goal.driven == driven]
        f = np.union1d(dense(problem, problem.bands_of(driven), STRESS_POINTS), worst)
        response = Terminations(problem, f).respond(network)
        by_port.append([_part_stress(flow, response.sweep.f) for flow in response.flows(driven)])
    parts = _highest(by_port)
    order = [part.name for _, part in components(network)]
    return Stress(problem.power, sorted(parts, key=lambda part: order.index(part.name)), budgets(problem)[0])


def _highest(cases: Sequence[Sequence[PartStress]]) -> list[PartStress]:
    """Each part's highest voltage, current and heat over the cases."""
    highest = []
    for part in zip(*cases, strict=True):
        names, voltages, currents, heats = zip(*part, strict=True)
        highest.append(PartStress(names[0], max(voltages), max(currents), max(heats)))
    return highest


def worst_of(modes: Sequence[Stress]) -> Stress | None:
    if not modes:
        return None
    least = min(modes, key=lambda stress: stress.budget.delivered)
    return Stress(least.power, _highest([stress.parts for stress in modes]), least.budget)


def _part_stress(flow: Flow, f: Array) -> PartStress:
    def peak(values: Array, rating: str) -> Peak:
        return Peak(float(values.max()), float(f[values.argmax()]), getattr(flow.component, rating, None))

    is_heated = flow.component.is_lossy and not flow.component.is_active
    return PartStress(
        str(flow.component.name),
        peak(np.sqrt(2 * flow.voltage2), "max_voltage"),
        peak(np.sqrt(flow.current2), "max_current"),
        peak(np.where(is_heated, np.maximum(flow.heat, 0), 0.0), "max_power"),
    )
