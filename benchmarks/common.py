"""What the benchmarks share. Every figure is a ratio of two times taken in one run."""

import time
from pathlib import Path

import numpy as np
import skrf
from peers.ladder import Job

CIRCUITS = Path(__file__).parent.parent / "circuits"
RANGES = {"L": (0.1e-9, 200e-9), "C": (0.05e-12, 200e-12)}
LOSS = {"L": 50, "C": 0.3}
IDEAL_PARTS = {kind: {"range": limits} for kind, limits in RANGES.items()}
LOSSY_PARTS = {"L": {"range": RANGES["L"], "q": LOSS["L"]}, "C": {"range": RANGES["C"], "esr": LOSS["C"]}}
DUAL_BAND = CIRCUITS / "data/dual_band.s1p", [(824e6, 960e6), (1710e6, 1990e6)]


def timed(work, repeats=1):
    """The median time, and the last result."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return float(np.median(times)), result


def report(work, ours, theirs, peer, remark=""):
    print(
        f"{work:38} rfopt {ours:9.4g} s   {peer:12} {theirs:9.4g} s   {theirs / ours:7.1f}x   {remark}",
        flush=True,
    )


def peer_job(load, bands, source=50, loss=LOSS, points=21):
    """`load` is a Touchstone file, or a function of j omega."""
    crowded = (1 - np.cos(np.linspace(0, np.pi, points))) / 2
    f = np.concatenate([low + (high - low) * crowded for low, high in bands])
    if callable(load):
        z = load(2j * np.pi * f) + 0j * f
    else:
        network = skrf.Network()
        network.read_touchstone(str(load))
        s = np.interp(f, network.f, network.s[:, 0, 0])
        z = 50 * (1 + s) / (1 - s)
    return Job(f, np.full(len(f), source, complex), z, RANGES, loss)


def loss_of(result):
    """The least loss in dB of any design in a result."""
    return min(design.details.design.delivery.figure for design in [result, *result.alternatives])
