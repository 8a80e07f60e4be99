"""Escaping a local minimum: plain and stochastic descent on a simulated curve with three valleys."""

from pathlib import Path

import numpy as np
from numpy.polynomial import Polynomial

from rfopt.parameters import Bounds, Parameter, Space
from rfopt.report.surface_plot import animation
from rfopt.solvers.gradient_descent import DescentSettings, gradient_descent
from rfopt.solvers.outcome import History
from rfopt.solvers.stochastic_descent import stochastic_descent
from rfopt.solvers.surface import surface

CURVE = Polynomial.fit(np.arange(-5, 6), [5, 1.5, 2, 1.5, 0, -3, -1, 2, 3, 2.5, 5], 6)
X = np.linspace(-10, 10, 100)
START, RATE, STEPS, SEEDS = np.array([3.5]), 0.3, 100, 300
ANYWHERE = Bounds(np.array([-np.inf]), np.array([np.inf]))


def cost_through(x, y):
    """The degree-6 polynomial through some samples, as a cost of a batch of points."""
    polynomial = Polynomial.fit(x, y, 6)
    return lambda points: polynomial(points[:, 0])


def descend_both_ways(seed):
    random = np.random.default_rng(seed)
    y = CURVE(X) + random.normal(0, 0.2, len(X))

    def ten_points():
        chosen = random.choice(len(X), 10, replace=False)
        return [cost_through(X[chosen], y[chosen])]

    cost = cost_through(X, y)
    plain = gradient_descent(cost, START, ANYWHERE, DescentSettings(STEPS, learning_rate=RATE))
    noisy = stochastic_descent(cost, ten_points, START, ANYWHERE, DescentSettings(STEPS), RATE, patience=30)
    return cost, plain, noisy


runs = [descend_both_ways(seed) for seed in range(SEEDS)]
plain_ends = np.array([plain.best.point[0] for _, plain, _ in runs])
ends = np.array([noisy.best.point[0] for _, _, noisy in runs])
escaped = np.abs(ends) < 1
stayed = np.array([abs(noisy.steps[-1].point[0]) < 1 for _, _, noisy in runs])
blown_up = sum(not all(abs(step.point[0]) < 10 for step in noisy.steps) for _, _, noisy in runs)
print(f"Plain descent ends at {np.median(plain_ends):.2f}.")
print(f"Stochastic descent returns the central valley in {escaped.mean():.0%} of runs,")
print(f"takes its last step there in {stayed.mean():.0%}, and blows up in {blown_up}.")

cost, _, noisy = runs[escaped.argmax()]
history = History.of(noisy.steps[:60], Space([Parameter("x", 3.5, scale=1)]), ["stochastic"] * 60)
Path("results").mkdir(exist_ok=True)
Path("results/local_minimum.gif").write_bytes(animation(surface(cost, history, {"x": -3.0}), {}, "Cost"))
