"""Which simulated boards pass? Logistic regression by descent and by Newton-Raphson."""

from pathlib import Path

import numpy as np
from matplotlib import pyplot

import rfopt

random = np.random.default_rng(2)
boards = {"inductance": random.normal(0, 1, 200), "capacitance": random.normal(0, 1, 200)}
boards["capacitance"] += 0.6 * boards["inductance"]
log_odds = 1 + 3 * boards["inductance"] - 2 * boards["capacitance"]
passed = random.random(200) < 1 / (1 + np.exp(-log_odds))

descent = rfopt.fit("logistic", boards, passed, method="gradient-descent")
newton = rfopt.fit("logistic", boards, passed, method="newton")
print(newton)
print(f"Steps: {len(descent.history) - 1} by descent, {len(newton.history) - 1} by Newton-Raphson")
folder = newton.save("results/logistic_regression")

figure, axes = pyplot.subplots(figsize=(7, 4), layout="constrained")
for rate, remark in ((0.1, "too small"), (30, "too large")):
    fixed = rfopt.fit(
        "logistic", boards, passed, method="gradient-descent", learning_rate=rate, max_iterations=40
    )
    axes.plot(fixed.history.cost, ".-", label=f"rate {rate}, {remark}: {fixed.details.stop}")
axes.plot(descent.history.cost, ".-", label="dynamic rate")
axes.plot(newton.history.cost, ".-", label="Newton-Raphson")
axes.set(xlabel="Iteration", ylabel="Log loss")
axes.legend()
figure.savefig(Path(folder, "rates.png"))
