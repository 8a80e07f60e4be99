"""Summaries, plots and exports. Reads results, and computes nothing of its own."""
