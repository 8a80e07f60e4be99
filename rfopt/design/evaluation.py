"""Turns values into a design: its verified figures, and advice on its parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rfopt.analysis.boards import NO_TUNED_VALUES, has_spread
from rfopt.analysis.dc import keeps_dc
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
        figures = _figures(grid, design.network)
        enough = (
            n
            for n in range(design.digits, MOST_DIGITS)
            if _does_as_well(grid, rounded(design.network, n), figures)
        )
        return next(enough, MOST_DIGITS)

    def tuned_design(self, candidate: Candidate) -> Design:
        space, point = candidate.space, candidate.point
        values, design = space.final_values(point), self.figures_of(candidate.network)
        if not parts_alone(design.network) and all(result.met for result in design.goal_results):
            # A load that needs no network makes no heat.
            design = replace(design, constraints=design.shown[len(design.goal_results) :])
        grid = self._grid_for(design)
        needless = self._needless(design, grid, [p.name for p in space.parameters if p.low < p.high])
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
            design, changes=tuple(changes), warnings=tuple(warnings), omitted=needless, digits=digits
        )

    def _is_all_that_is_sold(self, part: Component | None) -> bool:
        """Whether its range is its package's, which no user can widen."""
        if part is None or not (package := PACKAGES.get(getattr(part, "package", None) or "")):
            return False
        sold = package.values[part.designator]
        return part.nominal.value in (sold[0], sold[-1]) or not self.problem.parts.setting(part, "range")

    def _needless(self, design: Design, grid: GoalGrid, tuned: Sequence[str]) -> dict[str, str]:
        """The tuned parts that can all go, each with what takes its place."""
        network, needless = design.network, {}
        grid = grid.on(Deviations.stratified(TRIED_BOARDS)) if has_spread(self.problem, network) else grid
        figures = _figures(grid, network)
        for part, in_series in _removals(design.network, tuned):
            without = _unfitted(network, part, in_series)
            if (
                part.name not in needless
                and _does_as_well(grid, without, figures)
                and keeps_dc(network, without)
            ):
                network, needless[str(part.name)] = without, "use a wire" if in_series else "leave it open"
        return needless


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


def _figures(grid: GoalGrid, network: Network) -> list[float]:
    return list(grid.figures(network, NO_TUNED_VALUES)[0])


def _unfitted(network: Network, part: Component, in_series: bool) -> Network:
    return map_components(
        network, lambda other: (Link() if in_series else Empty()) if other is part else other
    )


def _does_as_well(grid: GoalGrid, network: Network, figures: Sequence[float]) -> bool:
    for goal, old, new in zip(grid.goals, figures, _figures(grid, network), strict=True):
        kind = goal.kind
        is_deep = kind.is_reflection and kind.to_ratio(new) < DEEP_MATCH
        is_close = kind.sense * (old - new) * kind.db_per_unit < UNNOTICED_DB
        if not (is_deep or is_close) or goal.margin(new) < 0 <= goal.margin(old):
            return False
    return True
