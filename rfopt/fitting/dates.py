"""Dates as an input. They count in days from the first."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError, quoted
from rfopt.measured.table import Table, table_of
from rfopt.measured.text import read_lines

_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_MONTH_NUMBERS = {text: k for k, name in enumerate(_MONTHS.split("|"), 1) for text in (name, name[:3])}
_MONTH_NUMBERS["sept"] = 9
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})\.?"
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<year>(?:19|20)\d\d)"
_TIME = r"(?:[T ](?P<time>\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?)(?: ?(?P<half>[AP]M)|Z)?)?(?![\d.:])"
_FORMS = [
    re.compile(rf"(?<![\d.]){form}{_TIME}", re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<first>\d\d?)(?P<mark>[./])(?P<second>\d\d?)(?P=mark)(?P<year>\d{4})",
        rf"{_WEEKDAY}{_MONTH}[-/ ]+{_DAY}(?:, ?|[-/ ]){_YEAR}",
        rf"{_WEEKDAY}{_DAY}[-/ ]?{_MONTH}[-/ ]?{_YEAR}",
        rf"{_YEAR}[-/ ]{_MONTH}[-/ ]{_DAY}",
    )
]
# A month's name beside a number, a month in another language, or a year of two digits.
_INCOMPLETE = re.compile(
    rf"(?:\d\d?[-/ ])?\b{_MONTH}[-/ ]\d+|\b\d\d?[-/ ](?:{'|'.join(_MONTH_NUMBERS)})\b"
    r"|\b\d\d?-[^\W\d]{3,}-\d+|\b\d\d?(?P<mark>[./])\d\d?(?P=mark)\d\d\b",
    re.IGNORECASE,
)
_ADVICE = "Write them like 2023-01-31."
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


def read_dated_table(path: Path, origin: np.datetime64 | None = None) -> tuple[Table, np.datetime64 | None]:
    """With the date that is day 0, if the table's rows have dates: `origin`, or else their earliest."""
    lines = read_lines(path)
    last_lines = "\n".join(lines[-3:])
    form = max(_FORMS, key=lambda form: len(form.findall(last_lines)))
    if not form.search(last_lines):
        return _undated_table(path, lines), None
    found = [match for line in lines for match in form.finditer(line)]
    is_day_first = "first" in form.groupindex and _is_day_first(path, found)
    dates = {match[0]: _date(path, match, is_day_first) for match in found}

    def counted_from(origin: np.datetime64) -> Table:
        days = {text: f"{(own - origin) / DAY:.12g}" for text, own in dates.items()}
        return table_of(path, [form.sub(lambda match: days[match[0]], line) for line in lines])

    # A date in a title or a comment does not count, so the table is read once to find its rows.
    rows = [lines[number - 1] for number in counted_from(min(dates.values())).lines]
    if not (in_rows := [dates[match[0]] for row in rows for match in form.finditer(row)]):
        return _undated_table(path, lines), None
    origin = min(in_rows) if origin is None else origin
    return counted_from(origin), origin


def _undated_table(path: Path, lines: list[str]) -> Table:
    """Dates that cannot be read are named as the cause of an error. As mere labels, they do no harm."""
    if not (example := _INCOMPLETE.search("\n".join(lines[-3:]))):
        return table_of(path, lines)
    cause = InputError(
        f"the dates of {path.name}, like {quoted(example[0])}, need a day, a month as a number or in "
        f"English, and a year of four digits. {_ADVICE}"
    )
    try:
        table = table_of(path, lines)
    except InputError:
        if sum(bool(_INCOMPLETE.search(line)) for line in lines) > len(lines) / 2:
            raise cause from None
        raise
    faults = {k: cause if _INCOMPLETE.search(str(fault)) else fault for k, fault in table.faults.items()}
    return replace(table, faults=faults)


def _is_day_first(path: Path, found: list[re.Match[str]]) -> bool:
    if found[0]["mark"] == "." or any(int(match["first"]) > 12 for match in found):
        return True
    if any(int(match["second"]) > 12 for match in found):
        return False
    raise InputError(f"the dates of {path.name} may have the day or the month first. {_ADVICE}")


def _date(path: Path, match: re.Match[str], is_day_first: bool) -> np.datetime64:
    if "month" in match.re.groupindex:
        day, month = match["day"], _MONTH_NUMBERS.get(match["month"].lower(), match["month"])
    else:
        day, month = match.group("first", "second") if is_day_first else match.group("second", "first")
    hours, _, rest = (match["time"] or "0:00").partition(":")
    if match["half"]:
        hours = str(int(hours) % 12 + (12 if match["half"].upper() == "PM" else 0))
    try:
        return np.datetime64(f"{match['year']}-{month:0>2}-{day:0>2}T{hours:0>2}:{rest}", "us")
    except ValueError:
        raise InputError(f"{quoted(match[0])} in {path.name} is not a date.") from None
