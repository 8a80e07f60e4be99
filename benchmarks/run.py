"""Runs every benchmark, or one with its arguments: run.py [NAME [ARGUMENT...]]. Keep the machine idle."""

import sys
from importlib import import_module

NAMES = (
    "tuning",
    "evaluation",
    "circuits",
    "builds",
    "search",
    "kit",
    "large",
    "fitting",
    "no_start",
    "live",
    "processes",
    "scaling",
)

if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] not in NAMES:
        sys.exit(f"Choose one of: {', '.join(NAMES)}")
    for name in sys.argv[1:2] or NAMES:
        import_module(name).main(*sys.argv[2:])
