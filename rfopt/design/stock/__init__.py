"""Chooses values that can be bought, jointly and never by rounding."""
