"""Every combination of a kit's parts in a four-part ladder, in vectorized NumPy. Each half is made once."""

from itertools import pairwise, product
from pathlib import Path

import numpy as np
import skrf


def read_kit(pattern, f):
    """Each part's impedance, as (parts, frequencies)."""
    table = []
    for path in sorted(Path(pattern).parent.glob(Path(pattern).name)):
        network = skrf.Network()
        network.read_touchstone(str(path))
        s11, s21 = (np.interp(f, network.f, network.s[:, row, 0]) for row in (0, 1))
        table.append(100 * s11 / s21)
    return np.array(table)


def plain_ladders(parts):
    """Each distinct one once: neighbours of one place come in a fixed order."""
    for ladder in product(("sL", "sC", "pL", "pC"), repeat=parts):
        if not any(a[0] == b[0] and a[1] < b[1] for a, b in pairwise(ladder)):
            yield ladder


def _half(z, arms, tables):
    v, i = z[None], np.ones((1, len(z)))
    for place, kind in arms:
        part = tables[kind][:, None]
        pair = (v + part * i, i) if place == "s" else (v, i + v / part)
        v, i = (array.reshape(-1, len(z)) for array in np.broadcast_arrays(*pair))
    return v, i


def best_of(job, ladder, tables):
    """The least loss in dB. Each frequency is one matrix product of the halves, in cache-sized blocks."""
    v, i = _half(job.source, ladder[:2], tables) / np.sqrt(job.available)
    far_v, far_i = _half(job.load, ladder[:1:-1], tables)
    near, far = np.stack([v.T, i.T], axis=2), np.stack([far_i.T, far_v.T], axis=1)
    least = np.inf
    for top in range(0, len(v), 16):
        worst = 0
        for point in range(len(job.f)):
            worst = np.maximum(worst, np.abs(near[point, top : top + 16] @ far[point]))
        least = min(least, worst.min())
    return 20 * np.log10(least)
