"""Finds the best values, topology and stock parts."""
