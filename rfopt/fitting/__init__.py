"""Formulas, built-in models and equivalent circuits, fitted by the solvers that tune networks."""
