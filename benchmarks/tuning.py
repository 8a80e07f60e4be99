"""Tuning a given L-C ladder, beside SLSQP minimax from random starts in NumPy, scikit-rf and ParamRF.

A peer's time is what it needs to come within 0.05 dB of the best design with 99% certainty. All take
the same path, so the share of starts that succeed is counted on the NumPy one. Where none does, one is
counted, and the peer's time is a lower bound. To use other specs: run.py tuning SPEC...
"""

import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from common import peer_job, report, timed
from peers.ladder import tune_once

import rfopt
from rfopt.circuit.elements import Series

SECONDS = 4  # of starts, for each peer
SHORTFALL_DB = 0.05


def figure(result):
    return result.details.design.goal_results[0].figure


def figure_of_gain(gain, result):
    """The peers maximize the gain, which for lossless parts gives the return loss."""
    is_loss = result.details.design.goal_results[0].goal.metric == "insertion_loss"
    return gain if is_loss else -10 * np.log10(max(1 - 10 ** (gain / 10), 1e-30))


def starts(job, ladder, gain, seconds, slopes=None):
    """The gain that each start reached, and the time so far."""
    random, began, found = np.random.default_rng(0), time.perf_counter(), []
    while time.perf_counter() - began < seconds:
        found.append((tune_once(job, ladder, gain, random, slopes), time.perf_counter() - began))
    return found


def compare(spec):
    """Seconds by contender."""
    runs = [timed(lambda seed=seed: rfopt.match(spec, seed=seed)) for seed in range(5)]
    ours, result = np.median([seconds for seconds, _ in runs]), runs[0][1]
    reading, job = timed(lambda: peer_job(spec, points=41), 5)
    ladder = [("s" if isinstance(arm, Series) else "p") + arm.part.main_key for arm in result.network]
    by_numpy = starts(job, ladder, job.gain_by_numpy, SECONDS)
    theirs = np.array([figure_of_gain(gain, result) for gain, _ in by_numpy])
    reached = [result.details.design.goal_results[0].goal.kind.sense * figure(run) for _, run in runs]
    target = max(*reached, theirs.max()) - SHORTFALL_DB
    rate = min(max(np.mean(theirs >= target), 1 / len(theirs)), 0.99)
    numpy_seconds = by_numpy[-1][1] / len(by_numpy) * np.log(0.01) / np.log(1 - rate)

    def scaled(found):
        shared = min(len(found), len(by_numpy)) - 1
        return reading + numpy_seconds * found[shared][1] / by_numpy[shared][1]

    times = {
        "NumPy": scaled(by_numpy),
        "scikit-rf": scaled(starts(job, ladder, job.gain_by_scikit_rf, SECONDS)),
    }
    wins = sum(ours >= target for ours in reached)
    remarks = {"NumPy": f"best from {np.mean(theirs >= target):.0%} of starts; rfopt {wins} of 5"}
    if find_spec("pmrf"):
        from peers.paramrf_ladder import compiled

        gain, slopes = compiled(job, ladder)
        compiling, _ = timed(lambda: (gain(ladder, np.ones(len(ladder))), slopes(np.zeros(len(ladder)))))
        times["ParamRF"] = scaled(starts(job, ladder, gain, SECONDS, slopes))
        remarks["ParamRF"] = f"and {compiling:.1f} s to compile"
    for peer, seconds in times.items():
        report(Path(spec).stem, ours, seconds, peer, remarks.get(peer, ""))
    return {"rfopt": ours, **times}


def main(*specs):
    rows = [compare(spec) for spec in specs or sorted((Path(__file__).parent / "specs").glob("*.yaml"))]
    for peer in list(rows[0])[1:]:
        ratios = [row[peer] / row["rfopt"] for row in rows]
        print(
            f"beside {peer}: {np.exp(np.log(ratios).mean()):.3g}x as a geometric mean, "
            f"{min(ratios):.2g}x at worst"
        )
