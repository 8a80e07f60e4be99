"""A match in one sentence."""

from rfopt.circuit.elements import parts_alone
from rfopt.design.result import Design, Match
from rfopt.report.summary.builds import round_verdict
from rfopt.report.summary.labels import figure_text, least_margin, limit_text


def closest_goal(design: Design) -> str:
    """The first broken constraint, or else the goal with the least margin, with its figure and limit."""
    broken = (constraint for constraint in design.constraints if not constraint.met)
    # A goal that the typical board meets with room can still be the one that fails most boards.
    figures = design.as_built if design.met else None
    worst = next(broken, None) or least_margin(design.goal_results, figures)
    goal, where = worst.goal, "at worst"
    if design.boards and worst in design.shown:
        as_built = figure_text(goal, design.as_built[design.shown.index(worst)])
        boards = "every one" if goal.metric == "stability" else "9 in 10"
        where = f"on the typical board and {as_built} on {boards}"
    return f"{goal.label} {figure_text(goal, worst.figure)} {where}, against {limit_text(goal)}"


def verdict(match: Match) -> str:
    if match.round:
        return round_verdict(match.round, match.design)
    design, found = match.design, closest_goal(match.design)
    if not parts_alone(design.network) and design.met:
        return f"No network needed: {found}."
    if not parts_alone(design.network) and match.is_recommended and len(match.alternatives) > 1:
        return f"No network helps: {found}."
    if len(design.goal_results) == 1 or not design.met:
        return f"Goal {'met' if design.met else 'missed'}: {found}."
    return f"All {len(design.goal_results)} goals met. The closest is {found}."
