"""Many topologies with the same number of values, as one batch for the solvers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.slot import EMPTY, MOST_VALUES, Slot
from rfopt.design.setup import Setup, bound
from rfopt.design.topology.topologies import ArmOption, Topology, options_of, searches, spliced
from rfopt.goals.grids import GoalGrid
from rfopt.goals.objective import Hinge, Objective
from rfopt.parameters import Bounds, Space
from rfopt.solvers.differences import Quadratic


@dataclass(frozen=True, eq=False)
class BoundOption:
    """A option with the spec's losses and ranges, and its own values in columns 0 and 1."""

    code: int
    element: Any
    space: Space


def bind_options(setup: Setup) -> dict[ArmOption, BoundOption]:
    on_board = setup.problem.actual_board is not None
    options = dict.fromkeys(
        option for search in searches(setup.network) for option in options_of(search, on_board)
    )
    found = {}
    for code, option in enumerate(options):
        (element,), space = bound(setup.problem, (option.element,), setup.scale)
        found[option] = BoundOption(code, element, space)
    return found


class Family:
    """A point holds the values outside the searches, then those of each option in turn.

    Arrays have a row for each topology. `members` says which topology each point of a batch has.
    """

    def __init__(
        self, setup: Setup, options: Mapping[ArmOption, BoundOption], topologies: Sequence[Topology]
    ) -> None:
        self.setup, self.options, self.topologies = setup, list(options.values()), topologies
        self.bound_options = options
        depths = [max(map(len, ladders)) for ladders in zip(*topologies, strict=True)]
        self.codes = np.array(
            [
                [
                    code
                    for ladder, depth in zip(topology, depths, strict=True)
                    for code in _codes(ladder, depth, options)
                ]
                for topology in topologies
            ],
            int,
        ).reshape(len(topologies), sum(depths))
        self._lay_out_values()
        choices, columns = (
            [option.element for option in self.options],
            iter(range(len(setup.space), 10**6, MOST_VALUES + 1)),
        )
        self.network = spliced(
            setup.network, [[Slot(choices, next(columns)) for _ in range(depth)] for depth in depths]
        )

    def _lay_out_values(self) -> None:
        """`kinds` says which of all the options' parameters each coordinate is. Those with one of the `roles`
        can take each other's value, as a series inductor can that of a series arm's resonator.
        """
        outer = len(self.setup.space)
        every = Space(
            [*self.setup.space.parameters, *(p for option in self.options for p in option.space.parameters)]
        )
        sizes = np.array([*(len(option.space) for option in self.options), 0])  # EMPTY indexes the last
        firsts = outer + np.cumsum(sizes) - sizes
        within = np.arange(MOST_VALUES)
        used = within < sizes[self.codes][:, :, None]
        own = (firsts[self.codes][:, :, None] + within)[used].reshape(len(self.codes), used[0].sum())
        self.kinds = np.hstack([np.tile(np.arange(outer), (len(own), 1)), own])
        self.roles = _roles(outer, self.options)[self.kinds]
        self.centres, self.logarithmic = every.start[self.kinds], every.logarithmic[self.kinds]
        self.bounds = Bounds(every.bounds.low[self.kinds], every.bounds.high[self.kinds])
        self._steps = np.array([parameter.scale or 1.0 for parameter in every.parameters])[self.kinds]
        places = outer + np.cumsum(used.reshape(len(own), -1), axis=1).reshape(used.shape) - 1
        self._sources = np.where(used, places, -1)

    def values(self, points: Array, members: Array) -> Array:
        return np.where(self.logarithmic[members], np.exp(points), points * self._steps[members])

    def columns(self, rows: Array) -> Array:
        """From points with their member last, to the columns that the slots read."""
        members = rows[:, -1].astype(int)
        values = np.column_stack(
            [self.values(rows[:, :-1], members), np.ones(len(rows))]
        )  # the last, for no value
        own = values[np.arange(len(rows))[:, None, None], self._sources[members]]
        slots = np.concatenate([own, self.codes[members][:, :, None]], axis=2).reshape(len(rows), -1)
        return np.hstack([values[:, : len(self.setup.space)], slots])

    def merit(self, grid: GoalGrid, points: Array, members: Array) -> Array:
        return Objective(self.network, self.columns, grid).merit(
            np.column_stack([points, members]), lenient=True
        )

    def linearize(
        self, grid: GoalGrid, aims: Sequence[Hinge], power: int, points: Array, members: Array
    ) -> Quadratic:
        objective = Objective(self.network, self.columns, grid)
        return objective.linearize(points, self.bounds.rows(members), aims, power, carried=members[:, None])


def _roles(outer: int, options: Sequence[BoundOption]) -> Array:
    own = [f"{type(option.element).__name__} {name}" for option in options for name in option.space.names]
    return np.append(np.arange(outer), outer + np.unique(own, return_inverse=True)[1])


def _codes(ladder: Sequence[ArmOption], depth: int, options: Mapping[ArmOption, BoundOption]) -> list[int]:
    return [options[option].code for option in ladder] + [EMPTY] * (depth - len(ladder))
