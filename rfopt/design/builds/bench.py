"""The analyzer's view of a board: a launch, the network as it was fitted, and then the load.

The load needs no model. Given the board, each build de-embeds to a load at every frequency, and their
mean, weighted by how well each build sees the load, is the estimate.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.circuit.build import Build, Fitted
from rfopt.circuit.component import NO_VALUES, Component
from rfopt.circuit.deviations import Deviations, Quantity
from rfopt.circuit.elements import Network, Series, Shunt
from rfopt.circuit.junctions import with_junctions
from rfopt.circuit.lumped import Capacitor, Inductor
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.reels import Reel
from rfopt.circuit.search import Search
from rfopt.circuit.stages import matrix_of
from rfopt.circuit.terminations import Measured
from rfopt.circuit.tree import components, map_components, of_kind
from rfopt.circuit.tuned_values import named
from rfopt.design.topology.topologies import spliced
from rfopt.goals.goal import in_bands
from rfopt.goals.problem import Problem
from rfopt.measured.measurement import REFERENCE, impedance_of, reflection_of, with_rounding
from rfopt.parameters import Uncertain

LAUNCH = ("board", "launch")
REPEATABILITY = Uncertain(0.0, 2e-12)  # one-way delay, of a connector that is mated again


@dataclass(frozen=True, eq=False)
class Observation:
    """A build, with its whole network. `delay` is what it alone has besides the launch."""

    number: int
    fitted: Fitted
    measured: Measured
    network: Network
    delay: Uncertain = REPEATABILITY

    @property
    def quantity(self) -> Quantity:
        return f"build {self.number}", "delay"

    def covers(self, f: Array) -> Array:
        return in_bands(f, [with_rounding(self.measured.file.span)])

    def reflection(self, f: Array) -> Array:
        """Against 50 ohm, and 0 beyond its sweep."""
        own = self.measured.reflection(f)
        return np.asarray(reflection_of(impedance_of(own, self.measured.reference)) * self.covers(f))


def pads_of(problem: Problem) -> Sequence[str]:
    return of_kind(problem.netlist, Search)[0].pads or ()


def fitted_network(problem: Problem, fitted: Fitted) -> Network:
    """The problem's network with these parts on its pads, named and with the keys of `parts`."""
    arms = [
        (Series if pad == "series" else Shunt)(part)
        for pad, part in zip(pads_of(problem), fitted, strict=True)
    ]
    arms = list(map_components(arms, lambda part: _from_kit(problem, part)))
    return with_junctions(named(map_components(spliced(problem.netlist, [arms]), problem.parts.applied_to)))


def _from_kit(problem: Problem, part: Component) -> Component:
    if not isinstance(part, Inductor | Capacitor) or not (kit := problem.parts.setting(part, "kit")):
        return part
    nearest = kit.nearest(part.nominal.value)
    return (
        MeasuredPart.in_place_of(part, nearest)
        if Reel(nearest.nominal, 0).holds(part.nominal.value)
        else part
    )


def observed(problem: Problem, number: int, build: Build) -> Observation:
    fitted = tuple(build.fitted)
    return Observation(number, fitted, build.measured, fitted_network(problem, fitted))


class ErrorBox(NamedTuple):
    """All that lies between the analyzer and the load, in the terms of a one-port calibration.

    Each is (builds, boards, frequencies), and 0 beyond a build's sweep.
    """

    directivity: Array
    tracking: Array
    source_match: Array

    def reading(self, load: Array) -> Array:
        return np.asarray(self.directivity + self.tracking * load / (1 - self.source_match * load))

    def slope(self, load: Array) -> Array:
        """Of the reading, in the load's reflection."""
        return np.asarray(self.tracking / (1 - self.source_match * load) ** 2)

    def visibility(self, load: Array) -> Array:
        """How far the readings move together for a small move of the load; 1 for one bare measurement."""
        return np.asarray(np.sqrt(abs2(self.slope(load)).sum(axis=0)))

    def load(self, readings: Array) -> Array:
        """The reflection that fits them best: from the equation's linear form, and one Gauss-Newton step."""
        net, weight = readings - self.directivity, abs2(self.tracking)
        load = _least_squares(self.tracking + self.source_match * net, net, weight)
        if len(readings) > 1:
            load = load + _least_squares(self.slope(load), readings - self.reading(load), 1.0)
        return load


def made_passive(reflection: Array) -> Array:
    return np.asarray(reflection / np.maximum(np.abs(reflection), 1))


def _least_squares(factor: Array, target: Array, weight: Array | float) -> Array:
    return np.asarray(
        (weight * factor.conj() * target).sum(axis=0) / ((weight * abs2(factor)).sum(axis=0) + 1e-40)
    )


@dataclass(frozen=True, eq=False)
class Bench:
    """`problem` has the board as it was believed to be before any build."""

    problem: Problem
    builds: Sequence[Observation]

    def with_builds(self, builds: Sequence[Observation]) -> Bench:
        return replace(self, builds=builds)

    def readings(self, f: Array) -> Array:
        return np.array([build.reflection(f) for build in self.builds])[:, None]

    @np.errstate(all="ignore")
    def error_box(self, f: Array, boards: Deviations) -> ErrorBox:
        sweep, terms = self.problem.sweep(np.tile(f, boards.count), boards), []
        for build in self.builds:
            a, b, c, d = matrix_of([element.stage(NO_VALUES, sweep) for element in build.network])
            b, c = b / REFERENCE, c * REFERENCE
            over = 1 / (a + b + c + d)
            delay = sweep.of_board("launch") + sweep.actual(build.delay, build.quantity)
            turn = np.exp(-2 * delay * sweep.jw)
            ratio = math.prod(element.reverse_ratio(NO_VALUES, sweep) for element in build.network)
            own = ((a + b - c - d) * over * turn, 4 * ratio * over**2 * turn, (b + d - a - c) * over)
            terms.append([term.reshape(boards.count, -1) * build.covers(f) for term in own])
        return ErrorBox(*np.array(terms).swapaxes(0, 1))

    def frequencies(self, builds: Sequence[Observation] = ()) -> Array:
        """The densest build's points, then each other's beyond those, as far as the parts have data."""
        f = np.empty(0)
        for build in sorted(builds or self.builds, key=lambda build: -len(build.measured.file.f)):
            own = build.measured.file.f
            f = np.union1d(f, own[(own < f[0]) | (own > f[-1])]) if len(f) else own
        spans = [p.measurement.span for b in self.builds for _, p in components(b.network) if p.measurement]
        for low, high in spans:
            f = f[(f >= low) & (f <= high)]
        return f[f > 0]
