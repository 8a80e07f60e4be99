"""The least-squares model of many ladders at once, with exact slopes by the adjoint.

design/bilinear_forms.py describes the forms, and design/topology/compiled.py makes the tables.
"""

import numpy as np

from rfopt.arrays import Array
from rfopt.engine.kernels.compiling import compiled, inlined
from rfopt.engine.kernels.steps import FIXED, SECOND, SHUNT, TUNED

Tables = tuple[Array, Array]  # immittances as (rows, points), and ABCD matrices as (rows, 4, points)
Found = tuple[Array, Array, Array, Array]  # for each value: its immittance and slope, or its matrix and slope

_KNEE = 1 - 1e-9  # as in metrics.mismatch_loss


@inlined
def _place(axis: Array, coordinate: float) -> tuple[int, float]:
    """The row of a table below a coordinate, and the share of the way to the next."""
    place = (coordinate - axis[0]) * axis[1]
    row = min(max(int(place), 0), int(axis[2]) - 2)
    return int(axis[3]) + row * int(axis[4]), place - row


@inlined
def _look_up_part(table: Array, axis: Array, coordinate: float, value: Array, slope: Array) -> None:
    """A part's immittance and its slope, between the two nearest rows."""
    (row, share), per_unit = _place(axis, coordinate), axis[1]
    for m in range(table.shape[1]):
        step = table[row + 1, m] - table[row, m]
        value[m], slope[m] = table[row, m] + step * share, step * per_unit


@inlined
def _look_up_matrix(table: Array, axes: Array, point: Array, matrix: Array, slopes: Array) -> None:
    """An element's ABCD matrix and its slope in each of its one or two values, by bilinear interpolation."""
    (row, along), across, last = _place(axes[0], point[0]), 0.0, len(point) - 1
    if last:
        offset, across = _place(axes[1], point[1])
        row += offset
    near, far = int(axes[0, 4]), int(axes[last, 4]) * last
    for entry in range(4):
        corner, ahead = table[row, entry], table[row + near, entry]
        beside, opposite = table[row + far, entry], table[row + near + far, entry]
        for m in range(len(corner)):
            first, second = ahead[m] - corner[m], beside[m] - corner[m]
            twist = opposite[m] - ahead[m] - second
            slopes[last, entry, m] = (second + along * twist) * axes[last, 1]
            slopes[0, entry, m] = (first + across * twist) * axes[0, 1]
            matrix[entry, m] = corner[m] + along * first + across * (second + along * twist)


@inlined
def _join_resonator(value: Array, slope: Array) -> None:
    """It is the reciprocal of its two parts' sum. The first part carries it; the second, nothing."""
    for m in range(value.shape[1]):
        total = value[0, m] + value[1, m]
        arm = total.conjugate() * (1 / (total.real**2 + total.imag**2 + 1e-60))
        value[0, m], value[1, m] = arm, 0
        slope[0, m] *= -arm * arm
        slope[1, m] *= -arm * arm


@inlined
def _values_of(program: Array, step: int) -> int:
    return 2 if step + 1 < len(program) and program[step + 1, 0] == TUNED + SECOND else 1


@inlined
def _look_up(program: Array, point: Array, axes: Array, tables: Tables, found: Found) -> None:
    (immittances, matrices), (value, slope, matrix, matrix_slope) = tables, found
    for step in range(len(program)):
        kind, k = program[step, 0], program[step, 1]
        if kind == TUNED:
            end = k + _values_of(program, step)
            _look_up_matrix(matrices, axes[k:end], point[k:end], matrix[k], matrix_slope[k:end])
        elif kind < FIXED:
            _look_up_part(immittances, axes[k], point[k], value[k], slope[k])
            if kind & SECOND:
                _join_resonator(value[k - 1 : k + 1], slope[k - 1 : k + 1])


@inlined
def _through(a: Array, b: Array, c: Array, d: Array, v: Array, i: Array) -> None:
    for m in range(len(v)):
        v[m], i[m] = a[m] * v[m] + b[m] * i[m], c[m] * v[m] + d[m] * i[m]


@inlined
def _toward_source(program: Array, found: Found, fixed: Array, v: Array, i: Array, seen: Array) -> None:
    """Carries the load's pair to the source.

    `seen` gets the slope of the pair before each value's element.
    """
    value, slope, matrix, matrix_slope = found
    for step in range(len(program) - 1, -1, -1):
        kind, k = program[step, 0], program[step, 1]
        if kind & TUNED:
            own = matrix_slope[k]
            for m in range(len(v)):
                seen[k, 0, m] = own[0, m] * v[m] + own[1, m] * i[m]
                seen[k, 1, m] = own[2, m] * v[m] + own[3, m] * i[m]
        if kind in (FIXED, TUNED):
            own = fixed[k] if kind == FIXED else matrix[k]
            _through(own[0], own[1], own[2], own[3], v, i)
        elif kind < FIXED:
            through, across = (v, i) if kind & SHUNT else (i, v)
            for m in range(len(v)):
                seen[k, 0, m] = through[m] * slope[k, m]
                across[m] += value[k, m] * through[m]


@inlined
def _toward_load(
    program: Array, found: Found, fixed: Array, v: Array, i: Array, seen: Array, change: Array
) -> None:
    """Carries the source's pair to the load. With `seen`, it gives a form's slope in each value."""
    value, _, matrix, _ = found
    for step in range(len(program)):
        kind, k = program[step, 0], program[step, 1]
        if kind == TUNED:
            for j in range(k, k + _values_of(program, step)):
                for m in range(len(v)):
                    change[j, m] = v[m] * seen[j, 1, m] + i[m] * seen[j, 0, m]
        if kind in (FIXED, TUNED):
            own = fixed[k] if kind == FIXED else matrix[k]
            _through(own[3], own[1], own[2], own[0], v, i)
        elif kind < FIXED:
            through, across = (v, i) if kind & SHUNT else (i, v)
            for m in range(len(v)):
                change[k, m] = seen[k, 0, m] * through[m]
                across[m] += value[k, m] * through[m]


@inlined
def _forms(
    program: Array, found: Found, fixed: Array, ends: Array, work: Array, sizes: Array, changes: Array
) -> None:
    """Each form's squared size, and twice its conjugate times its slope in each value.

    The real part of that is the slope of the squared size. Both forms mostly start from the same load.
    """
    count, is_same_load = sizes.shape[1], True
    far_v, far_i, v, i = work[-2, 0], work[-2, 1], work[-1, 0], work[-1, 1]
    for m in range(count):
        is_same_load &= ends[0, 2, m] == ends[1, 2, m]
    for form in range(2):
        if form == 0 or not is_same_load:
            for m in range(count):
                far_v[m], far_i[m] = ends[form, 2, m], ends[form, 3, m]
            _toward_source(program, found, fixed, far_v, far_i, work)
        for m in range(count):
            whole = far_v[m] * ends[form, 1, m] + far_i[m] * ends[form, 0, m]
            sizes[form, m] = whole.real**2 + whole.imag**2
            v[m], i[m] = 2 * ends[form, 0, m] * whole.conjugate(), 2 * ends[form, 1, m] * whole.conjugate()
        _toward_load(program, found, fixed, v, i, work, changes[form])


@inlined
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


@inlined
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


@inlined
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


@compiled
def ladder_quadratics(
    points: Array,
    axes: Array,
    programs: Array,
    tables: Tables,
    fixed: Array,
    ends: Array,
    goals: Array,
    power: int,
) -> tuple[Array, Array, Array]:
    """For each run, the sum of residuals ** power, with the gradient and Hessian of `Objective.linearize`.

    programs: for each run, the steps from the source: a kind, and a value's column or a `fixed` matrix's row.
    axes: for each value of each run, its table's low end, rows per unit, count of rows, first row and stride.
    ends: (2 forms, source v and i and load v and i, points). goals: a row for each point.
    """
    (runs, n), count = points.shape, len(goals)
    cost, gradient, hessian = np.zeros(runs), np.empty((runs, n)), np.empty((runs, n, n))
    arms, matrices = np.empty((2, n, count), np.complex128), np.empty((2, n, 4, count), np.complex128)
    work, changes = np.empty((n + 2, 2, count), np.complex128), np.empty((2, n, count), np.complex128)
    sizes, weights, slopes = np.empty((2, count)), np.empty((4, count)), np.empty((n, 2 * count))
    found = arms[0], arms[1], matrices[0], matrices[1]
    for run in range(runs):
        _look_up(programs[run], points[run], axes[run], tables, found)
        _forms(programs[run], found, fixed, ends, work, sizes, changes)
        cost[run] = _weigh(goals, sizes, power, weights)
        _add_up(changes, weights, slopes, gradient[run], hessian[run])
    return cost, gradient, hessian
