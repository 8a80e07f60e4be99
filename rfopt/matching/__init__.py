"""Goals, the problem, and everything that looks for the best network."""
