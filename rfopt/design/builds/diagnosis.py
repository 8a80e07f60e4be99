"""Finds the builds that no plausible board explains, and the slip of the hand that would."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from rfopt.circuit.build import Fitted, plain_part
from rfopt.circuit.elements import Network
from rfopt.circuit.lumped import Lumped, TwoTerminal
from rfopt.circuit.tree import components, map_components
from rfopt.circuit.unfitted import Empty
from rfopt.design.builds.bench import Bench, Observation, fitted_network, pads_of
from rfopt.design.builds.learning import BoardFit, Unknowns, fit_board, launch_scan
from rfopt.goals.problem import Problem
from rfopt.measured.parts import Nominal
from rfopt.parameters import Uncertain
from rfopt.units import engineering

UNEXPLAINED = 0.05  # rms in S11; one real board, measured twice, differs by about 0.035
SUSPECT, FAR_BETTER = 0.01, 4  # a smaller misfit counts if one build alone makes it this many times as large
SLIPS_FITTED = 4
WRONG_BY = (0.1, 0.15, 0.22, 0.33, 0.47, 0.68, 1.5, 2.2, 3.3, 4.7, 6.8, 10)
LOST_EXTENSION = (-400e-12, 400e-12)
CLEARLY_BETTER = 1.5  # than any other slip, for one to be named


def explained(bench: Bench) -> BoardFit:
    """The fit to as many builds as agree. Of two that do not, the one with fewer parts is trusted."""
    fit = fit_board(bench)
    while fit.misfit > (UNEXPLAINED if len(fit.bench.builds) < 3 else SUSPECT):
        builds = fit.bench.builds
        order = sorted(builds, key=lambda build: (-len(list(components(build.fitted))), -build.number))
        subsets = [bench.with_builds([other for other in builds if other is not build]) for build in order]
        best = min(map(fit_board, subsets), key=lambda subset: subset.misfit)
        if fit.misfit < min(UNEXPLAINED, FAR_BETTER * best.misfit):
            break
        fit = best
    return fit


def _part_slips(fitted: Fitted, pads: Sequence[str]) -> Iterator[tuple[str, Fitted]]:
    def changed(parts: dict[int, TwoTerminal]) -> Fitted:
        return tuple(parts.get(k, part) for k, part in enumerate(fitted))

    for k, part in enumerate(fitted):
        if part != Empty():
            yield f"an open joint on pad {k + 1}", changed({k: Empty()})
        if isinstance(part, Lumped):
            for ratio in WRONG_BY:
                wrong = Nominal(float(f"{part.nominal.value * ratio:.2g}"), part.nominal.unit)
                yield (
                    f"a wrong value on pad {k + 1}: about {engineering(*wrong)}",
                    changed({k: plain_part(wrong)}),
                )
    for j, k in combinations(range(len(pads)), 2):
        if fitted[j] != fitted[k]:
            yield f"the parts of pads {j + 1} and {k + 1} swapped", changed({j: fitted[k], k: fitted[j]})


def _slips(problem: Problem, build: Observation) -> Iterator[tuple[str, Observation]]:
    for name, fitted in _part_slips(build.fitted, pads_of(problem)):
        yield name, replace(build, fitted=fitted, network=_loosely(fitted_network(problem, fitted)))
    step = max(1 / (24 * build.measured.file.span[1]), 10e-12)
    for delay in np.arange(*LOST_EXTENSION, step):
        name = f"a lost or changed port extension: about {engineering(round(delay, 11), 's')}"
        yield name, replace(build, delay=Uncertain(delay, step))


def _loosely(network: Network) -> Network:
    """A wrong value lies anywhere between two of those that are tried."""
    return map_components(
        network, lambda part: part.with_values({"tolerance": "10%"} if isinstance(part, Lumped) else {})
    )


def likely_slip(fit: BoardFit, build: Observation) -> str | None:
    """One that explains the build well, and clearly better than any other."""
    benches = [
        (name, fit.bench.with_builds([*fit.bench.builds, slipped]))
        for name, slipped in _slips(fit.bench.problem, build)
    ]
    leaders: dict[str, tuple[str, Bench]] = {}
    for name, bench in sorted(benches, key=lambda named: launch_scan(named[1], Unknowns(named[1]))[1].min()):
        leaders.setdefault(name.partition(":")[0], (name, bench))
    ranked = sorted((fit_board(bench).misfit, name) for name, bench in list(leaders.values())[:SLIPS_FITTED])
    (least, name), next_least = ranked[0], min((misfit for misfit, _ in ranked[1:]), default=np.inf)
    is_good = least < min(UNEXPLAINED, max(2 * fit.misfit, 2 * SUSPECT))
    return name if is_good and next_least > CLEARLY_BETTER * least else None
