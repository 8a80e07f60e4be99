"""Evaluates a circuit for a batch of values: values in, a response out."""
