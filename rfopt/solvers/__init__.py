"""One file per method, entered in `table.py`. Solvers know costs and bounds, and nothing of RF."""
