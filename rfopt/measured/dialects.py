"""Rewrites exports whose header does not name each number as plain tables. Lines keep their numbers."""

import re
from pathlib import Path

from rfopt.errors import InputError
from rfopt.measured.formats import SAMPLE_LINES

_NUMBER = r"(?<![\d.])(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_POINTED = r"[-+]?\d+\.\d+(?:[eE][-+]?\d+)?"
_RECTANGULAR, _POLAR = ("real", "imag"), ("dB", "deg")
# LTspice's two forms, then that of Python and MATLAB.
_COMPLEX_CELLS = (
    (re.compile(rf"\(([-+]?{_NUMBER})dB, ?([-+]?{_NUMBER})[^\s\d)]{{0,3}}\)"), _POLAR),
    (re.compile(rf'(?<![^\t;"])({_POINTED}),({_POINTED})(?=[\t;"]| *$)'), _RECTANGULAR),
    (re.compile(rf"\(?(?:([-+]?{_NUMBER}) ?(?=[-+]))?((?:\+?-|\+)? ?{_NUMBER})[ij]\b\)?"), _RECTANGULAR),
)
_JOINT = "\0"  # between the two parts of a cell; no text file holds one
_SIGLENT_COLUMNS = {
    "r+jx": "{0} resistance (ohm),{0} reactance (ohm)",
    "real/imag": "{0} real,{0} imag",
    "lin/phase": "{0} linear,{0} deg",
    "log/phase": "{0} dB,{0} deg",
}


def as_plain_table(path: Path, lines: list[str]) -> list[str]:
    if sum(line.startswith("Step Information") for line in lines) > 1:
        raise InputError(f"{path.name} holds several steps of a simulation. Export one.")
    return _with_complex_cells_split(_with_siglent_header(lines))


def _with_siglent_header(lines: list[str]) -> list[str]:
    """Siglent heads every trace `Formatted Data`, and says what that is in the settings above."""
    rows = [re.split("[,;\t]", re.sub('[ "]', "", line.lower()).rstrip(",;\t")) for line in lines[:50]]
    if ["frequency", "formatteddata"] not in rows:
        return lines
    at, settings = rows.index(["frequency", "formatteddata"]), {row[0]: row[-1] for row in rows}
    trace, columns = settings.get("meastype", ""), _SIGLENT_COLUMNS.get(settings.get("format", ""))
    if trace not in ("s11", "s22") or not columns or at + 1 == len(lines):
        return lines
    separator = _separator(lines[at])
    others = ",other" * (lines[at + 1].count(separator) - 2)
    header = f"Frequency (Hz),{columns.format(trace.upper())}{others}".replace(",", separator)
    return [*lines[:at], header, *lines[at + 1 :]]


def _separator(line: str) -> str:
    return next((mark for mark in "\t;,|" if mark in line), " ")


def _cells(line: str, separator: str) -> list[str]:
    """A separator within brackets, as in `S(1,1)`, parts nothing."""
    mark = r"\s+(?![\s(\[])" if separator == " " else re.escape(separator)
    return [cell.strip(' "') for cell in re.split(rf"{mark}(?![^(\[]{{0,20}}[)\]])", line.strip(" "))]


def _with_complex_cells_split(lines: list[str]) -> list[str]:
    for first, line in enumerate(lines[:SAMPLE_LINES]):
        for pattern, parts in _COMPLEX_CELLS:
            if pattern.search(line) and not re.search(r"[^-+\d\s.,;|\"eE]", pattern.sub("", line)):
                rows = [pattern.sub(_joined, line) for line in lines[first:]]
                return _split_columns(lines[:first], rows, parts)
    return lines


def _joined(cell: re.Match[str]) -> str:
    return f"{cell[1] or 0}{_JOINT}{cell[2].replace(' ', '').lstrip('+')}"


def _split_columns(above: list[str], rows: list[str], parts: tuple[str, str]) -> list[str]:
    separator = _separator(rows[0])
    table = [_cells(row, separator) for row in rows]
    split = {k for cells in table for k, cell in enumerate(cells) if _JOINT in cell}
    # NumPy writes every column of a complex array as complex, the frequency too.
    has_real_first = all(
        float(cells[0].partition(_JOINT)[2] or 0) == 0 for cells in table if _is_pair(cells[0])
    )
    if has_real_first:
        split.discard(0)
    body = [
        "\t".join(_parted(cell) if k in split else cell.partition(_JOINT)[0] for k, cell in enumerate(cells))
        for cells in table
    ]
    return _with_split_header(above, separator, split, parts) + body


def _is_pair(cell: str) -> bool:
    return bool(re.fullmatch(rf"[-+]?{_NUMBER}{_JOINT}-?{_NUMBER}", cell))


def _parted(cell: str) -> str:
    return cell.replace(_JOINT, "\t") if _JOINT in cell else f"{cell}\t{'0' if cell else ''}"


def _with_split_header(
    above: list[str], separator: str, split: set[int], parts: tuple[str, str]
) -> list[str]:
    lines = ["" if line.startswith("Step Information") else line for line in above]
    at = max((k for k, line in enumerate(lines) if line.strip(" \t,;")), default=None)
    if at is not None:
        names = _cells(re.sub(r"^Freq\.\t", "Freq (Hz)\t", lines[at].lstrip("#!% ")), separator)
        lines[at] = "\t".join(
            f"{name} {parts[0]}\t{name} {parts[1]}" if k in split else name for k, name in enumerate(names)
        )
    return lines
