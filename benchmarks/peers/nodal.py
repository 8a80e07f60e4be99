"""A three-section Wilkinson divider, as an expert would script it: in NumPy, and in scikit-rf's Circuit.

The values are each section's impedance and then its resistor. Each function gives S as (frequencies, 3, 3).
"""

import numpy as np
from scipy.optimize import minimize

CENTRE = 2e9
LOW, HIGH = np.log([30, 20] * 3), np.log([120, 2000] * 3)
PORTS = [0, 5, 6]  # node 0 is the input; section k joins nodes 2k - 1 and 2k to 2k + 1 and 2k + 2


def by_numpy(values, f):
    angle, y = np.pi / 2 * f / CENTRE, np.zeros((len(f), 7, 7), complex)
    for k, (z0, resistance) in enumerate(np.reshape(values, (3, 2))):
        own, across, far = -1j / (z0 * np.tan(angle)), 1j / (z0 * np.sin(angle)), (2 * k + 1, 2 * k + 2)
        branches = [(max(node - 2, 0), node, own, across) for node in far]
        for a, b, diagonal, mutual in [*branches, (*far, 1 / resistance, -1 / resistance)]:
            y[:, a, a] += diagonal
            y[:, b, b] += diagonal
            y[:, a, b] += mutual
            y[:, b, a] += mutual
    y[:, PORTS, PORTS] += 1 / 50
    return np.linalg.solve(y, np.eye(7)[None, :, PORTS])[:, PORTS] / 25 - np.eye(3)


def by_scikit_rf(values, f):
    import skrf
    from skrf.circuit import Circuit

    frequency = skrf.Frequency.from_f(f, unit="Hz")
    nodes = [[] for _ in range(7)]
    for index, node in enumerate(PORTS):
        nodes[node].append((Circuit.Port(frequency, f"port{index}"), 0))
    for k, (z0, resistance) in enumerate(np.reshape(values, (3, 2))):
        media = skrf.media.DefinedGammaZ0(frequency, z0_port=50, z0=z0, gamma=0.5j * np.pi * f / CENTRE)
        parts = [
            (max(node - 2, 0), node, media.line(1, "m", name=f"line{node}"))
            for node in (2 * k + 1, 2 * k + 2)
        ]
        for a, b, part in [*parts, (2 * k + 1, 2 * k + 2, media.resistor(resistance, name=f"resistor{k}"))]:
            nodes[a].append((part, 0))
            nodes[b].append((part, 1))
    return Circuit(nodes).s_external


def best_of_one_start(margins, low, high, random):
    """SLSQP minimax on log values, from a random start."""
    start = random.uniform(low, high)
    found = minimize(
        lambda x: -x[-1],
        np.append(start, margins(np.exp(start)).min()),
        jac=lambda x: np.append(0 * start, -1),
        method="SLSQP",
        bounds=[*zip(low, high, strict=True), (None, None)],
        constraints={"type": "ineq", "fun": lambda x: margins(np.exp(x[:-1])) - x[-1]},
        options={"maxiter": 200},
    )
    return np.exp(np.clip(found.x[:-1], low, high))
