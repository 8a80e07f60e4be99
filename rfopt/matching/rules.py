"""The rules that every design has to keep, whatever its goals: its parts' ratings, and stability."""

from collections.abc import Sequence

from rfopt.circuit.catalogue import Sold
from rfopt.circuit.elements import Network, components, is_active
from rfopt.errors import InputError
from rfopt.matching.goals import Band, Rule
from rfopt.matching.metrics import from_minus_db
from rfopt.matching.problem import Problem
from rfopt.matching.stock.shelf import kits_of
from rfopt.matching.verify import ROUNDING, Reading
from rfopt.units import engineering


def standing_rules(problem: Problem) -> list[Rule]:
    return _stability(problem) + _ratings(problem)


def known_span(problem: Problem) -> Band:
    """Where the data of every file, and of every part that a kit may give, is known."""
    spans = [problem.span, *(part.file.span for kit in kits_of(problem) for part in kit.parts)]
    return max(low for low, _ in spans), min(high for _, high in spans)


def _stability(problem: Problem) -> list[Rule]:
    """Tuned for gain and match alone, an amplifier is usually an oscillator."""
    if not is_active(problem.network) or any(goal.metric == "stability" for goal in problem.goals):
        return []
    return [Rule("stability", 1.0, [known_span(problem)], clearance=1e-5)]


def advice(network: Network, readings: Sequence[Reading]) -> list[str]:
    """`readings` are those of the goals and of the rules."""
    found = []
    for reading in readings:
        at = engineering(reading.worst_at, "Hz")
        if reading.goal.metric == "stability" and reading.figure < 1 - ROUNDING and is_active(network):
            found.append(
                f"This amplifier can oscillate: its stability is {reading.figure:.3f} at {at}. A resistor "
                "at the "
                "device's output usually cures that: one in series for high frequencies, or one to ground, "
                "behind an inductor or a stub, for low ones. Add it with a range, like {R: 1..300 ohm}."
            )
        if reading.goal.metric == "overload" and not reading.met:
            found.append(
                f"A part is past its rating at {at}: see the stress on each. These parts can take "
                f"{from_minus_db(reading.figure):.0%} of "
                "the power; use sturdier ones, or another topology."
            )
    return found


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
