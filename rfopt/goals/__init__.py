"""The problem, its goals and metrics, the frequencies at which they are read, and the objective."""
