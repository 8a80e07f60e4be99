"""A six-part search, beside SLSQP from eight starts on each of the same 1,456 ladders."""

from common import DUAL_BAND, LOSSY_PARTS, loss_of, peer_job, report, timed
from peers import ladder

import rfopt


def main():
    load, bands = DUAL_BAND
    spec = {"load": load, "band": bands, "goals": [{"insertion_loss": 0.1}], "parts": LOSSY_PARTS}
    ours, result = timed(lambda: rfopt.match(spec, max_parts=6), 3)
    theirs, gain = timed(lambda: ladder.search(peer_job(spec), 6))
    report("six-part search", ours, theirs, "NumPy", f"loss {loss_of(result):.3f} dB against {-gain:.3f} dB")
