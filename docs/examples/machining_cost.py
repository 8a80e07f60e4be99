"""Machining cost from the count of holes and the volume: three parts, three unknowns."""

import rfopt

parts = {"holes": [3, 5, 4], "volume": [10, 50, 25]}
cost = [150, 500, 625]

fit = rfopt.fit("linear", parts, cost)
print(fit)

no_bias = rfopt.fit("linear", parts, cost, fixed={"bias": 0}, method="gradient-descent")
no_bias.save("results/machining_cost", surface=["holes", "volume"])
