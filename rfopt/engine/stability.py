"""Stability at each frequency: mu, and a guard on the loops at the devices' ports."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.engine.response import Response

STEEPNESS = 20  # so that a loop with a gain below 1 seldom decides the figure
MOST_STABILITY = 1e3  # a one-way, matched device has an infinite mu


def mu(s11: Array, s12: Array, s21: Array, s22: Array) -> Array:
    """Above 1, no passive ends make it oscillate (Edwards and Sinsky, IEEE Trans. MTT 40, 1992)."""
    loop = s12 * s21
    figure: Array = (1 - abs2(s11)) / (np.abs(s22 - (s11 * s22 - loop) * s11.conj()) + np.abs(loop) + 1e-30)
    return figure


def network_mu(response: Response, pairs: Sequence[tuple[int, int]]) -> Array:
    """The least of these pairs of ports, with the others terminated. Of one port, it is 1 / |S11|."""

    def of_pair(first: int, second: int) -> Array:
        if first == second:
            return 1 / (np.abs(response.s(first, first)) + 1e-30)
        return mu(*(response.s(to, driven) for to in (first, second) for driven in (first, second)))

    least: Array = reduce(np.minimum, [of_pair(*pair) for pair in pairs], np.array(MOST_STABILITY))
    return least


def stability(response: Response, pairs: Sequence[tuple[int, int]]) -> Array:
    """For the solvers: mu, or less where a loop's gain lies in the quarter plane beyond +1.

    A lossy network can hide an unstable stage behind a good mu. Nyquist's test finds that, and needs
    a whole sweep; this form of it holds at each frequency alone, and errs toward caution.
    """
    reach = reduce(
        np.maximum, [gain.real - np.abs(gain.imag) for gain in response.loop_gains().values()], -1e3
    )
    least: Array = np.minimum(
        network_mu(response, pairs),
        np.where(reach > 1, 1 / np.maximum(reach, 1), 1 + STEEPNESS * (1 - reach)),
    )
    return least
