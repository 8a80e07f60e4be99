"""Which of the designs of each size to recommend."""

from collections.abc import Sequence

from rfopt.analysis.yields import NINE_IN_TEN
from rfopt.design.result import Design
from rfopt.goals.problem import Problem

UNNOTICED_DB = 0.01  # between designs of exact parts
PART_MUST_BUY_DB = 0.05  # on built boards
YIELD_PER_PART = 0.05  # what a further part has to add, where the yield is what is maximized
SAME_YIELD = 0.01
HALF = 0.5


def recommended(
    designs: Sequence[Design], problem: Problem, on_built_boards: bool, by_delivery: bool = False
) -> Design:
    if on_built_boards and problem.solver.maximize == "auto":
        return _as_built(designs, by_delivery, problem.has_default_goal)
    return _as_typical(designs, problem.solver.maximize)


def _as_typical(designs: Sequence[Design], maximize: str) -> Design:
    """With exact parts, or on the typical board: the smallest that meets the goals, else the best."""
    if meeting := [design for design in designs if design.met]:
        per_part = YIELD_PER_PART if maximize == "yield" else 1.0
        return max(meeting, key=lambda design: design.yield_fraction - per_part * design.size)
    unnoticed = UNNOTICED_DB / designs[0].goal_results[0].goal.kind.db_per_unit
    best = max(design.merit for design in designs)
    return next(design for design in designs if design.merit >= best - unnoticed)


def _as_built(designs: Sequence[Design], by_delivery: bool, has_default_goal: bool) -> Design:
    """The smallest that nine boards in ten pass; else the best yield, if half pass; else the least bad.

    The least bad delivers the most power if `by_delivery`, and else has the best margin.
    """
    designs = [design for design in designs if design.keeps_constraints] or designs
    if has_default_goal and by_delivery and designs[0].size == 0:
        # Nobody asked for this goal, so it is not worth losing power to.
        designs = [design for design in designs if design.loss_as_built <= designs[0].loss_as_built]
    meeting = [design for design in designs if design.met]
    best_yield = max((design.yield_fraction for design in meeting), default=0.0)
    if best_yield >= HALF:
        enough = NINE_IN_TEN if best_yield >= NINE_IN_TEN else max(best_yield - SAME_YIELD, HALF)
        return next(design for design in meeting if design.yield_fraction >= enough)

    goal_results = designs[0].goal_results
    kind = min(goal_results, key=lambda result: result.margin * result.goal.kind.db_per_unit).goal.kind
    per_db = (
        kind.db_per_unit if kind.unit else 1.0
    )  # of a margin, in the unit of the goal that is most missed

    def worth(design: Design) -> float:
        figure = -design.loss_as_built if by_delivery else design.margin_as_built / per_db
        return figure - PART_MUST_BUY_DB * design.size

    return max(designs, key=worth)
