"""The frequencies at which each goal is read, with the ports' terminations there."""

from collections.abc import Sequence
from functools import cache, cached_property, partial
from math import ceil
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array, in_chunks
from rfopt.circuit.component import NO_VALUES, Batch, Sweep, as_batch
from rfopt.circuit.deviations import TYPICAL, Deviations
from rfopt.circuit.netlist import is_circuit
from rfopt.circuit.stages import Element
from rfopt.circuit.terminations import Termination, passive_impedance, retained_share
from rfopt.engine.ladder import LadderResponse
from rfopt.engine.nodal import NodalEngine
from rfopt.engine.response import Ports, Response
from rfopt.errors import InputError
from rfopt.goals.goal import Band, Goal, merged
from rfopt.goals.problem import Problem

DELAY_STEP = 1e-5  # of the frequency, either side; right to 0.01% up to a Q of 1,000
DENSE_POINTS = 801  # per band, besides the measured ones


class Terminations:
    """The problem's ends at some frequencies, on the typical board or on each of some built `boards`.

    A condition is one state on one board. Along the sweep lie the boards, and within each the states.
    """

    def __init__(self, problem: Problem, f: Array, boards: Deviations | None = None) -> None:
        self.problem, self.f, self.boards = problem, f, boards
        ends, count = problem.states.values(), (boards or TYPICAL).count
        sweep = Sweep(f, deviations=boards if boards and boards.data_error else None)
        self.conditions = count * len(ends)
        by_port = list(zip(*ends, strict=True))
        impedances = [
            np.concatenate([passive_impedance(end, sweep) for end in own] * count) for own in by_port
        ]
        if boards and (posterior := problem.posterior_for(boards)):
            impedances[1] = np.tile(posterior.load_on(f, boards), len(ends)).ravel()
        pairs = [port.pair(name) for name, port in problem.terminals.items()]
        self.ports = Ports(
            pairs,
            impedances,
            problem.power or 1.0,
            cache(partial(_retained, by_port, f, count)),
            _Beside(problem, f, boards),
        )
        self.sweep = problem.sweep(np.tile(f, self.conditions), boards)
        self._engine: NodalEngine | None = None

    def ladder(self, network: Sequence[Element]) -> LadderResponse:
        """For what only a ladder has, such as the impedance at each plane."""
        return LadderResponse(network, self.sweep, self.ports)

    def respond(self, network: Sequence[Element], batch: Batch = NO_VALUES, probes: int = 1) -> Response:
        """With `probes`, the batch is in groups of that size: a point, then forward differences from it."""
        if not is_circuit(network):
            return LadderResponse(network, self.sweep, self.ports, batch, probes)
        if self._engine is None or self._engine.circuit is not network:
            self._engine = NodalEngine(network, self.sweep, self.ports)
        return self._engine.respond(batch, probes)


class _Beside:
    """The responses just below and above each frequency. They stay within any data that covers it."""

    def __init__(self, problem: Problem, f: Array, boards: Deviations | None) -> None:
        self.problem, self.f, self.boards = problem, f, boards

    @cached_property
    def _ends(self) -> list[Terminations]:
        f, (low, high) = self.f, self.problem.span
        step = DELAY_STEP * np.where(f > 0, f, f.max() or 1.0)
        if low == high:
            raise InputError("a group delay needs data at more than one frequency.", ("goals",))
        sides = (
            np.maximum(f - step, np.where(f >= low, low, 0)),
            np.minimum(f + step, np.where(f <= high, high, np.inf)),
        )
        return [Terminations(self.problem, side, self.boards) for side in sides]

    def __call__(self, network: Sequence[Element], batch: Batch) -> list[Response]:
        return [side.respond(network, batch) for side in self._ends]


def _retained(
    ends: Sequence[Sequence[Termination]], f: Array, boards: int, port: int, with_efficiency: bool
) -> Array:
    return np.concatenate([retained_share(end, f, with_efficiency) for end in ends[port]] * boards)


class GoalGrid(Terminations):
    def __init__(
        self,
        problem: Problem,
        goals: Sequence[Goal],
        frequencies: Sequence[Array],
        boards: Deviations | None = None,
    ) -> None:
        """`frequencies` holds a sorted array with no repeats for each goal."""
        super().__init__(
            problem, frequencies[0] if len(goals) == 1 else np.unique(np.concatenate(frequencies)), boards
        )
        self.goals, self.frequencies = tuple(goals), tuple(frequencies)
        self.columns = [self._columns(f) for f in frequencies]
        self.point_count = self.conditions * sum(map(len, frequencies))

    def _columns(self, f: Array) -> Array | slice:
        if len(f) == len(self.f):
            return slice(None)
        return (np.searchsorted(self.f, f) + len(self.f) * np.arange(self.conditions)[:, None]).ravel()

    def ratio(self, response: Response) -> list[Array]:
        """For each goal, (candidates, its points)."""
        shape, found = response.shape, [goal.kind.ratio(response, goal) for goal in self.goals]
        whole = [values if values.shape == shape else np.broadcast_to(values, shape) for values in found]
        own = [values[:, columns] for values, columns in zip(whole, self.columns, strict=True)]
        return [
            self._over_least(b) if goal.kind.is_spread else b for goal, b in zip(self.goals, own, strict=True)
        ]

    def _over_least(self, ratio: Array) -> Array:
        by_state = ratio.reshape(len(ratio), self.conditions, -1) + 1e-300
        ratios: Array = (by_state / by_state.min(axis=2, keepdims=True)).reshape(ratio.shape)
        return ratios

    def figures(self, network: Sequence[Element], values: Array) -> Array:
        """Each goal's figure at its worst point, as (candidates, goals)."""
        return self._figures(network, values, 1)[:, 0]

    def figures_by_board(self, network: Sequence[Element], values: Array) -> Array:
        """As (candidates, boards, goals)."""
        return self._figures(network, values, (self.boards or TYPICAL).count)

    @np.errstate(all="ignore")
    def _figures(self, network: Sequence[Element], values: Array, groups: int) -> Array:
        def worst(rows: Array) -> Array:
            found = self.ratio(self.respond(network, as_batch(rows)))
            return np.stack([b.reshape(len(rows), groups, -1).max(axis=2) for b in found], axis=2)

        ratio = in_chunks(worst, values, len(self.sweep))
        ratio[np.isnan(ratio)] = np.inf
        return np.stack([goal.kind.figure(ratio[..., k]) for k, goal in enumerate(self.goals)], axis=2)

    def with_points(self, extra: Sequence[Array]) -> GoalGrid:
        joined = [np.union1d(old, new) for old, new in zip(self.frequencies, extra, strict=True)]
        return self.with_goals(self.goals, joined)

    def with_goals(self, goals: Sequence[Goal], frequencies: Sequence[Array]) -> GoalGrid:
        return GoalGrid(self.problem, goals, frequencies, self.boards)

    def without_ratings(self) -> GoalGrid:
        kept = [k for k, goal in enumerate(self.goals) if goal.metric != "overload"]
        return self.with_goals([self.goals[k] for k in kept], [self.frequencies[k] for k in kept])

    def on(self, boards: Deviations | None) -> GoalGrid:
        return GoalGrid(self.problem, self.goals, self.frequencies, boards)


def crowded(bands: Sequence[Band], points: int) -> Array:
    """About `points` in each band, crowded at its edges, where an optimum's ripples crowd too."""
    share = (1 - np.cos(np.arange(points) * (np.pi / max(points - 1, 1)))) / 2
    return np.unique([np.minimum(low + (high - low) * share, high) for low, high in merged(bands)])


def shared_points(bands: Sequence[Band], points: int, least_per_band: int) -> Array:
    """About `points` over all the bands."""
    return crowded(bands, max(least_per_band, ceil(points / len(merged(bands)))))


def dense(problem: Problem, bands: Sequence[Band], points: int = DENSE_POINTS) -> Array:
    """The bands' edges, every measured point inside them, and a fine sweep between."""
    grids = []
    measured = {id(measurement): measurement.f for measurement in problem.measurements()}.values()
    for low, high in merged(bands):
        grids.append(np.linspace(low, high, points))
        if high > 10 * low > 0:
            grids.append(np.geomspace(low, high, points)[1:-1])
        grids += [f[np.searchsorted(f, low) : np.searchsorted(f, high)] for f in measured]
    return np.unique(np.concatenate(grids))


def sparse_grid(problem: Problem, goals: Sequence[Goal], points: int, least_per_band: int) -> GoalGrid:
    return GoalGrid(problem, goals, [shared_points(goal.bands, points, least_per_band) for goal in goals])


def dense_grid(problem: Problem, goals: Sequence[Goal], points: int = DENSE_POINTS) -> GoalGrid:
    return GoalGrid(problem, goals, [dense(problem, goal.bands, points) for goal in goals])


class Grids(NamedTuple):
    """Few points to explore on, more to refine on, and all to verify on."""

    coarse: GoalGrid
    fine: GoalGrid
    dense: GoalGrid

    @classmethod
    def of(
        cls,
        problem: Problem,
        goals: Sequence[Goal],
        values: int,
        boards: Deviations | None = None,
        fine_points: int = 0,
    ) -> Grids:
        """More values can make more ripples, and so need more points. Boards' spread blurs the ripples.

        Without boards, the fine grid has at least `fine_points`.
        """
        if boards:
            sizes = ((max(3, values), 3), (max(9, 2 * values + 1), 5), (65, 33))
            return cls(*(sparse_grid(problem, goals, *size).on(boards) for size in sizes))
        coarse = sparse_grid(problem, goals, max(9, 3 * values // 2), 5)
        fine = sparse_grid(problem, goals, max(25, 4 * values + 1, fine_points), 13)
        return cls(coarse, fine, dense_grid(problem, goals))
