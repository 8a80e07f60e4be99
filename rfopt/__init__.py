"""Tune, find and check RF matching networks, and fit curves on the same solvers."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from rfopt.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        """The public names load on first use, so that `rfopt --help` need not wait for NumPy."""
        if name == "__all__" or not name.startswith("_"):
            is_module = find_spec(f"rfopt.{name}") is not None
            if not is_module and hasattr(public := import_module("rfopt.public"), name):
                return globals().setdefault(name, getattr(public, name))
        raise AttributeError(f"module 'rfopt' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*import_module("rfopt.public").__all__, "__version__"]
