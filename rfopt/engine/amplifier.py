"""Noise and stability."""

from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.circuit.component import Component
from rfopt.circuit.stages import Pair
from rfopt.engine.ladder import Response
from rfopt.measured.measurement import REFERENCE

STEEPNESS = 20  # so that a loop with a gain below 1 seldom decides the figure
MOST_STABILITY = 1e3  # a one-way, matched device has an infinite mu


def noise_factor(response: Response) -> Array:
    ends = pairwise(response.planes_back)
    added = sum(element.added_noise(response.sweep, *next(ends)) for element in response.network)
    factor: Array = np.abs(1 + added / response.source.real)
    return factor


def mu(s11: Array, s12: Array, s21: Array, s22: Array) -> Array:
    """Above 1, no passive ends make it oscillate (Edwards and Sinsky, IEEE Trans. MTT 40, 1992)."""
    loop = s12 * s21
    figure: Array = (1 - abs2(s11)) / (np.abs(s22 - (s11 * s22 - loop) * s11.conj()) + np.abs(loop) + 1e-30)
    return figure


def network_mu(response: Response) -> Array:
    return np.minimum(mu(response.s11, response.s12, response.s21, response.s22), MOST_STABILITY)


def loop_gains(response: Response) -> dict[str, Array]:
    """By the port where each loop is opened. The product of all 1 - gain is det(I - S_passive S_active).

    The devices' ports are connected one by one, from the load's end; those that are not yet
    connected are ended in 50 ohm (Ohtomo, IEEE Trans. MTT 41, 1993).
    """
    gains: dict[str, Array] = {}
    behind: Pair = (response.source, 1.0)
    for k, (element, stage) in enumerate(zip(response.network, response.stages, strict=True)):
        if isinstance(element, Component) and element.is_active:
            own_output = _reflection(stage.toward_load(REFERENCE, 1.0))
            gains[f"the input of {element.name}"] = _reflection(behind) * _reflection(response.planes[k])
            gains[f"the output of {element.name}"] = own_output * _reflection(response.planes[k + 1])
            behind = (REFERENCE, 1.0)
        else:
            behind = stage.toward_load(*behind)
    return gains


def stability(response: Response) -> Array:
    """For the solvers: mu, or less where a loop's gain lies in the quarter plane beyond +1.

    A lossy network can hide an unstable stage behind a good mu. Nyquist's test finds that, and needs
    a whole sweep; this form of it holds at each frequency alone, and errs toward caution.
    """
    reach = reduce(
        np.maximum, [gain.real - np.abs(gain.imag) for gain in loop_gains(response).values()], -1e3
    )
    least: Array = np.minimum(
        network_mu(response), np.where(reach > 1, 1 / reach, 1 + STEEPNESS * (1 - reach))
    )
    return least


def _reflection(pair: Pair) -> Any:
    v, i = pair
    return (v - REFERENCE * i) / (v + REFERENCE * i + 1e-150)
