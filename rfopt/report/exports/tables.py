"""Rows as CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Sequence


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe. Excel needs a mark for UTF-8."""

    def safe(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell

    file = io.StringIO()
    csv.writer(file).writerows([map(safe, row) for row in rows])
    return file.getvalue() if file.getvalue().isascii() else f"\ufeff{file.getvalue()}"
