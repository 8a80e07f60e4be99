"""Six overlapping peaks on a decaying background: 20 unknowns from 1,000 simulated noisy points."""

import numpy as np

import rfopt

formula = "b*exp(-k*x)" + "".join(f" + a{n}*exp(-((x - c{n})/w{n})^2)" for n in range(6))
random = np.random.default_rng(3)
truth = {"b": 4.0, "k": 0.03}
for n in range(6):
    truth |= {
        f"a{n}": random.uniform(2, 6),
        f"c{n}": 14 * n + random.uniform(12, 18),
        f"w{n}": random.uniform(3, 6),
    }

x = np.linspace(0, 100, 1000)
peaks = sum(truth[f"a{n}"] * np.exp(-(((x - truth[f"c{n}"]) / truth[f"w{n}"]) ** 2)) for n in range(6))
y = truth["b"] * np.exp(-truth["k"] * x) + peaks + random.normal(0, 0.2, len(x))

start = {"b": 1, "k": 0.01}
for n in range(6):
    start |= {f"a{n}": 3, f"c{n}": 14 * n + 15, f"w{n}": 4}
fit = rfopt.fit(formula, x, y, start=start)
print(fit)
fit.save("results/twenty_unknowns")
