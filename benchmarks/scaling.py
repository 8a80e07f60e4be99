"""Time and peak memory for ten times the points, states, ports, modes, builds, trials or loads."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from common import CIRCUITS, LOSSY_PARTS, timed, write_load

import rfopt
from circuits import on_a_layout

TUNED = {
    "band": "863..873 MHz",
    "parts": LOSSY_PARTS,
    "network": [{"shunt": {"C": "tune"}}, {"series": {"L": "tune"}}],
}
PADS = ["shunt", "series", "shunt"]
BUILT = TUNED | {"load": "20-3j", "goals": [{"return_loss": 20}]}
BUILT["network"] = [
    {"shunt": {"C": "4.5 pF", "tolerance": "5%"}},
    {"series": {"L": "5 nH", "tolerance": "5%"}},
]


def points(folder, count):
    load = write_load(folder / f"{count}.s1p", count + 1)
    return lambda: rfopt.match(TUNED | {"load": load})


def states(folder, count):
    load = {"states": {f"s{k}": complex(20, x) for k, x in enumerate(np.linspace(-4, 4, count))}}
    return lambda: rfopt.match(TUNED | {"load": load})


def ports(folder, count):
    spec = on_a_layout(count)
    return lambda: rfopt.match(spec)


def modes(folder, count, steps=8):
    edges = np.linspace(0.75e9, 1e9, count + 1)
    capacitor = {"C": "tune", "adjustable": True, "values": np.linspace(0.5e-12, 8e-12, steps).tolist()}
    spec = {
        "load": {"series": [{"R": 20}, {"L": "20 nH"}, {"C": "1.2 pF"}]},
        "goals": [{"insertion_loss": 1}],
        "modes": {f"m{k}": {"band": tuple(edges[k : k + 2])} for k in range(count)},
        "network": [{"shunt": {"L": "tune"}}, {"series": capacitor}, {"series": {"L": "tune"}}],
        "parts": {"L": {"q": 50}},
    }
    return lambda: rfopt.match(spec)


def capacitor_steps(folder, count):
    return modes(folder, 4, count)


def builds(folder, count):
    """Each is simulated on the typical board, with parts that miss the goal."""
    ends = {"load": CIRCUITS / "data/chip_2g4.s1p", "band": "2400..2484 MHz", "parts": {"package": "0402"}}
    made = []
    for k in range(count):
        fitted = [{"C": (1 + k % 4) * 0.5e-12}, {"L": (2 + k // 4) * 1e-9}, "empty"]
        network = [{place: part} for place, part in zip(PADS, fitted, strict=True)]
        measured = rfopt.check(ends | {"network": network}, trials=100).to_skrf(with_load=True)
        made.append({"fitted": fitted, "measured": measured})
    spec = ends | {"load": None, "builds": made, "network": [{"search": {"pads": PADS}}]}
    return lambda: rfopt.match(spec)


def trials(folder, count):
    return lambda: rfopt.check(BUILT, trials=count)


def loads(folder, count):
    files = [write_load(folder / f"unit_{k}.s1p", detuning=k * 1e-5) for k in range(count)]
    return lambda: rfopt.check_many(BUILT, files, trials=100)


def fitted_points(folder, count):
    x = np.linspace(0, 5, count)
    y = 2 * np.exp(-x) + np.random.default_rng(0).normal(0, 0.01, count)
    return lambda: rfopt.fit("a*exp(-b*x)", x, y, start={"a": 1, "b": 0.5})


def cost_of(work):
    work()
    seconds, _ = timed(work, 3)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak / 1e6])


def main():
    sizes = {points: 100_000, states: 10, ports: 6, modes: 4, capacitor_steps: 25, builds: 3}
    sizes |= {trials: 100_000, loads: 20, fitted_points: 1_000_000}
    with tempfile.TemporaryDirectory() as folder:
        for make, count in sizes.items():
            small, large = (cost_of(make(Path(folder), size)) for size in (count, 10 * count))
            (time, memory), name = large / small, make.__name__.replace("_", " ")
            print(
                f"{f'{count:,} to {10 * count:,} {name}':38} {time:4.1f}x the time ({large[0]:.3g} s), "
                f"{memory:4.1f}x the memory ({large[1]:.3g} MB)"
            )
