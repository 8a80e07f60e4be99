"""The best four parts of a 104-part kit, beside a vectorized NumPy enumeration of the same plain ladders.

The enumeration would take minutes, so a slice of it is timed and scaled. The kit is simulated, unless
two patterns are given: run.py kit 'inductors/*.s2p' 'capacitors/*.s2p'
"""

import tempfile
from math import prod
from pathlib import Path

import numpy as np
from common import DUAL_BAND, loss_of, peer_job, report, timed
from peers import enumeration

import rfopt


def simulated_kit(folder):
    f = np.geomspace(50e6, 20e9, 401)
    jw = 2j * np.pi * f
    inductors = [
        1 / (1 / (jw * x + 0.05 + abs(jw * x) / 25) + jw * 0.04e-12) for x in np.geomspace(0.2e-9, 22e-9, 62)
    ]
    capacitors = [0.3 + jw * 0.2e-9 + 1 / (jw * x) for x in np.geomspace(0.2e-12, 22e-12, 42)]
    for kind, parts in (("L", inductors), ("C", capacitors)):
        for index, z in enumerate(parts):
            s11, s21 = z / (z + 100), 100 / (z + 100)
            columns = [part for s in (s11, s21, s21, s11) for part in (s.real, s.imag)]
            np.savetxt(folder / f"{kind}_{index}.s2p", np.column_stack([f, *columns]), header="Hz S RI R 50")
    return [str(folder / f"{kind}_*.s2p") for kind in "LC"]


def main(*patterns):
    load, bands = DUAL_BAND
    with tempfile.TemporaryDirectory() as folder:
        kits = dict(zip("LC", patterns or simulated_kit(Path(folder)), strict=True))
        parts = {kind: {"kit": pattern} for kind, pattern in kits.items()}
        spec = {"load": load, "band": bands, "goals": [{"insertion_loss": 0.1}], "parts": parts}
        ours, result = timed(lambda: rfopt.match(spec, max_parts=4), 3)
        job = peer_job(spec, points=5)
        reading, tables = timed(lambda: {kind: enumeration.read_kit(kits[kind], job.f) for kind in kits})
    ladders = list(enumeration.plain_ladders(4))
    sizes = [prod(len(tables[kind]) for _, kind in ladder) for ladder in ladders]
    sliced, _ = timed(lambda: [enumeration.best_of(job, ladder, tables) for ladder in ladders[::40]], 5)
    theirs = reading + sliced * sum(sizes) / sum(sizes[::40])
    remark = f"scaled from {len(sizes[::40])} of {len(sizes)} ladders; loss {loss_of(result):.3f} dB"
    report("four-part kit optimum", ours, theirs, "NumPy", remark)
