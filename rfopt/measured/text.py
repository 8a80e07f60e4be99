"""A file's lines, whatever program saved it."""

from pathlib import Path

from rfopt import limits
from rfopt.errors import InputError

# By preference. The library's own ranking, by language, can take a lone Ω in UTF-8 for Windows-1252.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def read_lines(path: Path, most_bytes: int = limits.FILE_BYTES) -> list[str]:
    from charset_normalizer import from_bytes

    try:
        if not path.is_file():
            problem = "is not a file" if path.exists() else "does not exist"
            raise InputError(f"{path} {problem}. Check the name and the folder.")
        if path.stat().st_size > most_bytes:
            raise InputError(
                f"{path.name} is past the limit of {most_bytes // 1024:,} kB. Save a smaller file."
            )
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if data.count(b"\n") > limits.POINTS:
        raise InputError(f"{path.name} is past the limit of {limits.POINTS:,} lines. Export fewer points.")
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    text = str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default="\0"))
    if "\0" in text:
        raise InputError(f"{path.name} is not a text file. Export it as text (Touchstone, CSV or YAML).")
    return text.rstrip("\x1a\r\n").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def line_error(path: Path, line: int, message: str) -> InputError:
    return InputError(f"{path.name}, line {line}: {message}")
