"""Compiles the kernels with Numba, which caches them beside their files or in the user's cache folder."""

import logging
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
from numba.core import caching, event, serialize

_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "reassoc", "arcp", "nsz"}}


class _CheckedCode(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Stored with a checksum, since damaged machine code would crash the process."""

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        data = serialize.dumps(super().reduce(compiled))
        return zlib.crc32(data), data

    def rebuild(self, context: Any, stored: tuple[int, bytes]) -> Any:
        checksum, data = stored
        return super().rebuild(context, pickle.loads(data)) if zlib.crc32(data) == checksum else None


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so one that is damaged or cannot be written counts as empty."""

    _impl_class = _CheckedCode

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # saving reads the index, which may still be damaged
            super().save_overload(signature, compiled)


def compiled[F: Callable[..., Any]](function: F) -> F:
    kernel = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder can be written to
        kernel._cache = _Cache(function)  # what `cache=True` does; Numba has no option for the class
    return cast(F, kernel)


def inlined[F: Callable[..., Any]](function: F) -> F:
    """For one that allocates nothing. Counting references to its arrays would take as long as its work."""
    return cast(F, numba.njit(**_OPTIONS, forceinline=True, _nrt=False)(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    told = False

    def on_start(self, started: Any) -> None:
        if not self.told and started.data["dispatcher"].py_func.__module__.startswith(str(__package__)):
            self.told = True
            logging.getLogger("rfopt").warning(
                "Compiling the solver's inner loops for this machine. This takes a few seconds, once."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
