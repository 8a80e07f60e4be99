"""Opens measured data by its name, or takes it from scikit-rf."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from rfopt.errors import InputError, quoted
from rfopt.measured.exports import read_export
from rfopt.measured.measurement import Measurement, from_skrf
from rfopt.measured.touchstone import read_touchstone

_TOUCHSTONE = re.compile(r"\.([syzgh]\d+p|ts)(\.txt)?$", re.IGNORECASE)  # Notepad adds the .txt
_TABLE = re.compile(r"\.(csv|tsv|txt|dat|prn|tab)$", re.IGNORECASE)
_WORKBOOK = re.compile(r"\.(xls[xmb]?|ods)$", re.IGNORECASE)


def names_data_file(name: object) -> bool:
    return any(kind.search(str(name).strip()) for kind in (_TOUCHSTONE, _TABLE, _WORKBOOK))


def is_touchstone(path: Path) -> bool:
    return bool(_TOUCHSTONE.search(path.name))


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


def open_measurement(
    written: object, folder: Path, columns: Sequence[str] | None = None, z0: float | None = None
) -> Measurement:
    """`columns` and `z0` say what a table leaves unsaid."""
    if isinstance(written, Measurement):
        return written
    if is_network(written):
        return from_skrf(written)
    path = locate(written, folder)
    if _WORKBOOK.search(path.name):
        raise InputError(f"{path.name} is a workbook. Save its sheet as CSV.")
    if is_touchstone(path) and (columns or z0):
        raise InputError(f"{path.name} names its own columns and reference. Leave out columns and z0.")
    is_table = columns or (_TABLE.search(path.name) and not is_touchstone(path))
    return read_export(path, columns, z0) if is_table else read_touchstone(path)


def matching_files(path: Path) -> list[Path]:
    """The file itself, the files in a folder, or those that a pattern with * or ? matches."""
    if path.is_file():
        return [path]
    # Brackets are common in folder names and rare in patterns, so they stand for themselves.
    pattern = str(path / "*" if path.is_dir() else path).replace("[", "[[]")
    return sorted(file for file in map(Path, glob.glob(pattern, recursive=True)) if file.is_file())  # noqa: PTH207
