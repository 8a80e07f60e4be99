"""Array types, and the cutting of a batch into pieces that stay in the processor's cache."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from threadpoolctl import ThreadpoolController

Array = NDArray[Any]

CACHE_ENTRIES = 8000  # complex arrays of this size fit the level 2 cache several at a time

# glibc keeps freed memory up to twice the largest block that it has unmapped (mallopt(3)). After this one,
# a batch's temporaries are reused. Mapping them afresh takes a fifth of a large solve.
np.empty(30 * 2**20, np.uint8)


def chunks(rows: int, row_size: int, entries: int = CACHE_ENTRIES) -> list[slice]:
    size = max(1, entries // max(row_size, 1))
    return [slice(first, min(first + size, rows)) for first in range(0, rows, size)]


def in_chunks(function: Callable[[Array], Array], batch: Array, row_size: int) -> Array:
    """`function(batch)`, a few rows at a time. Each row makes `row_size` entries of work."""
    if len(batch) * row_size <= CACHE_ENTRIES:
        return function(batch)
    return np.concatenate([function(batch[rows]) for rows in chunks(len(batch), row_size)])


def combinations(choices: Sequence[Array]) -> Array:
    """Of one entry from each array, as (combinations, arrays). The last changes fastest."""
    grids = np.meshgrid(*choices, indexing="ij")
    return np.stack([grid.ravel() for grid in grids], axis=1) if grids else np.empty((1, 0))


def abs2(z: Array) -> Array:
    """The squared magnitude."""
    magnitude: Array = np.abs(z)
    return magnitude * magnitude


def reciprocal(z: Array) -> Array:
    """1 / z, very large and finite for a dead short or an exact resonance."""
    inverse: Array = 1 / (z + 1e-30)
    return inverse


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (it has a BLAS of its own, which must be loaded to be found)

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Small matrices gain nothing from threads, and their rounding would depend on the count of cores."""
    with _blas().limit(limits=1):
        yield
