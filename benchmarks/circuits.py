"""General circuits: one evaluation, the time to the best design, and the cost of a block's ports."""

import time
from importlib.util import find_spec

import numpy as np
import skrf
from common import report, timed
from peers import nodal

import rfopt

SECONDS, SHORTFALL_DB = 6, 0.05
LIMITS = {(0, 0): 26.0, (1, 1): 34.6, (2, 1): 27.9}  # in dB, by entry of S


def wilkinson():
    circuit, near = [], ["in", "in"]
    for k, far in enumerate((["a1", "b1"], ["a2", "b2"], ["a", "b"]), 1):
        quarter = {"degrees": 90, "at": nodal.CENTRE}
        circuit += [
            {"nodes": [near[0], far[0]], "line": {"z0": "30..120", "name": f"T{k}", **quarter}},
            {"nodes": [near[1], far[1]], "line": {"z0": f"same as T{k}", **quarter}},
            {"nodes": far, "R": "20..2000"},
        ]
        near = far
    goals = [{"return_loss": LIMITS[0, 0]}, {"return_loss": LIMITS[1, 1], "port": "a"}]
    goals.append({"isolation": LIMITS[2, 1], "from": "a", "to": "b"})
    return {"ports": {"in": 50, "a": 50, "b": 50}, "band": "1..3 GHz", "goals": goals, "circuit": circuit}


def evaluation():
    f = np.linspace(1e9, 3e9, 100)  # compiled by JAX 0.12, ParamRF fails if the centre is among them
    values = np.exp(np.random.default_rng(0).uniform(nodal.LOW, nodal.HIGH, (2000, 6)))
    prepared = rfopt.prepare(wilkinson(), f)
    prepared.s(values)
    seconds, ours = timed(lambda: prepared.s(values), 5)
    peers = {"scikit-rf": nodal.by_scikit_rf, "NumPy": nodal.by_numpy}
    if find_spec("pmrf"):
        from peers.paramrf_circuit import compiled

        peers["ParamRF"] = compiled(f)
    for name, peer in peers.items():
        peer(values[0], f)
        theirs, s = timed(lambda peer=peer: peer(values[0], f), 49)
        report(
            "a Wilkinson at 100 points",
            seconds / len(values),
            theirs,
            name,
            f"{abs(s - ours[0]).max():.0e} apart",
        )


def best_design():
    """The peer's time is what random starts need to come within 0.05 dB of the best with 99% certainty."""
    coarse, dense = 2e9 - 1e9 * np.cos(np.linspace(0, np.pi, 41)), np.linspace(1e9, 3e9, 401)

    def margins(values, f=coarse):
        s = nodal.by_numpy(values, f)
        return np.concatenate(
            [-20 * np.log10(abs(s[:, j, k]) + 1e-12) - limit for (j, k), limit in LIMITS.items()]
        )

    runs = [timed(lambda seed=seed: rfopt.match(wilkinson(), seed=seed)) for seed in range(5)]
    ours = [margins(list(result.values.values()), dense).min() for _, result in runs]
    random, began, found = np.random.default_rng(0), time.perf_counter(), []
    while time.perf_counter() - began < SECONDS:
        found.append(nodal.best_of_one_start(margins, nodal.LOW, nodal.HIGH, random))
    each, theirs = (
        (time.perf_counter() - began) / len(found),
        np.array([margins(v, dense).min() for v in found]),
    )
    target = max(*ours, theirs.max()) - SHORTFALL_DB
    rate = np.clip(np.mean(theirs >= target), 1 / len(theirs), 0.99)
    remark = (
        f"best from {np.mean(theirs >= target):.0%} of starts; rfopt {sum(m >= target for m in ours)} of 5"
    )
    report(
        "the best Wilkinson",
        np.median([s for s, _ in runs]),
        each * np.log(0.01) / np.log(1 - rate),
        "SLSQP",
        remark,
    )


def on_a_layout(ports):
    """A simulated ladder of short lines with six tuned parts at its first taps.

    Any further taps have fixed ones.
    """
    f, y = np.linspace(0.8e9, 1.2e9, 41), np.zeros((41, ports, ports), complex)
    angle = 0.02 * f / 1e9
    for k in range(ports - 1):
        y[:, k : k + 2, k : k + 2] += np.moveaxis(
            [[-1j / np.tan(angle), 1j / np.sin(angle)], [1j / np.sin(angle), -1j / np.tan(angle)]], 2, 0
        )
    s = np.linalg.solve(np.eye(ports) + y, np.eye(ports) - y)
    nodes = [f"n{k}" for k in range(ports)]
    parts = [{"nodes": [node, "gnd"], "C": "tune" if k < 6 else "1 fF"} for k, node in enumerate(nodes)]
    ends = {"a": {"nodes": [nodes[0]], "impedance": 50}, "b": {"nodes": [nodes[-1]], "impedance": 20}}
    block = {"nodes": nodes, "block": skrf.Network(f=f, f_unit="Hz", s=s)}
    return {"ports": ends, "band": "0.9..1.1 GHz", "circuit": [block, *parts]}


def ports_of_a_block():
    values, seconds = np.random.default_rng(0).uniform(1e-13, 3e-12, (2000, 6)), []
    for ports in (6, 64):
        prepared = rfopt.prepare(on_a_layout(ports))
        prepared.figures(values)
        seconds.append(timed(lambda prepared=prepared: prepared.figures(values), 5)[0])
    report("six parts on a 6-port block", *seconds, "a 64-port")


def main():
    evaluation()
    best_design()
    ports_of_a_block()
