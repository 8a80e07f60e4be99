"""Where the power that is available at a port goes."""

from typing import Any, NamedTuple

import numpy as np

from rfopt.engine.response import Response
from rfopt.goals.goal import Goal
from rfopt.goals.grids import Terminations, dense_grid
from rfopt.goals.metrics import from_minus_db
from rfopt.goals.problem import Problem
from rfopt.goals.verification import GoalResult, read_goals


class Budget(NamedTuple):
    """Shares of the available power, at the frequency and in the state where the least is delivered.

    `antennas` take in their share, and `radiated` is that times their radiation efficiency. `delivered` is
    the antennas' share; with none, that of the other ports, less what leaves by further ports of their
    files. `heat` is negative where devices add power.
    """

    port: str
    at: float
    reflected: float
    heat: float
    other_ports: float
    antennas: float | None
    radiated: float | None
    delivered: float


@np.errstate(all="ignore")
def budgets(built: Problem) -> list[Budget]:
    found = []
    for driven in built.driven_ports:
        goal = Goal("delivery", 0.0, built.bands_of(driven), driven=driven)
        (worst,) = read_goals(built.netlist, dense_grid(built, [goal]))
        response = Terminations(built, np.array([worst.worst_at])).respond(built.netlist)
        state = int(worst.by_condition.argmax())
        found.append(_budget(response, driven, state, list(built.terminals)[driven], worst))
    return found


def _budget(response: Response, driven: int, state: int, name: str, worst: GoalResult) -> Budget:
    def share(values: Any) -> float:
        return float(np.broadcast_to(values, response.shape)[0, state])

    reflected, others = share(response.s_power(driven, driven)), share(response.into_other_ports(driven))
    taken, sent = (response.into_antennas(driven, with_efficiency) for with_efficiency in (False, True))
    antennas, radiated = (None, None) if taken is None else (share(taken), share(sent))
    heat = 1 - reflected - others - (antennas or 0.0)
    return Budget(
        name, worst.worst_at, reflected, heat, others, antennas, radiated, from_minus_db(worst.figure)
    )
