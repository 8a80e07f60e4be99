"""Dates as an input. They count in days from the first."""

import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError, quoted
from rfopt.measured.table import Table, table_of
from rfopt.measured.text import read_lines

_TIME = r"(?:[T ](?P<time>\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?)Z?)?(?![\d.:])"
_YEAR_FIRST = re.compile(r"(?<![\d.])(?P<year>\d{4})(?P<mark>[-/])(?P<a>\d\d?)(?P=mark)(?P<b>\d\d?)" + _TIME)
_YEAR_LAST = re.compile(r"(?<![\d.])(?P<a>\d\d?)(?P<mark>[./])(?P<b>\d\d?)(?P=mark)(?P<year>\d{4})" + _TIME)
DAY = np.timedelta64(1, "D")


def as_dates(values: Any) -> Array | None:
    if isinstance(values, str | Path):
        return None
    array = np.asarray(values)
    is_date = array.dtype.kind == "M" or (
        array.dtype.kind == "O" and array.size and isinstance(array.flat[0], date)
    )
    return np.atleast_1d(array).astype("datetime64[us]") if is_date else None


def in_days(x: Any, origins: dict[str, np.datetime64]) -> Any:
    """An array, or a mapping of columns. `origins` gains the first date of each column that it lacks."""
    if isinstance(x, Mapping) or hasattr(x, "columns"):
        return {name: _column_in_days(x[name], str(name), origins) for name in x}
    return _column_in_days(x, next(iter(origins), "x"), origins)


def _column_in_days(values: Any, name: str, origins: dict[str, np.datetime64]) -> Any:
    if (dates := as_dates(values)) is None:
        return values
    return (dates - origins.setdefault(name, dates[~np.isnat(dates)].min())) / DAY


def read_dated_table(path: Path) -> tuple[Table, np.datetime64 | None]:
    """With the date that is day 0, if the table's rows have dates."""
    lines = read_lines(path)
    pattern = next((own for own in (_YEAR_FIRST, _YEAR_LAST) if own.search("".join(lines[-3:]))), None)
    if pattern is None:
        return table_of(path, lines), None
    found = [match for line in lines for match in pattern.finditer(line)]
    is_day_first = pattern is _YEAR_LAST and _is_day_first(path, found)
    dates = {match[0]: _date(path, match, is_day_first) for match in found}

    def counted_from(origin: np.datetime64) -> Table:
        days = {text: f"{(own - origin) / DAY:.12g}" for text, own in dates.items()}
        return table_of(path, [pattern.sub(lambda match: days[match[0]], line) for line in lines])

    rows = [lines[number - 1] for number in counted_from(min(dates.values())).lines]
    origin = min((dates[match[0]] for row in rows for match in pattern.finditer(row)), default=None)
    return (table_of(path, lines), None) if origin is None else (counted_from(origin), origin)


def _is_day_first(path: Path, found: list[re.Match[str]]) -> bool:
    if found[0]["mark"] == "." or any(int(match["a"]) > 12 for match in found):
        return True
    if any(int(match["b"]) > 12 for match in found):
        return False
    raise InputError(
        f"the dates of {path.name} may have the day or the month first. Write them like 2023-01-31."
    )


def _date(path: Path, match: re.Match[str], is_day_first: bool) -> np.datetime64:
    month, day = (match["b"], match["a"]) if is_day_first else (match["a"], match["b"])
    hours, _, rest = (match["time"] or "0:00").partition(":")
    try:
        return np.datetime64(f"{match['year']}-{month:0>2}-{day:0>2}T{hours:0>2}:{rest}", "us")
    except ValueError:
        raise InputError(f"{quoted(match[0])} in {path.name} is not a date.") from None
