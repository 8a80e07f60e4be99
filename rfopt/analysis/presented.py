"""The impedance that a design presents to a port, for the goals that are about it."""

from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import Sweep
from rfopt.circuit.terminations import impedance
from rfopt.goals.contours import Contours
from rfopt.goals.goal import Goal
from rfopt.goals.grids import Terminations, crowded
from rfopt.goals.problem import Problem
from rfopt.measured.measurement import REFERENCE, reflection_of

POINTS = 41  # per band


class Presented(NamedTuple):
    """`z` is (states, frequencies). `target` is an impedance goal's, and `columns` a load-pull goal's."""

    goal: Goal
    f: Array
    z: Array
    target: Array | None
    columns: dict[str, Array]

    @property
    def z0(self) -> float:
        return float(
            self.goal.target.z0 if isinstance(self.goal.target, Contours) else self.goal.z0 or REFERENCE
        )

    @property
    def spots(self) -> list[int]:
        """The places of each band's edges and middle."""
        wanted = np.ravel([[low, (low + high) / 2, high] for low, high in self.goal.bands])
        return sorted(set(np.abs(self.f - wanted[:, None]).argmin(axis=1).tolist()))


@np.errstate(all="ignore")
def presented(built: Problem) -> list[Presented]:
    return [_presented(built, goal) for goal in built.banded_goals if goal.kind.is_presented]


def _presented(built: Problem, goal: Goal) -> Presented:
    f = crowded(goal.bands, POINTS)
    response = Terminations(built, f).respond(built.netlist)
    z = response.impedance_into(goal.driven).reshape(len(built.states), -1)
    if not isinstance(contours := goal.target, Contours):
        return Presented(goal, f, z, impedance(goal.target, Sweep(f)), {})
    reflection = reflection_of(z, contours.z0)
    return Presented(
        goal, f, z, None, {name: contours.data.at(name, f, reflection) for name, _, _ in contours.limits}
    )
