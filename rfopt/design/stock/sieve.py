"""Drops the combinations of stock values that cannot beat the best so far, without evaluating them.

The network is cut in two, and each half is evaluated once for each choice of its own values. At one
frequency, a goal holds where a quadratic form in the halves' pairs is below a bound (bilinear_forms.py).
That form is the dot product of four real features of each half, so one matrix product tests every
pairing. The sieve errs only by letting too much through; what passes is then evaluated in full.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.circuit.stages import Pair
from rfopt.design.bilinear_forms import BilinearForms, far_apart

ROWS, COLUMNS = 256, 4096  # of one matrix product, which then stays in the cache
SURVIVORS_AT_ONCE = 20_000
ROUNDING = 5e-6  # of a single-precision dot product, as a share of its squared terms


def features(pair: Pair, is_near: bool) -> Array:
    """(forms, points, choices, 4). A form's squared size is the near half's dotted with the far half's."""
    v, i = pair
    cross = v * i.conj() * (2 if is_near else 1)
    found = np.empty((len(v), *v.shape[:0:-1], 4), np.float32)
    squares = abs2(v), abs2(i)
    for k, feature in enumerate([*(squares if is_near else squares[::-1]), cross.real, cross.imag]):
        found[..., k] = feature.mT
    return found


@dataclass(frozen=True)
class _Tests:
    """A pairing passes a point if near . far <= bound. The arrays are (points, choices, 4)."""

    near: Array
    far: Array
    bounds: Array
    points: Array  # their places among the waves


def _tests(bilinear: BilinearForms, near: Array, far: Array, allowed: Array) -> _Tests:
    """`allowed` is the most ratio at each point."""
    points = np.flatnonzero(np.isfinite(allowed) & (bilinear.grid.sweep.f[bilinear.columns] > 0))
    points = points[far_apart(len(points))]
    sign, allowed, available = bilinear.sign[points], allowed[points], bilinear.available[points]
    on_denominator = np.choose(sign + 1, [-allowed, -allowed, 1 / allowed]) / available
    on_numerator = (sign == 0) / available
    is_far = bilinear.wave[points] == "s22"

    def weighted(features: Array, here: Array) -> Array:
        weights = np.array([np.where(here, on_denominator, 1), here * on_numerator])[:, :, None]
        slack = ROUNDING * np.abs(weights) * here[:, None] * [1, 1, 0, 0]
        denominator, numerator = (weights - slack).astype(np.float32)[:, :, None] * np.eye(
            4, dtype=np.float32
        )
        mixed: Array = features[0, points] @ denominator
        return mixed + features[-1, points] @ numerator if numerator.any() else mixed

    return _Tests(
        weighted(near, ~is_far), weighted(far, is_far), (sign + ROUNDING).astype(np.float32), points
    )


def _efficient(bilinear: BilinearForms, power: Array, resistance: Array, allowed: Array) -> Array:
    """The choices of a passive half that do not, by themselves, burn more than the whole may lose."""
    most = np.where(bilinear.sign > 0, allowed * resistance[bilinear.columns] * (1 + ROUNDING), np.inf)
    return np.flatnonzero(~(power > most[:, None]).any(axis=0))


def _windows(
    bilinear: BilinearForms, tests: _Tests, far: Array, is_passive: bool
) -> tuple[Array, Array, Array]:
    """The far halves in order of reactance at one point, and the run of them that each near half can pass.

    There a test is a|Z|^2 + b R + c X + d <= 0 in the far half's impedance Z, which is a disk.
    """
    usable = np.flatnonzero(
        (bilinear.wave[tests.points] == "s11") | (is_passive & (bilinear.sign[tests.points] > 0))
    )
    if not len(usable):
        return (
            np.arange(far.shape[2]),
            np.zeros(tests.near.shape[1], int),
            np.full(tests.near.shape[1], far.shape[2]),
        )
    point = tests.points[usable[-1]]
    d, a, b, c = tests.near[usable[-1]].astype(float).T
    if bilinear.sign[point]:  # a passive far half takes at least the power that it delivers
        b = b - (1 + 3 * ROUNDING) / bilinear.load[bilinear.columns[point]].real
    reactance = far[0, point, :, 3].astype(float) / far[0, point, :, 0]
    order = np.argsort(reactance)
    centre, radius2 = -c / (2 * a), (b * b + c * c - 4 * a * d) / (4 * a * a)
    radius = np.sqrt(np.maximum(radius2, 0)) + ROUNDING * np.abs(centre)
    is_disk = (a > 0) & np.isfinite(radius)
    first = np.where(is_disk, np.searchsorted(reactance[order], centre - radius), 0)
    last = np.where(is_disk, np.searchsorted(reactance[order], centre + radius, "right"), len(order))
    return order, first, last


def sift(
    bilinear: BilinearForms, near: Array, far: Array, allowed: Callable[[], Array], is_passive: bool
) -> Iterator[tuple[Array, Array]]:
    """The pairings that may stay within `allowed()`, which can tighten between one batch and the next."""
    largest = allowed()
    rows, columns = np.arange(near.shape[2]), np.arange(far.shape[2])
    if is_passive and np.isfinite(largest[bilinear.sign > 0]).any():
        rows = _efficient(bilinear, near[0, :, :, 2] / 2, bilinear.source.real, largest)
        columns = _efficient(bilinear, far[0, :, :, 2], bilinear.load.real, largest)
        far = far.take(columns, 2)
    while len(rows) and len(columns):
        tests = _tests(bilinear, near.take(rows, 2), far, largest)
        waiting = np.ones(len(rows), bool)
        for block, pairs in _pairings(tests, *_windows(bilinear, tests, far, is_passive)):
            if pairs.size:
                yield rows[pairs[0]], columns[pairs[1]]
            waiting[block] = False
            if (allowed() != largest).any():
                break
        else:
            return
        rows, largest = rows[waiting], allowed()


def _pairings(tests: _Tests, order: Array, first: Array, last: Array) -> Iterator[tuple[Array, Array]]:
    """The rows that are done with, and the pairings that passed, as (2, pairings)."""
    far = np.ascontiguousarray(tests.far.take(order, 1).mT)
    rows = np.lexsort((first, np.log2(last - first + ROWS).astype(int)))  # like windows share a block
    rows = rows[(last > first)[rows]]
    found, done, count = [], 0, 0
    for top in range(0, len(rows), ROWS):
        block = rows[top : top + ROWS]
        own, end = tests.near.take(block, 1), last[block].max()
        for left in range(first[block].min(), end, COLUMNS):
            row, column = _passing(own, far[:, :, left : min(left + COLUMNS, end)], tests.bounds)
            found.append([block[row], order[left + column]])
            count += len(row)
        if count >= SURVIVORS_AT_ONCE or top + ROWS >= len(rows):
            yield rows[done : top + ROWS], np.hstack(found)
            found, done, count = [], top + ROWS, 0


def _passing(near: Array, far: Array, bounds: Array) -> tuple[Array, Array]:
    """Point by point. After each, the rows and columns with no pairing left are dropped."""
    rows, columns = np.arange(near.shape[1]), np.arange(far.shape[2])
    passed: Any = near[0] @ far[0] <= bounds[0] if len(bounds) else np.ones((len(rows), len(columns)), bool)
    for point, bound in enumerate(bounds):
        if point:
            passed &= near[point].take(rows, 0) @ far[point].take(columns, 1) <= bound
        (kept_rows,) = passed.any(axis=1).nonzero()
        passed = passed.take(kept_rows, 0)
        (kept_columns,) = passed.any(axis=0).nonzero()
        rows, columns, passed = rows[kept_rows], columns[kept_columns], passed.take(kept_columns, 1)
        if not len(rows):
            break
    row, column = passed.nonzero()
    return rows[row], columns[column]
