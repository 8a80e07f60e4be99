"""Makes the tables that let the kernel stand in for a family's finite differences."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import partial
from math import prod
from typing import Any

import numpy as np

from rfopt.arrays import Array, combinations
from rfopt.circuit.component import NO_VALUES, Batch, Sweep, as_batch
from rfopt.circuit.elements import Arm, Series, Shunt, is_mounted
from rfopt.circuit.lumped import Lumped, TwoTerminal
from rfopt.circuit.netlist import is_circuit
from rfopt.circuit.parts import InParallel, InSeries
from rfopt.circuit.stages import Element, Stage, matrix_of, trace_and_pad
from rfopt.circuit.tree import Tree, components
from rfopt.circuit.unfitted import AnyPart
from rfopt.design.bilinear_forms import BilinearForms
from rfopt.design.topology.family import Family
from rfopt.design.topology.topologies import Topology, is_site, searches
from rfopt.engine.kernels.steps import END, FIXED, SECOND, SERIES, SHUNT, TUNED
from rfopt.goals.grids import GoalGrid
from rfopt.goals.objective import Hinge
from rfopt.parameters import Space, Tuned
from rfopt.solvers.differences import Quadratic
lazy from rfopt.engine.kernels.ladder import ladder_quadratics

TABLE_ROWS = 384  # over a part's range; the error between rows is about 1e-4
PAIR_ROWS = 4500  # over the ranges of an element's two values
LENGTH_DETAIL = 2.4  # a line changes with its length some six times as fast as with its width
MOST_ENTRIES = 8_000_000  # in all tables

Axis = tuple[float, float, int, int, int]  # as `ladder_quadratics` takes it
# Points, and the topology of each.
Linearizer = Callable[[Array, Array], Quadratic]


def can_compile(family: Family, grid: GoalGrid) -> bool:
    """A ladder with goals on S-parameters alone, whose elements each have up to two values of their own."""
    setup = family.setup
    if is_circuit(family.network) or any(isinstance(site, AnyPart) for site in searches(setup.network)):
        return False
    if not all(goal.wave for goal in grid.goals) or grid.sweep.has_dc:
        return False
    tuned = [
        element for element in (*setup.network, *(own.element for own in family.options)) if _tuned(element)
    ]
    others = [element for element in tuned if not _is_plain_arm(element)]
    # A notch lies at a pole of its element's matrix, where a table fails.
    if others and not all(goal.kind.is_matching for goal in grid.goals):
        return False
    rows = TABLE_ROWS * sum(map(len, map(_tuned, tuned))) + 4 * PAIR_ROWS * len(others)
    is_untied = len(_tuned(setup.network)) == len(setup.space)
    return (
        is_untied and all(len(_tuned(own)) <= 2 for own in others) and rows * grid.point_count <= MOST_ENTRIES
    )


def _tuned(tree: Tree) -> list[Tuned]:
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
    bilinear = BilinearForms(grid)
    pairs = np.broadcast_arrays(*bilinear.from_source(()), *bilinear.from_load(()))
    ends = np.ascontiguousarray(np.concatenate(pairs, axis=1))
    by_goal = [(*astuple(aim), goal.kind.is_matching) for goal, aim in zip(grid.goals, aims, strict=True)]
    goals = np.column_stack([bilinear.sign, bilinear.available, np.array(by_goal)[bilinear.goal_index]])
    tables = grid.sweep.once(
        ("tables", id(family.setup)), lambda: _Tables(family, grid.sweep, bilinear.columns)
    )
    programs, axes = tables.programs(family), tables.axes[family.kinds]

    def linearize(points: Array, members: Array) -> Quadratic:
        own = np.ascontiguousarray(points), axes[members], programs[members]
        return Quadratic(*ladder_quadratics(*own, tables.tuned, tables.fixed, ends, goals, power))

    return linearize


class _Tables:
    """Each tuned element over its values' ranges, the `axes` of those values, and the fixed ABCD matrices."""

    def __init__(self, family: Family, sweep: Sweep, columns: Array) -> None:
        self.sweep, self.columns = sweep, columns
        self._fixed = [self._at_points(trace_and_pad(sweep), 1)]
        self._immittances = [np.empty((0, len(columns)), complex)]
        self._matrices = [np.empty((0, 4, len(columns)), complex)]
        self.steps: dict[int, list[tuple[int, int]]] = {}
        owners = [
            (family.setup.network, family.setup.space),
            *(((o.element,), o.space) for o in family.options),
        ]
        axes = []
        for elements, space in owners:
            by_column: dict[int, Axis] = {}
            for element in (element for element in elements if not is_site(element)):
                self.steps[id(element)] = self._steps(element)
                tabulate = self._tabulate_parts if _is_plain_arm(element) else self._tabulate_matrix
                by_column |= tabulate(element, space) if _tuned(element) else {}
            axes += [by_column[column] for column in range(len(space))]
        self.axes, self.fixed = np.array(axes), np.concatenate(self._fixed)
        self.tuned = np.vstack(self._immittances).copy(), np.vstack(self._matrices).copy()  # in C order
        del self._immittances, self._matrices

    def _tabulate_parts(self, arm: Any, space: Space) -> dict[int, Axis]:
        batch = as_batch(space.values(np.linspace(space.bounds.low, space.bounds.high, TABLE_ROWS)))
        axes = {}
        for tuned, immittance in zip(_tuned(arm), _immittances(arm, batch, self.sweep), strict=True):
            axes[tuned.column] = _axis(space, tuned.column, TABLE_ROWS, sum(map(len, self._immittances)), 1)
            self._immittances.append(immittance[:, self.columns])
        return axes

    def _tabulate_matrix(self, element: Element, space: Space) -> dict[int, Axis]:
        columns, first = sorted(tuned.column for tuned in _tuned(element)), sum(map(len, self._matrices))
        detail = np.where(space.logarithmic[columns], 1 / LENGTH_DETAIL, LENGTH_DETAIL)
        counts = (
            [TABLE_ROWS]
            if len(columns) == 1
            else np.sqrt(PAIR_ROWS * detail / detail[::-1]).astype(int).tolist()
        )
        ranges = map(np.linspace, space.bounds.low[columns], space.bounds.high[columns], counts, strict=True)
        points = np.tile(space.start, (prod(counts), 1))
        points[:, columns] = combinations(list(ranges))
        stage = element.stage(as_batch(space.values(points)), self.sweep)
        self._matrices.append(self._at_points(stage, len(points)))
        return {
            column: _axis(space, column, counts[k], 0 if k else first, prod(counts[k + 1 :]))
            for k, column in enumerate(columns)
        }

    def _at_points(self, stage: Stage, rows: int) -> Array:
        """As (rows, 4, points)."""
        entries = [
            np.broadcast_to(entry, (rows, len(self.sweep)))[:, self.columns] for entry in matrix_of([stage])
        ]
        return np.stack(entries, axis=1, dtype=complex)

    def _steps(self, element: Element) -> list[tuple[int, int]]:
        """From the source: each step's kind, and its matrix or its value's column."""
        if not (tuned := _tuned(element)):
            self._fixed.append(self._at_points(element.stage(NO_VALUES, self.sweep), 1))
            return [(FIXED, len(self._fixed) - 1)]
        if not _is_plain_arm(element):
            return [
                (TUNED + SECOND * k, column) for k, column in enumerate(sorted(own.column for own in tuned))
            ]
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


def _axis(space: Space, column: int, count: int, first: int, stride: int) -> Axis:
    low, high = space.bounds.low[column], space.bounds.high[column]
    return low, (count - 1) / max(high - low, 1e-9), count, first, stride


def _immittances(element: Arm, batch: Batch, sweep: Sweep) -> list[Array]:
    """Of each tuned part, in the form in which its arm adds them up. A via goes with the first."""
    first, *others = _members(element)
    if not others:
        return [
            element.admittance(batch, sweep) if isinstance(element, Shunt) else first.impedance(batch, sweep)
        ]
    if isinstance(element, Series):
        return [part.admittance(batch, sweep) for part in (first, *others)]
    via = sweep.of_board("via") * sweep.jw
    return [first.impedance(batch, sweep) + via, *(part.impedance(batch, sweep) for part in others)]
