"""A goal on S-parameters as a ratio of two bilinear forms, which is all that the kernels know of it.

Cut a chain anywhere. With (v, i) carried in from the source and (V, I) from the load, v I + i V
is the same at every cut. Started from the source's and load's impedances it is the denominator
of every S-parameter; with either one conjugated and negated, the numerator of S11 or of S22.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import NO_VALUES
from rfopt.circuit.stages import Element, Pair
from rfopt.matching.bench import Bench
from rfopt.matching.goals import Goal


@dataclass(frozen=True, eq=False)
class Waves:
    """One entry for each point of each goal on an S-parameter.

    `source` and `load` are pairs of (2, points): the denominator's form, then the numerator's.
    Where `is_reflection` is False the numerator is unused, and |S21|^2 = available / |denominator|^2.
    """

    goals: Sequence[Goal]
    goal_index: Array
    columns: Array
    source: Pair
    load: Pair
    available: Array
    is_reflection: Array


def waves_of(bench: Bench, before: Sequence[Element] = (), after: Sequence[Element] = ()) -> Waves:
    """Carried through the fixed elements that lie before and after the cut."""
    every = np.arange(len(bench.sweep))
    own = [
        every[columns] if goal.kind.wave else every[:0]
        for goal, columns in zip(bench.goals, bench.columns, strict=True)
    ]
    columns, goal_index = np.concatenate(own), np.repeat(np.arange(len(own)), list(map(len, own)))
    wave = np.array([goal.kind.wave for goal in bench.goals])[goal_index]
    source: Pair = (np.array([bench.source, -bench.source.conj()]), np.ones((2, len(every)), complex))
    load: Pair = (np.array([bench.load, -bench.load.conj()]), np.ones((2, len(every)), complex))
    for element in before:
        source = element.stage(NO_VALUES, bench.sweep).toward_load(*source)
    for element in reversed(after):
        load = element.stage(NO_VALUES, bench.sweep).toward_source(*load)

    def chosen(pair: Pair, conjugated_for: str) -> Pair:
        forms = np.array([np.zeros(len(columns), int), wave == conjugated_for])
        return pair[0][forms, columns], pair[1][forms, columns]

    available = 4 * bench.source.real * bench.load.real + 1e-100
    return Waves(
        bench.goals,
        goal_index,
        columns,
        chosen(source, "s11"),
        chosen(load, "s22"),
        available[columns],
        wave != "s21",
    )
