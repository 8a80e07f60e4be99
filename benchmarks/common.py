"""What the benchmarks share. Every figure is a ratio of two times taken in one run."""

import time
from pathlib import Path

import numpy as np
from peers.ladder import Job

from rfopt.api.opening import draft_of
from rfopt.goals.grids import Terminations, crowded

CIRCUITS = Path(__file__).parent.parent / "circuits"
RANGES = {"L": (0.1e-9, 200e-9), "C": (0.05e-12, 200e-12)}
LOSS = {"L": {"q": 50}, "C": {"esr": 0.3}}
LOSSY_PARTS = {kind: {"range": RANGES[kind], **LOSS[kind]} for kind in "LC"}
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


def peer_job(spec, points=21):
    """A spec's ends and parts as plain arrays, at frequencies crowded at the edges of its bands."""
    problem = draft_of(spec, {}).problem()
    ends, parts = (
        Terminations(problem, crowded(problem.bands, points)),
        {"L": problem.parts.L, "C": problem.parts.C},
    )
    ranges = {kind: keys.range for kind, keys in parts.items()}
    loss = {
        kind: {key: value for key in ("q", "esr", "esl", "cp") if (value := getattr(keys, key, None))}
        for kind, keys in parts.items()
    }
    return Job(ends.f, *ends.ports.impedances, ranges, loss)


def write_load(path, points=401, detuning=0.0):
    """A simulated antenna near 868 MHz."""
    f = np.linspace(700e6, 1000e6, points)
    z = 20 + 1j * (f - 880e6 * (1 + detuning)) * 0.25e-6
    np.savetxt(path, np.column_stack([f, z.real, z.imag]), "%.9e", header="Hz Z RI R 1")
    return path


def loss_of(result):
    """The least loss in dB of any design in a result."""
    return min(design.details.design.delivery.figure for design in [result, *result.alternatives])
