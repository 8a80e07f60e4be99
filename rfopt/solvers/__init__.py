"""One file per method. Solvers know residuals and bounds, and nothing of RF."""
