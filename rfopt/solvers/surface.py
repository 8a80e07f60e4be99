"""The cost over one or two values, around a solver's path."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError, quoted, suggestion
from rfopt.solvers.outcome import Cost, History

GRID_POINTS = 61
CURVE_POINTS = 401


@dataclass(frozen=True)
class Surface:
    """`cost` is indexed like the `axes`. `path` is (iterations, len(names))."""

    names: Sequence[str]
    axes: Sequence[Array]
    cost: Array
    path: Array
    path_cost: Array


@np.errstate(all="ignore")
def surface(
    cost: Cost, history: History, best: dict[str, float], names: Sequence[str] = (), positive: bool = False
) -> Surface:
    """`cost` takes a batch of all the history's values. Those not named stay at their `best`."""
    known = list(history.values)
    names = list(names or known[:2])
    if len(set(names)) != len(names) or len(names) > 2:
        raise InputError("a cost surface is over one value, or two different ones.")
    for name in names:
        if name not in known:
            raise InputError(f"{quoted(name)} is not a tuned value. {suggestion(name, known)}")
    path = np.column_stack([history.values[name] for name in names])
    points = GRID_POINTS if len(names) == 2 else CURVE_POINTS
    axes = [
        _axis(np.append(values, best[name]), points, positive)
        for name, values in zip(names, path.T, strict=True)
    ]
    values = np.tile([best[name] for name in known], (points ** len(names), 1))
    for name, grid in zip(names, np.meshgrid(*axes, indexing="ij"), strict=True):
        values[:, known.index(name)] = grid.ravel()
    return Surface(names, axes, cost(values).reshape([points] * len(names)), path, history.cost)


def _axis(values: Array, points: int, positive: bool) -> Array:
    low, high = values.min(), values.max()
    room = 0.35 * (high - low) if high - low > 1e-6 * abs(high) else 0.2 * abs(high) or 1.0
    return np.linspace(max(low - room, low / 2) if positive else low - room, high + room, points)
