"""Tables of numbers as instruments and spreadsheets save them: CSV, TSV or columns parted by spaces.

Title rows, comments and a footer of plain text are passed over. An empty cell becomes NaN, and
any other cell that is not a number is an error as soon as its column is asked for.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np

from rfopt import limits
from rfopt.arrays import Array
from rfopt.errors import InputError, quoted, suggestion
from rfopt.measured.cells import SPREADSHEET_ERROR, Notation, is_number, is_text, notation_of
from rfopt.measured.formats import SAMPLE_LINES
from rfopt.measured.text import line_error, read_lines

SEPARATORS = ("\t", ";", ",", "|", " ")
COMMENT_MARKS = ("#", "!", "%", "//")
BLOCK_ROWS = 500  # converted at a time: holding all rows as lists would slow the garbage collector
_UNIT = re.compile(r"[(\[].*[)\]]|[kMGmµunp]?(Hz|[Oo]hms?|Ω|[VAWFHSsm])|dBm?|deg(rees)?|rad|°C?|%|-|")

Row = tuple[int, list[str]]  # a line's number, and its cells


@dataclass(frozen=True, eq=False)
class Table:
    """With no header, the columns are named by their numbers, from 1."""

    path: Path
    names: list[str]
    has_header: bool
    title: str  # everything above the data
    numeric: list[int]  # the columns that hold numbers, not labels
    numbers: Array
    lines: Array
    faults: dict[int, InputError]  # each column's first cell that is not a number

    def index(self, name: object) -> int:
        """A column by its name, by its name without case or unit, or by its number."""
        wanted = str(name).strip()
        for simplify in (str.strip, str.lower, bare_name):
            found = [k for k, own in enumerate(self.names) if simplify(own) == simplify(wanted)]
            if len(found) > 1:
                raise InputError(
                    f"{self.path.name} has several columns named {quoted(name)}. Give its number."
                )
            if found:
                return found[0]
        if wanted in map(str, range(1, len(self.names) + 1)):
            return int(wanted) - 1
        raise InputError(f"{self.path.name} has no column {quoted(name)}. {suggestion(name, self.names)}")

    def column(self, index: int) -> Array:
        if index in self.faults:
            raise self.faults[index]
        return self.numbers[:, index]

    def complete_rows(self, indices: Iterable[int]) -> tuple[Array, list[str]]:
        """Which rows have a number in each of these columns, and a note on those that have not."""
        complete = np.asarray(~np.isnan([self.column(index) for index in indices]).any(axis=0))
        left_out = self.lines[~complete]
        if not len(left_out):
            return complete, []
        shown = ", ".join(map(str, left_out[:8])) + (", ..." if len(left_out) > 8 else "")
        rows = (
            f"{len(left_out)} rows with empty cells are"
            if len(left_out) > 1
            else "1 row with an empty cell is"
        )
        return complete, [f"{self.path.name}: {rows} left out (line {shown})."]


def bare_name(name: str) -> str:
    """`Time (s)` is `time`."""
    return re.sub(r"\W+", "_", re.sub(r"[(\[].*", "", name)).strip("_").lower()


def read_table(path: Path) -> Table:
    return table_of(path, read_lines(path))


def table_of(path: Path, lines: list[str]) -> Table:
    separator = max(SEPARATORS, key=lambda separator: _score(islice(_rows(lines, separator), SAMPLE_LINES)))
    sample = list(islice(_rows(lines, separator), SAMPLE_LINES))
    first, width, names = _layout(path, sample)
    above = lines[: sample[first][0] - 1]
    # AntScope parts its header by semicolons and its rows by commas.
    names = names or _commented_header(above, separator, width) or _commented_header(above, ";", width)
    notation = notation_of(cell for _, cells in sample[first:] for cell in cells)
    body = islice(_rows(lines, separator), first, None)
    numbers, line_numbers, faults = _convert(
        path, body, max(width, len(names)), notation, may_be_short=separator != " "
    )
    columns = range(numbers.shape[1])
    numbered = [name or str(k + 1) for k, name in zip_longest(columns, names)]
    numeric = [k for k in columns if any(k < len(row) and is_number(row[k]) for _, row in sample[first:])]
    title = "\n".join(above[:SAMPLE_LINES])
    return Table(path, numbered, bool(names), title, numeric, numbers, line_numbers, faults)


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that hold anything, without their empty last cells."""
    for number, line in enumerate(lines, 1):
        if (start := line.lstrip()).startswith(COMMENT_MARKS) and not SPREADSHEET_ERROR.match(start):
            continue
        if '"' in line and len(line) < csv.field_size_limit():
            spaced = line.replace("\t", " ").strip() if separator == " " else line
            cells = next(csv.reader([spaced], delimiter=separator, skipinitialspace=True))
        else:
            cells = line.split(None if separator == " " else separator)
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells


def _score(rows: Iterable[Row]) -> float:
    """The right separator cuts the most rows into nothing but numbers."""
    score = 0.0
    for _, cells in islice(rows, 300):
        numbers = sum(map(is_number, cells[:100]))
        if numbers > 1:
            score += numbers / (numbers + sum(map(is_text, cells[:100])))
    return score


def _layout(path: Path, sample: list[Row]) -> tuple[int, int, list[str]]:
    """Where the data starts in the sample, how wide it is, and the header's names if there are any."""
    data = [k for k, (_, cells) in enumerate(sample) if sum(map(is_number, cells[:100])) > 1]
    if not data:
        raise InputError(
            f"{path.name} has no data: no row holds two numbers. Export it as CSV, one number to a cell."
        )
    width = Counter(len(sample[k][1]) for k in data).most_common(1)[0][0]
    if width > limits.COLUMNS:
        raise InputError(f"{path.name} is past the limit of {limits.COLUMNS} columns. Export fewer.")
    typical = [sample[k][1] for k in data if len(sample[k][1]) == width][-50:]
    numeric = [k for k in range(width) if 2 * sum(is_number(cells[k]) for cells in typical) > len(typical)]

    def is_heading(cells: list[str]) -> bool:
        return any(is_text(cells[k]) for k in numeric if k < len(cells))

    first = next((k for k in data if not is_heading(sample[k][1])), data[0])
    while first and not is_heading(sample[first - 1][1]):
        first -= 1
    first = _with_faulty_rows(sample, first, width)
    if set(map(str.strip, sample[first][1])) == {"-"}:  # a row of units, with a dash for "no unit"
        first += 1
    above = [[cell.strip() for cell in cells] for _, cells in sample[max(first - 2, 0) : first]]
    return first, width, _names(above, width)


def _with_faulty_rows(sample: list[Row], first: int, width: int) -> int:
    """Rows that mix text and numbers above the first clean one are data if a header stands above them.

    So are those with digits in every cell. Others are settings, like `IFBW,1000`, or the header itself.
    """
    top = first
    while top and len(sample[top - 1][1]) == width and any(map(is_number, sample[top - 1][1])):
        top -= 1
    if top and _is_header(sample[top - 1][1], width):
        return top
    like_data = [k for k in range(top, first) if all(re.search(r"\d", cell) for cell in sample[k][1])]
    if len(like_data) > 1 or (like_data and is_number(sample[like_data[0]][1][0])):
        return like_data[0]
    return first


def _is_header(cells: list[str], width: int) -> bool:
    return len(cells) >= width and not any(map(is_number, cells))


def _names(above: list[list[str]], width: int) -> list[str]:
    """From the row above the data, or from the two rows above it if the lower one holds units."""
    if len(above) == 2 and len(above[0]) >= width and all(map(_UNIT.fullmatch, above[1])):
        units = [unit.strip("()[]") for unit in above[1]] + [""] * len(above[0])
        return [f"{name} ({unit})" if unit else name for name, unit in zip(above[0], units, strict=False)]
    names: list[str] = []
    for cell in above[-1] if above else []:
        if names and cell[:1] in ("(", "[") and len(above[-1]) > width:
            names[-1] += f" {cell}"  # `Freq (MHz)`, cut at its space
        elif names and len(above[-1]) > width and re.search(r"[(\[][^)\]]*$", names[-1]):
            names[-1] += f",{cell}"  # `S(1,1)`, cut at its comma
        else:
            names.append(cell)
    return names if len(names) >= width and 2 * sum(map(is_number, names)) != len(names) else []


def _commented_header(lines: list[str], separator: str, width: int) -> list[str]:
    last = next((line.strip() for line in reversed(lines) if line.strip("#!%/-=* \t")), "")
    rows = [[cell.strip() for cell in cells] for _, cells in _rows([last.lstrip("#!%/ ")], separator)]
    names = _names(rows, width) if last.startswith(COMMENT_MARKS) else []
    return names if len(names) == width and _is_header(names, width) else []


def _convert(
    path: Path, rows: Iterator[Row], width: int, notation: Notation, may_be_short: bool
) -> tuple[Array, Array, dict[int, InputError]]:
    blocks, lines = [], []
    faults: dict[int, InputError] = {}
    rows = _without_footer(rows)
    while block := list(islice(rows, BLOCK_ROWS)):
        for number, cells in block:
            if len(cells) != width:
                _fit_row(path, number, cells, width, may_be_short)
        numbers = np.empty((len(block), width))
        for index, cells_below in enumerate(zip(*(cells for _, cells in block), strict=True)):
            numbers[:, index], fault = notation.read(cells_below)
            if fault:
                faults.setdefault(index, line_error(path, block[fault[0]][0], fault[1]))
        blocks.append(numbers)
        lines.append(np.array([number for number, _ in block]))
    return np.concatenate(blocks), np.concatenate(lines), faults


def _without_footer(rows: Iterator[Row]) -> Iterator[Row]:
    """Rows of plain text count only if more numbers follow them."""
    held: list[Row] = []
    for row in rows:
        if (row[1][-1][-1:].isdigit() and len(row[1]) > 1) or any(map(is_number, row[1])):
            yield from held
            held.clear()
            yield row
        else:
            held.append(row)


def _fit_row(path: Path, number: int, cells: list[str], width: int, may_be_short: bool) -> None:
    if len(cells) > width or not may_be_short:
        raise line_error(
            path,
            number,
            f"this row has {len(cells)} cells and the table {width} columns, so their places are unclear. "
            "Check the separator and the decimal mark.",
        )
    cells += [""] * (width - len(cells))
