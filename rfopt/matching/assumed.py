"""The spec that rfopt assumes when it is given only a load and a band."""

import math
from dataclasses import replace
from typing import Any

from rfopt.circuit.lumped import Capacitors, Inductors
from rfopt.matching.problem import Parts, Problem
from rfopt.matching.setup import scale_of

INDUCTOR_Q, CAPACITOR_Q = 50.0, 200.0
SERIES = "E24"
REACH = 30  # how far below and above the ends' impedances a part's reactance may go
SMALLEST_SOLD = {"H": 0.1e-9, "F": 0.1e-12}


def with_realistic_parts(problem: Problem) -> Problem:
    scale = scale_of(problem)
    low, high = scale.z_low / REACH, scale.z_high * REACH
    inductors = Inductors(
        q=INDUCTOR_Q, values=SERIES, range=_round_range(low / scale.w_high, high / scale.w_low, "H")
    )
    capacitors = Capacitors(
        q=CAPACITOR_Q,
        values=SERIES,
        range=_round_range(1 / (high * scale.w_high), 1 / (low * scale.w_low), "F"),
    )
    given = problem.parts
    return replace(problem, parts=Parts(L=_over(inductors, given.L), C=_over(capacitors, given.C), R=given.R))


def _over(assumed: Any, given: Any) -> Any:
    if given is None or given.kit:
        return given or assumed
    return replace(assumed, **{key: value for key, value in vars(given).items() if value is not None})


def _round_range(low: float, high: float, unit: str) -> tuple[float, float]:
    """To 1 or 3 times a power of ten."""
    if high > 10 * SMALLEST_SOLD[unit]:
        low = max(low, SMALLEST_SOLD[unit])
    half_decades = (round(2 * math.log10(value)) for value in (low, high))
    first, last = (float(f"{3 if n % 2 else 1}e{n // 2}") for n in half_decades)
    return first, last
