"""Turns values into a design: its verified figures, and advice on its parts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rfopt.circuit.component import Component
from rfopt.circuit.elements import Network, components, map_components
from rfopt.circuit.lumped import Lumped, Resistor
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.matching import heat, rules
from rfopt.matching.bench import Bench, dense_bench, sparse_bench
from rfopt.matching.finish import Candidate
from rfopt.matching.goals import Goal
from rfopt.matching.problem import Problem
from rfopt.matching.result import Change, Design
from rfopt.matching.verify import read_goals
from rfopt.measured.parts import part_number
from rfopt.units import engineering

UNNOTICED_DB = 0.05  # what leaving a part out may cost, for it to be called needless
DEEP_MATCH = 1e-5  # 50 dB: differences beyond it are not worth a part
YIELD_PER_PART = 0.05  # what a further part has to add
NO_CANDIDATES = np.empty((1, 0))


class Judge:
    def __init__(self, problem: Problem, required: Sequence[Goal] = ()) -> None:
        self.problem, self.goals = problem, problem.banded_goals
        self.dense = dense_bench(problem, [*self.goals, *required, heat.delivery_goal(problem)])

    def design(self, network: Network) -> Design:
        *readings, delivery = read_goals(network, self.dense)
        written = len(self.goals)
        warnings = tuple(rules.advice(network, readings))
        return Design(
            network, tuple(readings[:written]), tuple(readings[written:]), delivery, warnings=warnings
        )

    def tuned_design(self, candidate: Candidate) -> Design:
        space, point = candidate.space, candidate.point
        values, design = space.final_values(point), self.design(candidate.network)
        if not design.network and all(reading.met for reading in design.readings):
            design = replace(
                design, rules=design.shown[len(design.readings) :]
            )  # a load that needs no network makes no heat
        needless = self._needless(design, space.names)
        by_name = {part.name: part for _, part in components(design.network)}
        changes, warnings = [], [*design.warnings, *heat.advice(design.rules)]
        for parameter, value, side in zip(space.parameters, values, space.on_bounds(point), strict=True):
            name, note = parameter.name, ""
            if name in needless:
                note = f"omit: {needless[name]}"
                warnings.append(f"{name} does next to nothing here. Omit it ({needless[name]}).")
            elif side and parameter.low < parameter.high:
                note = f"at its {'upper' if side > 0 else 'lower'} bound"
                warnings.append(
                    f"{name} ended {note}, {engineering(value, parameter.unit)}. A wider range may do better."
                )
            if isinstance(part := by_name.get(name), MeasuredPart):
                value, note = part.nominal.value, f"{part_number(part.file)} {note}".strip()
            start = parameter.start if parameter.start_given else None
            changes.append(Change(name, parameter.unit, start, float(value), note))
        return replace(design, changes=tuple(changes), warnings=tuple(warnings))

    def _needless(self, design: Design, tuned: Sequence[str]) -> dict[str, str]:
        """The tuned parts that can all go, each with what takes its place."""
        readings = design.readings + design.rules
        bench = sparse_bench(self.problem, [r.goal for r in readings], 25, 9).with_points(
            [r.peaks for r in readings]
        )
        network, needless = design.network, {}
        for where, part in components(design.network):
            if isinstance(part, Lumped | MeasuredPart) and part.name in tuned:
                in_series = next(key for key in reversed(where) if isinstance(key, str)) == "series"
                without = _with_resistor(network, part, 0.0 if in_series else 1e15)
                if _does_as_well(bench, without, [reading.figure for reading in readings]):
                    network, needless[str(part.name)] = (
                        without,
                        "use a wire" if in_series else "leave it open",
                    )
        return needless


def recommended(designs: Sequence[Design]) -> Design:
    """The smallest design that meets the goals, unless more parts buy enough yield; else the best."""
    if meeting := [design for design in designs if design.met]:
        return max(meeting, key=lambda d: (d.boards.fraction if d.boards else 1) - YIELD_PER_PART * d.size)
    unnoticed = UNNOTICED_DB / 5 / designs[0].readings[0].goal.kind.db_per_unit
    best = max(design.merit for design in designs)
    return next(design for design in designs if design.merit >= best - unnoticed)


def _with_resistor(network: Network, part: Component, ohms: float) -> Network:
    return map_components(network, lambda other: Resistor(ohms) if other is part else other)


def _does_as_well(bench: Bench, network: Network, figures: Sequence[float]) -> bool:
    for goal, old, new in zip(bench.goals, figures, bench.figures(network, NO_CANDIDATES)[0], strict=True):
        kind = goal.kind
        is_deep = kind.is_reflection and kind.to_badness(new) < DEEP_MATCH
        is_close = kind.sense * (old - new) * kind.db_per_unit < UNNOTICED_DB
        if not (is_deep or is_close) or goal.margin(new) < 0 <= goal.margin(old):
            return False
    return True
