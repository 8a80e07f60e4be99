"""Rows as CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence


def _csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe. Excel needs a BOM for UTF-8."""

    def safe(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell

    file = io.StringIO()
    csv.writer(file).writerows([map(safe, row) for row in rows])
    return file.getvalue() if file.getvalue().isascii() else f"\ufeff{file.getvalue()}"


def records_csv(records: Sequence[Mapping[str, object]], columns: Sequence[str] = ()) -> str:
    """By default, every key of any record is a column."""
    columns = columns or list(dict.fromkeys(key for record in records for key in record))
    return _csv_text([columns, *([record.get(key, "") for key in columns] for record in records)])
