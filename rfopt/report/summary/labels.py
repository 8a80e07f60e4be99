"""Components and goals in words, the same in every view."""

from collections.abc import Sequence

from rfopt.circuit.component import Component
from rfopt.design.evaluation import MOST_DIGITS
from rfopt.goals.goal import Goal
from rfopt.goals.metrics import from_db
from rfopt.goals.verification import GoalResult
from rfopt.spec.writing import WITH_UNITS


def value_text(part: Component, digits: int = MOST_DIGITS) -> str:
    return part.value_text(digits)


def figure_text(goal: Goal, figure: float) -> str:
    digits = 2 if goal.kind.unit else 3
    return f"{figure:.{digits}f} {goal.kind.unit}".strip() if abs(figure) < 1e5 else f"{figure:.3g}"


def limit_text(goal: Goal) -> str:
    if goal.metric == "efficiency":
        return f"{goal.limit:.3g} dB ({from_db(goal.limit):.0%})"
    return f"{goal.limit:.5g} {goal.kind.unit}".strip()


def outcome(met: bool) -> str:
    return "met" if met else "missed"


def goal_text(goal: Goal) -> str:
    if goal.kind.target and goal.kind.fixed_within is None:
        target = goal.to_grammar(WITH_UNITS)[goal.metric]
        named = target if isinstance(target, str | float) else "its target"
        return f"{goal.label} within {goal.limit:.5g} of {named}"
    return f"{goal.label} {'>=' if goal.kind.at_least else '<='} {limit_text(goal)}"


def least_margin(results: Sequence[GoalResult], figures: Sequence[float] | None = None) -> GoalResult:
    """At their own figures or at these. Metrics are compared on the scale of dB of return loss."""
    pairs = zip(results, figures or [result.figure for result in results], strict=False)
    return min(pairs, key=lambda pair: pair[0].goal.margin(pair[1]) * pair[0].goal.kind.db_per_unit)[0]
