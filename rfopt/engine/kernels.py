"""The only compiled code. It takes tables made by `circuit/`, and holds no model of a part and no solver.

Numba caches it on disk, beside this file or else in the user's cache folder.
"""

import logging
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, event, serialize

from rfopt.arrays import Array
from rfopt.engine.steps import END, FIXED, SECOND, SHUNT

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "reassoc", "arcp", "nsz"}}
_LANES = 128  # systems that are solved together
_PIVOT_RATIO = 8.0  # rows are swapped only for a pivot this much larger, as sparse solvers do
_KNEE = 1 - 1e-9  # as in metrics.mismatch_loss


class _CheckedCode(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Stored with a checksum, since damaged machine code would crash the process."""

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        data = serialize.dumps(super().reduce(compiled))
        return zlib.crc32(data), data

    def rebuild(self, context: Any, stored: tuple[int, bytes]) -> Any:
        checksum, data = stored
        return super().rebuild(context, pickle.loads(data)) if zlib.crc32(data) == checksum else None


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so one that is damaged or cannot be written counts as empty."""

    _impl_class = _CheckedCode

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # saving reads the index, which may still be damaged
            super().save_overload(signature, compiled)


def _compiled(function: F) -> F:
    kernel = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder can be written to
        kernel._cache = _Cache(function)  # what `cache=True` does; Numba has no option for the class
    return cast(F, kernel)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    told = False

    def on_start(self, started: Any) -> None:
        if not self.told and started.data["dispatcher"].py_func.__module__ == __name__:
            self.told = True
            logging.getLogger("rfopt").warning(
                "Compiling the solver's inner loops for this machine. This takes a few seconds, once."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


@_compiled
def _look_up(tables: Array, grids: Array, kinds: Array, point: Array, value: Array, slope: Array) -> None:
    """Each part's immittance and its slope, between the two nearest rows of its table."""
    for k in range(len(point)):
        table, per_unit = tables[kinds[k]], grids[kinds[k], 1]
        place = (point[k] - grids[kinds[k], 0]) * per_unit
        row = min(max(int(place), 0), len(table) - 2)
        for m in range(table.shape[1]):
            step = table[row + 1, m] - table[row, m]
            value[k, m] = table[row, m] + step * (place - row)
            slope[k, m] = step * per_unit


@_compiled
def _join_resonators(program: Array, value: Array, slope: Array) -> None:
    """A resonator is the reciprocal of its two parts' sum. The first part carries it; the second, nothing."""
    for step in range(len(program)):
        if program[step, 0] & SECOND:
            j, k = program[step - 1, 1], program[step, 1]
            for m in range(value.shape[1]):
                total = value[j, m] + value[k, m]
                arm = total.conjugate() * (1 / (total.real**2 + total.imag**2 + 1e-60))
                value[j, m], value[k, m] = arm, 0
                slope[j, m] *= -arm * arm
                slope[k, m] *= -arm * arm


@_compiled
def _through(a: Array, b: Array, c: Array, d: Array, v: Array, i: Array) -> None:
    for m in range(len(v)):
        v[m], i[m] = a[m] * v[m] + b[m] * i[m], c[m] * v[m] + d[m] * i[m]


@_compiled
def _form(
    program: Array,
    value: Array,
    slope: Array,
    ends: Array,
    fixed: Array,
    pair: Array,
    size: Array,
    change: Array,
) -> None:
    """A form's squared size, and twice its conjugate times its slope in each part.

    The real part of that is the slope of the squared size. It takes one pass to the source and one back.
    """
    points = value.shape[1]
    v, i, seen = pair[0], pair[1], pair[2:]
    for m in range(points):
        v[m], i[m] = ends[2, m], ends[3, m]
    for step in range(len(program) - 1, -1, -1):
        kind, k = program[step, 0], program[step, 1]
        if kind == FIXED:
            _through(fixed[k, 0], fixed[k, 1], fixed[k, 2], fixed[k, 3], v, i)
        elif kind != END:
            through, across = (v, i) if kind & SHUNT else (i, v)
            for m in range(points):
                seen[k, m] = through[m] * slope[k, m]
                across[m] += value[k, m] * through[m]
    for m in range(points):
        form = v[m] * ends[1, m] + i[m] * ends[0, m]
        size[m] = form.real**2 + form.imag**2
        v[m], i[m] = 2 * ends[0, m] * form.conjugate(), 2 * ends[1, m] * form.conjugate()
    for step in range(len(program)):
        kind, k = program[step, 0], program[step, 1]
        if kind == FIXED:
            _through(fixed[k, 3], fixed[k, 1], fixed[k, 2], fixed[k, 0], v, i)
        elif kind != END:
            through, across = (v, i) if kind & SHUNT else (i, v)
            for m in range(points):
                change[k, m] = seen[k, m] * through[m]
                across[m] += value[k, m] * through[m]


@_compiled
def _residual(goal: Array, size: float, upper: float) -> tuple[float, float, float, float]:
    """A point's residual, its slopes in the two forms' squared sizes, and the slope of its hinge."""
    sign, available, offset, scale, logarithmic = goal[0], goal[1], goal[2], goal[3], goal[4]
    if sign:
        smooth, by_size, by_upper = sign * np.log(size / available), sign / size, 0.0
    else:
        reflected = upper / size
        capped = min(reflected, _KNEE)
        smooth = (reflected - capped) / (1 - _KNEE) - np.log1p(-capped)
        by_upper = 1 / ((1 - capped) * size)
        by_size = -by_upper * reflected
    rate = scale
    if logarithmic:
        rate, smooth = scale / (smooth + 1e-30), np.log(smooth + 1e-30)
    if smooth <= offset:
        return 0.0, 0.0, 0.0, 0.0
    return (smooth - offset) * scale, by_size * rate, by_upper * rate, rate


@_compiled
def _weigh(goals: Array, sizes: Array, power: int, weights: Array) -> float:
    """The cost. The Hessian is the square of a row of slopes and a row of turns, and `weights` make those.

    They are those of the two forms in a slope, of a slope in the gradient, and of the numerator in a turn.
    """
    cost = 0.0
    for m in range(sizes.shape[1]):
        residual, by_size, by_upper, rate = _residual(goals[m], sizes[0, m], sizes[1, m])
        half = residual ** (power // 2 - 1)
        root = half * np.sqrt(power * (power - 1))
        cost += (half * residual) ** 2
        weights[0, m], weights[1, m] = by_size * root, by_upper * root
        weights[2, m] = half * residual * np.sqrt(power / (power - 1))
        curvature = power * rate * abs(residual) / (2 * sizes[0, m] * sizes[1, m] + 1e-300)
        weights[3, m] = half * np.sqrt(curvature) * goals[m, 5]
    return cost


@_compiled
def _add_up(changes: Array, weights: Array, rows: Array, gradient: Array, hessian: Array) -> None:
    n, count = changes.shape[1:]
    for k in range(n):
        total = 0.0
        for m in range(count):
            rows[k, m] = weights[0, m] * changes[0, k, m].real + weights[1, m] * changes[1, k, m].real
            rows[k, count + m] = weights[3, m] * changes[1, k, m].imag
            total += weights[2, m] * rows[k, m]
        gradient[k] = total
        for j in range(k + 1):
            total = 0.0
            for m in range(2 * count):
                total += rows[k, m] * rows[j, m]
            hessian[k, j] = hessian[j, k] = total


@_compiled
def ladder_quadratics(
    points: Array,
    kinds: Array,
    programs: Array,
    tables: Array,
    grids: Array,
    fixed: Array,
    ends: Array,
    goals: Array,
    power: int,
) -> tuple[Array, Array, Array]:
    """For each run, the sum of residuals ** power, with the gradient and Hessian of `Objective.linearize`.

    programs: for each run, the steps from the source: a kind, and a value's column or a `fixed` matrix's row.
    ends: (2 forms, source v and i and load v and i, points). goals: a row for each point.
    """
    (runs, n), count = points.shape, tables.shape[2]
    cost, gradient, hessian = np.zeros(runs), np.empty((runs, n)), np.empty((runs, n, n))
    value, slope = np.empty((n, count), np.complex128), np.empty((n, count), np.complex128)
    pair, changes = np.empty((n + 2, count), np.complex128), np.empty((2, n, count), np.complex128)
    sizes, weights, slopes = np.empty((2, count)), np.empty((4, count)), np.empty((n, 2 * count))
    for run in range(runs):
        _look_up(tables, grids, kinds[run], points[run], value, slope)
        _join_resonators(programs[run], value, slope)
        for form in range(2):
            _form(programs[run], value, slope, ends[form], fixed, pair, sizes[form], changes[form])
        cost[run] = _weigh(goals, sizes, power, weights)
        _add_up(changes, weights, slopes, gradient[run], hessian[run])
    return cost, gradient, hessian


@_compiled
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


@_compiled
def _swap_rows(values: Array, top: int, row: int, wanted: Array, lanes: int) -> None:
    for k in range(top, values.shape[1]):
        upper, lower = values[top, k], values[row, k]
        for m in range(lanes):
            a, b = upper[m], lower[m]
            upper[m], lower[m] = (b, a) if wanted[m] > 0 else (a, b)


@_compiled
def _divide(a: Array, b: Array, c: Array, d: Array, quotient: Array, lanes: int) -> None:
    """(a + jb) / (c + jd)."""
    real, imaginary = quotient[0], quotient[1]
    for m in range(lanes):
        scale = 1 / (c[m] * c[m] + d[m] * d[m] + 1e-290)
        real[m], imaginary[m] = (a[m] * c[m] + b[m] * d[m]) * scale, (b[m] * c[m] - a[m] * d[m]) * scale


@_compiled
def _subtract(a: Array, b: Array, c: Array, d: Array, factor: Array, lanes: int) -> None:
    """a + jb less the factor times c + jd."""
    real, imaginary = factor[0], factor[1]
    for m in range(lanes):
        a[m] -= real[m] * c[m] - imaginary[m] * d[m]
        b[m] -= real[m] * d[m] + imaginary[m] * c[m]


@_compiled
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
