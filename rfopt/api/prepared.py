"""`prepare`: a problem made ready once, to be evaluated for many sets of values."""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rfopt.api.opening import Spec, draft_of
from rfopt.arrays import Array, in_chunks
from rfopt.circuit.component import as_batch
from rfopt.circuit.tree import walk
from rfopt.design.setup import Setup, set_up
from rfopt.design.topology.topologies import is_site
from rfopt.errors import InputError
from rfopt.goals.goal import in_bands
from rfopt.goals.grids import GoalGrid, Terminations, dense
from rfopt.goals.problem import Problem
from rfopt.grammar import known_keys
from rfopt.measured.measurement import require_band

POINTS = 101  # in each band

Values = Mapping[str, ArrayLike] | ArrayLike


class Prepared:
    """Values are in SI units: an array whose last axis follows `names`, or a mapping by name.

    In a mapping, arrays broadcast, and a value that is left out takes its start. Results have the values'
    shape in front. A part from a kit is interpolated between the kit's parts.
    """

    def __init__(self, setup: Setup, f: Array | None) -> None:
        problem, goals = setup.problem, setup.problem.banded_goals
        self._network, self._space = setup.network, setup.space
        self.names = list(setup.space.names)
        self.ranges = {
            parameter.name: (parameter.low, parameter.high) for parameter in setup.space.parameters
        }
        f_by_goal = [
            dense(problem, goal.bands, POINTS) if f is None else f[in_bands(f, goal.bands)] for goal in goals
        ]
        self.f = np.unique(np.concatenate(f_by_goal)) if f is None else f
        self._terminations = Terminations(problem, self.f)
        self._grid = GoalGrid(problem, goals, f_by_goal) if all(map(len, f_by_goal)) else None

    def _rows(self, values: Values) -> tuple[Array, tuple[int, ...]]:
        if isinstance(values, Mapping):
            given = known_keys(values, self.names)
            values = np.stack(
                np.broadcast_arrays(*(given.get(p.name, p.start) for p in self._space.parameters)), -1
            )
        array = np.asarray(values, float)
        if array.shape[-1:] != (len(self.names),):
            raise InputError(
                f"give {len(self.names)} values in each set, in this order: {', '.join(self.names)}."
            )
        return array.reshape(prod(array.shape[:-1]), len(self.names)), array.shape[:-1]

    @np.errstate(all="ignore")
    def s(self, values: Values) -> Array:
        """S-parameters against the ports' terminations, as (..., frequencies, ports, ports).

        With states, there is an axis for them before the frequencies.
        """
        rows, shape = self._rows(values)
        ends = self._terminations
        s = in_chunks(
            lambda batch: ends.respond(self._network, as_batch(batch)).s_matrix(), rows, len(ends.sweep)
        )
        states = [ends.conditions] if ends.conditions > 1 else []
        return s.reshape(*shape, *states, len(self.f), *s.shape[-2:])

    def figures(self, values: Values) -> Array:
        """Each goal's figure at its worst frequency and state, as (..., goals)."""
        if self._grid is None:
            raise InputError("a goal's band holds none of the frequencies that were given.")
        rows, shape = self._rows(values)
        return self._grid.figures(self._network, rows).reshape(*shape, -1)

    def margins(self, values: Values) -> Array:
        """Each goal's weighted margin, as (..., goals). A goal is met where it is not negative."""
        figures = self.figures(values)
        goals = self._terminations.problem.banded_goals
        return np.stack([goal.margin(figures[..., k]) for k, goal in enumerate(goals)], axis=-1)


def prepare(
    spec: Spec, frequencies: ArrayLike | None = None, *, overrides: Mapping[str, Any] | None = None
) -> Prepared:
    """Evaluates on the typical board, at these frequencies in hertz.

    By default, each band has 101 frequencies and every measured one.
    """
    draft = draft_of(spec, {"overrides": overrides})
    problem = draft.problem()
    with draft.document.placing_errors():
        setup = set_up(_of_one_setting(problem))
        for where, _ in walk(setup.network, is_site, (problem.netlist_key,)):
            raise InputError(
                "a search has no values to evaluate yet. Run `match`, and prepare its design.", where
            )
    return Prepared(setup, None if frequencies is None else _checked_frequencies(problem, frequencies))


def _checked_frequencies(problem: Problem, frequencies: ArrayLike) -> Array:
    f = np.unique(np.asarray(frequencies, float))
    if not len(f) or f[0] < 0 or not np.isfinite(f).all():
        raise InputError("give at least one frequency, and each in hertz, from zero upward.")
    for data in problem.measurements():
        require_band(data.name, data.span, f[0], f[-1])
    return f


def _of_one_setting(problem: Problem) -> Problem:
    if problem.modes or problem.builds:
        raise InputError("a spec with modes or builds cannot be prepared. Give one band and one load.")
    return problem
