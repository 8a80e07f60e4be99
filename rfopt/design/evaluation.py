"""Turns values into a design: its verified figures, and advice on its parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rfopt.analysis.boards import NO_TUNED_VALUES, has_spread
from rfopt.analysis.dc import keeps_dc
from rfopt.analysis.yields import NINE_IN_TEN
from rfopt.arrays import Array
from rfopt.circuit.component import Component
from rfopt.circuit.deviations import Deviations
from rfopt.circuit.elements import Network, parts_alone
from rfopt.circuit.lumped import Lumped
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.netlist import Coupling
from rfopt.circuit.packages import PACKAGES
from rfopt.circuit.tree import components, map_components, of_kind
from rfopt.circuit.tuned_values import rounded
from rfopt.circuit.unfitted import Empty, Link
from rfopt.design import constraints
from rfopt.design.refinement import Candidate
from rfopt.design.result import Change, Design
from rfopt.goals import heat
from rfopt.goals.goal import Goal
from rfopt.goals.grids import GoalGrid, dense_grid, shared_points
from rfopt.goals.problem import Problem
from rfopt.goals.verification import read_goals
from rfopt.measured.parts import part_number
from rfopt.units import engineering

UNNOTICED_DB = 0.05  # what leaving a part out may cost, for it to be called needless
TRIED_BOARDS = 64  # on which a part has to be needless
MOST_DIGITS = 12
DEEP_MATCH = 1e-5  # 50 dB: differences beyond it are not worth a part


class Evaluator:
    def __init__(self, problem: Problem, required: Sequence[Goal] = ()) -> None:
        self.problem, self.goals = problem, problem.banded_goals
        self.dense = dense_grid(problem, [*self.goals, *required, heat.delivery_goal(problem)])

    def design(self, network: Network) -> Design:
        design = self.figures_of(network)
        return replace(design, digits=self._digits(design, self._grid_for(design)))

    def figures_of(self, network: Network) -> Design:
        *goal_results, delivery = read_goals(network, self.dense)
        written, warnings = len(self.goals), tuple(constraints.advice(network, goal_results))
        return Design(
            network, tuple(goal_results[:written]), tuple(goal_results[written:]), delivery, warnings=warnings
        )

    def _grid_for(self, design: Design) -> GoalGrid:
        """A few points across each band, and the design's peaks."""
        results = design.goal_results + design.constraints
        points = [np.union1d(shared_points(r.goal.bands, 25, 9), r.peaks) for r in results]
        return GoalGrid(self.problem, [r.goal for r in results], points)

    def _digits(self, design: Design, grid: GoalGrid) -> int:
        """The fewest that leave each figure as it is, and each goal that is met, met."""

        def does_as_well(digits: int) -> bool:
            return _does_as_well(
                grid.goals, figures, grid.figures(rounded(design.network, digits), NO_TUNED_VALUES)
            )

        figures = grid.figures(design.network, NO_TUNED_VALUES)
        return next(filter(does_as_well, range(design.digits, MOST_DIGITS)), MOST_DIGITS)

    def tuned_design(self, candidate: Candidate) -> Design:
        space, point = candidate.space, candidate.point
        values, design = space.final_values(point), self.figures_of(candidate.network)
        if not parts_alone(design.network) and all(result.met for result in design.goal_results):
            # A load that needs no network makes no heat.
            design = replace(design, constraints=design.shown[len(design.goal_results) :])
        grid = self._grid_for(design)
        needless, gains = self._needless(design, grid, [p.name for p in space.parameters if p.low < p.high])
        by_name = {part.name: part for _, part in components(design.network)}
        changes, warnings = [], [*design.warnings, *heat.advice(design.constraints)]
        for parameter, value, side in zip(space.parameters, values, space.on_bounds(point), strict=True):
            name, note = parameter.name, ""
            if name in needless:
                note = f"omit: {needless[name]}"
                warnings.append(f"{name} does not help here. Omit it ({needless[name]}).")
            elif side and parameter.low < parameter.high and not self._is_all_that_is_sold(by_name.get(name)):
                note = f"at its {'upper' if side > 0 else 'lower'} bound"
                warnings.append(
                    f"{name} ended {note}, {engineering(value, parameter.unit)}. A wider range may do better."
                )
            if isinstance(part := by_name.get(name), MeasuredPart):
                value, note = part.nominal.value, f"{part_number(part.file)} {note}".strip()
            start = parameter.start if parameter.start_given else None
            changes.append(Change(name, parameter.unit, start, float(value), note))
        digits = self._digits(design, grid)
        return replace(
            design, changes=tuple(changes), warnings=(*warnings, *gains), omitted=needless, digits=digits
        )

    def _is_all_that_is_sold(self, part: Component | None) -> bool:
        """Whether its range is its package's, which no user can widen."""
        if part is None or not (package := PACKAGES.get(getattr(part, "package", None) or "")):
            return False
        sold = package.values[part.designator]
        return part.nominal.value in (sold[0], sold[-1]) or not self.problem.parts.setting(part, "range")

    def _needless(
        self, design: Design, grid: GoalGrid, tuned: Sequence[str]
    ) -> tuple[dict[str, str], list[str]]:
        """The tuned parts that can all go, each with what takes its place; and a note if the design gains."""
        network, needless = design.network, {}
        built = grid.on(Deviations.stratified(TRIED_BOARDS)) if has_spread(self.problem, network) else None
        figures = new = _typical_and_built(network, grid, built)
        for part, in_series in _removals(design.network, tuned):
            without = _unfitted(network, part, in_series)
            tried = _typical_and_built(without, grid, built)
            if (
                part.name not in needless
                and _does_as_well(grid.goals, figures, tried)
                and keeps_dc(network, without)
            ):
                network, new = without, tried
                needless[str(part.name)] = "use a wire" if in_series else "leave it open"
        written = grid.goals[: len(self.goals)]
        gains = [
            f"{goal.label} is about {after:.3g} {goal.kind.unit}".strip()
            for goal, before, after in zip(written, figures[0], new[0], strict=False)
            if not _is_no_worse(goal, after, before)
        ]
        note = f"The figures shown are with {', '.join(needless)} fitted. Built from the parts list, "
        return needless, [f"{note}{' and '.join(gains)}."] if gains else []


def _typical_and_built(network: Network, typical: GoalGrid, built: GoalGrid | None) -> Array:
    """As (cases, goals): on the typical board; and on the median board, nine in ten and all."""
    figures = typical.figures(network, NO_TUNED_VALUES)
    if built is None:
        return figures
    senses = np.array([goal.kind.sense for goal in built.goals])
    by_board = senses * built.figures_by_board(network, NO_TUNED_VALUES)[0]
    return np.vstack(
        [figures, senses * np.quantile(by_board, [0.5, 1 - NINE_IN_TEN, 0], axis=0, method="lower")]
    )


def _removals(network: Network, names: Sequence[str]) -> Iterator[tuple[Component, bool]]:
    """Each named part that could be left out, and whether a wire then takes its place.

    One in an arm or a group goes in the way that suits that. A branch of its own may be opened or shorted.
    """
    coupled = {name.lower() for coupling in of_kind(network, Coupling) for name in coupling.couple}
    for where, part in components(network):
        if (
            isinstance(part, Lumped | MeasuredPart)
            and part.name in names
            and str(part.name).lower() not in coupled
        ):
            place = next((key for key in reversed(where) if isinstance(key, str)), None)
            yield from ((part, False), (part, True)) if place is None else [(part, place == "series")]


def _unfitted(network: Network, part: Component, in_series: bool) -> Network:
    return map_components(
        network, lambda other: (Link() if in_series else Empty()) if other is part else other
    )


def _does_as_well(goals: Sequence[Goal], old: Array, new: Array) -> bool:
    """From figures as (cases, goals)."""
    cases = zip(old.tolist(), new.tolist(), strict=True)
    return all(all(map(_is_no_worse, goals, before, after, strict=True)) for before, after in cases)


def _is_no_worse(goal: Goal, old: float, new: float) -> bool:
    kind = goal.kind
    is_deep = kind.is_reflection and kind.to_ratio(new) < DEEP_MATCH
    is_close = kind.sense * (old - new) * kind.db_per_unit < UNNOTICED_DB
    return (is_deep or is_close) and not goal.margin(new) < 0 <= goal.margin(old)
