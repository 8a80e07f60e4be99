"""Noise and stability."""

from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.circuit.chain import Response
from rfopt.circuit.component import Component
from rfopt.circuit.stages import Pair
from rfopt.measured.measurement import REFERENCE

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


def stability(response: Response) -> Array:
    """The least of the network's mu, and of 1 / |the product of the reflections| at each device's ports.

    A lossy network can hide an unstable stage behind a good mu.
    """
    devices = [k for k, e in enumerate(response.network) if isinstance(e, Component) and e.is_active]
    ports = [k + side for k in devices for side in (0, 1)]
    loops = [_size(response.planes_back[k]) * _size(response.planes[k]) for k in ports]
    whole = np.minimum(mu(response.s11, response.s12, response.s21, response.s22), MOST_STABILITY)
    least: Array = reduce(np.minimum, [1 / (loop + 1e-30) for loop in loops], whole)
    return least


def _size(pair: Pair) -> Any:
    v, i = pair
    return np.abs(v - REFERENCE * i) / (np.abs(v + REFERENCE * i) + 1e-150)
