"""What is doubtful about a fit: notes on its parameters, and warnings."""

from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.fitting.estimate import Estimate
from rfopt.fitting.residuals import Residuals
from rfopt.fitting.result import Doubt, Score
from rfopt.solvers.outcome import Stop

SEPARATED_ERROR = 100.0  # a standard error in log odds past which the classes count as separated

_DOUBTS = {
    "explains nothing": "This fit explains no more than a constant would. "
    "Check the model and the columns, or give starts.",
    "leaves structure": "The residuals are not noise: the model misses something, "
    "and the standard errors are too small.",
}
_SEPARABLE = (
    "The classes are perfectly separable, or nearly so: the weights grow without limit, and only their "
    "ratios mean anything. Add data, or give bounds."
)


class Verdict(NamedTuple):
    """`stderr` and `notes` are of the free parameters."""

    stderr: Array
    notes: dict[str, str]
    warnings: list[str]
    doubt: Doubt | None


def verdict_on(estimate: Estimate, residuals: Residuals, score: Score, method: str) -> Verdict:
    stderr, stop = estimate.stderr(), estimate.found.stop
    notes, warnings = _undetermined(estimate, stderr)
    for name, side in _on_bounds(estimate).items():
        notes[name] = f"on its {side} bound"
        warnings.append(f"{name} sits on its {side} bound, so its standard error is only a guide.")
    if stop is not Stop.CONVERGED:
        warnings.append(f"The fit stopped as {stop}, short of the optimum. {stop.advice(method)}")
    if estimate.model.cautions:
        warnings += estimate.model.cautions(estimate.values | estimate.derived[0])
    if doubt := _doubt(estimate, residuals, score):
        warnings.append(_DOUBTS[doubt])
    if estimate.model.is_classifier and (score.accuracy == 1 or estimate.log_odds_error() > SEPARATED_ERROR):
        stderr, warnings = np.full(len(stderr), np.inf), [_SEPARABLE, *warnings]
    return Verdict(stderr, notes, warnings, doubt)


def _undetermined(estimate: Estimate, stderr: Array) -> tuple[dict[str, str], list[str]]:
    """Notes and a warning, if some standard errors are infinite."""
    names = estimate.unknowns.space.names
    unknown = [name for name, error in zip(names, stderr.tolist(), strict=True) if error == np.inf]
    if len(estimate.spectrum.null_space):
        return dict.fromkeys(unknown, "not determined"), [
            f"The data cannot determine {', '.join(unknown)}: other values fit as well. "
            "Fix one, or simplify the model."
        ]
    if unknown:
        return {}, ["There are as many parameters as points, so the fit is exact and its errors are unknown."]
    return {}, []


def _on_bounds(estimate: Estimate) -> dict[str, str]:
    space, found = estimate.unknowns.space, estimate.found
    if space.bounds.is_open:
        return {}
    sides = zip(space.names, found.sides(space), strict=True)
    return {name: "upper" if side > 0 else "lower" for name, side in sides if side}


def _doubt(estimate: Estimate, residuals: Residuals, score: Score) -> Doubt | None:
    """A model that is linear in its parameters has one optimum, so a flat result is a finding."""
    if estimate.model.is_classifier:
        return None
    if not estimate.model.is_convex and _explains_nothing(score, len(estimate.unknowns.free)):
        return "explains nothing"
    return "leaves structure" if residuals.has_structure else None


def _explains_nothing(score: Score, parameters: int) -> bool:
    """Its gain in likelihood over a constant is no more than a search finds in pure noise."""
    n, r_squared = score.points, score.r_squared
    return bool(r_squared < 0.5 and -n * np.log(1 - r_squared) < 2 * parameters + 4 * np.log(n))
