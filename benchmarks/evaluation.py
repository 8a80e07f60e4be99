"""One six-part design over 101 points: in a batch, beside a scikit-rf cascade; and the cost of yield."""

import numpy as np
from common import DUAL_BAND, LOSSY_PARTS, peer_job, report, timed

import rfopt

LADDER = ["sL", "pC", "sC", "pL", "sL", "pC"]
VALUES = [2.2e-9, 1e-12, 8.2e-12, 15e-9, 1.5e-9, 0.5e-12]
TRIALS = 10_000


def main():
    load, bands = DUAL_BAND[0], DUAL_BAND[1][:1]
    places = {"s": "series", "p": "shunt"}
    network = [
        {places[place]: {kind: value, "tolerance": "5%"}}
        for (place, kind), value in zip(LADDER, VALUES, strict=True)
    ]
    spec = {
        "load": load,
        "band": bands,
        "goals": [{"insertion_loss": 6}],
        "network": network,
        "parts": LOSSY_PARTS,
    }
    job = peer_job(spec, points=101)
    whole, _ = timed(lambda: rfopt.check(spec, trials=TRIALS), 9)
    tuned = [{places[place]: {kind: "tune"}} for place, kind in LADDER]
    prepared = rfopt.prepare(spec | {"network": tuned}, job.f)
    values = VALUES * np.random.default_rng(0).uniform(0.95, 1.05, (TRIALS, len(VALUES)))
    batched, losses = timed(lambda: prepared.figures(values), 9)
    cascade, gains = timed(lambda: job.gain_by_scikit_rf(LADDER, values[0]), 99)
    report(
        "one design, in a batch",
        batched / TRIALS,
        cascade,
        "scikit-rf",
        f"{abs(losses[0, 0] + gains.min()):.0e} dB apart",
    )
    report("a whole check with 10,000 trials", whole, batched, "bare batch")
