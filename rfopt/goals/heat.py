"""The constraint on heat.

Lossy parts can raise return loss by burning the power that the load reflects. So the network is
first tuned for the most delivered power, and no design may deliver much less than that one.
"""

from collections.abc import Iterable, Sequence

from rfopt.circuit.block import Antenna
from rfopt.circuit.lumped import Resistor
from rfopt.circuit.stages import Element
from rfopt.circuit.tree import components, is_active, of_kind
from rfopt.goals.goal import Constraint, Goal
from rfopt.goals.objective import INFEASIBLE
from rfopt.goals.problem import Problem
from rfopt.goals.verification import GoalResult

ALLOWANCE_DB = 0.5
_BINDS_WITHIN_DB = 0.02


def applies(problem: Problem, network: Sequence[Element]) -> bool:
    """A tuned resistor, or a goal on delivered power, shows that the user has decided about loss."""
    parts = [component for _, component in components(network)]
    tunes_resistor = any(isinstance(part, Resistor) and part.tuned() for part in parts)
    decided = tunes_resistor or any(goal.kind.wants_delivery for goal in problem.goals)
    is_lossy = any(part.is_lossy and not isinstance(part, Resistor) for part in parts)
    matches = any(goal.kind.is_reflection for goal in problem.goals)
    has_outlet = len(problem.terminals) > 1 or bool(of_kind(network, Antenna))
    return matches and has_outlet and is_lossy and not decided and not is_active(network)


def throughput_goal(problem: Problem) -> Goal:
    """The loss from the first port to the other ports and the antennas: in a ladder, insertion loss."""
    return Goal("throughput" if problem.circuit else "insertion_loss", 0.0, problem.bands_of(0))


def delivery_goal(problem: Problem) -> Goal:
    return Goal("delivery", 0.0, problem.bands_of(0))


def constraints(problem: Problem, merits: Iterable[float]) -> list[Constraint]:
    """From the merits of the designs that were tuned for `throughput_goal`. None if none is feasible."""
    goal, most = throughput_goal(problem), max(merits)
    return [Constraint(goal.metric, ALLOWANCE_DB - most, goal.band)] if most > INFEASIBLE else []


def advice(goal_results: Sequence[GoalResult]) -> list[str]:
    return [
        f"Heat is not a match: the loss to the load is held to {goal_result.goal.limit:.2f} dB, "
        f"{ALLOWANCE_DB} dB more than the least possible. More return loss would only warm the parts. "
        "To allow more loss, add an insertion_loss goal."
        for goal_result in goal_results
        if goal_result.goal.kind.wants_delivery and abs(goal_result.margin) < _BINDS_WITHIN_DB
    ]
