"""From a problem with builds to an ordinary one, whose board, parts and load are those that were learned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.special import ndtri

from rfopt.arrays import Array
from rfopt.circuit.board import Board
from rfopt.circuit.catalogue import PartSpec, spread_of
from rfopt.circuit.component import Component
from rfopt.circuit.defaults import Parts
from rfopt.circuit.deviations import Deviations, LearnedLoad, Posterior, Quantity
from rfopt.circuit.lumped import Capacitor, Capacitors, Inductor, Inductors, Resistor, Resistors
from rfopt.circuit.reels import Reel
from rfopt.circuit.terminations import Measured
from rfopt.circuit.tree import components, map_components
from rfopt.design.assumed import with_realistic_parts
from rfopt.design.builds.bench import LAUNCH, Bench, Observation, made_passive, observed
from rfopt.design.builds.learning import (
    LEAST_SHARE,
    LEAST_VISIBILITY,
    UNIFORM_SIGMA,
    UNKNOWN_LAUNCH,
    BoardFit,
)
from rfopt.goals.problem import Problem
from rfopt.measured.measurement import REFERENCE, impedance_of
from rfopt.parameters import Tuned, Uncertain

MOST_SIGMAS = 2.6  # of a drawn board from the most likely one
LOAD_ERRORS = (("load", "real"), ("load", "imaginary"))
LOAD_NAME = "load.s1p"
_PROTOTYPES = {"L": (Inductor, Inductors), "C": (Capacitor, Capacitors), "R": (Resistor, Resistors)}


def bench_of(written: Problem) -> Bench:
    """With a package if none is named, a launch, and a reel for each value that has been fitted."""
    problem = written if written.package else with_realistic_parts(written)
    board = problem.actual_board or Board()
    problem = replace(
        problem, board=board if board.launch is not None else replace(board, launch=UNKNOWN_LAUNCH)
    )
    numbered = list(enumerate(written.builds or (), 1))
    parts = [part for n, build in numbered for _, part in components(observed(problem, n, build).network)]
    kinds = {letter: _with_reels(problem.parts, letter, parts) for letter in _PROTOTYPES}
    problem = replace(problem, parts=replace(problem.parts, **kinds))
    return Bench(problem, [observed(problem, number, build) for number, build in numbered])


def _with_reels(defaults: Parts, letter: str, parts: Sequence[Component]) -> Any:
    reels = {
        part.nominal: Reel(part.nominal, Uncertain(part.nominal.value, spread))
        for part in parts
        if isinstance(part, PartSpec) and part.designator == letter and part.tolerance and not part.reel
        if (spread := min(spread_of(part.tolerance, *part.nominal), part.nominal.value / 2))
    }
    kind = getattr(defaults, letter)
    if not reels:
        return kind
    kind = kind or _PROTOTYPES[letter][1]()
    return replace(kind, reels=(*(kind.reels or ()), *reels.values()))


@dataclass(frozen=True, eq=False)
class BoardPosterior:
    """Boards are drawn from it by turning each independent uniform deviation into a normal one."""

    fit: BoardFit

    @cached_property
    def narrowing(self) -> Array:
        """Each quantity's new spread over its old: that of a uniform distribution of the same variance."""
        widest = [
            1.0 if v.quantity == LAUNCH or not v.name else min(1.0, 0.98 * v.value(x) / v.spread)
            for v, x in zip(self.fit.unknowns.variations, self.fit.point, strict=True)
        ]
        return np.asarray(np.minimum(self.fit.stderr / UNIFORM_SIGMA, widest))

    @cached_property
    def _root(self) -> Array:
        """From the correlation's symmetric square root, so that each draw moves its own quantity most."""
        stderr = self.fit.stderr
        values, vectors = np.linalg.eigh(self.fit.covariance / np.outer(stderr, stderr))
        return np.asarray((vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T * stderr)

    def _points(self, boards: Deviations) -> Array:
        unknowns = self.fit.unknowns
        shares = np.column_stack([boards.of(quantity) for quantity in unknowns.quantities])
        return unknowns.bounds.clip(
            self.fit.point + np.clip(ndtri((1 + shares) / 2), -MOST_SIGMAS, MOST_SIGMAS) @ self._root
        )

    def correlated(self, boards: Deviations) -> Deviations:
        shares = (self._points(boards) - self.fit.point) / self.narrowing
        known = dict(zip(self.fit.unknowns.quantities, shares.T, strict=True))
        return Deviations(boards.count, lambda key: known[key] if key in known else boards.of(key))

    def load_on(self, f: Array, boards: Deviations) -> Array:
        bench = self.fit.bench
        box = bench.error_box(f, self.fit.unknowns.boards(self._points(boards)))
        load = box.load(bench.readings(f))
        real, imaginary = (boards.of(key)[:, None] / UNIFORM_SIGMA for key in LOAD_ERRORS)
        error = (real + 1j * imaginary) * self.fit.model_error
        load = load + error / np.maximum(box.visibility(load), LEAST_VISIBILITY)
        return impedance_of(made_passive(load))

    def learned(self, value: Any, quantity: Quantity) -> Any:
        """An uncertain value, at its fitted value and with what remains of its spread."""
        if not isinstance(value, Uncertain) or quantity not in self.fit.unknowns.quantities:
            return value
        k = self.fit.unknowns.quantities.index(quantity)
        typical, spread = value + self.fit.point[k] * value.spread, self.narrowing[k] * value.spread
        if quantity != LAUNCH:
            typical = max(typical, LEAST_SHARE * value)
            spread = min(spread, 0.99 * typical)
        return Uncertain(float(f"{typical:.4g}"), float(f"{spread:.3g}"))

    def with_learned(self, holder: Any, owner: str) -> Any:
        """A board, a kind of part or a part."""
        changes = {
            key: self.learned(v, (owner, key)) for key, v in vars(holder).items() if isinstance(v, Uncertain)
        }
        if reels := getattr(holder, "reels", None):
            changes["reels"] = tuple(Reel(r.nominal, self.learned(r.actual, r.quantity)) for r in reels)
        return replace(holder, **changes)


def _kind_in_full(defaults: Parts, letter: str) -> Any:
    """With the uncertain keys that its package gives it written out, unless its parts are a kit's."""
    part, kind = _PROTOTYPES[letter]
    whole, own = defaults.applied_to(part(Tuned())), getattr(defaults, letter) or kind()
    keys = [key for key, value in vars(whole).items() if isinstance(value, Uncertain)]
    if "q" in keys:
        keys.append("q_at")
    return replace(own, **{key: getattr(whole, key) for key in keys})


def de_embedded(fit: BoardFit, builds: Sequence[Observation], posterior: Posterior | None = None) -> Measured:
    """The load as these builds show it, where they do. Noise that makes it active is cut off."""
    bench = fit.bench.with_builds(builds)
    f = bench.frequencies()
    load = bench.error_box(f, fit.board).load(bench.readings(f))[0]
    load = made_passive(load).reshape(-1, 1, 1)
    notes = tuple(note for build in builds for note in build.measured.file.notes)
    return Measured(LearnedLoad(LOAD_NAME, f, load, np.array([REFERENCE]), notes=notes, posterior=posterior))


def learned_problem(fit: BoardFit) -> Problem:
    posterior, prior = BoardPosterior(fit), fit.bench.problem
    kinds = {
        letter: posterior.with_learned(_kind_in_full(prior.parts, letter), letter) for letter in _PROTOTYPES
    }
    kinds = {letter: kind for letter, kind in kinds.items() if kind != type(kind)()}

    def fixed_part(part: Component) -> Component:
        return posterior.with_learned(prior.parts.applied_to(part), part.designator)  # type: ignore[no-any-return]

    return replace(
        prior,
        builds=None,
        load=de_embedded(fit, fit.bench.builds, posterior),
        board=posterior.with_learned(prior.actual_board, "board"),
        parts=replace(prior.parts, **kinds),
        network=map_components(prior.netlist, fixed_part),
    )
