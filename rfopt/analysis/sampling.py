"""Whether the measured points lie close enough together to support a design's figures."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rfopt.analysis.boards import NO_TUNED_VALUES
from rfopt.arrays import Array
from rfopt.circuit.block import Scattering
from rfopt.circuit.deviations import TYPICAL, Deviations
from rfopt.circuit.model import Model
from rfopt.circuit.terminations import Measured
from rfopt.circuit.tree import of_kind
from rfopt.errors import InputError
from rfopt.goals.grids import dense, dense_grid
from rfopt.goals.problem import Problem
from rfopt.goals.verification import GoalResult
from rfopt.units import engineering, engineering_range

NEGLIGIBLE = 1e-4  # in S
NOTABLE_DB = 0.2  # of return loss, or its equivalent in another figure
UNUSABLE = 0.1  # a change in the size of a reflection, or in the share of the power that gets through
WANTED_ERROR = 1e-3  # in S, of the sweep that is advised
DIRECTIONS = np.exp(2j * np.pi * np.arange(6) / 6)


class _Gap(NamedTuple):
    """Where a file's estimated error is largest."""

    error: float
    at: float
    name: str
    step: float


def check_sampling(built: Problem, goal_results: Sequence[GoalResult], delivery: GoalResult) -> list[str]:
    """Refuses figures that the error of interpolation could overturn, and warns of those it could move."""
    gap = max(_gaps(built), default=None)
    if gap is None or gap.error < NEGLIGIBLE:
        return []
    results = [*(result for result in goal_results if result.goal.metric != "stability"), delivery]
    warnings = []
    for result, figures in zip(results, _possible_figures(built, results), strict=True):
        kind, is_goal = result.goal.kind, result is not delivery
        if np.abs(figures - result.figure).max() * (kind.db_per_unit if is_goal else 1) < NOTABLE_DB:
            continue
        limits = f"{min(figures):.3g} to {max(figures):.3g} {kind.unit}".strip()
        message = (
            f"{_too_coarse(gap)}: the {kind.label} could be anywhere from {limits}. {_advice(built, gap)}"
        )
        could_flip = is_goal and ((result.goal.margin(figures) >= 0) != result.met).any()
        change = _change(result, figures)
        if could_flip or change > UNUSABLE:
            raise InputError(message, ("ports" if built.ports else "load",))
        if is_goal and change > 10 * WANTED_ERROR:
            warnings.append(message)
    return warnings[:1]


def _possible_figures(built: Problem, results: Sequence[GoalResult]) -> Array:
    """As (results, directions): each figure, with the data moved by its error of interpolation."""
    grid = dense_grid(built, [result.goal for result in results], 201)
    plain, *moved = (
        grid.on(Deviations(1, TYPICAL.of, shift)).figures(built.netlist, NO_TUNED_VALUES)[0]
        for shift in (0, *DIRECTIONS)
    )
    figures: Array = np.array([result.figure for result in results]) + moved - plain
    return figures.T


def _change(goal_result: GoalResult, figures: Array) -> float:
    """In the size of a reflection, or as a share of the wave that gets through."""
    kind = goal_result.goal.kind
    sizes, size = np.sqrt(kind.to_ratio(figures)), np.sqrt(kind.to_ratio(goal_result.figure))
    if kind.is_reflection:
        return float(np.abs(sizes - size).max())
    return float(np.abs(size / sizes - 1).max()) if kind.wants_delivery else 0.0


def _gaps(built: Problem) -> Iterator[_Gap]:
    curves = [(end.file.name, end.curve) for _, end in built.ends if isinstance(end, Measured)]
    for block in (
        part.measurement for part in of_kind(built.netlist, Scattering) if not isinstance(part, Model)
    ):
        curves += [(block.name, block.curve(*entry)) for entry in np.ndindex(block.ports, block.ports)]
    f = dense(built, built.matched_bands, 201)
    for name, curve in curves:
        errors = curve.error(f)
        at = float(f[errors.argmax()])
        above = int(np.clip(np.searchsorted(curve.f, at), 1, max(len(curve.f) - 1, 1)))
        yield _Gap(float(errors.max()), at, name, float(np.ptp(curve.f[above - 1 : above + 1])))


def _too_coarse(gap: _Gap) -> str:
    step, at = engineering(gap.step, "Hz", 3), engineering(gap.at, "Hz")
    return f"{gap.name} has a point every {step} near {at}, too few to follow it"


def _advice(built: Problem, gap: _Gap) -> str:
    """The error falls with the square of the step."""
    low, high = built.matched_bands[0][0], built.matched_bands[-1][1]
    low, high = max(low - gap.step, low / 2), high + gap.step
    step = gap.step * min((WANTED_ERROR / gap.error) ** 0.5, 0.5)
    points = 100 * math.ceil((high - low) / step / 100) + 1
    return f"Measure {engineering_range(low, high, 'Hz', 4)} with at least {points:,} points."
