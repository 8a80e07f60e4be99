"""Seeded fits with no start, over many scales: how many reach the noise floor, and how their intervals
cover.
"""

import time
from collections import Counter

import numpy as np

import rfopt


def sine(u, r):
    cycles = r.uniform(1.5, len(u) / 3)
    return (
        "c+a*sin(2*pi*f*x+p)",
        r.uniform(-1, 1) + np.sin(2 * np.pi * cycles * u + r.uniform(0, 6)),
        ("f", cycles, -1),
    )


def damped_sine(u, r):
    cycles, decay = r.uniform(3, len(u) / 5), r.uniform(0.15, 1)
    y = r.uniform(-1, 1) + np.exp(-u / decay) * np.cos(2 * np.pi * cycles * u + r.uniform(0, 6))
    return "c+a*exp(-x/T)*cos(w*x+p)", y, ("T", decay, 1)


def peak(u, r):
    centre, width = r.uniform(0.15, 0.85), np.exp(r.uniform(np.log(0.012), np.log(0.15)))
    y = r.uniform(-1, 1) + r.choice([-1, 1]) * np.exp(-(((u - centre) / width) ** 2) / 2)
    return "c+a*exp(-((x-m)/s)^2/2)", y, ("m", centre, 1)


def two_peaks(u, r):
    first, second, wide, narrow = r.uniform(0.15, 0.4), r.uniform(0.55, 0.85), *r.uniform(0.02, 0.06, 2)
    y = 1 / (1 + ((u - first) / wide) ** 2) + r.uniform(0.4, 1) / (1 + ((u - second) / narrow) ** 2)
    return "a/(1+((x-m)/s)^2)+b/(1+((x-n)/t)^2)", y, None


def exponential(u, r):
    rate = r.uniform(2, 15)
    return "c+a*exp(-k*x)", r.uniform(-1, 1) + np.exp(-rate * u), ("k", rate, -1)


def resonator(u, r):
    centre, width = r.uniform(0.35, 0.65), r.uniform(0.04, 0.2)
    dip = 1 - r.uniform(0.3, 0.9) * np.exp(1j * r.uniform(-0.4, 0.4)) / (1 + 2j * (u - centre) / width)
    return "resonator-notch", dip * np.exp(1j * (r.uniform(0, 6) - r.uniform(0, 5) * u)), ("f0", centre, 1)


KINDS = (sine, damped_sine, peak, two_peaks, exponential, resonator)


def trial(seed):
    """Whether it reached the floor, claimed a clean success, and covered the truth (None if that is
    unnamed).
    """
    random, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    count = int(random.integers(120, 600))
    u = np.linspace(0, 1, count) if random.random() < 0.7 else np.sort(random.random(count))
    model, clean, truth = kind(u, random)
    x_scale, y_scale = 10 ** random.uniform(-15, 12, 2)
    offset = 10 ** random.uniform(1, 5) if kind is resonator else 0
    noise = random.normal(0, random.uniform(0.005, 0.06), (count, 2)) @ [1, 1j]
    noise = noise if kind is resonator else noise.real
    fit = rfopt.fit(model, (u + offset) * x_scale, (clean + noise) * y_scale)
    reached = fit.rms <= 1.005 * y_scale * np.sqrt(np.mean(abs(noise) ** 2))
    covered = None
    if truth and reached:
        name, value, power = truth
        covered = abs(abs(fit.values[name]) - (value + offset) * x_scale**power) < 1.97 * fit.stderr[name]
    return reached, fit.converged and not fit.warnings, covered


def main(count=600, first=0):
    began, seeds = time.perf_counter(), range(int(first), int(first) + int(count))
    found = list(map(trial, seeds))
    missed = Counter(
        KINDS[seed % len(KINDS)].__name__ for seed, own in zip(seeds, found, strict=True) if not own[0]
    )
    covered = [own[2] for own in found if own[2] is not None]
    print(f"{len(found) - missed.total()} of {len(found)} reach the noise floor; missed: {dict(missed)}")
    print(f"misses reported as clean: {sum(clean and not reached for reached, clean, _ in found)}")
    print(f"fits at the floor with a warning: {sum(reached and not clean for reached, clean, _ in found)}")
    print(
        f"95% intervals cover {np.mean(covered):.1%} of {len(covered)}; {time.perf_counter() - began:.0f} s"
    )
