"""The best return loss that any lossless network can give a load, by Helton's method.

A network holds the mismatch to p when its output reflection stays inside a certain disk in the
bands, and inside the unit disk elsewhere (Helton, IEEE Trans. CAS 28, 1981). By Nehari's theorem
such a network exists when a Hankel operator has a norm of at most one. The operator is sampled at
tanh-spaced nodes, which crowd at the band edges where its symbol jumps, in a Takenaka-Malmquist
basis whose poles crowd there too. Only the load's reflection inside the bands is needed.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
lazy from scipy.optimize import brentq

from rfopt.arrays import Array, abs2
from rfopt.goals.goal import Band

NODE_STEP = 1 / 16
_T = np.arange(-12 / NODE_STEP, 12 / NODE_STEP + 1) * NODE_STEP
_POLES = np.tanh(np.arange(-6, 6.1, 0.25) + 0.25j * np.pi)
LEAST_DB, MOST_DB = 0.001, 80.0

Reflection = Callable[[Array], Array]  # of frequency, against any real reference


@cache
def _hilbert_within_a_band() -> Array:
    """The principal value, by the rule that skips every other node."""
    apart = _T - _T[:, None]
    odd = np.round(apart / NODE_STEP) % 2 == 1
    matrix = np.where(
        odd, 2 * NODE_STEP * np.cosh(_T)[:, None] / (np.cosh(_T) * np.sinh(np.where(odd, apart, 1))), 0
    )
    np.fill_diagonal(matrix, -2 * _T - matrix.sum(axis=1))
    return matrix


class Hankel:
    """For sorted bands that do not touch, each of some width."""

    def __init__(self, bands: Sequence[Band], reflection: Reflection) -> None:
        top = bands[-1][1]
        low, high = np.array(bands).T[:, :, None] / top
        middle, half = (low + high) / 2, (high - low) / 2
        x, weights = (middle + half * np.tanh(_T)).ravel(), (half * NODE_STEP / np.cosh(_T) ** 2).ravel()
        self.s = reflection(x * top)
        self.hilbert = _hilbert(x, weights)
        poles = (middle + half * _POLES).ravel()
        # Negative frequencies count too, since a real network's response is symmetric.
        self.basis = _basis(np.append(x, -x), np.tile(weights, 2), np.append(poles, -poles.conj()))

    @property
    def is_passive(self) -> bool:
        return bool(np.abs(self.s).max() < 1)

    def log_norm(self, return_loss: float) -> float:
        """Positive if no network can hold this return loss."""
        p2, size2 = 10 ** (-return_loss / 10), abs2(self.s)
        centre = self.s.conj() * (1 - p2) / (1 - p2 * size2)
        log_radius = np.log(np.sqrt(p2) * (1 - size2) / (1 - p2 * size2))
        symbol = centre * np.exp(-log_radius - 1j * (self.hilbert @ log_radius) / np.pi)
        matrix = (self.basis * np.append(symbol, symbol.conj())) @ self.basis.T
        return float(np.log(np.linalg.norm(matrix, 2) + 1e-300))

    def limit(self) -> float | None:
        """In dB, or None if there is none below MOST_DB."""
        log_norm = cache(self.log_norm)
        below = LEAST_DB
        # Upward in steps, since at high return loss rounding can bring the norm below one again.
        for above in np.arange(10, MOST_DB + 1, 10):
            if log_norm(above) > 0:
                return 0.0 if log_norm(below) > 0 else float(brentq(log_norm, below, above, xtol=2e-3))
            below = above
        return None


def _hilbert(x: Array, weights: Array) -> Array:
    with np.errstate(divide="ignore"):
        matrix: Array = weights / (x - x[:, None])
    for first in range(0, len(x), len(_T)):
        matrix[first : first + len(_T), first : first + len(_T)] = _hilbert_within_a_band()
    matrix -= weights / (x + x[:, None])
    return matrix


def _basis(x: Array, weights: Array, poles: Array) -> Array:
    inverse = 1 / (x - poles[:, None])
    all_pass = np.cumprod((x - poles.conj()[:-1, None]) * inverse[:-1], axis=0)
    basis: Array = np.sqrt(poles.imag[:, None] * weights / np.pi) * inverse
    basis[1:] *= all_pass
    return basis
