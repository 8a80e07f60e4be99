"""A file's lines, whatever program saved it."""

from pathlib import Path

lazy from charset_normalizer import from_bytes

from rfopt import limits
from rfopt.errors import InputError

# By preference. The library's own ranking, by language, can take a lone Ω in UTF-8 for Windows-1252.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_SAMPLE_BYTES = 1 << 16


def read_lines(path: Path, most_bytes: int = limits.FILE_BYTES) -> list[str]:
    data = _read_bytes(path, most_bytes + 1)
    if len(data) > most_bytes:
        raise InputError(f"{path.name} is past the limit of {most_bytes // 1024:,} kB. Save a smaller file.")
    if data.count(b"\n") > limits.POINTS:
        raise InputError(f"{path.name} is past the limit of {limits.POINTS:,} lines. Export fewer points.")
    return _lines(path, data)


def first_lines(path: Path) -> list[str]:
    """Enough to tell a file's format, or none if it cannot be read as text."""
    try:
        return _lines(path, _read_bytes(path, _SAMPLE_BYTES))
    except InputError:
        return []


def _read_bytes(path: Path, count: int) -> bytes:
    try:
        if not path.is_file():
            problem = "is not a file" if path.exists() else "does not exist"
            raise InputError(f"{path} {problem}. Check the name and the folder.")
        with path.open("rb") as file:
            return file.read(min(count, path.stat().st_size))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _lines(path: Path, data: bytes) -> list[str]:
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    text = str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=""))
    lines = text.rstrip("\0\x1a\r\n").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    lines = [line.rstrip("\0") for line in lines]  # instruments pad lines and files with NUL
    if not readings or any("\0" in line for line in lines):
        raise InputError(f"{path.name} is not a text file. Export it as text (Touchstone, CSV or YAML).")
    return lines


def line_error(path: Path, line: int, message: str) -> InputError:
    return InputError(f"{path.name}, line {line}: {message}")
