"""The Wilkinson divider of nodal.py as a ParamRF circuit, compiled by JAX."""

import jax
import numpy as np
import pmrf
from pmrf.models import Circuit, PhaseLine, Port, Resistor

from peers.nodal import CENTRE, PORTS


def compiled(f):
    frequency = pmrf.Frequency.from_f(f, unit="Hz")

    def s(values):
        nodes = [[(Port(), 0)] if node in PORTS else [] for node in range(7)]
        for k in range(3):
            far = (2 * k + 1, 2 * k + 2)
            parts = [
                (max(node - 2, 0), node, PhaseLine(z0=values[2 * k], theta=90.0, f0=CENTRE)) for node in far
            ]
            for a, b, part in [*parts, (*far, Resistor(R=values[2 * k + 1]))]:
                nodes[a].append((part, 0))
                nodes[b].append((part, 1))
        return Circuit(nodes).s(frequency)

    fast = jax.jit(s)
    return lambda values, _: np.asarray(fast(values))
