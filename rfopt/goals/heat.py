"""Heat is not a match.

Lossy parts can raise return loss by burning the power that the load reflects. So the network is
first tuned for the most delivered power, and no design may deliver much less than that one.
"""

from collections.abc import Sequence

from rfopt.circuit.elements import components, is_active
from rfopt.circuit.lumped import Resistor
from rfopt.circuit.stages import Element
from rfopt.goals.goal import Constraint, Goal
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
    return matches and is_lossy and not decided and not is_active(network)


def delivery_goal(problem: Problem) -> Goal:
    return Goal("insertion_loss", 0.0, problem.matched_bands)


def constraint(problem: Problem, least_loss_db: float) -> Constraint:
    return Constraint("insertion_loss", least_loss_db + ALLOWANCE_DB, problem.matched_bands)


def advice(goal_results: Sequence[GoalResult]) -> list[str]:
    return [
        f"Heat is not a match: the loss to the load is held to {goal_result.goal.limit:.2f} dB, "
        f"{ALLOWANCE_DB} dB more than the least possible. More return loss would only warm the parts. "
        "To allow more loss, add an insertion_loss goal."
        for goal_result in goal_results
        if goal_result.goal.metric == "insertion_loss" and abs(goal_result.margin) < _BINDS_WITHIN_DB
    ]
