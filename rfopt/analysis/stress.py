"""What the source's power does to each part, and where it goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.elements import Network
from rfopt.engine.flows import Flow, flows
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


class Budget(NamedTuple):
    """Shares of the available power, where the least of it is delivered."""

    at: float
    reflected: float
    heat: float
    delivered: float


@dataclass(frozen=True)
class Stress:
    power: float
    parts: Sequence[PartStress]
    budget: Budget


@np.errstate(all="ignore")
def stress_of(problem: Problem, network: Network, goal_results: Sequence[GoalResult]) -> Stress | None:
    """`goal_results` over the matched bands name further frequencies to look at."""
    if problem.power is None:
        return None
    f = np.union1d(
        dense(problem, problem.matched_bands, STRESS_POINTS),
        [goal_result.worst_at for goal_result in goal_results],
    )
    response = Terminations(problem, f).respond(network)
    found, f = flows(response), response.sweep.f
    worst = int(response.delivered.argmin())
    heat = sum(float(flow.heat[0, worst]) for flow in found) / problem.power
    budget = Budget(float(f[worst]), float(response.reflected[worst]), heat, float(response.delivered[worst]))
    return Stress(problem.power, [_part_stress(flow, f) for flow in found], budget)


def _part_stress(flow: Flow, f: Array) -> PartStress:
    def peak(values: Array, rating: str) -> Peak:
        return Peak(float(values.max()), float(f[values.argmax()]), getattr(flow.component, rating, None))

    is_heated = flow.component.is_lossy and not flow.component.is_active
    return PartStress(
        str(flow.component.name),
        peak(np.sqrt(2 * flow.voltage2), "max_voltage"),
        peak(np.sqrt(flow.current2), "max_current"),
        peak(np.maximum(flow.heat, 0) * is_heated, "max_power"),
    )
