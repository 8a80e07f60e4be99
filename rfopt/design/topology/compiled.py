"""Makes the tables that let the kernel stand in for a family's finite differences."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import partial

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import NO_VALUES, Batch, Sweep, as_batch
from rfopt.circuit.elements import Arm, Network, Series, Shunt, is_mounted
from rfopt.circuit.lumped import Lumped, TwoTerminal
from rfopt.circuit.netlist import is_circuit
from rfopt.circuit.parts import InParallel, InSeries
from rfopt.circuit.stages import Element, Stage, matrix_of, trace_and_pad
from rfopt.circuit.tree import components
from rfopt.circuit.unfitted import AnyPart
from rfopt.design.bilinear_forms import BilinearForms
from rfopt.design.topology.family import Family
from rfopt.design.topology.topologies import Topology, is_site, searches
from rfopt.engine.steps import END, FIXED, SECOND, SERIES, SHUNT
from rfopt.goals.grids import GoalGrid
from rfopt.goals.objective import Hinge
from rfopt.grammar import Node
from rfopt.parameters import Tuned
from rfopt.solvers.differences import Quadratic

TABLE_ROWS = 384  # over a part's range; the error between rows is about 1e-4

# Points, and the topology of each.
Linearizer = Callable[[Array, Array], Quadratic]


def can_compile(family: Family, grid: GoalGrid) -> bool:
    """Goals on S-parameters alone, and each tuned element an arm of one part or a resonator."""
    elements = [*family.setup.network, *(option.element for option in family.options)]
    is_plain = all(_is_plain_arm(element) for element in elements if _tuned(element))
    is_untied = len(_tuned(family.setup.network)) == len(family.setup.space)
    is_ladder = not is_circuit(family.network) and not any(
        isinstance(site, AnyPart) for site in searches(family.setup.network)
    )
    return (
        is_ladder
        and is_plain
        and is_untied
        and all(goal.wave for goal in grid.goals)
        and not grid.sweep.has_dc
    )


def _tuned(tree: Node | Network) -> list[Tuned]:
    return [tuned for _, part in components(tree) for tuned in part.tuned().values()]


def _is_plain_arm(element: Element) -> bool:
    if not isinstance(element, Arm):
        return False
    resonator = InParallel if isinstance(element, Series) else InSeries
    parts = _members(element) if isinstance(element.part, resonator) else [element.part]
    return len(parts) <= 2 and all(isinstance(p, Lumped) and list(p.tuned()) == [p.main_key] for p in parts)


def _members(arm: Arm) -> Sequence[TwoTerminal]:
    part = arm.part
    return (
        part.parallel
        if isinstance(part, InParallel)
        else part.series
        if isinstance(part, InSeries)
        else [part]
    )


def linearizer(
    family: Family, grid: GoalGrid, aims: Sequence[Hinge], power: int, compiled: bool
) -> Linearizer:
    if not compiled:
        return partial(family.linearize, grid, aims, power)
    from rfopt.engine.kernels import ladder_quadratics

    bilinear = BilinearForms(grid)
    ends = np.ascontiguousarray(np.concatenate((*bilinear.from_source(()), *bilinear.from_load(())), axis=1))
    by_goal = [(*astuple(aim), goal.kind.is_matching) for goal, aim in zip(grid.goals, aims, strict=True)]
    goals = np.column_stack([bilinear.sign, bilinear.available, np.array(by_goal)[bilinear.goal_index]])
    tables = grid.sweep.once(
        ("tables", id(family.setup)), lambda: _Tables(family, grid.sweep, bilinear.columns)
    )
    programs, kinds = tables.programs(family), family.kinds

    def linearize(points: Array, members: Array) -> Quadratic:
        own = np.ascontiguousarray(points), kinds[members], programs[members]
        return Quadratic(
            *ladder_quadratics(*own, tables.values, tables.grids, tables.fixed, ends, goals, power)
        )

    return linearize


class _Tables:
    """Each tuned part's immittance over its range, where that range lies, and the fixed ABCD matrices."""

    def __init__(self, family: Family, sweep: Sweep, columns: Array) -> None:
        self.sweep, self.columns = sweep, columns
        self.matrices = [self._at_points(trace_and_pad(sweep))]
        tables, grids = {}, {}
        owners = [
            (family.setup.network, family.setup.space),
            *(((r.element,), r.space) for r in family.options),
        ]
        self.steps: dict[int, list[tuple[int, int]]] = {}
        first = 0
        for elements, space in owners:
            low, high = space.bounds.low, space.bounds.high
            batch = as_batch(space.values(np.linspace(low, high, TABLE_ROWS)))
            for element in (element for element in elements if not is_site(element)):
                self.steps[id(element)] = self._steps(element)
                for tuned, immittance in zip(
                    _tuned(element), _immittances(element, batch, sweep), strict=True
                ):
                    k = tuned.column
                    tables[first + k] = immittance[:, columns]
                    grids[first + k] = (low[k], (TABLE_ROWS - 1) / max(high[k] - low[k], 1e-9))
            first += len(space)
        self.values, self.grids = (np.array([own[k] for k in range(first)]) for own in (tables, grids))
        self.fixed = np.array(self.matrices)

    def _at_points(self, stage: Stage) -> Array:
        shape = (1, len(self.sweep))
        return np.array(
            [np.broadcast_to(entry, shape)[0, self.columns] for entry in matrix_of([stage])], complex
        )

    def _steps(self, element: Element) -> list[tuple[int, int]]:
        """From the source: each step's kind, and its matrix or its value's column."""
        if not (tuned := _tuned(element)):
            self.matrices.append(self._at_points(element.stage(NO_VALUES, self.sweep)))
            return [(FIXED, len(self.matrices) - 1)]
        kind = SHUNT if isinstance(element, Shunt) else SERIES
        copper = [(FIXED, 0)] if is_mounted(element, self.sweep.board) else []
        return copper + [(kind + SECOND * k, value.column) for k, value in enumerate(tuned)]

    def programs(self, family: Family) -> Array:
        """As (topologies, steps, 2), padded with END. A value's column becomes its place in a point."""
        found = [self._program(family, topology) for topology in family.topologies]
        longest = max(map(len, found))
        return np.array([program + [(END, 0)] * (longest - len(program)) for program in found])

    def _program(self, family: Family, topology: Topology) -> list[tuple[int, int]]:
        program, ladders, first = [], iter(topology), len(family.setup.space)
        for element in family.setup.network:
            if not is_site(element):
                program += self.steps[id(element)]
                continue
            for option in (family.bound_options[option] for option in next(ladders)):
                program += [(kind, k + first * (kind != FIXED)) for kind, k in self.steps[id(option.element)]]
                first += len(option.space)
        return program


def _immittances(element: Element, batch: Batch, sweep: Sweep) -> list[Array]:
    """Of each tuned part, in the form in which its arm adds them up. A via goes with the first."""
    if not isinstance(element, Arm) or not _tuned(element):
        return []
    first, *others = _members(element)
    if not others:
        return [
            element.admittance(batch, sweep) if isinstance(element, Shunt) else first.impedance(batch, sweep)
        ]
    if isinstance(element, Series):
        return [part.admittance(batch, sweep) for part in (first, *others)]
    via = sweep.of_board("via") * sweep.jw
    return [first.impedance(batch, sweep) + via, *(part.impedance(batch, sweep) for part in others)]
