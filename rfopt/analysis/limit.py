"""What physics allows for a termination: the limit, its ceiling, and the widest band for a goal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
lazy from scipy.optimize import brentq

from rfopt.analysis.helton import Hankel, Reflection
from rfopt.arrays import Array, one_blas_thread, reciprocal
from rfopt.circuit import terminations
from rfopt.circuit.component import Batch, Sweep
from rfopt.circuit.elements import Network
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.search import Search
from rfopt.circuit.slot import columns_of
from rfopt.circuit.terminations import Termination
from rfopt.circuit.tree import components, map_components, walk
from rfopt.circuit.unfitted import AnyPart
from rfopt.engine.ladder import LadderResponse, ladder_ports
from rfopt.goals.goal import Band, merged
from rfopt.goals.grids import crowded
from rfopt.goals.problem import Problem
from rfopt.measured.measurement import Measurement, reflection_of
from rfopt.measured.smoothing import smoothed

CALIBRATION_ERROR = 0.01  # in S11
TRUSTED_DB = 40.0  # above this, noise decides the figure
METHOD_ERROR_DB = 0.05
MOST_BANDS = 8
NARROWEST, WIDEST = 1 / 256, 4.0  # of the bands asked for


@dataclass(frozen=True)
class Limit:
    """`figure` is None if there is no limit, or none can be given: `remark` then says why.

    A goal is impossible only above the `ceiling`, which allows for calibration error.
    `widest` are the bands, scaled about their middles, over which `goal` could just be met.
    """

    figure: float | None
    ceiling: float | None = None
    remark: str = ""
    is_measured: bool = False
    goal: float | None = None
    widest: Sequence[Band] = ()
    could_be_wider: bool = False
    is_reachable: bool = True  # by enough parts; otherwise it is only known that nothing beats it

    @property
    def is_no_obstacle(self) -> bool:
        return not self.remark and (self.figure is None or (self.is_measured and self.figure > TRUSTED_DB))

    @property
    def is_impossible(self) -> bool:
        return self.goal is not None and self.ceiling is not None and self.goal > self.ceiling


@dataclass(frozen=True)
class SeenThrough(TwoTerminal):
    """A load behind some fixed elements, or a source before them."""

    end: Termination
    elements: Network
    is_source: bool
    sweep_at: Callable[[Array], Sweep]

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        z = terminations.impedance(self.end, sweep)
        response = LadderResponse(self.elements, self.sweep_at(sweep.f), ladder_ports(z, z))
        v, i = response.planes_back[-1] if self.is_source else response.input
        return np.ravel(v * reciprocal(i))


def _files_of(end: Termination) -> list[Measurement]:
    if not isinstance(end, SeenThrough):
        return list(terminations.measurements(end))
    return _files_of(end.end) + [part.measurement for _, part in components(end.elements) if part.measurement]


class _BandedTermination:
    """A source or load over some bands."""

    def __init__(self, termination: Termination, bands: Sequence[Band]) -> None:
        self.termination = termination
        self.bands = [(low, high) for low, high in merged(bands) if high > low * (1 + 1e-7)]
        self.files = _files_of(termination)
        self.reflection = cache(self._reflection)

    def _reflection(self, widening: float) -> Reflection:
        """Good over the bands, made this much wider."""
        bands = self.scaled(widening)
        middles = Sweep(np.mean(bands, axis=1))
        size = float(np.median(np.abs(terminations.impedance(self.termination, middles))))
        reference = float(self.files[0].reference[0]) if self.files else np.clip(size, 1e-6, 1e9)

        def exact(f: Array) -> Array:
            return reflection_of(terminations.impedance(self.termination, Sweep(f)), reference)

        if not self.files:
            return exact
        samples = self.files[0].f
        splines = [smoothed(samples, exact, band) for band in bands]
        return lambda f: np.choose(
            np.searchsorted([high for _, high in bands[:-1]], f * (1 - 1e-9)), [s(f) for s in splines]
        )

    def scaled(self, factor: float) -> list[Band]:
        """The bands, each this much wider about its middle, as far as there is data."""
        first = max((file.span[0] for file in self.files), default=0.0)
        last = min((file.span[1] for file in self.files), default=np.inf)
        halves = [((low + high) / 2, factor * (high - low) / 2) for low, high in self.bands]
        return merged([(max(middle - half, first), min(middle + half, last)) for middle, half in halves])

    @np.errstate(all="ignore")
    def limit(self) -> Limit:
        if not self.bands:
            return Limit(None)
        if len(self.bands) > MOST_BANDS:
            return Limit(None, remark=f"it is computed for at most {MOST_BANDS} bands")
        if any(len(file.f) < 5 for file in self.files):
            return Limit(None, remark="it needs at least five measured points")
        hankel = Hankel(self.bands, self.reflection(1.0))
        if (largest := float(np.abs(hankel.s).max())) > 1 - 1e-12:
            return Limit(None, remark="|S11| reaches 1 in the band")
        figure, is_measured = hankel.limit(), bool(self.files)
        ceiling = None if figure is None else _ceiling(figure, largest, is_measured)
        return Limit(figure, ceiling, is_measured=is_measured)

    @np.errstate(all="ignore")
    def widest(self, goal: float, must_narrow: bool) -> tuple[list[Band], bool]:
        """The widest bands over which the goal could be met, and whether the search for them hit its end."""
        reflection = self.reflection(1.0 if must_narrow else WIDEST)

        @cache
        def log_norm(log_factor: float) -> float:
            hankel = Hankel(self.scaled(np.exp(log_factor)), reflection)
            return hankel.log_norm(goal) if hankel.is_passive else 10.0

        narrow, wide = (np.log(NARROWEST), 0.0) if must_narrow else (0.0, np.log(WIDEST))
        if log_norm(narrow) > 0:
            return ([] if must_narrow else self.bands), False
        if log_norm(wide) <= 0:
            return self.scaled(np.exp(wide)), not must_narrow
        return self.scaled(np.exp(brentq(log_norm, narrow, wide, xtol=5e-3))), False


def _ceiling(figure: float, largest: float, is_measured: bool) -> float | None:
    """An error e in a reflection of size S moves it by e / (1 - S^2 - e S) in the measure of mismatch."""
    if not is_measured:
        return figure + METHOD_ERROR_DB
    mismatch, room = 10 ** (-figure / 20), 1 - largest**2 - CALIBRATION_ERROR * largest
    if room <= 0 or (slack := CALIBRATION_ERROR / room) >= mismatch:
        return None
    return float(-20 * np.log10((mismatch - slack) / (1 - mismatch * slack)))


@one_blas_thread()
def limit_of(ends: Sequence[Termination], bands: Sequence[Band], goal: float | None) -> Limit:
    """The lowest limit that any of these terminations sets."""
    banded = [_BandedTermination(end, bands) for end in ends if not _is_resistive(end)]
    found = [(end.limit(), end) for end in banded]
    if not found:
        return Limit(None, goal=goal)
    limit, hardest = min(
        found, key=lambda pair: (np.inf if pair[0].figure is None else pair[0].figure, not pair[0].remark)
    )
    if goal is None or limit.figure is None or limit.is_no_obstacle:
        return replace(limit, goal=goal)
    widest, could_be_wider = hardest.widest(goal, must_narrow=goal > limit.figure)
    return replace(limit, goal=goal, widest=widest, could_be_wider=could_be_wider)


def _pairs_of_ends(problem: Problem) -> tuple[list[tuple[Termination, Termination]], str]:
    """Each state's source and load, and the reason if a network may be unable to reach their limit.

    Fixed elements at either end of the network count as part of that end.
    """
    network = map_components(tuple(problem.netlist), problem.parts.applied_to)
    free = [
        k
        for k, element in enumerate(network)
        if any(walk(element, lambda node: isinstance(node, Search | AnyPart))) or columns_of(element)
    ]
    first, last = (free[0], free[-1] + 1) if free else (0, len(network))

    def seen(end: Termination, elements: Network, is_source: bool) -> Termination:
        return SeenThrough(end, elements, is_source, problem.sweep) if elements else end

    pairs = [
        (seen(source, network[:first], True), seen(load, network[last:], False))
        for source, load in problem.states.values()
    ]
    if len(pairs) > 1:
        return pairs, "there are several states"
    if not any(map(_is_resistive, pairs[0])):
        return pairs, "the source and the load are both reactive"
    return pairs, "fixed parts lie between the tuned ones" if 0 < len(free) < last - first else ""


def limit_of_problem(problem: Problem, bands: Sequence[Band], goal: float | None) -> Limit:
    pairs, reason = _pairs_of_ends(problem)
    distinct = {id(getattr(end, "end", end)): end for pair in pairs for end in pair if not _is_resistive(end)}
    found = limit_of(list(distinct.values()), bands, goal)
    if not reason:
        return found
    shared = _shared_by_states(pairs, bands)
    if shared < (TRUSTED_DB if found.figure is None or found.is_no_obstacle else found.figure):
        is_measured = any(problem.measurements())
        return Limit(
            shared, _ceiling(shared, 0.5, is_measured), is_measured=is_measured, goal=goal, is_reachable=False
        )
    is_one_frequency = len(pairs) == 1 and all(low == high for low, high in bands)
    if found.is_no_obstacle and not is_one_frequency:
        return Limit(None, remark=reason, goal=goal)
    return replace(
        found, is_reachable=False, widest=() if goal and goal <= (found.figure or 0) else found.widest
    )


def _is_resistive(end: Termination) -> bool:
    return isinstance(end, complex) and not end.imag


@np.errstate(all="ignore")
def _shared_by_states(pairs: Sequence[tuple[Termination, Termination]], bands: Sequence[Band]) -> float:
    """The best return loss in dB that one network can give all the states.

    A lossless network keeps the hyperbolic distance between two loads. So at best each state lies half of
    that distance from its source's conjugate, less half the distance between the sources.
    """
    sweep = Sweep(crowded(bands, 41))
    z = np.array([[terminations.passive_impedance(end, sweep) for end in pair] for pair in pairs])
    farthest = 0.0
    for own in z:
        distances = np.arctanh(np.minimum(np.abs((z - own) / (z + own.conj())), 1 - 1e-12))
        farthest = max(farthest, float(np.nan_to_num(np.abs(distances[:, 0] - distances[:, 1])).max()))
    return float(-20 * np.log10(np.tanh(farthest / 2) + 1e-15))
