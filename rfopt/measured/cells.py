"""Numbers in a table's cells, with either decimal mark and with or without thousands marks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import quoted

_EMPTY = {"", "-", "--", "na", "n/a", "#n/a", "nan", "null", "none"}
SPREADSHEET_ERROR = re.compile(r"#(N/A|NV\b|NAME\?|[A-Z]+(/0)?!)")
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_GAPS = " '’\u00a0\u202f\u2009"


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}{_GAPS}][0-9]{{3}})+"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eEdD][-+]?[0-9]+)?")


_WITH_POINT, _WITH_COMMA = _pattern(".", ","), _pattern(",", ".")
_TO_PYTHON = {
    ".": str.maketrans("dD", "ee", "," + _GAPS),
    ",": str.maketrans(",dD", ".ee", "." + _GAPS),
}


def _plain(cell: str) -> str:
    return cell.strip().lstrip("'").replace("−", "-")


def is_number(cell: str) -> bool:
    text = _plain(cell)
    return bool(_WITH_POINT.fullmatch(text) or _WITH_COMMA.fullmatch(text) or text.lower() in _TRUTH)


def is_text(cell: str) -> bool:
    return not is_number(cell) and _plain(cell).lower() not in _EMPTY


@dataclass(frozen=True)
class Notation:
    """`decimal` is the table's decimal mark, or "" if no cell shows which it is."""

    decimal: str

    def read(self, cells: Sequence[str]) -> tuple[Array, tuple[int, str] | None]:
        """The numbers, and the place and cause of the first cell that is not one."""
        try:
            numbers = np.array(cells, float)
            if not np.isinf(numbers).any() and (self.decimal != "," or "." not in "".join(cells)):
                return numbers, None
        except ValueError:
            numbers = np.empty(len(cells))
        fault = None
        for place, cell in enumerate(cells):
            try:
                numbers[place] = self._number(_plain(cell))
            except ValueError as error:
                numbers[place], fault = np.nan, fault or (place, f"{quoted(cell.strip())} {error}")
        return numbers, fault

    def _number(self, text: str) -> float:
        if not self.decimal and "," in text and is_number(text):
            raise ValueError(
                "can be read in two ways. Save the numbers with no thousands marks, and decimal points."
            )
        if (_WITH_COMMA if self.decimal == "," else _WITH_POINT).fullmatch(text):
            number = float(text.translate(_TO_PYTHON[self.decimal or "."]))
            if np.isfinite(number):
                return number
        if text.lower() in _EMPTY or text.lower() in _TRUTH:
            return _TRUTH.get(text.lower(), np.nan)
        raise ValueError("is not a number like the others in the table. Correct it, or leave the cell empty.")


def notation_of(cells: Iterable[str]) -> Notation:
    """From the cells that can be read in only one way."""
    votes = {".": 0, ",": 0}
    for text in map(_plain, cells):
        if "." in text or "," in text:
            with_point, with_comma = bool(_WITH_POINT.fullmatch(text)), bool(_WITH_COMMA.fullmatch(text))
            if with_point != with_comma:
                votes["." if with_point else ","] += 1
    return Notation(max(votes, key=votes.__getitem__) if any(votes.values()) else "")
