"""A two-port by itself, against 50 ohm: its figures of merit, and its circles on the Smith chart.

The formulas are those of Pozar, Microwave Engineering, chapter 12.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.circuit.block import Block, noise_at
from rfopt.circuit.component import Sweep
from rfopt.engine.ladder import LadderResponse, ladder_ports
from rfopt.engine.stability import MOST_STABILITY, mu
from rfopt.goals.grids import Terminations
from rfopt.goals.metrics import db
from rfopt.goals.problem import Problem
from rfopt.measured.measurement import REFERENCE, reflection_of

NOISE_STEPS_DB = (0.25, 0.5, 1.0)


@dataclass(frozen=True, eq=False)
class Merits:
    """Gains and noise are in dB. `most_gain` is the available gain where mu > 1, else the stable gain."""

    f: Array
    mu: Array
    k: Array
    gain: Array
    most_gain: Array
    least_noise: Array  # NaN where there is no noise data


def _s(block: Block, f: Array) -> tuple[Array, Array, Array, Array]:
    ends = np.full(len(f), REFERENCE, complex)
    alone = LadderResponse([block], Sweep(f), ladder_ports(ends, ends))
    return alone.s(0, 0), alone.s(0, 1), alone.s(1, 0), alone.s(1, 1)


@np.errstate(all="ignore")
def merits(block: Block, f: Array) -> Merits:
    s11, s12, s21, s22 = _s(block, f)
    loop, stability = np.abs(s12 * s21), mu(s11, s12, s21, s22)
    b = 1 - abs2(s11) - abs2(s22) + abs2(s11 * s22 - s12 * s21)  # 2 K |S12 S21|
    available = 2 * abs2(s21) / (b + np.sqrt(np.maximum(b * b - 4 * loop * loop, 0)))
    most_gain = np.where(stability > 1, available, np.abs(s21) / (np.abs(s12) + 1e-30))
    least_noise = np.full(len(f), np.nan)
    if noise := block.block.noise:
        least_noise = np.where(
            (noise.f[0] <= f) & (f <= noise.f[-1]), db(noise_at(block.block, f)[0]), np.nan
        )
    stability, k = np.clip([stability, b / (2 * loop + 1e-30)], -MOST_STABILITY, MOST_STABILITY)
    return Merits(f, stability, k, db(abs2(s21)), db(most_gain), least_noise)


class Circle(NamedTuple):
    centre: complex
    radius: float


class DevicePort(NamedTuple):
    """One port at one frequency: the reflection that it sees, and the edge of those that are unstable."""

    frequency: float
    seen: complex
    edge: Circle
    is_unstable_inside: bool


@dataclass(frozen=True)
class Planes:
    """`noise` holds circles of source reflection by noise figure. The first is the optimum alone."""

    name: str
    source: Sequence[DevicePort]
    load: Sequence[DevicePort]
    noise: dict[float, Circle]


@np.errstate(all="ignore")
def planes(built: Problem, frequencies: Sequence[float]) -> Planes | None:
    """Of the first active block, in the first state. The noise circles are at the first frequency."""
    for k, block in enumerate(built.netlist):
        if isinstance(block, Block) and block.is_active:
            f = np.array(frequencies)
            response, (s11, s12, s21, s22) = Terminations(built, f).ladder(built.netlist), _s(block, f)
            source, load = (
                reflection_of(v / i) for v, i in (response.planes_back[k], response.planes[k + 1])
            )
            ports = _ports(f, source, s11, s22, s12 * s21), _ports(f, load, s22, s11, s12 * s21)
            return Planes(str(block.name), *ports, _noise_circles(block, f[:1]))
    return None


def _ports(f: Array, seen: Array, own: Array, other: Array, loop: Array) -> list[DevicePort]:
    delta = own * other - loop
    denominator = abs2(own) - abs2(delta) + 1e-30
    centres, radii = np.conj(own - delta * other.conj()) / denominator, np.abs(loop / denominator)
    return [
        DevicePort(f[k], seen[k], Circle(centres[k], radii[k]), bool(denominator[k] > 0))
        for k in range(len(f))
    ]


def _noise_circles(block: Block, f: Array) -> dict[float, Circle]:
    if np.isnan(merits(block, f).least_noise[0]):
        return {}
    least, admittance, resistance = (column[0] for column in noise_at(block.block, f))
    optimum, circles = complex(reflection_of(1 / admittance)), {}
    for step in (0.0, *NOISE_STEPS_DB):
        n = least * (10 ** (step / 10) - 1) * abs(1 + optimum) ** 2 * REFERENCE / (4 * resistance + 1e-9)
        circles[float(db(least)) + step] = Circle(
            optimum / (n + 1), (n * (n + 1 - abs(optimum) ** 2)) ** 0.5 / (n + 1)
        )
    return circles
