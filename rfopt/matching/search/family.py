"""Many topologies with the same number of values, as one batch for the solvers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.slot import EMPTY, MOST_VALUES, Slot
from rfopt.circuit.stages import Element
from rfopt.matching.bench import Bench
from rfopt.matching.landscape import Hinge, Landscape
from rfopt.matching.search.topologies import Rung, Topology, rungs_of, searches, spliced
from rfopt.matching.setup import Setup, bound
from rfopt.parameters import Bounds, Space
from rfopt.solvers.differences import Quadratic


@dataclass(frozen=True, eq=False)
class BoundRung:
    """A rung with the spec's losses and ranges, and its own values in columns 0 and 1."""

    code: int
    element: Element
    space: Space


def bind_rungs(setup: Setup) -> dict[Rung, BoundRung]:
    on_board = setup.problem.actual_board is not None
    rungs = dict.fromkeys(rung for search in searches(setup.network) for rung in rungs_of(search, on_board))
    found = {}
    for code, rung in enumerate(rungs):
        (element,), space = bound(setup.problem, (rung.element,), setup.scale)
        found[rung] = BoundRung(code, element, space)
    return found


class Family:
    """A point holds the values outside the searches, then those of each rung in turn.

    Arrays have a row for each topology. `members` says which topology each point of a batch has.
    """

    def __init__(self, setup: Setup, rungs: Mapping[Rung, BoundRung], topologies: Sequence[Topology]) -> None:
        self.setup, self.rungs, self.topologies = setup, list(rungs.values()), topologies
        self.rung_of = rungs
        depths = [max(map(len, ladders)) for ladders in zip(*topologies, strict=True)]
        self.codes = np.array(
            [
                [
                    code
                    for ladder, depth in zip(topology, depths, strict=True)
                    for code in _codes(ladder, depth, rungs)
                ]
                for topology in topologies
            ],
            int,
        ).reshape(len(topologies), -1)
        self._lay_out_values()
        choices, columns = (
            [rung.element for rung in self.rungs],
            iter(range(len(setup.space), 10**6, MOST_VALUES + 1)),
        )
        self.network = spliced(
            setup.network, [[Slot(choices, next(columns)) for _ in range(depth)] for depth in depths]
        )

    def _lay_out_values(self) -> None:
        """`kinds` says which of all the rungs' parameters each coordinate is."""
        outer = len(self.setup.space)
        every = Space(
            [*self.setup.space.parameters, *(p for rung in self.rungs for p in rung.space.parameters)]
        )
        sizes = np.array([*(len(rung.space) for rung in self.rungs), 0])  # EMPTY indexes the last
        firsts = outer + np.cumsum(sizes) - sizes
        within = np.arange(MOST_VALUES)
        used = within < sizes[self.codes][:, :, None]
        own = (firsts[self.codes][:, :, None] + within)[used].reshape(len(self.codes), -1)
        self.kinds = np.hstack([np.tile(np.arange(outer), (len(own), 1)), own])
        self.centres, self.logarithmic = every.start[self.kinds], every.logarithmic[self.kinds]
        self.bounds = Bounds(every.bounds.low[self.kinds], every.bounds.high[self.kinds])
        self._steps = np.array([parameter.scale or 1.0 for parameter in every.parameters])[self.kinds]
        self._sources = outer + np.cumsum(used.reshape(len(own), -1), axis=1).reshape(used.shape) - 1

    def values(self, points: Array, members: Array) -> Array:
        return np.where(self.logarithmic[members], np.exp(points), points * self._steps[members])

    def _columns(self, rows: Array) -> Array:
        """From points with their member last, to the columns that the slots read."""
        members = rows[:, -1].astype(int)
        values = self.values(rows[:, :-1], members)
        own = values[np.arange(len(rows))[:, None, None], self._sources[members]]
        slots = np.concatenate([own, self.codes[members][:, :, None]], axis=2).reshape(len(rows), -1)
        return np.hstack([values[:, : len(self.setup.space)], slots])

    def merit(self, bench: Bench, points: Array, members: Array) -> Array:
        return Landscape(self.network, self._columns, bench).merit(
            np.column_stack([points, members]), lenient=True
        )

    def linearize(
        self, bench: Bench, aims: Sequence[Hinge], power: int, points: Array, members: Array
    ) -> Quadratic:
        landscape = Landscape(self.network, self._columns, bench)
        return landscape.linearize(points, self.bounds.rows(members), aims, power, carried=members[:, None])


def _codes(ladder: Sequence[Rung], depth: int, rungs: Mapping[Rung, BoundRung]) -> list[int]:
    return [rungs[rung].code for rung in ladder] + [EMPTY] * (depth - len(ladder))
