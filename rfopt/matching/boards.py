"""A design as it comes off the line: every part somewhere within its tolerance."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rfopt.arrays import Array, in_chunks
from rfopt.circuit.catalogue import Sold, spread_of
from rfopt.circuit.component import Component, as_batch
from rfopt.circuit.elements import Network, map_components
from rfopt.circuit.measured_part import MeasuredPart, StrayedPart
from rfopt.matching.bench import Bench, dense_bench, sparse_bench
from rfopt.matching.goals import Goal
from rfopt.matching.problem import Problem
from rfopt.parameters import Tuned

PILOT_BOARDS = 64
MOST_CRITICAL = 16  # frequencies for each goal
LEAST_SHARE = 1e-3  # of its nominal value, for a part whose tolerance reaches zero


class Boards:
    """A deviation is -1 to 1 for each part that has a tolerance. Methods take a row for each board."""

    def __init__(self, design: Network) -> None:
        self.names: list[str] = []
        self.units: list[str] = []
        self._nominal: list[float] = []
        self._spread: list[float] = []
        self.network = map_components(design, self._varied)

    def __len__(self) -> int:
        return len(self.names)

    def _varied(self, part: Component) -> Component:
        if not isinstance(part, Sold) or part.tolerance is None:
            return part
        key, varied = part.main_key, Tuned(column=len(self))
        value, unit = part.nominal
        self.names.append(str(part.name))
        self.units.append(unit)
        self._nominal.append(value)
        self._spread.append(spread_of(part.tolerance, value, unit))
        if isinstance(part, MeasuredPart):
            return StrayedPart(**vars(part), value=varied)
        return replace(part, **{key: varied})  # type: ignore[arg-type]

    def draw(self, count: int, random: np.random.Generator) -> Array:
        return random.uniform(-1, 1, (count, len(self)))

    def values(self, deviations: Array) -> Array:
        values: Array = np.maximum(
            self._nominal + deviations * self._spread, np.multiply(self._nominal, LEAST_SHARE)
        )
        return values

    def margins(self, bench: Bench, deviations: Array) -> Array:
        """As (boards, goals), on the scale of dB of return loss. A board passes if none is negative."""
        figures = bench.figures(self.network, self.values(deviations)).T
        return np.stack(
            [goal.margin(x) * goal.kind.db_per_unit for goal, x in zip(bench.goals, figures, strict=True)],
            axis=1,
        )

    @np.errstate(all="ignore")
    def critical_bench(self, problem: Problem, goals: Sequence[Goal], random: np.random.Generator) -> Bench:
        """A few points across each band, and those where a pilot run of boards is most often worst."""
        dense = dense_bench(problem, goals)

        def worst_places(values: Array) -> Array:
            badness = dense.badness(dense.respond(self.network, as_batch(values)))
            return np.stack([[each.argmax(axis=1), each.argmin(axis=1)] for each in badness]).T

        places = in_chunks(worst_places, self.values(self.draw(PILOT_BOARDS, random)), len(dense.sweep))
        critical = []
        for goal, f, own in zip(goals, dense.frequencies, places.T, strict=True):
            found, counts = np.unique(own[: 1 + goal.kind.is_spread] % len(f), return_counts=True)
            critical.append(f[found[np.lexsort((random.random(len(found)), -counts))[:MOST_CRITICAL]]])
        return sparse_bench(problem, goals, 9, 5).with_points(critical)
