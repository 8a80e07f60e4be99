"""YAML to Problem and back, with the line of every key."""
