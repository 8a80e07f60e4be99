"""One piece of hardware with a setting for each mode."""
