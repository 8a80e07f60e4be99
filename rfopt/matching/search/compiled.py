"""Makes the tables that let the kernel stand in for a family's finite differences."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import Batch, Sweep, as_batch
from rfopt.circuit.elements import Arm, Series, Shunt, components
from rfopt.circuit.lumped import Lumped, TwoTerminal
from rfopt.circuit.stages import trace_and_pad
from rfopt.matching.bench import Bench
from rfopt.matching.landscape import Hinge
from rfopt.matching.search.family import BoundRung, Family
from rfopt.matching.search.topologies import searches
from rfopt.matching.waves import Waves
from rfopt.solvers.differences import Quadratic

TABLE_ROWS = 384  # over a part's range; the error between rows is about 1e-4

# Points, and the topology of each.
Linearizer = Callable[[Array, Array], Quadratic]


def can_compile(family: Family, bench: Bench) -> bool:
    """One ladder of plain arms between fixed ends, with goals on S-parameters alone."""
    setup = family.setup
    simple_arms = all(
        isinstance(r.element, Arm) and 0 < len(r.space) == sum(isinstance(part, Lumped) for part in _parts(r))
        for r in family.rungs
    )
    passive_goals = all(goal.kind.wave for goal in bench.goals)
    alone = len(searches(setup.network)) == 1 and not len(setup.space)
    return simple_arms and passive_goals and alone and not bench.sweep.has_dc


def _parts(rung: BoundRung) -> list[TwoTerminal]:
    return [part for _, part in components(rung.element) if isinstance(part, TwoTerminal)]


def linearizer(family: Family, bench: Bench, aims: Sequence[Hinge], power: int, compiled: bool) -> Linearizer:
    if not compiled:
        return partial(family.linearize, bench, aims, power)
    from rfopt.matching.search.kernels import ladder_quadratics

    network = family.setup.network
    cut = network.index(searches(network)[0])
    waves = Waves(bench)
    pairs = (*waves.from_source(network[:cut]), *waves.from_load(network[cut + 1 :]))
    ends = np.ascontiguousarray(np.concatenate(pairs, axis=1))
    hinges = np.array([(aim.offset, aim.scale, aim.logarithmic) for aim in aims])[waves.goal_index]
    goals = np.column_stack([waves.sign, waves.available, hinges])
    tables, grids, roles = bench.sweep.once(
        ("tables", id(family.setup)), lambda: _tables(family.rungs, bench, waves.columns)
    )
    kinds, copper = family.kinds, np.empty((0, len(waves.columns)), complex)
    if bench.sweep.board:
        copper = np.ascontiguousarray(np.array(trace_and_pad(bench.sweep))[:, waves.columns])

    def linearize(points: Array, members: Array) -> Quadratic:
        own = kinds[members]
        return Quadratic(
            *ladder_quadratics(
                np.ascontiguousarray(points), own, roles[own], tables, grids, ends, copper, goals, power
            )
        )

    return linearize


def _immittances(rung: BoundRung, batch: Batch, sweep: Sweep) -> list[Array]:
    """Of each part, in the form in which the arm adds them up. A via goes with the first."""
    arm, (first, *others) = rung.element, _parts(rung)
    if not others:
        return [arm.admittance(batch, sweep) if isinstance(arm, Shunt) else first.impedance(batch, sweep)]
    if isinstance(arm, Series):
        return [part.admittance(batch, sweep) for part in (first, *others)]
    via = sweep.of_board("via") * sweep.jw
    return [first.impedance(batch, sweep) + via, *(part.impedance(batch, sweep) for part in others)]


def _tables(rungs: Sequence[BoundRung], bench: Bench, columns: Array) -> tuple[Array, Array, Array]:
    """For each part of each rung: its immittance over its range, where that range lies, and its role."""
    tables, grids, roles = [], [], []
    for rung in rungs:
        low, high = rung.space.bounds.low, rung.space.bounds.high
        batch = as_batch(rung.space.values(np.linspace(low, high, TABLE_ROWS)))
        for k, immittance in enumerate(_immittances(rung, batch, bench.sweep)):
            tables.append(immittance[:, columns])
            grids.append((low[k], (TABLE_ROWS - 1) / max(high[k] - low[k], 1e-9)))
            roles.append(isinstance(rung.element, Shunt) + 2 * k)
    return np.ascontiguousarray(tables), np.array(grids), np.array(roles)
