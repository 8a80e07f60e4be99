"""The parts and board that rfopt assumes when it is told of none."""

from dataclasses import replace

from rfopt.circuit.board import NO_BOARD
from rfopt.circuit.packages import package_for
from rfopt.goals.problem import Problem

NORMALIZED_BELOW = 1e3  # hertz: no part that is sold suits such a band


def with_realistic_parts(problem: Problem) -> Problem:
    """The package suits the top of the bands. Its board is written out, so that it can be edited."""
    top = problem.matched_bands[-1][1]
    if top < NORMALIZED_BELOW:
        return problem
    problem = replace(problem, parts=replace(problem.parts, package=problem.package or package_for(top)))
    return replace(problem, board=problem.actual_board or NO_BOARD)
