"""How each of some built boards differs from the typical one."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np

from rfopt.arrays import Array
from rfopt.measured.measurement import Measurement

# What varies: (a part's name, "value"), (a kind of part like "L", a parasitic's key) or ("board", a key).
# Parts of one kind come from one maker, so they share their parasitics' deviations.
Quantity = tuple[str, str]


class Deviations:
    """For each quantity, a number from -1 to 1 on each of `count` boards: the share of its spread.

    A quantity's draws depend only on its name, so different designs are tried on the same boards.
    """

    def __init__(self, count: int, draw: Callable[[Quantity], Array], data_error: complex = 0) -> None:
        """`data_error` moves measured data by this many times its estimated error of interpolation."""
        self.count, self.data_error = count, data_error
        self.of = cache(draw)

    @classmethod
    def random(cls, count: int, *seed: int) -> Deviations:
        return cls(count, lambda quantity: _generator(quantity, seed).uniform(-1, 1, count))

    @classmethod
    def stratified(cls, count: int, *seed: int) -> Deviations:
        """A Latin hypercube: each quantity takes evenly spaced levels, in its own random order."""
        levels = (2 * np.arange(count) + 1) / count - 1
        return cls(count, lambda quantity: _generator(quantity, seed).permutation(levels))

    @classmethod
    def listed(cls, quantities: Sequence[Quantity], rows: Array) -> Deviations:
        """From (boards, quantities). Any other quantity is typical."""
        columns = dict(zip(quantities, rows.T, strict=True))
        return cls(len(rows), lambda quantity: columns.get(quantity, np.zeros(len(rows))))

    def rows(self, chosen: Array | slice) -> Deviations:
        return Deviations(len(np.arange(self.count)[chosen]), lambda quantity: self.of(quantity)[chosen])

    def joined(self, other: Deviations) -> Deviations:
        return Deviations(self.count + other.count, lambda key: np.append(self.of(key), other.of(key)))


def _generator(quantity: Quantity, seed: Sequence[int]) -> np.random.Generator:
    return np.random.default_rng([*seed, zlib.crc32(repr(quantity).encode())])


TYPICAL = Deviations(1, lambda quantity: np.zeros(1))


class Posterior(Protocol):
    """What builds have taught of one board. Its quantities, and its load, are then not independent."""

    def correlated(self, boards: Deviations) -> Deviations: ...

    def load_on(self, f: Array, boards: Deviations) -> Array:
        """The load's impedance on each of the boards, before `correlated`, as (boards, frequencies)."""


@dataclass(frozen=True, eq=False)
class LearnedLoad(Measurement):
    """A load that was de-embedded from builds, on the most likely board."""

    posterior: Posterior | None = None
