"""A round with three builds, beside a plain match on the same pads."""

from pathlib import Path

from common import report, timed

import rfopt

DATA = Path(__file__).parent.parent / "circuits/data"
FITTED = ["empty, link, empty", "5.6 nH, 1.1 pF, 0.8 pF", "1 pF, 1.2 nH, 1.3 nH"]


def main():
    builds = [{"fitted": parts, "measured": DATA / f"build_{k}.s1p"} for k, parts in enumerate(FITTED, 1)]
    spec = {"band": "2400..2484 MHz", "goals": [{"return_loss": 13}], "parts": {"package": "0402"}}
    spec["network"] = [{"search": {"pads": ["shunt", "series", "shunt"]}}]
    ours, plain = (
        timed(lambda keys=keys: rfopt.match(spec | keys), 5)[0]
        for keys in ({"builds": builds}, {"load": DATA / "chip_2g4.s1p"})
    )
    report("a round with three builds", ours, plain, "a plain match")
