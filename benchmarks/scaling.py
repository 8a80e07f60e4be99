"""Time and peak memory for ten times the points, states, trials or loads."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from common import LOSSY_PARTS, timed, write_load

import rfopt

TUNED = {
    "band": "863..873 MHz",
    "parts": LOSSY_PARTS,
    "network": [{"shunt": {"C": "tune"}}, {"series": {"L": "tune"}}],
}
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
    sizes = {points: 100_000, states: 10, trials: 100_000, loads: 20, fitted_points: 1_000_000}
    with tempfile.TemporaryDirectory() as folder:
        for make, count in sizes.items():
            small, large = (cost_of(make(Path(folder), size)) for size in (count, 10 * count))
            (time, memory), name = large / small, make.__name__.replace("_", " ")
            print(
                f"{f'{count:,} to {10 * count:,} {name}':38} {time:4.1f}x the time ({large[0]:.3g} s), "
                f"{memory:4.1f}x the memory ({large[1]:.3g} MB)"
            )
