"""The best of every combination of some stock values."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from math import prod

import numpy as np

from rfopt.arrays import Array, chunks, combinations
from rfopt.circuit.component import as_batch
from rfopt.circuit.elements import Network
from rfopt.circuit.netlist import is_circuit
from rfopt.circuit.slot import columns_of
from rfopt.circuit.tree import is_active
from rfopt.design.bilinear_forms import BilinearForms
from rfopt.design.refinement import Candidate, verified
from rfopt.design.stock import sieve
from rfopt.goals.goal import Constraint, Goal
from rfopt.goals.grids import Grids
from rfopt.goals.objective import INFEASIBLE

Choices = Sequence[Array]  # for each tuned value, those to try

CIRCUIT_COST = 20  # of one evaluation, over a ladder's
SIEVE_POINTS, FEWEST_POINTS = 64, 4  # over all goals, and for each
FEATURE_BYTES = 32  # for each choice at each point
HALF_BYTES, KEPT_BYTES = 2**28, 2**28  # the most for one half's features, and for all that are kept
SAMPLE_ENTRIES = 1_000_000
CHECKED_AT_ONCE = 8
SAMPLE, WORTH_SCREENING = 150, 0.2  # designs, and the share of them that fail
NO_GAIN = 1e-7


def best_cut(network: Network, choices: Choices) -> tuple[int, int]:
    """The most even cut that parts no tied values, and the choices of its larger half."""
    sizes = {}
    for cut in range(len(network) + 1):
        near, far = columns_of(network[:cut]), columns_of(network[cut:])
        if not set(near) & set(far):
            sizes[cut] = max(prod(len(choices[column]) for column in half) for half in (near, far))
    return min(sizes.items(), key=lambda entry: entry[1])


def _largest_ratio(goal: Goal, merit: float) -> float:
    """That a design may have and still beat this merit."""
    if isinstance(goal, Constraint):
        margin = min(merit - INFEASIBLE, 0) / goal.kind.db_per_unit
    else:
        margin = merit if merit > INFEASIBLE else -np.inf
    return float(goal.kind.to_ratio(np.float64(goal.figure_at(margin)))) if np.isfinite(margin) else np.inf


class Enumerator:
    """Keeps the `best` design that it has been shown, verified. It ignores any below `floor`."""

    def __init__(self, grids: Grids, floor: float = -np.inf) -> None:
        self.grids, self.floor = grids, floor
        self.best: Candidate | None = None
        self._halves: dict[tuple[bool, Hashable], tuple[Array, Array]] = {}

    @cached_property
    def _bilinear(self) -> BilinearForms:
        goals = self.grids.coarse.goals
        share = max(SIEVE_POINTS // len(goals), FEWEST_POINTS)
        return BilinearForms(
            self.grids.coarse, [FEWEST_POINTS if isinstance(g, Constraint) else share for g in goals]
        )

    @property
    def merit_to_beat(self) -> float:
        return (self.best.merit if self.best else self.floor) + NO_GAIN

    def consider(self, network: Candidate, values: Array) -> None:
        """The margin on a subset of frequencies is an upper bound, so each finer grid sees fewer designs."""
        points = network.space.points(self._screened(network.objective.network, values))
        if not len(points):
            return
        for grid in (self.grids.coarse, self.grids.fine):
            merits = network.objective.on(grid).merit(points)
            points, merits = points[merits > self.merit_to_beat], merits[merits > self.merit_to_beat]
            if not len(points):
                return
        order = np.argsort(-merits, kind="stable")
        for rows in chunks(len(order), 1, CHECKED_AT_ONCE):
            if merits[order[rows.start]] <= self.merit_to_beat:
                break
            self._verify(network, points[order[rows]])

    def _screened(self, network: Network, values: Array) -> Array:
        """For what the sieve cannot test, like noise and stability: one goal at one frequency at a time.

        A sample shows which of them fails the most designs.
        """
        coarse = self.grids.coarse
        while len(values) > 4 * SAMPLE:
            step = len(values) // max(min(SAMPLE, SAMPLE_ENTRIES // len(coarse.sweep)), 1)
            sample = coarse.ratio(coarse.respond(network, as_batch(values[::step])))
            limits = [
                np.inf if goal.kind.is_spread else _largest_ratio(goal, self.merit_to_beat - NO_GAIN)
                for goal in coarse.goals
            ]
            shares = [(ratio > limit).mean(axis=0) for ratio, limit in zip(sample, limits, strict=True)]
            k = int(np.argmax([share.max() for share in shares]))
            if shares[k].max() < WORTH_SCREENING:
                break
            goal, f = coarse.goals[k], coarse.frequencies[k]
            one_point = coarse.with_goals([goal], [f[[shares[k].argmax() % len(f)]]])
            kept = goal.kind.to_ratio(one_point.figures(network, values)[:, 0]) <= limits[k] + 1e-9 * abs(
                limits[k]
            )
            if kept.all():
                break
            values = values[kept]
        return values

    def _verify(self, network: Candidate, points: Array) -> None:
        merits = network.objective.on(self.grids.dense).merit(points)
        for place in np.argsort(-merits, kind="stable"):
            if merits[place] > self.merit_to_beat:
                checked = verified(replace(network, point=points[place]), self.grids.dense)[0]
                self.best = checked if checked.merit > self.merit_to_beat else self.best

    def try_all(
        self, network: Candidate, choices: Choices, most_evaluated: float, names: Sequence[Hashable] = ()
    ) -> bool:
        """Whether every combination was dealt with. Halves with the same `names` are evaluated once."""
        elements = network.objective.network
        if is_circuit(elements):  # which cannot be cut in two
            is_small = prod(map(len, choices)) <= most_evaluated / CIRCUIT_COST
            if is_small:
                self.consider(network, combinations(choices))
            return is_small
        cut, size = best_cut(elements, choices)
        if size * max(len(self._bilinear.columns), 24) * FEATURE_BYTES > HALF_BYTES:
            return False
        near_values, near = self._half(elements[:cut], choices, True, names[:cut] if names else None)
        far_values, far = self._half(elements[cut:], choices, False, names[cut:] if names else None)
        for rows, columns in sieve.sift(self._bilinear, near, far, self._allowed, not is_active(elements)):
            most_evaluated -= len(rows)
            if most_evaluated < 0:
                return False
            self.consider(network, near_values[rows] + far_values[columns])
        return True

    def _allowed(self) -> Array:
        return np.array([_largest_ratio(goal, self.merit_to_beat) for goal in self.grids.coarse.goals])[
            self._bilinear.goal_index
        ]

    def _half(
        self, elements: Network, choices: Choices, is_near: bool, name: Hashable
    ) -> tuple[Array, Array]:
        """Its choices, with zero for the other half's values, and their features."""
        if known := self._halves.get((is_near, name)):
            return known
        own = [choices[column] for column in columns_of(elements)]
        values = np.zeros((prod(map(len, own)), len(choices)))
        values[:, columns_of(elements)] = combinations(own)
        carried = self._bilinear.from_source if is_near else self._bilinear.from_load
        pieces = chunks(len(values), len(self.grids.coarse.sweep))
        features = np.concatenate(
            [sieve.features(carried(elements, as_batch(values[rows])), is_near) for rows in pieces], 2
        )
        if is_near:  # ladders come in order of their near halves, so an earlier one will not be met again
            self._halves = {key: half for key, half in self._halves.items() if not key[0]}
        kept = sum(array.nbytes for half in self._halves.values() for array in half)
        if name is not None and kept <= KEPT_BYTES:
            self._halves[is_near, name] = values, features
        return values, features
