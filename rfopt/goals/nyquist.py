"""Nyquist's test: whether the loops at the devices' ports go round +1, at any frequency that is known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.stages import Element
from rfopt.goals.goal import merged
from rfopt.goals.grids import GoalGrid

ZOOMS, ZOOM_POINTS, MOST_ZOOMED = 3, 17, 40
LARGEST_TURN = 0.6  # radians of 1 - gain between two frequencies, above which a crossing could hide


class Oscillation(NamedTuple):
    """The loop at `port` is in phase at `frequency`, with this `gain` above 1."""

    port: str
    frequency: float
    gain: float


@np.errstate(all="ignore")
def oscillations(network: Sequence[Element], grid: GoalGrid, index: int) -> list[Oscillation | None]:
    """For each condition, over the bands of one of the grid's goals."""
    goal, f = grid.goals[index], grid.frequencies[index]
    edges = np.ravel(merged(goal.bands))
    for zoom in range(ZOOMS + 1):
        gains = grid.with_goals([goal], [f]).respond(network).loop_gains()
        if not gains or len(f) < 2:
            return [None] * grid.conditions
        returns = 1 - np.array([np.reshape(gain, (grid.conditions, -1)) for gain in gains.values()])
        is_in_band = np.searchsorted(edges, (f[1:] + f[:-1]) / 2) % 2 == 1
        turns = np.angle(returns[..., 1:] / returns[..., :-1])
        sharpest = np.abs(turns).max(axis=(0, 1)) * is_in_band
        gaps = [k for k in np.argsort(-sharpest)[:MOST_ZOOMED] if sharpest[k] > LARGEST_TURN]
        if zoom == ZOOMS or not gaps:
            break
        f = np.union1d(f, [np.linspace(f[k], f[k + 1], ZOOM_POINTS) for k in gaps])
    # The principal angle jumps by a whole turn where 1 - gain crosses the negative real axis.
    crossings = np.round((turns - np.diff(np.angle(returns))) / (2 * np.pi)) * is_in_band
    return [
        _worst(list(gains), f, returns[:, condition], crossings[:, condition])
        for condition in range(grid.conditions)
    ]


def _worst(ports: Sequence[str], f: Array, returns: Array, crossings: Array) -> Oscillation | None:
    """Crossings in opposite directions cancel: the locus then does not encircle the point."""
    if not np.nansum(crossings):
        return None
    loops, gaps = np.nonzero(np.nan_to_num(crossings))
    gains = 1 - np.minimum(returns[loops, gaps].real, returns[loops, gaps + 1].real)
    k = int(gains.argmax())
    return Oscillation(ports[loops[k]], float(f[gaps[k]]), max(float(gains[k]), 1 + 1e-6))
