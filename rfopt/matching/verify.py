"""Reads a fixed network's goals on a dense grid, and closes in on whatever could hide between its points.

A solver exploits the gaps between its samples, so no reported figure comes from them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.chain import Response
from rfopt.circuit.stages import Element, MatrixStage, MountedStage
from rfopt.matching.bench import Bench
from rfopt.matching.goals import Goal, merged
from rfopt.matching.nyquist import Oscillation, oscillations

ZOOMS = 5
ZOOM_POINTS = 25
MOST_PEAKS = 12
FLAT = 2e-3  # a peak whose neighbours are this close to it, in dB, hides nothing
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Reading:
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
def read_goals(network: Sequence[Element], bench: Bench) -> tuple[Reading, ...]:
    response = bench.respond(network)
    readings = []
    for index, badness in enumerate(bench.badness(response)):
        if bench.goals[index].kind.is_spread:
            readings.append(_ripple(network, bench, index))
            continue
        if bench.goals[index].metric == "stability":
            readings.append(_stability(network, bench, index))
            continue
        poles = _poles(response, bench, index)
        readings.append(_reading(network, bench, index, badness.reshape(bench.conditions, -1), poles))
    return tuple(readings)


def _ripple(network: Sequence[Element], bench: Bench, index: int) -> Reading:
    """In each state, the most loss less the least. Its worst frequency is that of the least gain."""
    goal, f = bench.goals[index], bench.frequencies[index]
    extremes = [replace(goal, metric=metric) for metric in ("insertion_loss", "rejection")]
    most, least = read_goals(network, bench.with_goals(extremes, [f, f]))
    ripples = most.by_condition - least.by_condition
    return _of_conditions(bench, goal, ripples, most.worst_at, np.append(most.peaks, least.peaks))


def _stability(network: Sequence[Element], bench: Bench, index: int) -> Reading:
    """Mu; or, where Nyquist's test fails, the inverse of that loop's gain if it is less."""
    goal = bench.goals[index]
    (mu,) = read_goals(network, bench.with_goals([replace(goal, metric="mu")], [bench.frequencies[index]]))
    found = oscillations(network, bench, index)
    figures = np.minimum(mu.by_condition, [1 / loop.gain if loop else np.inf for loop in found])
    worst = max(filter(None, found), key=lambda loop: loop.gain, default=None)
    worst_at = worst.frequency if worst and 1 / worst.gain < mu.figure else mu.worst_at
    peaks = np.append(mu.peaks, [worst.frequency] if worst else [])
    return replace(_of_conditions(bench, goal, figures, worst_at, peaks), oscillation=worst)


def _of_conditions(bench: Bench, goal: Goal, figures: Array, worst_at: float, peaks: Array) -> Reading:
    states, sense = bench.problem.states, goal.kind.sense
    worst = sense * (sense * figures).reshape(-1, len(states)).min(axis=0)
    by_state = dict(zip(states, worst.tolist(), strict=True))
    return Reading(goal, float(sense * (sense * worst).min()), worst_at, peaks, by_state, figures)


def _reading(network: Sequence[Element], bench: Bench, index: int, badness: Array, poles: Array) -> Reading:
    goal, f = bench.goals[index], bench.frequencies[index]
    gaps = np.array(merged(goal.bands))
    peaks = f[_peaks(badness.max(axis=0), _joined(f, gaps))]
    seen = [(f, badness)]
    for _ in range(ZOOMS):
        gaps = _doubtful_gaps(goal, f, badness.max(axis=0), poles, _joined(f, gaps))
        if not len(gaps):
            break
        f = np.unique(np.linspace(gaps[:, 0], gaps[:, 1], ZOOM_POINTS))
        closer = bench.with_goals([goal], [f])
        response = closer.respond(network)
        badness, poles = (
            closer.badness(response)[0].reshape(bench.conditions, -1),
            _poles(response, closer, 0),
        )
        seen.append((f, badness))
    f, badness = (np.concatenate(arrays, axis=-1) for arrays in zip(*seen, strict=True))
    badness = np.nan_to_num(badness, nan=np.inf)
    worst_at = float(f[badness.max(axis=0).argmax()])
    return _of_conditions(
        bench, goal, goal.kind.figure(badness.max(axis=1)), worst_at, np.append(peaks, worst_at)
    )


def _joined(f: Array, spans: Array) -> Array:
    """For each two neighbouring frequencies, whether they lie in one of the sorted spans."""
    joined: Array = np.searchsorted(spans.ravel(), (f[1:] + f[:-1]) / 2) % 2 == 1
    return joined


def _peaks(badness: Array, joined: Array) -> Array:
    """The indices of the highest local maxima. A band's edge can be one."""
    rise = np.diff(badness)
    found = np.flatnonzero(np.append(True, (rise > 0) | ~joined) & np.append((rise <= 0) | ~joined, True))
    highest: Array = found[np.argsort(-badness[found])[:MOST_PEAKS]]
    return highest


def _doubtful_gaps(goal: Goal, f: Array, badness: Array, poles: Array, joined: Array) -> Array:
    """The gaps beside each sharp peak inside a band, and across each pole of an arm, as (gaps, 2)."""
    peaks = _peaks(badness, joined)
    peaks = peaks[(peaks > 0) & (peaks < len(f) - 1)]
    peaks = peaks[joined[peaks - 1] & joined[peaks]]
    around = goal.kind.figure(badness[peaks[:, None] + [-1, 0, 1]])
    sharp = peaks[np.ptp(around, axis=1) * goal.kind.db_per_unit > FLAT]
    first = np.unique(np.concatenate([sharp - 1, sharp, np.flatnonzero(poles & joined)[:MOST_PEAKS]]))
    return np.stack([f[first], f[first + 1]], axis=1)


def _poles(response: Response, bench: Bench, index: int) -> Array:
    """Where an arm resonates between two frequencies. Its notch can be far narrower than any grid.

    A reactance only rises with frequency (Foster), so a fall from positive to negative is a pole.
    """
    count = len(bench.frequencies[index])
    found = np.zeros(count - 1, bool)
    for whole in response.stages:
        stage = whole.arm if isinstance(whole, MountedStage) else whole
        for immittance in (stage.b, stage.c) if isinstance(stage, MatrixStage) else stage:
            if np.ndim(immittance):
                reactance = np.ravel(immittance).imag[bench.columns[index]][:count]
                found |= (reactance[:-1] > 0) & (reactance[1:] < 0)
    return found
