"""The one error that bad input raises."""

import difflib
from collections.abc import Iterable

Where = tuple[str | int, ...]


class InputError(ValueError):
    """A spec, file or argument that cannot be used. The message gives the cause and the way out.

    `where` is the path of keys to the fault. The spec reader turns it into a line number.
    """

    def __init__(self, message: str, where: Where = ()) -> None:
        super().__init__(message)
        self.where = where


class inside:
    """Places any InputError raised in the block under these keys of the spec."""

    def __init__(self, *keys: str | int) -> None:
        self.keys = keys

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, InputError):
            error.where = self.keys + error.where


def quoted(text: object) -> str:
    """A user's text for a message, cut short if it is long."""
    shown = str(text)
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")


def suggestion(word: object, known: Iterable[str]) -> str:
    """The way out for an unknown word: the nearest known one, else all of them."""
    by_lower_case = {name.lower(): name for name in known}
    if near := difflib.get_close_matches(str(word)[:100].lower(), by_lower_case, n=1):
        return f"Did you mean '{by_lower_case[near[0]]}'?"
    return f"Use one of: {', '.join(by_lower_case.values())}."
