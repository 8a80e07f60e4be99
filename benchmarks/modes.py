"""How the time grows with the count of modes, and with the steps of a capacitor."""

import numpy as np
from common import report, timed

import rfopt

LOAD = {"series": [{"R": 20}, {"L": "20 nH"}, {"C": "1.2 pF"}]}


def seconds(modes, steps):
    edges = np.linspace(0.75e9, 1e9, modes + 1)
    capacitor = {"C": "tune", "adjustable": True, "values": np.linspace(0.5e-12, 8e-12, steps).tolist()}
    spec = {
        "load": LOAD,
        "goals": [{"insertion_loss": 1}],
        "modes": {f"m{k}": {"band": tuple(edges[k : k + 2])} for k in range(modes)},
        "network": [{"shunt": {"L": "tune"}}, {"series": capacitor}, {"series": {"L": "tune"}}],
        "parts": {"L": {"q": 50}},
    }
    return timed(lambda: rfopt.match(spec), 3)[0]


def main():
    report("4 modes", seconds(4, 8), seconds(40, 8), "40 modes")
    report("4 modes of 256 steps", seconds(4, 256), seconds(40, 256), "40 modes")
    report("8 steps", seconds(4, 8), seconds(4, 256), "256 steps")
