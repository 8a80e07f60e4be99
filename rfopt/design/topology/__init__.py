"""Finds the topology: every distinct ladder is tuned roughly, and the best few of each size are refined."""
