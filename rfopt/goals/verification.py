"""Reads a fixed network's goals on a dense grid, and closes in on whatever could hide between its points.

A solver exploits the gaps between its samples, so no reported figure comes from them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.stages import Element
from rfopt.engine.response import Response
from rfopt.goals.goal import Goal, merged
from rfopt.goals.grids import GoalGrid
from rfopt.goals.nyquist import Oscillation, oscillations

ZOOMS = 4
ZOOM_POINTS = 61
MOST_PEAKS = 12
FLAT = 2e-3  # a peak whose neighbours are this close to it, in dB, hides nothing
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class GoalResult:
    """A goal's figure at its worst frequency. `peaks` are the frequencies of its worst few ripples."""

    goal: Goal
    figure: float
    worst_at: float
    peaks: Array
    by_state: dict[str, float]
    by_condition: Array
    oscillation: Oscillation | None = None

    @property
    def margin(self) -> float:
        return float(self.goal.margin(self.figure))

    @property
    def met(self) -> bool:
        return self.margin >= -ROUNDING

    def met_in(self, state: str) -> bool:
        return bool(self.goal.margin(self.by_state[state]) >= -ROUNDING)


@np.errstate(all="ignore")
def read_goals(network: Sequence[Element], grid: GoalGrid) -> tuple[GoalResult, ...]:
    response = grid.respond(network)
    goal_results = []
    for index, ratio in enumerate(grid.ratio(response)):
        if grid.goals[index].kind.is_spread:
            goal_results.append(_ripple(network, grid, index))
            continue
        if grid.goals[index].metric == "stability":
            goal_results.append(_stability(network, grid, index))
            continue
        poles = _poles(response, grid, index)
        goal_results.append(_verified_result(network, grid, index, ratio.reshape(grid.conditions, -1), poles))
    return tuple(goal_results)


def _ripple(network: Sequence[Element], grid: GoalGrid, index: int) -> GoalResult:
    """In each state, the most loss less the least. Its worst frequency is that of the least gain."""
    goal, f = grid.goals[index], grid.frequencies[index]
    extremes = [replace(goal, metric=metric) for metric in ("insertion_loss", "rejection")]
    most, least = read_goals(network, grid.with_goals(extremes, [f, f]))
    ripples = most.by_condition - least.by_condition
    return _of_conditions(grid, goal, ripples, most.worst_at, np.append(most.peaks, least.peaks))


def _stability(network: Sequence[Element], grid: GoalGrid, index: int) -> GoalResult:
    """Mu; or, where Nyquist's test fails, the inverse of that loop's gain if it is less."""
    goal = grid.goals[index]
    (mu,) = read_goals(network, grid.with_goals([replace(goal, metric="mu")], [grid.frequencies[index]]))
    found = oscillations(network, grid, index)
    figures = np.minimum(mu.by_condition, [1 / loop.gain if loop else np.inf for loop in found])
    worst = max(filter(None, found), key=lambda loop: loop.gain, default=None)
    worst_at = worst.frequency if worst and 1 / worst.gain < mu.figure else mu.worst_at
    peaks = np.append(mu.peaks, [worst.frequency] if worst else [])
    return replace(_of_conditions(grid, goal, figures, worst_at, peaks), oscillation=worst)


def _of_conditions(grid: GoalGrid, goal: Goal, figures: Array, worst_at: float, peaks: Array) -> GoalResult:
    states, sense = grid.problem.states, goal.kind.sense
    worst = sense * (sense * figures).reshape(-1, len(states)).min(axis=0)
    by_state = dict(zip(states, worst.tolist(), strict=True))
    return GoalResult(goal, float(sense * (sense * worst).min()), worst_at, peaks, by_state, figures)


def _verified_result(
    network: Sequence[Element], grid: GoalGrid, index: int, ratio: Array, poles: Array
) -> GoalResult:
    goal, f = grid.goals[index], grid.frequencies[index]
    gaps = np.array(merged(goal.bands))
    peaks = f[_peaks(ratio.max(axis=0), _joined(f, gaps))]
    seen = [(f, ratio)]
    for _ in range(ZOOMS):
        gaps = _doubtful_gaps(goal, f, ratio.max(axis=0), poles, _joined(f, gaps))
        if not len(gaps):
            break
        f = np.unique(np.linspace(gaps[:, 0], gaps[:, 1], ZOOM_POINTS))
        closer = grid.with_goals([goal], [f])
        response = closer.respond(network)
        ratio, poles = (
            closer.ratio(response)[0].reshape(grid.conditions, -1),
            _poles(response, closer, 0),
        )
        seen.append((f, ratio))
    f, ratio = (np.concatenate(arrays, axis=-1) for arrays in zip(*seen, strict=True))
    ratio = np.nan_to_num(ratio, nan=np.inf)
    worst_at = float(f[ratio.max(axis=0).argmax()])
    return _of_conditions(
        grid, goal, goal.kind.figure(ratio.max(axis=1)), worst_at, np.append(peaks, worst_at)
    )


def _joined(f: Array, spans: Array) -> Array:
    """For each two neighbouring frequencies, whether they lie in one of the sorted spans."""
    joined: Array = np.searchsorted(spans.ravel(), (f[1:] + f[:-1]) / 2) % 2 == 1
    return joined


def _peaks(ratio: Array, joined: Array) -> Array:
    """The indices of the highest local maxima. A band's edge can be one."""
    rise = np.diff(ratio)
    found = np.flatnonzero(np.append(True, (rise > 0) | ~joined) & np.append((rise <= 0) | ~joined, True))
    highest: Array = found[np.argsort(-ratio[found])[:MOST_PEAKS]]
    return highest


def _doubtful_gaps(goal: Goal, f: Array, ratio: Array, poles: Array, joined: Array) -> Array:
    """The gaps beside each sharp peak inside a band, and across each pole of an arm, as (gaps, 2)."""
    peaks = _peaks(ratio, joined)
    peaks = peaks[(peaks > 0) & (peaks < len(f) - 1)]
    peaks = peaks[joined[peaks - 1] & joined[peaks]]
    around = goal.kind.figure(ratio[peaks[:, None] + [-1, 0, 1]])
    sharp = peaks[np.ptp(around, axis=1) * goal.kind.db_per_unit > FLAT]
    first = np.unique(np.concatenate([sharp - 1, sharp, np.flatnonzero(poles & joined)[:MOST_PEAKS]]))
    return np.stack([f[first], f[first + 1]], axis=1)


def _poles(response: Response, grid: GoalGrid, index: int) -> Array:
    """Where an arm resonates between two frequencies. Its notch can be far narrower than any grid.

    A reactance only rises with frequency (Foster), so a fall from positive to negative is a pole.
    """
    count = len(grid.frequencies[index])
    found = np.zeros(count - 1, bool)
    for immittance in response.immittances():
        if np.ndim(immittance):
            reactance = np.ravel(immittance).imag[grid.columns[index]][:count]
            found |= (reactance[:-1] > 0) & (reactance[1:] < 0)
    return found
