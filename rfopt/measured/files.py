"""Opens measured data by its name, or takes it from scikit-rf."""

import glob
import os
import re
from pathlib import Path

from rfopt.errors import InputError, quoted
from rfopt.measured.measurement import Measurement, from_skrf
from rfopt.measured.touchstone import read_touchstone

_TOUCHSTONE = r"\.([syzgh]\d+p|ts)"


def names_data_file(name: object) -> bool:
    return bool(re.search(rf"({_TOUCHSTONE}|\.(csv|tsv|txt|dat|prn))$", str(name).strip(), re.IGNORECASE))


def is_touchstone(path: Path) -> bool:
    return bool(re.fullmatch(_TOUCHSTONE, path.suffix, re.IGNORECASE))


def is_network(value: object) -> bool:
    """Whether it is a `skrf.Network`, without the cost of importing scikit-rf."""
    return all(hasattr(type(value), name) for name in ("s", "z0", "frequency"))


def locate(written: object, folder: Path) -> Path:
    """The absolute path of a name in a spec, which may use either kind of slash."""
    if not isinstance(written, str | os.PathLike) or not str(written).isprintable():
        raise InputError(
            f"{quoted(written)} is not a file name. Write a Windows path with no quotes, or in single quotes."
        )
    text = os.fspath(written).replace("\\", "/")
    return Path(os.path.realpath(folder / os.path.expanduser(text)))  # noqa: PTH111


def open_measurement(written: object, folder: Path) -> Measurement:
    if isinstance(written, Measurement):
        return written
    if is_network(written):
        return from_skrf(written)
    return read_touchstone(locate(written, folder))


def matching_files(path: Path) -> list[Path]:
    """The file itself, the files in a folder, or those that a pattern with * or ? matches."""
    if path.is_file():
        return [path]
    # Brackets are common in folder names and rare in patterns, so they stand for themselves.
    pattern = str(path / "*" if path.is_dir() else path).replace("[", "[[]")
    return sorted(file for file in map(Path, glob.glob(pattern, recursive=True)) if file.is_file())  # noqa: PTH207
