"""The rules that every design has to keep, whatever its goals: its parts' ratings, and stability."""

from rfopt.circuit.catalogue import Sold
from rfopt.circuit.elements import components
from rfopt.errors import InputError
from rfopt.matching.goals import Rule
from rfopt.matching.problem import Problem


def standing_rules(problem: Problem) -> list[Rule]:
    return _ratings(problem)


def _ratings(problem: Problem) -> list[Rule]:
    holders = [*vars(problem.parts).values(), *(part for _, part in components(problem.network))]
    if not any(isinstance(holder, Sold) and holder.is_rated for holder in holders):
        return []
    if problem.power is None:
        raise InputError(
            "the parts have ratings, and there is no power to hold them to. Add one, like 'power: 100 W'.",
            ("parts",),
        )
    return [Rule("overload", 0.0, problem.matched_bands)]
