"""A straight line by batch gradient descent, trained on 70% of simulated points and tested on the rest."""

import numpy as np

import rfopt

random = np.random.default_rng(1)
x = random.uniform(0, 10, 100)
y = 2.5 * x - 4 + random.normal(0, 1.5, 100)

fit = rfopt.fit(
    "slope*x + intercept", x, y, start={"slope": 0, "intercept": 0}, method="gradient-descent", test=0.3
)
print(fit)
fit.save("results/straight_line", surface=["slope", "intercept"], animate=True)
