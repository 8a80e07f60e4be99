"""Gaussian elimination of many small nodal systems side by side."""

import numpy as np

from rfopt.arrays import Array
from rfopt.engine.kernels.compiling import compiled, inlined

_LANES = 128  # systems that are solved together
_PIVOT_RATIO = 8.0  # rows are swapped only for a pivot this much larger, as sparse solvers do


@compiled
def _eliminate(real: Array, imaginary: Array, lanes: int) -> None:
    """Gaussian elimination of (rows, columns and right sides, lanes), with the pivots chosen lane by lane."""
    size, width = real.shape[:2]
    factor = np.empty((2, lanes))
    for top in range(size):
        for row in range(top + 1, size):
            used, swaps = 0, 0
            for m in range(lanes):
                below = abs(real[row, top, m]) + abs(imaginary[row, top, m])
                factor[0, m] = below - _PIVOT_RATIO * (abs(real[top, top, m]) + abs(imaginary[top, top, m]))
                used, swaps = used + (below != 0), swaps + (factor[0, m] > 0)
            if swaps:
                _swap_rows(real, top, row, factor[0], lanes)
                _swap_rows(imaginary, top, row, factor[0], lanes)
            if used:  # a nodal matrix is sparse, and all lanes have the same zeros
                _divide(
                    real[row, top], imaginary[row, top], real[top, top], imaginary[top, top], factor, lanes
                )
                for k in range(top + 1, width):
                    _subtract(real[row, k], imaginary[row, k], real[top, k], imaginary[top, k], factor, lanes)
    for top in range(size - 1, -1, -1):
        for k in range(size, width):
            _divide(real[top, k], imaginary[top, k], real[top, top], imaginary[top, top], factor, lanes)
            for m in range(lanes):
                real[top, k, m], imaginary[top, k, m] = factor[0, m], factor[1, m]
            for row in range(top):
                _subtract(real[row, k], imaginary[row, k], real[row, top], imaginary[row, top], factor, lanes)


@inlined
def _swap_rows(values: Array, top: int, row: int, wanted: Array, lanes: int) -> None:
    for k in range(top, values.shape[1]):
        upper, lower = values[top, k], values[row, k]
        for m in range(lanes):
            a, b = upper[m], lower[m]
            upper[m], lower[m] = (b, a) if wanted[m] > 0 else (a, b)


@inlined
def _divide(a: Array, b: Array, c: Array, d: Array, quotient: Array, lanes: int) -> None:
    """(a + jb) / (c + jd)."""
    real, imaginary = quotient[0], quotient[1]
    for m in range(lanes):
        scale = 1 / (c[m] * c[m] + d[m] * d[m] + 1e-290)
        real[m], imaginary[m] = (a[m] * c[m] + b[m] * d[m]) * scale, (b[m] * c[m] - a[m] * d[m]) * scale


@inlined
def _subtract(a: Array, b: Array, c: Array, d: Array, factor: Array, lanes: int) -> None:
    """a + jb less the factor times c + jd."""
    real, imaginary = factor[0], factor[1]
    for m in range(lanes):
        a[m] -= real[m] * c[m] - imaginary[m] * d[m]
        b[m] -= real[m] * d[m] + imaginary[m] * c[m]


@compiled
def nodal_voltages(fixed: Array, values: Array, places: Array) -> Array:
    """Solves many small systems side by side, which the processor does several at a time and LAPACK cannot.

    fixed: the matrix with the right sides after it, as (rows, columns, points).
    values: (entries, candidates times points). places: an entry, its row, its column and its sign.
    """
    (size, width, points), total = fixed.shape, values.shape[1]
    lanes = points * max(_LANES // points, 1) if points <= 2 * _LANES else _LANES
    real, imaginary = np.empty((size, width, lanes)), np.empty((size, width, lanes))
    tiled = np.empty((2, size, width, points + lanes))
    for m in range(points + lanes):
        tiled[0, :, :, m], tiled[1, :, :, m] = fixed[:, :, m % points].real, fixed[:, :, m % points].imag
    voltages = np.empty((size, width - size, total), np.complex128)
    for first in range(0, total, lanes):
        count, start = min(lanes, total - first), first % points
        for row in range(size):
            for k in range(width):
                a, b, c, d = (
                    real[row, k],
                    imaginary[row, k],
                    tiled[0, row, k, start:],
                    tiled[1, row, k, start:],
                )
                for m in range(count):
                    a[m], b[m] = c[m], d[m]
        for entry, row, k, sign in places:
            a, b, own = real[row, k], imaginary[row, k], values[entry, first:]
            for m in range(count):
                a[m] += sign * own[m].real
                b[m] += sign * own[m].imag
        _eliminate(real, imaginary, count)
        for row in range(size):
            for k in range(size, width):
                a, b, out = real[row, k], imaginary[row, k], voltages[row, k - size, first:]
                for m in range(count):
                    out[m] = complex(a[m], b[m])
    return voltages
